/*
 * The HTML page of a whole scope. schemas/page/logs.sql and run.sql say what is on it, with these
 * directives:
 *
 *   if                 what follows, up to the next `if`, is left out unless its SQL gives true
 *   heading TITLE      stands only if something follows it
 *   report NAME [ROWS] a built-in report, with at most so many rows unless the user says otherwise
 *   part NAME          the same for schemas/page/NAME.sql
 *   summary caveats    the summary's sections between its verdict and its first title
 *   summary rest       those from there on, but for what the page says better
 *   folded rest        the same, folded away
 *   charts NAME...     those that have something to draw
 *   contents           the place of the links to the later headings
 *   findings, tables   the diagnoses; a part for each table that they name, and for the busiest
 *   verdicts, comparison, circumstances   of a run, as `compare` has them
 *   newest             in a large file, what follows covers only the time that its SQL gives
 */
#pragma once

#include "output/document.h"
#include "store/store.h"

typedef struct PageRequest {
    Value split_us;
    Value limit; /* the user's own, or NULL_VALUE */
    Sort *sort;  /* may be NULL */
} PageRequest;

/*
 * A chart that fails does not stop the rest: `chart_error` then has a message. The store may be
 * left with a narrower scope.
 */
bool page_write(Store *store, const PageRequest *request, FILE *out, Error *chart_error,
                Error *error);
