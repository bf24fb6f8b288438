#include "output/figure.h"

#include "base/ascii.h"
#include "output/html.h"

static void write_image(FILE *out, const char *kind, const char *description, Slice svg)
{
    fprintf(out, "<img class=\"%s\" alt=\"", kind);
    html_write_text(out, description);
    fputs("\" src=\"data:image/svg+xml,", out);
    for (size_t i = 0; i < svg.length; i++) {
        char c = svg.data[i];
        if (ascii_is_one_of(c, "%#\"&"))
            fprintf(out, "%%%02X", (unsigned)c);
        else if (!ascii_is_one_of(c, "\n\t"))
            fputc(c, out);
        else if (i > 0 && !ascii_is_one_of(svg.data[i - 1], "\n\t>"))
            fputc(' ', out);
    }
    fputs("\">\n", out);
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
    fprintf(out, "<figure data-chart=\"%s\">\n<figcaption><b>", name);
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
    buffer_free(&figure->wide_svg);
    buffer_free(&figure->narrow_svg);
}
