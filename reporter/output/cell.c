#include "output/cell.h"

#include "base/ascii.h"
#include "base/local_time.h"
#include "base/text.h"
#include "output/records.h"

/* Counting a row costs as much as showing it. */
enum {
    MOST_COUNTED = 10000
};

static void escape_markdown(Buffer *out, Slice text)
{
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        if (ascii_is_alnum(c)) {
            buffer_append_char(out, c);
            continue;
        }
        bool inside_word = i > 0 && i + 1 < text.length && ascii_is_alnum(text.data[i - 1]) &&
                           ascii_is_alnum(text.data[i + 1]);
        if (c == '<' || c == '&') {
            buffer_append_string(out, c == '<' ? "&lt;" : "&amp;");
            continue;
        }
        if (strchr("\\`*[]|~$>#", c) || (c == '_' && !inside_word))
            buffer_append_char(out, '\\');
        buffer_append_char(out, c);
    }
}

static void escape_html(Buffer *out, Slice text)
{
    static const char special[] = "&<>\"'";
    static const char *const entities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    for (size_t i = 0; i < text.length; i++) {
        const char *found = strchr(special, text.data[i]);
        buffer_append(out, found ? slice_of(entities[found - special]) : (Slice){text.data + i, 1});
    }
}

void table_escape(Buffer *out, Slice text, TableFormat format)
{
    if (format != TABLE_MARKDOWN && format != TABLE_HTML) {
        text_append_printable(out, text);
        return;
    }
    Buffer printable = {0};
    text_append_printable(&printable, text);
    (format == TABLE_MARKDOWN ? escape_markdown : escape_html)(out, buffer_slice(&printable));
    buffer_free(&printable);
}

static void append_sentence(Buffer *out, Slice text, TableFormat format)
{
    Buffer local = {0};
    local_time_append_sentence(&local, text);
    table_escape(out, buffer_slice(&local), format);
    buffer_free(&local);
}

void table_write_sentence(FILE *out, Slice text, TableFormat format)
{
    Buffer escaped = {0};
    append_sentence(&escaped, text, format);
    fputs(buffer_string(&escaped), out);
    buffer_free(&escaped);
}

char *cell_heading(const char *name)
{
    static const char *const endings[][2] = {{"_per_s", "/s"}, {"_mb_s", " MB/s"}, {"_ms", ""},
                                             {"_s", ""},       {"_bytes", ""},     {"_pct", ""}};
    Buffer heading = {0};
    buffer_append_string(&heading, name);
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (slice_ends_with(slice_of(name), slice_of(endings[i][0]))) {
            buffer_resize(&heading, heading.length - strlen(endings[i][0]));
            buffer_append_string(&heading, endings[i][1]);
            break;
        }
    for (size_t i = 0; i < heading.length; i++)
        if (heading.data[i] == '_')
            heading.data[i] = ' ';
    return buffer_take(&heading);
}

void cell_append(Buffer *out, Value value, Unit unit, const TableStyle *style)
{
    int64_t us;
    if (value.text && style->readable && local_time_is_chosen() &&
        local_time_read_utc(slice_of(value.text), &us) == strlen(value.text))
        buffer_append_string(out, local_time_format(us).text);
    else if (value.text && style->readable && local_time_is_chosen())
        append_sentence(out, slice_of(value.text), style->format);
    else if (value.text)
        table_escape(out, slice_of(value.text), style->format);
    else if (!style->readable)
        records_append_number(out, value);
    else if (value.type == VALUE_NULL)
        buffer_append_char(out, '-');
    else
        buffer_append_string(out, unit_format(value.real, unit).text);
}

UnitText cell_count_rest(Rows *rows)
{
    size_t count = 0;
    while (count <= MOST_COUNTED && rows_next(rows))
        count++;
    UnitText words = {""};
    if (count > 0)
        snprintf(words.text, sizeof words.text, "%s%.20s", count > MOST_COUNTED ? "over " : "",
                 unit_format(count > MOST_COUNTED ? MOST_COUNTED : (double)count, UNIT_COUNT).text);
    return words;
}
