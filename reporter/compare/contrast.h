/* The pairs of values that a comparison rests on, and what was made of each metric. No I/O. */
#pragma once

#include "base/list.h"
#include "base/string_list.h"
#include "compare/guards.h"
#include "stats/paired.h"

/* What a metric says about a variant, once the number of metrics is allowed for. */
typedef enum Claim {
    CLAIM_UNWEIGHED, /* it is no result, or a guard without a pair */
    CLAIM_UNEQUAL,   /* the two builds did different work */
    CLAIM_WORSE,
    CLAIM_BETTER,
    CLAIM_CHANGED,  /* it differs, and neither direction is known to be bad */
    CLAIM_MISSING,  /* a main metric that no pair has */
    CLAIM_DISPUTED, /* a duet and its free runs disagree */
    CLAIM_SUSPECT,  /* a guard that looks much worse, but not surely so */
    CLAIM_WEAK,     /* a main metric with one pair, or too wide an interval */
    CLAIM_CHANCE,   /* a main metric that differs by its own interval only */
    CLAIM_FOLLOWS,  /* it differs as a result of what the variant is meant to change */
    CLAIM_LEVEL,    /* no change was found */
    CLAIM_COUNT
} Claim;

/* A change in the bad direction, in percent, with its 95% interval. NaN where unknown. */
typedef struct Harm {
    double pct, least_pct, most_pct;
} Harm;

typedef struct Observation {
    Pair pair;
    PairOrder order;
    int64_t rep;
} Observation;

/* One metric of a Contrast: its pairs of values, and the change estimated from them. */
typedef struct MetricChange {
    const char *name;
    Guard guard;
    bool main;    /* the one that the workload exists to measure */
    bool shown;   /* it is to be printed; --metric can turn this off */
    bool leading; /* if shown, it has a row in the posted table, and not just a mention */
    bool named;   /* the workload or the user chose it, so its row allows for no others */
    bool judged;  /* it gets a verdict; false for load_avg, which is no result */
    LIST(Observation) pairs;
    Sample lone_baseline, lone_variant; /* values that the other trial of the pair lacks */
    const char *unmeasured;             /* why a trial lacks it, or NULL */
    Paired paired;

    /* Set by weighing_judge. */
    Estimate estimate;
    Claim claim;
    bool negligible; /* the change is too small to claim, however sure it is */
    Harm harm;
} MetricChange;

/* One variant against the baseline, for one workload at one set of parameters. */
typedef struct Contrast {
    const char *workload;
    const char *params; /* a JSON object */
    const char *label;  /* the parameters that vary in this workload; may be "" */
    const char *baseline;
    const char *variant;
    const char *grown_wait;     /* the wait event that gained the most time, or NULL */
    bool imported;              /* nothing is known of how it was measured */
    bool by_settings;           /* the two are one build, under settings that were asked for */
    size_t pair_count;          /* the most that any metric has */
    LIST(MetricChange) metrics; /* a main one comes first */
    StringList warnings;        /* sentences for the user */
} Contrast;

/* Adds a metric that has no pairs yet. The name is borrowed. Earlier metrics may move. */
NEVER_NULL MetricChange *contrast_add_metric(Contrast *contrast, const char *name, bool main);

/* Either value may be NaN, if its trial lacks the metric. */
void contrast_observe(Contrast *contrast, MetricChange *metric, Observation observation);

/* NULL unless the contrast has pairs of that metric. */
MetricChange *contrast_find(const Contrast *contrast, const char *name);

/* The name of the only side that has the metric, or NULL. */
const char *contrast_only_side(const Contrast *contrast, const MetricChange *metric);

/* Whether it has pairs, and the two values of each are equal. */
bool contrast_is_identical(const MetricChange *metric);

/* A duet's metric as its free runs read it, or NULL. */
MetricChange *contrast_find_free_run(const Contrast *contrast, const MetricChange *metric);

/* One side's values: those of the pairs, or if there are none, those without a partner. */
const Sample *contrast_baseline_sample(const MetricChange *metric);
const Sample *contrast_variant_sample(const MetricChange *metric);

void contrast_free(Contrast *contrast);
