#include "output/figure.h"

#include "base/ascii.h"
#include "output/html.h"
#include "output/table.h"

/* A tag and the text after it. gnuplot escapes every < in a text. */
static Slice take_tag(Slice *svg)
{
    const char *next = memchr(svg->data + 1, '<', svg->length - 1);
    Slice tag = next ? slice_between(svg->data, next) : *svg;
    *svg = slice_skip(*svg, tag.length);
    return tag;
}

/* If `tag` opens a tip's corner, takes the rest of that from `svg` and appends "NUMBER,X,Y ". */
static bool take_corner(Slice tag, Slice *svg, Buffer *corners)
{
    if (!slice_consume(&tag, SLICE("<g transform=\"translate(")) ||
        !ascii_find(tag, SLICE("font-family=\"tip\"")) || !slice_consume(svg, SLICE("<text>")))
        return false;
    char *comma;
    double x = strtod(tag.data, &comma), y = strtod(comma + 1, NULL);
    buffer_printf(corners, "%ld,%.0f,%.0f ", strtol(svg->data, NULL, 10), x, y);
    *svg = slice_skip(*svg, (size_t)(strstr(svg->data, "</g>") - svg->data) + strlen("</g>"));
    return true;
}

/* For a URL in double quotes, and without what changes nothing: a page holds many pictures. */
static void append_tag(Buffer *url, Slice tag)
{
    bool in_text = false;
    for (tag = slice_starts_with(tag, SLICE("<text")) ? tag : slice_trim(tag); tag.length > 0;) {
        if (!in_text &&
            slice_consume(&tag, SLICE(" stroke-linecap=\"butt\" stroke-linejoin=\"miter\"")))
            continue;
        char c = tag.data[0];
        tag = slice_skip(tag, 1);
        in_text |= c == '>';
        if (c == '"' && !in_text)
            buffer_append_char(url, '\'');
        else if (ascii_is_one_of(c, "%#\"&"))
            buffer_printf(url, "%%%02X", (unsigned)c);
        else if (c != '\t')
            buffer_append_char(url, (char)(c == '\n' ? ' ' : c));
    }
}

static void write_image(FILE *out, const char *kind, const char *description, Slice svg)
{
    Buffer url = {0}, corners = {0};
    while (svg.length > 0) {
        Slice tag = take_tag(&svg);
        bool is_empty = slice_starts_with(tag, SLICE("<g ")) && slice_consume(&svg, SLICE("</g>"));
        if (!is_empty && !take_corner(tag, &svg, &corners))
            append_tag(&url, tag);
        svg = slice_trim(svg);
    }
    fprintf(out, "<img class=\"%s\" alt=\"", kind);
    html_write_text(out, description);
    fprintf(out, "\" data-corners=\"%s\" src=\"data:image/svg+xml,%s\">\n", buffer_string(&corners),
            buffer_string(&url));
    buffer_free(&url);
    buffer_free(&corners);
}

/* A tab ends each line, and another ends each tip. */
static void write_tips(FILE *out, const StringList *tips)
{
    for (size_t i = 0; i < tips->count; i++) {
        for (Slice rest = slice_of(tips->items[i]), line; slice_split(&rest, '\t', &line);) {
            table_write_sentence(out, line, TABLE_HTML);
            fputc('\t', out);
        }
        fputc('\t', out);
    }
}

static void write_lines(FILE *out, const StringList *lines, size_t first)
{
    for (size_t i = first; i < lines->count; i++) {
        fputs("<p class=\"remark\">", out);
        html_write_prose(out, lines->items[i]);
        fputs("</p>\n", out);
    }
}

void figure_write(FILE *out, const char *name, const Figure *figure)
{
    const char *heading = figure->titles.count > 0 ? figure->titles.items[0] : name;
    fprintf(out, "<figure data-chart=\"%s\" data-tips=\"", name);
    write_tips(out, &figure->tips);
    fputs("\">\n<figcaption><b>", out);
    html_write_text(out, heading);
    fputs("</b>\n", out);
    write_lines(out, &figure->titles, 1);
    fputs("</figcaption>\n", out);
    write_image(out, "wide", heading, buffer_slice(&figure->wide_svg));
    write_image(out, "narrow", heading, buffer_slice(&figure->narrow_svg));
    write_lines(out, &figure->notes, 0);
    fputs("</figure>\n", out);
}

void figure_free(Figure *figure)
{
    string_list_free(&figure->titles);
    string_list_free(&figure->notes);
    string_list_free(&figure->tips);
    buffer_free(&figure->wide_svg);
    buffer_free(&figure->narrow_svg);
}
