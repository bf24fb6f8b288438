/* For the files of store/ alone. */
#pragma once

#include <sqlite3.h>

/*
 * Adds these SQL functions, and returns SQLite's status. The aggregates pass over NULL.
 *
 *   quantile(x, fraction)       aggregate; 0.5 gives the median
 *   paired(baseline, variant)   aggregate; a JSON object with change_pct, low_pct, high_pct and
 *                               verdict, as stats/paired.h defines them. A third argument says
 *                               whether the baseline was first, in a crossover design
 *   elide(text, columns)        its printable form, shortened in the middle to fit
 */
int chart_functions_register(sqlite3 *db);
