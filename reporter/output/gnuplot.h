/*
 * Turns rows into gnuplot variables, and runs gnuplot. All text is quoted so that it cannot run as
 * a command.
 */
#pragma once

#include "base/buffer.h"
#include "base/rows.h"

/* Appends a string literal that gnuplot shows as the printable form of `text`. */
void gnuplot_append_text(Buffer *script, const char *text);

/* The next three read the rows to their end. NULL becomes NaN. */

/* Sets a variable for each column of the first row. */
void gnuplot_append_values(Buffer *script, Rows *rows);

/* Sets NAME_count and, if there are rows, an array NAME_COLUMN for each column. */
void gnuplot_append_arrays(Buffer *script, const char *name, Rows *rows);

/* Sets NAME_count and the datablock $NAME, which holds numbers only: text becomes NaN. */
void gnuplot_append_data(Buffer *script, const char *name, Rows *rows);

/* Defines zone_offset(t), in seconds, and zone_name(t) for the zone of base/local_time.h. */
void gnuplot_append_zone(Buffer *script);

/* Whether `name` is valid for a gnuplot variable. Check every name and column given above. */
bool gnuplot_is_name(const char *name);

/* Fails, saying how to install it, if gnuplot is not on PATH. */
bool gnuplot_check(Error *error);

/* Runs the script and appends what it draws to `drawing`. */
bool gnuplot_run(Slice script, Buffer *drawing, Error *error);

/*
 * Repairs gnuplot's SVG. It escapes "&#x" and "]]>", which gnuplot copies from labels although they
 * break the XML. It drops <title> elements, which a browser would show as tooltips full of gnuplot
 * commands.
 */
void gnuplot_mend_svg(Buffer *svg);

/* Trims a chart drawn as text: removes spaces at the ends of lines, and repeated empty lines. */
void gnuplot_mend_text(Buffer *picture);
