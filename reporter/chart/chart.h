/* Charts: each is a gnuplot script of plots/ whose comments hold its SQL. See docs/charts.md. */
#pragma once

#include "base/buffer.h"
#include "base/rows.h"
#include "base/string_list.h"
#include "output/figure.h"
#include "store/scope.h"

typedef enum ChartFormat {
    CHART_SVG,
    CHART_PNG,
    CHART_PDF,
    CHART_TEXT,
    CHART_SCRIPT, /* the gnuplot script that draws the SVG, with its data */
} ChartFormat;

typedef struct ChartRequest {
    const char *name; /* a built-in chart, or the path of a user's .gp file */
    ChartFormat format;
    size_t text_columns; /* the width of CHART_TEXT, or of a figure's wide picture */
    /*
     * May be NULL. :server_id and :relation_id pick a chart's table, whose vacuums :report_ids may
     * list in JSON; :split_us marks a time, and :on_page asks for fewer points, and for no note
     * that the page has elsewhere. :metric and :label pick series.
     */
    const Param *params;
} ChartRequest;

typedef enum ChartOutcome {
    CHART_DRAWN,
    CHART_EMPTY, /* the scope holds nothing for it: the error says why, and what to do */
    CHART_FAILED,
} ChartOutcome;

/*
 * Fails if there is no such chart, or if drawing it to `path` (or NULL) would overwrite its file.
 */
bool chart_check(const char *name, const char *path, Error *error);

/* Unless the scope has a filter, points it at the latest run that the chart can draw, if any. */
bool chart_choose_run(Store *store, const char *name, Scope *scope, Error *error);

/* Appends the chart of the store's present scope to `drawing`. */
ChartOutcome chart_draw(Store *store, ChartRequest request, Buffer *drawing, Error *error);

/* The same for a page. Start from {0}, and free the figure whatever the outcome. */
ChartOutcome chart_draw_figure(Store *store, ChartRequest request, Figure *figure, Error *error);

/* Writes a chart to its default path, plots/NAME.svg, and adds that to `paths`. */
bool chart_save(const char *name, Slice svg, StringList *paths, Error *error);

/*
 * Draws and saves every chart of bench runs that has something to show for the store's present
 * scope. gnuplot_check, in output/gnuplot.h, tells beforehand
 * whether this can work.
 */
bool chart_draw_for_run(Store *store, StringList *paths, Error *error);

void chart_names(StringList *names);

/* The built-in charts: chart, shows. Close them with rows_close. */
NEVER_NULL Rows *chart_list(void);
