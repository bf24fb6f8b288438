/*
 * Sentences about a row of figures. A template is written as SQL comment lines, which are joined:
 *
 *   {longest_ms}     the figure, in the unit that its name ends with: 8.44 s
 *   {runs vacuum}    a count with its noun: 1 vacuum, 3 vacuums
 *   {=delay_ms}      the bare number: 0.5
 *   [A|B]            the first alternative whose figures are all known, or else nothing
 *   {?assumed}       in an alternative: only if the figure is neither NULL nor 0
 *   {?kind manual}   only if it is that text
 *   {!assumed}       the opposite of {?assumed}
 *
 * Outside brackets, a figure that is NULL reads "unknown". A backslash makes the next character
 * plain text.
 */
#pragma once

#include "base/buffer.h"
#include "base/rows.h"

/* Appends the text for the current row. Fails if the template names a figure that it lacks. */
bool template_fill(const char *template, const Rows *figures, Buffer *out, Error *error);
