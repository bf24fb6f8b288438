/* Lays out a comparison for posting: as plain text for an e-mail, or as Markdown. */
#pragma once

#include <stdio.h>

#include "compare/comparison.h"

/* Plain text that fits 72 columns. */
void post_write_text(FILE *out, const Comparison *comparison);

void post_write_markdown(FILE *out, const Comparison *comparison);

/* A row of texts for each leading metric. Close them with rows_close. */
NEVER_NULL Rows *post_metric_rows(const Contrast *contrast);
