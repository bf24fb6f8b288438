#include "output/table.h"

#include <stdint.h>

#include "base/ascii.h"
#include "base/row_set.h"
#include "base/text.h"
#include "base/units.h"
#include "output/records.h"

/* The first rows decide the columns' widths and alignment. Later ones are streamed. */
enum {
    SAMPLE_ROWS = 2000,
    MOST_COUNTED = 10000 /* rows past the limit: counting one costs as much as showing it */
};

typedef struct Column {
    Unit unit;
    size_t width;
    bool numeric;
} Column;

typedef struct Layout {
    FILE *out;
    TableStyle style;
    size_t column_count;
    Column *columns;
    Buffer cell, line;
} Layout;

static bool is_word_character(char c)
{
    return ascii_is_digit(c) || ascii_is_letter(c);
}

static void escape_markdown(Buffer *out, Slice text)
{
    for (size_t i = 0; i < text.length; i++) {
        char c = text.data[i];
        bool inside_word = i > 0 && i + 1 < text.length && is_word_character(text.data[i - 1]) &&
                           is_word_character(text.data[i + 1]);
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
    Buffer printable = {0};
    text_append_printable(&printable, text);
    if (format == TABLE_MARKDOWN)
        escape_markdown(out, buffer_slice(&printable));
    else if (format == TABLE_HTML)
        escape_html(out, buffer_slice(&printable));
    else
        buffer_append(out, buffer_slice(&printable));
    buffer_free(&printable);
}

/* "cost_per_s" reads "cost/s"; "duration_ms" reads "duration", since its cells carry the unit. */
static char *readable_heading(const char *name)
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

static Slice format_cell(Layout *layout, size_t column, Value value)
{
    Buffer *cell = &layout->cell;
    buffer_resize(cell, 0);
    if (value.text)
        table_escape(cell, slice_of(value.text), layout->style.format);
    else if (!layout->style.readable)
        records_append_number(cell, value);
    else if (value.type == VALUE_NULL)
        buffer_append_char(cell, '-');
    else
        buffer_append_string(cell, unit_format(value.real, layout->columns[column].unit).text);
    return buffer_slice(cell);
}

static void measure_row(Layout *layout, const Value *values)
{
    for (size_t i = 0; i < layout->column_count; i++) {
        Column *column = &layout->columns[i];
        size_t width = text_width(format_cell(layout, i, values[i]));
        column->width = width > column->width ? width : column->width;
        column->numeric |= value_is_number(values[i]);
    }
}

static void repeat(Buffer *line, char c, size_t count)
{
    memset(buffer_reserve(line, count), c, count);
    buffer_resize(line, line->length + count);
}

static void end_line(Layout *layout)
{
    Slice line = buffer_slice(&layout->line);
    while (line.length > 0 && line.data[line.length - 1] == ' ')
        line.length--;
    fprintf(layout->out, "%.*s\n", SLICE_ARGS(line));
    buffer_resize(&layout->line, 0);
}

static void write_html_row(Layout *layout, const Value *values, const char *tag)
{
    fputs("<tr>", layout->out);
    for (size_t i = 0; i < layout->column_count; i++) {
        Slice cell = format_cell(layout, i, values[i]);
        fprintf(layout->out, "<%s%s>%.*s</%s>", tag,
                layout->columns[i].numeric ? " class=\"number\"" : "", SLICE_ARGS(cell), tag);
    }
    fputs("</tr>\n", layout->out);
}

static void write_row(Layout *layout, const Value *values)
{
    if (layout->style.format == TABLE_HTML) {
        write_html_row(layout, values, "td");
        return;
    }
    bool markdown = layout->style.format == TABLE_MARKDOWN;
    buffer_append_string(&layout->line, markdown ? "| " : "");
    for (size_t i = 0; i < layout->column_count; i++) {
        const Column *column = &layout->columns[i];
        Slice cell = format_cell(layout, i, values[i]);
        size_t width = text_width(cell);
        size_t padding = column->width > width ? column->width - width : 0;
        repeat(&layout->line, ' ', column->numeric ? padding : 0);
        buffer_append(&layout->line, cell);
        repeat(&layout->line, ' ', column->numeric ? 0 : padding);
        buffer_append_string(&layout->line, markdown ? " | " : "  ");
    }
    end_line(layout);
}

static void write_headings(Layout *layout, const Value *headings)
{
    if (layout->style.format == TABLE_HTML) {
        fputs("<table>\n<thead>", layout->out);
        write_html_row(layout, headings, "th");
        fputs("</thead>\n<tbody>\n", layout->out);
        return;
    }
    write_row(layout, headings);
    bool markdown = layout->style.format == TABLE_MARKDOWN;
    buffer_append_string(&layout->line, markdown ? "|" : "");
    for (size_t i = 0; i < layout->column_count; i++) {
        repeat(&layout->line, '-', layout->columns[i].width + markdown);
        const char *markdown_end = layout->columns[i].numeric ? ":|" : "-|";
        buffer_append_string(&layout->line, markdown ? markdown_end : "  ");
    }
    end_line(layout);
}

static void write_ending(const Layout *layout, size_t left_out)
{
    TableFormat format = layout->style.format;
    if (format == TABLE_HTML)
        fputs("</tbody>\n</table>\n", layout->out);
    if (left_out == 0)
        return;
    fputs(format == TABLE_HTML       ? "<p class=\"more\">"
          : format == TABLE_MARKDOWN ? "\n"
                                     : "",
          layout->out);
    fprintf(layout->out, "... and %s%s more; --limit 0 shows all.%s\n",
            left_out > MOST_COUNTED ? "over " : "",
            unit_format(left_out > MOST_COUNTED ? MOST_COUNTED : (double)left_out, UNIT_COUNT).text,
            format == TABLE_HTML ? "</p>" : "");
}

static void write_for_people(FILE *out, Rows *rows, TableStyle style, size_t limit)
{
    Layout layout = {.out = out, .style = style, .column_count = rows->column_count};
    layout.columns = xcalloc(rows->column_count, sizeof *layout.columns);
    Value *headings = xcalloc(rows->column_count, sizeof *headings);
    StringList words = {0};
    for (size_t i = 0; i < rows->column_count; i++) {
        const char *name = rows->names[i];
        layout.columns[i].unit = unit_of_column(name);
        string_list_adopt(&words, style.readable ? readable_heading(name) : xstrdup(name));
        headings[i] = value_text(words.items[i]);
    }

    RowSet *sample = row_set_read(rows, limit < SAMPLE_ROWS ? limit : SAMPLE_ROWS);
    measure_row(&layout, headings);
    for (size_t row = 0; row < sample->count; row++)
        measure_row(&layout, row_set_row(sample, row));

    write_headings(&layout, headings);
    size_t seen = 0;
    for (; seen < sample->count; seen++)
        write_row(&layout, row_set_row(sample, seen));
    for (; !ferror(out) && (seen < limit || seen - limit <= MOST_COUNTED) && rows_next(rows);
         seen++)
        if (seen < limit)
            write_row(&layout, rows->values);
    write_ending(&layout, seen > limit ? seen - limit : 0);

    rows_close(&sample->rows, NULL);
    string_list_free(&words);
    free(headings);
    free(layout.columns);
    buffer_free(&layout.cell);
    buffer_free(&layout.line);
}

void table_write(FILE *out, Rows *rows, TableStyle style)
{
    size_t limit = style.limit > 0 ? style.limit : SIZE_MAX;
    if (style.format == TABLE_CSV)
        records_write_csv(out, rows, limit);
    else if (style.format == TABLE_JSON)
        records_write_json(out, rows, limit);
    else
        write_for_people(out, rows, style, limit);
}
