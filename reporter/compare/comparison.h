/* A run's variants set against its baseline. */
#pragma once

#include "base/buffer.h"
#include "base/row_set.h"
#include "stats/paired.h"
#include "store/store.h"

typedef struct MetricChange {
    const char *name;
    bool main;   /* the one that the workload exists to measure */
    bool shown;  /* the user did not pick others instead */
    bool judged; /* false for a circumstance such as load_avg, which gets no verdict */
    size_t count;
    Pair *pairs;
    int64_t *reps; /* one for each pair */
    Paired paired;
    Estimate estimate;
} MetricChange;

/* One variant against the baseline, for one workload at one set of parameters. */
typedef struct Contrast {
    const char *workload;
    const char *params; /* a JSON object */
    const char *label;  /* the parameters that tell it from the workload's other contrasts */
    const char *baseline;
    const char *variant;
    size_t pair_count;     /* of the metric that has most */
    MetricChange *metrics; /* the main one first */
    size_t metric_count;
    StringList warnings; /* sentences */
} Contrast;

typedef struct Comparison {
    Contrast *contrasts;
    size_t contrast_count;
    RowSet *circumstances; /* topic, text: builds, machine, settings, what was not measured */
    const char *command;   /* repeats the run */
    RowSet *run, *pairs;   /* own the text above */
} Comparison;

/*
 * Compares run `run_id`, or the latest if that is 0. `metrics` picks those to show, and may be
 * empty. Fails if there is nothing to compare. Start from {0}, and free it in either case.
 */
bool comparison_load(Store *store, int64_t run_id, const StringList *metrics,
                     Comparison *comparison, Error *error);
void comparison_free(Comparison *comparison);

/* One row for each metric shown. Close them with rows_close. */
NEVER_NULL Rows *comparison_rows(const Comparison *comparison);
