/* The metrics that bench measures. docs/workloads.md says what each means. */
#pragma once

#include <stdbool.h>

typedef enum MetricTrait {
    METRIC_IMPORTED = 1 << 0,  /* `import` takes a key of this name for a metric unasked */
    METRIC_LEADING = 1 << 1,   /* `compare` shows it in its table unasked */
    METRIC_IN_DUET = 1 << 2,   /* it stays true when the variants share a core */
    METRIC_OF_METHOD = 1 << 3, /* it describes the measurement, and is no result */
    METRIC_FREE_RUN = 1 << 4,  /* a duet takes it from its free run */
    METRIC_OF_LAYOUT = 1 << 5, /* it is known so finely that the layout of a binary shows in it */
} MetricTrait;

typedef struct Metric {
    const char *name;
    unsigned traits;
    const char *of_reports; /* a SQL aggregate over the trial's vacuum reports, or NULL */
} Metric;

/* Ended by a NULL name. */
extern const Metric bench_metrics[];

/* Whether bench has a metric or a series of this name. */
bool metric_is_built_in(const char *name);

/* A name that is not ours is a workload's own metric, which leads and has no other trait. */
bool metric_is(const char *name, MetricTrait trait);

/*
 * How far a metric may differ between two binaries, in percent, for no reason that a patch's author
 * would count: any change moves the code that follows it. docs/accuracy.md has the evidence.
 */
double metric_layout_pct(const char *name);
