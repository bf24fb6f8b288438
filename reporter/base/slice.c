#include "base/slice.h"

#include "base/ascii.h"

Slice slice_trim(Slice text)
{
    ascii_skip_space(&text);
    while (text.length > 0 && ascii_is_space(text.data[text.length - 1]))
        text.length--;
    return text;
}

bool slice_split(Slice *rest, char separator, Slice *part)
{
    if (rest->length == 0)
        return false;
    const char *end = memchr(rest->data, separator, rest->length);
    *part = end ? slice_between(rest->data, end) : *rest;
    *rest = slice_skip(*rest, part->length + (end != NULL));
    return true;
}
