#include "output/document.h"

#include <inttypes.h>

#include "base/local_time.h"
#include "base/text.h"
#include "output/html.h"

enum {
    TEXT_COLUMNS = 80
};

static void begin_block(Document *document)
{
    bool tight =
        document->format == TABLE_HTML || (document->format == TABLE_TEXT && document->in_note);
    if (document->started && !tight)
        fputc('\n', document->out);
    document->started = true;
}

static void write_between(Document *document, const char *before, const char *text,
                          const char *after)
{
    fputs(before, document->out);
    table_write_sentence(document->out, slice_of(text), document->format);
    fputs(after, document->out);
}

void document_begin(Document *document, const char *title)
{
    if (document->format != TABLE_HTML)
        return;
    html_write_head(document->out, title);
    write_between(document, "<main>\n<h1>", title, "</h1>\n");
}

void document_end(Document *document)
{
    if (document->format != TABLE_HTML)
        return;
    fputs("</main>\n", document->out);
    html_write_foot(document->out);
}

void document_heading(Document *document, const char *text)
{
    if (document->under && strcmp(document->under, text) == 0)
        return;
    begin_block(document);
    if (document->under)
        write_between(document, "<h3>", text, "</h3>\n");
    else if (document->format == TABLE_HTML)
        write_between(document, "<h2>", text, "</h2>\n");
    else if (document->format == TABLE_MARKDOWN)
        write_between(document, "## ", text, "\n");
    else
        write_between(document, "== ", text, " ==\n");
}

void document_paragraph(Document *document, const char *text)
{
    document_labelled(document, NULL, text);
}

void document_line(Document *document, const char *text)
{
    if (document->format == TABLE_TEXT)
        write_between(document, "", text, "\n");
    else
        document_paragraph(document, text);
    document->started = true;
}

void document_labelled(Document *document, const char *label, const char *text)
{
    begin_block(document);
    if (document->format == TABLE_HTML) {
        fputs("<p>", document->out);
        if (label)
            fprintf(document->out, "<b>%s:</b> ", label);
        html_write_prose(document->out, text);
        fputs("</p>\n", document->out);
        return;
    }
    if (document->format == TABLE_MARKDOWN) {
        if (label)
            fprintf(document->out, "**%s:** ", label);
        write_between(document, "", text, "\n");
        return;
    }
    Buffer printable = {0};
    Buffer local = {0}, lines = {0};
    local_time_append_sentence(&local, slice_of(text));
    if (label)
        buffer_printf(&printable, "%s: ", label);
    text_append_printable(&printable, buffer_slice(&local));
    text_append_wrapped(&lines, document->in_note ? "  " : "", buffer_slice(&printable),
                        document->width > 0 && document->width < TEXT_COLUMNS ? document->width
                                                                              : TEXT_COLUMNS);
    buffer_free(&local);
    fputs(buffer_string(&lines), document->out);
    buffer_free(&printable);
    buffer_free(&lines);
}

/* Markdown gets an indented block: a fenced one could be ended by backticks in the lines. */
void document_code(Document *document, const char *lines)
{
    bool html = document->format == TABLE_HTML;
    fputs(html ? "<pre>" : "\n", document->out);
    Buffer escaped = {0};
    Slice line;
    for (Slice rest = slice_of(lines); slice_split(&rest, '\n', &line);) {
        bool is_comment = html && slice_starts_with(slice_trim(line), SLICE("--"));
        buffer_append_string(&escaped, !html ? "    " : is_comment ? "<i>" : "");
        table_escape(&escaped, line, html ? TABLE_HTML : TABLE_TEXT);
        buffer_append_string(&escaped, is_comment ? "</i>\n" : "\n");
    }
    fprintf(document->out, "%s%s", buffer_string(&escaped), html ? "</pre>\n" : "");
    buffer_free(&escaped);
}

void document_table(Document *document, Rows *rows)
{
    if (document_is_for_people(document))
        begin_block(document);
    RowSet *sorted = document->sort ? sort_rows(document->sort, rows) : NULL;
    table_write(document->out, sorted ? &sorted->rows : rows,
                (TableStyle){.format = document->format,
                             .readable = true,
                             .limit = document->limit,
                             .width = document->width,
                             .one_block = document->one_block,
                             .links = document->links});
    rows_close(sorted ? &sorted->rows : NULL, NULL);
}

void document_begin_note(Document *document, const char *label, const char *title, int64_t number)
{
    begin_block(document);
    if (document->format == TABLE_HTML) {
        fprintf(document->out,
                "<section class=\"note %s\" id=\"finding-%" PRId64 "\">\n<h3><span>%s</span> ",
                label, number, label);
        write_between(document, "", title, "</h3>\n");
    } else {
        fprintf(document->out, document->format == TABLE_MARKDOWN ? "### %s: " : "[%s] ", label);
        write_between(document, "", title, "\n");
    }
    document->in_note = true;
}

void document_end_note(Document *document)
{
    if (document->format == TABLE_HTML)
        fputs("</section>\n", document->out);
    document->in_note = false;
}

void document_figure(Document *document, const char *name, const Figure *figure)
{
    begin_block(document);
    figure_write(document->out, name, figure);
}
