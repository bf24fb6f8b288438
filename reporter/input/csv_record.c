#include "input/csv_record.h"

#include "base/ascii.h"
#include "base/text.h"

static bool take_quoted(Slice *rest, Slice *field)
{
    const char *end = rest->data + rest->length;
    *field = slice_skip(*rest, 1);
    for (const char *quote = field->data; (quote = memchr(quote, '"', (size_t)(end - quote)));
         quote += 2)
        if (quote + 1 == end || quote[1] != '"') {
            *field = slice_between(field->data, quote);
            *rest = slice_between(quote + 1, end);
            return true;
        }
    *rest = slice_between(end, end);
    return false;
}

static bool is_line_end(char c)
{
    return c == '\n' || c == '\r';
}

static void take_bare(Slice *rest, char separator, Slice *field)
{
    size_t length = 0;
    while (length < rest->length && rest->data[length] != separator &&
           !is_line_end(rest->data[length]))
        length++;
    *field = (Slice){rest->data, length};
    *rest = slice_skip(*rest, length);
}

void csv_split(Slice text, char separator, CsvRecord *record)
{
    *record = (CsvRecord){.rest = text};
    for (Slice *rest = &record->rest; !record->ended && record->count < CSV_MOST_COLUMNS;) {
        Slice *field = &record->fields[record->count];
        if (ascii_first(*rest) != '"')
            take_bare(rest, separator, field);
        else if (!take_quoted(rest, field))
            return;
        if (rest->length == 0)
            return;
        record->ended = !slice_consume(rest, (Slice){&separator, 1});
        record->malformed = record->ended && !is_line_end(rest->data[0]);
        record->count += !record->malformed;
    }
}

Slice csv_unquote(Slice field, Buffer *out)
{
    Buffer unix_text = {0};
    if (ascii_find(field, SLICE("\r\n"))) {
        text_append_replaced(&unix_text, field, SLICE("\r\n"), SLICE("\n"));
        field = buffer_slice(&unix_text);
    }
    out->length = 0;
    text_append_replaced(out, field, SLICE("\"\""), SLICE("\""));
    buffer_free(&unix_text);
    return buffer_slice(out);
}
