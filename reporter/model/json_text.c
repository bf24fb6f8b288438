#include "model/json_text.h"

/* Building json-c objects for this would take longer than parsing the report does. */
void json_text_append(Buffer *out, Slice text)
{
    size_t plain = 0;
    for (size_t i = 0; i < text.length; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c >= ' ' && c != '"' && c != '\\')
            continue;
        buffer_append(out, (Slice){text.data + plain, i - plain});
        buffer_printf(out, "\\u%04x", c);
        plain = i + 1;
    }
    buffer_append(out, slice_skip(text, plain));
}
