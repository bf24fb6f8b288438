/* Rows as gnuplot variables, and gnuplot as a child process. Text from rows is never a command. */
#pragma once

#include "base/buffer.h"
#include "base/rows.h"

/* Appends a string literal that gnuplot shows as the printable form of `text`. */
void gnuplot_append_text(Buffer *script, const char *text);

/* Each of these reads the rows to their end. NULL becomes NaN. */

/* Sets a variable for each column of the first row. */
void gnuplot_append_values(Buffer *script, Rows *rows);

/* Sets NAME_count and, if there are rows, an array NAME_COLUMN for each column. */
void gnuplot_append_arrays(Buffer *script, const char *name, Rows *rows);

/* Sets NAME_count and the datablock $NAME, which holds numbers only: text becomes NaN. */
void gnuplot_append_data(Buffer *script, const char *name, Rows *rows);

/* Whether `name` can be a variable's. The names given above, and the columns', must be. */
bool gnuplot_is_name(const char *name);

/* Fails, saying how to install it, if gnuplot is not on PATH. */
bool gnuplot_check(Error *error);

/* Runs the script and appends what it draws to `drawing`. */
bool gnuplot_run(Slice script, Buffer *drawing, Error *error);

/*
 * Escapes the two sequences that gnuplot copies from a label into SVG although XML forbids it, and
 * drops the titles, which a browser would show as tooltips full of gnuplot commands.
 */
void gnuplot_mend_svg(Buffer *svg);

/* Takes the padding off a picture in text: spaces at the ends of lines, and spare empty lines. */
void gnuplot_mend_text(Buffer *picture);
