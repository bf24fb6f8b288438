#include "output/records.h"

#include <json.h>
#include <math.h>

#include "base/ascii.h"
#include "base/string_list.h"
#include "base/text.h"

/*
 * Writes `digits` with a point before the last `decimals` of them, and no zeros at the end of
 * those.
 */
static void append_decimal(Buffer *out, bool negative, uint64_t digits, int decimals)
{
    for (; decimals > 0 && digits % 10 == 0; decimals--)
        digits /= 10;
    char text[32], *end = text + sizeof text, *start = ascii_prepend_digits(end, digits);
    char *point = end - decimals;
    while (start >= point)
        *--start = '0';
    if (negative)
        *--start = '-';
    buffer_append(out, slice_between(start, point));
    if (decimals > 0) {
        buffer_append_char(out, '.');
        buffer_append(out, slice_between(point, end));
    }
}

/* As "%.15g" does, which would take half of the time of an export. */
static void append_real(Buffer *out, double real)
{
    double size = fabs(real), scale = 1;
    int decimals = 0;
    for (; size >= 1e-4 && size * scale < 1e14; decimals++)
        scale *= 10;
    double scaled = size * scale, rounded = rint(scaled);
    /* At a half, the product's own rounding may have decided the last digit. */
    if (size >= 1e-4 && rounded < 1e15 && fabs(scaled - rounded) != 0.5)
        append_decimal(out, real < 0, (uint64_t)rounded, decimals);
    else
        buffer_printf(out, "%.15g", real);
}

void records_append_number(Buffer *out, Value value)
{
    uint64_t bits = (uint64_t)value.integer;
    if (value.type == VALUE_INTEGER)
        append_decimal(out, value.integer < 0, value.integer < 0 ? 0 - bits : bits, 0);
    else if (value.type == VALUE_REAL)
        append_real(out, value.real);
}

/* Whether a spreadsheet would run this cell: it starts with = + - or @, and is not a number. */
static bool reads_as_formula(const char *text)
{
    char first = text[strspn(text, " \n")], *end = NULL;
    if (first == '\0' || !strchr("=+-@", first))
        return false;
    (void)strtod(text, &end);
    return *end != '\0';
}

/* Whether it is printable ASCII that neither CSV nor JSON has to quote or escape. */
static bool is_plain(Slice text)
{
    for (size_t i = 0; i < text.length; i++) {
        unsigned char c = (unsigned char)text.data[i];
        if (c < ' ' || c > '~' || c == '"' || c == '\\' || c == ',' || c == ';')
            return false;
    }
    return text.length > 0;
}

static void append_csv_text(Buffer *out, const char *text)
{
    Slice rest = slice_of(text);
    bool is_formula = reads_as_formula(text);
    if (!is_formula && is_plain(rest)) {
        buffer_append(out, rest);
        return;
    }
    Buffer safe = {0};
    buffer_append_string(&safe, is_formula ? "'" : "");
    for (Slice line; slice_split(&rest, '\n', &line);) {
        text_append_printable(&safe, line);
        buffer_append_string(&safe, line.data[line.length] == '\n' ? "\n" : "");
    }
    /* Semicolons are quoted too, because spreadsheets in many locales split at them. */
    bool quoted = safe.length == 0 || strpbrk(safe.data, ",;\"\n");
    buffer_append_string(out, quoted ? "\"" : "");
    for (size_t i = 0; i < safe.length; i++)
        buffer_append(out, safe.data[i] == '"' ? SLICE("\"\"") : (Slice){safe.data + i, 1});
    buffer_append_string(out, quoted ? "\"" : "");
    buffer_free(&safe);
}

static void flush_line(FILE *out, Buffer *line)
{
    fwrite(buffer_string(line), 1, line->length, out);
    buffer_resize(line, 0);
}

void records_write_csv(FILE *out, Rows *rows, size_t limit)
{
    Buffer line = {0};
    for (size_t i = 0; i < rows->column_count; i++) {
        append_csv_text(&line, rows->names[i]);
        buffer_append_char(&line, i + 1 < rows->column_count ? ',' : '\n');
    }
    flush_line(out, &line);
    for (size_t row = 0; row < limit && !ferror(out) && rows_next(rows); row++) {
        for (size_t i = 0; i < rows->column_count; i++) {
            if (rows->values[i].text)
                append_csv_text(&line, rows->values[i].text);
            else
                records_append_number(&line, rows->values[i]);
            buffer_append_char(&line, i + 1 < rows->column_count ? ',' : '\n');
        }
        flush_line(out, &line);
    }
    buffer_free(&line);
}

/* json-c leaves DEL and the C1 controls raw, and a terminal acts on them. */
static void append_json(Buffer *out, json_object *object)
{
    const unsigned char *text = (const unsigned char *)json_object_to_json_string_ext(
        object, JSON_C_TO_STRING_PLAIN | JSON_C_TO_STRING_NOSLASHESCAPE);
    if (!text)
        memory_exhausted();
    for (; *text; text++) {
        bool c1_control = text[0] == 0xc2 && text[1] >= 0x80 && text[1] < 0xa0;
        text += c1_control;
        if (c1_control || *text == 0x7f)
            buffer_printf(out, "\\u%04x", *text);
        else
            buffer_append_char(out, (char)*text);
    }
}

static void append_json_value(Buffer *out, Value value)
{
    if (!value.text) {
        records_append_number(out, value);
        buffer_append(out, value.type == VALUE_NULL ? SLICE("null") : SLICE(""));
        return;
    }
    Slice plain = slice_of(value.text);
    if (value.type == VALUE_TEXT && is_plain(plain)) {
        buffer_append_char(out, '"');
        buffer_append(out, plain);
        buffer_append_char(out, '"');
        return;
    }
    Buffer valid = {0};
    text_append_utf8(&valid, slice_of(value.text));
    const char *text = buffer_string(&valid);
    json_object *object = value.type == VALUE_JSON ? json_tokener_parse(text) : NULL;
    if (!object)
        object = json_object_new_string(text);
    append_json(out, object);
    json_object_put(object);
    buffer_free(&valid);
}

void records_append_json_object(Buffer *out, const Rows *row)
{
    const char *separator = "";
    buffer_append_char(out, '{');
    for (size_t i = 0; i < row->column_count; i++) {
        buffer_append_string(out, separator);
        append_json_value(out, value_text(row->names[i]));
        buffer_append_char(out, ':');
        append_json_value(out, row->values[i]);
        separator = ",";
    }
    buffer_append_char(out, '}');
}

void records_write_json(FILE *out, Rows *rows, size_t limit)
{
    Buffer line = {0};
    StringList keys = {0};
    size_t column_count = rows->column_count;
    for (size_t i = 0; i < column_count; i++) {
        buffer_append_string(&line, i > 0 ? ", " : "");
        append_json_value(&line, value_text(rows->names[i]));
        buffer_append_string(&line, ": ");
        string_list_adopt(&keys, buffer_take(&line));
    }
    size_t row = 0;
    for (; row < limit && !ferror(out) && rows_next(rows); row++) {
        buffer_append_string(&line, row == 0 ? "[\n  {" : ",\n  {");
        for (size_t i = 0; i < column_count; i++) {
            buffer_append_string(&line, keys.items[i]);
            append_json_value(&line, rows->values[i]);
        }
        buffer_append_char(&line, '}');
        flush_line(out, &line);
    }
    /* After a failure the array is left open, so that no reader takes it for complete. */
    if (!rows->failed)
        fputs(row == 0 ? "[]\n" : "\n]\n", out);
    string_list_free(&keys);
    buffer_free(&line);
}
