/* Turns a chart's file into gnuplot commands, by running the SQL of its `#:` directives. */
#pragma once

#include "chart/chart.h"
#include "script/script.h"

typedef struct ChartScript {
    const Param *params; /* for its SQL; may be NULL */
    bool wants_tips;
    Buffer data;       /* variables, arrays and datablocks */
    Buffer layout;     /* commands that come before the page is sized */
    Buffer draw;       /* and those after */
    StringList titles; /* the heading, then the lines under it */
    StringList notes;  /* footnotes */
    StringList tips;   /* as in output/figure.h */
} ChartScript;

/*
 * Adds the file's contents to `script`, which starts as {0}. `label` names the file in errors.
 * CHART_DRAWN here means only that there is something to draw. The SQL may leave temporary tables.
 */
ChartOutcome chart_script_add(ChartScript *script, Store *store, const char *label,
                              const Script *file, Error *error);

void chart_script_free(ChartScript *script);
