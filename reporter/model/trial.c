#include "model/trial.h"

#include <math.h>

#include "base/buffer.h"
#include "model/metric.h"

static Measurement *find_measurement(const Trial *trial, const char *metric)
{
    FOR_EACH(measurement, trial->measurements)
        if (strcmp(measurement->metric, metric) == 0)
            return measurement;
    return NULL;
}

void trial_measure(Trial *trial, const char *metric, double value)
{
    if (!isfinite(value))
        return;
    Measurement *former = find_measurement(trial, metric);
    if (former)
        former->value = value;
    else
        LIST_ADD(trial->measurements) = (Measurement){xstrdup(metric), value};
}

double trial_value(const Trial *trial, const char *metric)
{
    const Measurement *measurement = find_measurement(trial, metric);
    return measurement ? measurement->value : NAN;
}

void trial_add(Trial *trial, const char *metric, double value)
{
    double former = trial_value(trial, metric);
    trial_measure(trial, metric, (isnan(former) ? 0 : former) + value);
}

void trial_point(Trial *trial, const char *metric, const char *label, double at_s, double value)
{
    if (isfinite(value))
        LIST_ADD(trial->points) = (TrialPoint){xstrdup(metric), xstrdup(label), at_s, value};
}

void trial_wait(Trial *trial, const char *process, const char *event, int64_t samples, double ms)
{
    FOR_EACH(wait, trial->waits)
        if (strcmp(wait->event, event) == 0 && strcmp(wait->process, process) == 0) {
            wait->samples += samples;
            wait->ms += ms;
            return;
        }
    LIST_ADD(trial->waits) = (TrialWait){xstrdup(process), xstrdup(event), samples, ms};
}

void trial_forget(Trial *trial, const char *metric)
{
    Measurement *measurement = find_measurement(trial, metric);
    if (!measurement)
        return;
    free(measurement->metric);
    *measurement = trial->measurements.items[--trial->measurements.count];
}

void trial_withhold_for_duet(Trial *trial)
{
    for (size_t i = trial->measurements.count; i-- > 0;)
        if (!metric_is(trial->measurements.items[i].metric, METRIC_IN_DUET))
            trial_forget(trial, trial->measurements.items[i].metric);
}

static void derive_per_vacuum(Trial *trial, const char *metric, const char *seconds)
{
    double vacuums = trial_value(trial, "vacuums");
    if (vacuums > 0 && !find_measurement(trial, metric))
        trial_measure(trial, metric, trial_value(trial, seconds) * 1000 / vacuums);
}

void trial_derive(Trial *trial)
{
    derive_per_vacuum(trial, "cpu_ms_per_vacuum", "server_cpu_s");
    derive_per_vacuum(trial, "autovacuum_cpu_ms_per_vacuum", "autovacuum_cpu_s");
}

void trial_note(Trial *trial, TrialFactKind kind, const char *name, const char *format, ...)
{
    Buffer text = {0};
    BUFFER_APPEND_ARGUMENTS(&text, format);
    pairs_add(&trial->facts[kind], name, buffer_string(&text));
    buffer_free(&text);
}

void trial_free(Trial *trial)
{
    for (size_t i = 0; i < trial->measurements.count; i++)
        free(trial->measurements.items[i].metric);
    free(trial->measurements.items);
    for (size_t i = 0; i < trial->points.count; i++) {
        free(trial->points.items[i].metric);
        free(trial->points.items[i].label);
    }
    free(trial->points.items);
    FOR_EACH(wait, trial->waits) {
        free(wait->process);
        free(wait->event);
    }
    free(trial->waits.items);
    for (size_t kind = 0; kind < TRIAL_FACT_KIND_COUNT; kind++)
        pairs_free(&trial->facts[kind]);
    *trial = (Trial){0};
}

bool trial_overran_budget(double cost_ratio, bool parallel)
{
    return cost_ratio > (parallel ? 1.25 : 1.1);
}

void trial_doubt_window(Trial *trial, WindowLog log, bool needs_balance)
{
    enum {
        LEAST_TIMED_PCT = 80
    };
    if (needs_balance && log.balanced_workers < 2)
        trial_note(
            trial, TRIAL_FACT_WARNING, "balance",
            "the number of balanced workers never rose above one, so the trial missed its point");
    if (trial_value(trial, "timed_pct") < LEAST_TIMED_PCT && !trial->duet)
        trial_note(trial, TRIAL_FACT_WARNING, "timed",
                   "under %d%% of the vacuums have a duration, so wall_ms_per_vacuum leans to the "
                   "longer ones%s",
                   LEAST_TIMED_PCT, log.is_precise ? "" : "; log_line_prefix needs %m and %p");
}
