/*
 * SQL functions for charts and for comparisons. The aggregates pass over NULL.
 *
 *   quantile(x, fraction)       aggregate; 0.5 gives the median
 *   paired(baseline, variant)   aggregate; a JSON object with change_pct, low_pct, high_pct and
 *                               verdict, as stats/paired.h defines them. A third argument says
 *                               whether the baseline was first, in a crossover design
 *   elide(text, columns)        its printable form, shortened in the middle to fit
 */
#include "store/functions.h"

#include <math.h>

#include "base/local_time.h"
#include "base/text.h"
#include "model/metric.h"
#include "stats/paired.h"
#include "stats/profile_share.h"

typedef struct Collection {
    LIST(double) values;
    double fraction;
} Collection;

static void quantile_step(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    if (argument_is_null(arguments[0]))
        return;
    Collection *seen = aggregate_state(context, sizeof *seen);
    LIST_ADD(seen->values) = sqlite3_value_double(arguments[0]);
    seen->fraction = sqlite3_value_double(arguments[1]);
}

static void quantile_final(sqlite3_context *context)
{
    Collection *seen = aggregate_state(context, sizeof *seen);
    sqlite3_result_double(context,
                          sample_quantile(seen->values.items, seen->values.count, seen->fraction));
    free(seen->values.items);
}

static void paired_step(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    bool has_order = count > 2 && !argument_is_null(arguments[2]);
    Paired *paired = aggregate_state(context, sizeof(Paired));
    if (count > 3 && !argument_is_null(arguments[3]))
        paired->bias_pct = metric_layout_pct(argument_text(arguments[3]));
    if (!argument_is_null(arguments[0]) && !argument_is_null(arguments[1]))
        paired_add_in_order(
            paired, (Pair){sqlite3_value_double(arguments[0]), sqlite3_value_double(arguments[1])},
            pair_order(has_order, has_order && sqlite3_value_int(arguments[2])));
}

static void return_text(sqlite3_context *context, Buffer *text)
{
    sqlite3_result_text(context, buffer_take(text), -1, free);
}

static void append_member(Buffer *json, const char *name, double value)
{
    if (isfinite(value))
        buffer_printf(json, ",\"%s\":%.17e", name, value);
}

static void paired_final(sqlite3_context *context)
{
    Estimate estimate = paired_estimate(aggregate_state(context, sizeof(Paired)));
    Buffer json = {0};
    buffer_printf(&json, "{\"verdict\":\"%s\"", verdict_name(estimate.verdict));
    append_member(&json, "change_pct", estimate.change_pct);
    append_member(&json, "low_pct", estimate.low_pct);
    append_member(&json, "high_pct", estimate.high_pct);
    buffer_append_string(&json, estimate_is_vague(estimate) ? ",\"vague\":true}" : "}");
    return_text(context, &json);
}

/* The end of a table's name says more than its start, so it gets two thirds of the room. */
static void append_elided(Buffer *out, Slice text, size_t width)
{
    size_t full_width = text_width(text);
    if (full_width > width) {
        buffer_append(out, text_fit(text, width / 3));
        buffer_append_string(out, "\u2026");
        text = slice_skip(text, text_fit(text, full_width - width + width / 3 + 1).length);
    }
    buffer_append(out, text);
}

static void elide(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *given = argument_text(arguments[0]);
    if (!given)
        return;
    Buffer text = {0};
    text_append_printable(&text, slice_of(given));
    Buffer shortened = {0};
    append_elided(&shortened, buffer_slice(&text), (size_t)sqlite3_value_int(arguments[1]));
    return_text(context, &shortened);
    buffer_free(&text);
}

/* local_time(logged_us): '2026-03-01 15:30:00 CET', for a label that shows only a part of it. */
static void local_time(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    if (!argument_is_null(arguments[0]))
        sqlite3_result_text(context, local_time_format(sqlite3_value_int64(arguments[0])).text, -1,
                            SQLITE_TRANSIENT);
}

/* is_leading_metric(name): whether `compare` shows it unasked. */
static void is_leading_metric(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *name = argument_text(arguments[0]);
    sqlite3_result_int(context, name && metric_is(name, METRIC_LEADING));
}

/* share_differs(pairs, mean, mean square, sampling variance): see stats/profile_share.h. */
static void share_differs(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    int pairs = sqlite3_value_int(arguments[0]);
    bool differs = pairs > 0 && profile_share_differs((size_t)pairs, argument_number(arguments[1]),
                                                      argument_number(arguments[2]),
                                                      argument_number(arguments[3]));
    sqlite3_result_int(context, differs);
}

const SqlFunction chart_functions[] = {
    {"quantile", 2, quantile_step, quantile_final},
    {"paired", 2, paired_step, paired_final},
    {"paired", 3, paired_step, paired_final},
    {"paired", 4, paired_step, paired_final},
    {"elide", 2, elide, NULL},
    {"local_time", 1, local_time, NULL},
    {"share_differs", 4, share_differs, NULL},
    {"is_leading_metric", 1, is_leading_metric, NULL},
    {0},
};
