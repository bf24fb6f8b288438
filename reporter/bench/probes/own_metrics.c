#include "bench/probes/own_metrics.h"

#include <math.h>
#include <stdio.h>

#include "base/file.h"
#include "bench/drivers/pgbench_report.h"
#include "bench/probes/probe.h"
#include "bench/probes/sampler.h"

/* A client's report is this word, the metric's index, the server's time and the value. */
#define REPORT_WORD PGBENCH_OWN_WORD "metric"

/* The reports of one sampling period, which become one point. */
typedef struct Period {
    Tally tally;
    double at_s;
} Period;

typedef LIST(Period) PeriodList;

static Tally *tally_of(TrialRun *run, const OwnMetric *metric)
{
    const OwnMetricList *metrics = &run->spec->own_metrics;
    if (!run->own_tallies)
        run->own_tallies = xcalloc(metrics->count, sizeof *run->own_tallies);
    return &run->own_tallies[metric - metrics->items];
}

static char *label_text(Value label)
{
    return label.text ? xstrdup(label.text) : xasprintf("%.15g", label.real);
}

/* Adds one schema's value to `total`: that of the row without a label, or else the rows' sum. */
static bool add_rows(TrialRun *run, const OwnMetric *metric, size_t schema, Rows *rows, double at_s,
                     Tally *total, Error *error)
{
    if (rows->column_count < 1 || rows->column_count > 2)
        return FAIL(error, "its query must give a number, or rows of a label and a number");
    Tally labelled = {0}, unlabelled = {0};
    while (rows_next(rows)) {
        Value value = rows->values[rows->column_count - 1];
        if (value.text) {
            error_set(error, "the last column of its query is not a number");
            error_hint(error, "Cast it; for a time or an interval, use extract(epoch FROM ...).");
            return false;
        }
        double number = value_number(value);
        bool has_label = rows->column_count == 2 && rows->values[0].type != VALUE_NULL;
        tally_add(has_label ? &labelled : &unlabelled, number);
        if (has_label) {
            char *text = label_text(rows->values[0]), *label = sampler_label(run, schema, text);
            trial_point(run->trial, metric->name, label, at_s, number);
            free(text);
            free(label);
        }
    }
    tally_add(total, tally_summary(unlabelled.count > 0 ? &unlabelled : &labelled, TALLY_SUM));
    return true;
}

static bool sample_metric(TrialRun *run, const OwnMetric *metric, Error *error)
{
    double at_s = probes_clock_s(run);
    Tally total = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < run->trial_server.schema_count; i++) {
        RowSet *set = sampler_query(run, i, metric->sql, error);
        ok = set && add_rows(run, metric, i, &set->rows, at_s, &total, error);
        rows_close(set ? &set->rows : NULL, NULL);
    }
    if (!ok) {
        error_context(error, "[metrics] %s", metric->name);
        return false;
    }
    tally_add(tally_of(run, metric), tally_summary(&total, TALLY_SUM));
    if (metric->is_series)
        trial_point(run->trial, metric->name, NULL, at_s, tally_summary(&total, TALLY_SUM));
    return true;
}

static bool sample(TrialRun *run, Sampler *sampler, bool is_end, Error *error)
{
    double began_s = probes_clock_s(run);
    FOR_EACH(metric, run->spec->own_metrics)
        if (metric->sql && (metric->is_series || is_end) && !sample_metric(run, metric, error))
            return false;
    sampler_advance(sampler, run, began_s);
    return true;
}

static bool applies(const TrialRun *run)
{
    return run->spec->own_metrics.count > 0;
}

static bool start(TrialRun *run, void *sampler, Error *error)
{
    return sample(run, sampler, false, error);
}

static bool tick(TrialRun *run, void *sampler, Error *error)
{
    return !sampler_is_due(sampler, run) || sample(run, sampler, false, error);
}

static bool stop(TrialRun *run, void *sampler, bool ok, Error *error)
{
    bool is_end = !run->spec->driver->verbose || run->round == run->spec->vacuums;
    return ok && sample(run, sampler, is_end, error);
}

const Probe own_metrics_probe = {
    .state_bytes = sizeof(Sampler),
    .applies = applies,
    .start = start,
    .tick = tick,
    .tick_s = SAMPLER_TICK_S,
    .stop = stop,
};

/* pgbench can print no variable, but it prints what the server tells it. INFO is always sent. */
char *own_metrics_report_sql(const TrialSpec *spec)
{
    Buffer raises = {0};
    for (size_t i = 0; !spec->duet && i < spec->own_metrics.count; i++)
        if (spec->own_metrics.items[i].variable)
            buffer_printf(&raises,
                          " RAISE INFO '" REPORT_WORD " %zu %% %%',"
                          " extract(epoch FROM pg_catalog.clock_timestamp()), $v$:%s $v$;",
                          i, spec->own_metrics.items[i].variable);
    char *sql = raises.length > 0
                    ? xasprintf("DO $" REPORT_WORD "$BEGIN%s END$" REPORT_WORD "$;", raises.data)
                    : NULL;
    buffer_free(&raises);
    return sql;
}

/* Lines that are no report are passed over, as are those of a variable that holds no number. */
static void take_line(TrialRun *run, const char *line, double began_epoch_s, PeriodList *periods)
{
    const char *report = strstr(line, REPORT_WORD " ");
    if (!report)
        return;
    char *time = NULL, *text = NULL, *end = NULL;
    size_t index = strtoul(report + strlen(REPORT_WORD), &time, 10);
    double at_s = strtod(time, &text) - began_epoch_s, value = strtod(text, &end);
    if (index >= run->spec->own_metrics.count || end == text || *end != ' ' ||
        !(at_s >= 0 && at_s <= probes_clock_s(run)))
        return;
    size_t period = (size_t)(at_s / run->spec->sample_seconds);
    while (periods[index].count <= period)
        LIST_ADD(periods[index]) = (Period){0};
    tally_add(&periods[index].items[period].tally, value);
    periods[index].items[period].at_s = at_s;
    tally_add(tally_of(run, &run->spec->own_metrics.items[index]), value);
}

static bool read_reports(TrialRun *run, const char *path, double began_epoch_s, PeriodList *periods,
                         Error *error)
{
    FILE *file = fopen(path, "re");
    if (!file) {
        file_error(error, "read", path);
        return false;
    }
    for (char line[256]; fgets(line, sizeof line, file);)
        take_line(run, line, began_epoch_s, periods);
    fclose(file);
    return true;
}

bool own_metrics_read_reports(TrialRun *run, const StringList *paths, Error *error)
{
    const OwnMetricList *metrics = &run->spec->own_metrics;
    double server_epoch_s = 0;
    bool ok = connection_number(run->trial_server.control, &server_epoch_s, error,
                                "SELECT extract(epoch FROM clock_timestamp())");
    double began_epoch_s = server_epoch_s - probes_clock_s(run);
    PeriodList *periods = xcalloc(metrics->count, sizeof *periods);
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = read_reports(run, paths->items[i], began_epoch_s, periods, error);
    for (size_t i = 0; i < metrics->count; i++) {
        const OwnMetric *metric = &metrics->items[i];
        TallySummary summary = metric->summary == TALLY_CHANGE ? TALLY_LAST : metric->summary;
        FOR_EACH(period, periods[i])
            if (metric->is_series)
                trial_point(run->trial, metric->name, NULL, period->at_s,
                            tally_summary(&period->tally, summary));
        free(periods[i].items);
    }
    free(periods);
    return ok;
}

void own_metrics_conclude(TrialRun *run)
{
    FOR_EACH(metric, run->spec->own_metrics) {
        double value = tally_summary(tally_of(run, metric), metric->summary);
        trial_measure(run->trial, metric->name, value);
        if (!isnan(value) || run->spec->duet)
            continue;
        if (metric->sql)
            trial_note(run->trial, TRIAL_FACT_UNMEASURED, metric->name, "its query gave no number");
        else
            trial_note(run->trial, TRIAL_FACT_UNMEASURED, metric->name,
                       "the script left no number in :%s", metric->variable);
    }
}
