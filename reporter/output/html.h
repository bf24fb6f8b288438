/* The frame of an HTML page, and text within it. All text is escaped here. */
#pragma once

#include <stdio.h>

#include "base/pairs.h"

/* The style and the script are in the page, and its policy lets nothing else run or load. */
void html_write_head(FILE *out, const char *title);
void html_write_foot(FILE *out);

/* For an element or a quoted attribute. */
void html_write_text(FILE *out, const char *text);

/*
 * Sentences that were written for a terminal. A command in backticks becomes code, and an aside on
 * an option, such as "; --limit 0 shows all", is left out.
 */
void html_write_prose(FILE *out, const char *text);

/* A paragraph that starts with its label, and whose `text` links to an id. `lead` may be NULL. */
void html_write_link(FILE *out, const char *label, const char *lead, const char *id,
                     const char *text);

/* The answer that a page opens with. `status` is a CSS class too, and may be NULL. */
void html_write_verdict(FILE *out, const char *status, const char *text);

/* Links to the ids, which are the names of the pairs. */
void html_write_contents(FILE *out, const Pairs *headings);

/* A part that is folded away until it is opened, or a link leads to its id. */
void html_begin_fold(FILE *out, const char *id, const char *title, const char *remark);
void html_end_fold(FILE *out);
