/* Compares each variant of a stored run with the run's baseline, metric by metric. */
#pragma once

#include "base/buffer.h"
#include "base/row_set.h"
#include "stats/paired.h"
#include "store/store.h"

/* One metric of a Contrast: its pairs of values, and the change estimated from them. */
typedef struct MetricChange {
    const char *name;
    bool main;    /* the one that the workload exists to measure */
    bool shown;   /* it is to be printed; --metric can turn this off */
    bool leading; /* if shown, it has a row in the posted table, and not just a mention */
    bool judged;  /* it gets a verdict; false for load_avg, which is no result */
    size_t count; /* of `pairs` */
    Pair *pairs;
    PairOrder *orders;
    int64_t *reps; /* each pair's repetition number */
    Paired paired;
    Estimate estimate;
} MetricChange;

/* One variant against the baseline, for one workload at one set of parameters. */
typedef struct Contrast {
    const char *workload;
    const char *params; /* a JSON object */
    const char *label;  /* the parameters that vary in this workload; may be "" */
    const char *baseline;
    const char *variant;
    size_t pair_count;     /* the largest `count` among the metrics */
    MetricChange *metrics; /* the main one first */
    size_t metric_count;
    StringList warnings; /* sentences for the user */
} Contrast;

typedef struct Comparison {
    Contrast *contrasts;
    size_t contrast_count;
    RowSet *circumstances; /* rows of (topic, text) on the builds, machine and settings */
    const char *command;   /* repeats the run */
    bool could_be_duet;    /* the variants took turns on throwaway clusters */
    RowSet *run, *pairs;   /* own the strings that the members above point to */
} Comparison;

/*
 * Compares run `run_id`, or the latest if that is 0. `metrics` picks those to show, and may be
 * empty. Of a bench run's metrics only a few lead, unless they are picked or `all` is set. Fails if
 * there is nothing to compare. Start from {0}, and free it in either case.
 */
bool comparison_load(Store *store, int64_t run_id, const StringList *metrics, bool all,
                     Comparison *comparison, Error *error);
void comparison_free(Comparison *comparison);

/* The rows for CSV and JSON, one for each metric shown. Close them with rows_close. */
NEVER_NULL Rows *comparison_rows(const Comparison *comparison);
