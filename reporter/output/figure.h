/* A chart for the HTML page. Its words are apart from its pictures, so that they flow as text. */
#pragma once

#include <stdio.h>

#include "base/buffer.h"
#include "base/string_list.h"

typedef struct Figure {
    StringList titles; /* the heading, then the lines under it */
    StringList notes;
    StringList tips; /* what each mark says on hover: printable lines, with a tab between them */
    Buffer wide_svg, narrow_svg; /* for a desk and for a phone */
} Figure;

/*
 * The pictures become images of their own, in which a browser runs and loads nothing. A text in the
 * font "tip" is not drawn: it is a tip's number, from 0, at a corner of its mark. The page's script
 * gets those places and the tips in attributes.
 */
void figure_write(FILE *out, const char *name, const Figure *figure);

void figure_free(Figure *figure);
