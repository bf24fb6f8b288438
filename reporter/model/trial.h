/* The results of one trial, from `bench` or `import`: its metrics, and facts on how it ran. */
#pragma once

#include <stdint.h>

#include "base/list.h"
#include "base/pairs.h"

typedef struct Measurement {
    char *metric;
    double value;
} Measurement;

typedef struct TrialPoint {
    char *metric;
    char *label; /* may be NULL */
    double at_s;
    double value;
} TrialPoint;

/* The processes whose waits are sampled, and the event of one that does not wait. */
#define WAITER_WORKER "autovacuum worker"
#define WAITER_LAUNCHER "autovacuum launcher"
#define WAITER_PARALLEL "parallel worker"
#define WAITER_MANUAL "manual vacuum"
#define WAITER_CLIENT "client"
#define WAIT_RUNNING "Running"

/* How often the samples of pg_stat_activity found one kind of process in one wait event. */
typedef struct TrialWait {
    char *process;
    char *event;
    int64_t samples;
    double ms;
} TrialWait;

/* The kinds of fact about a trial. Each fact is a name and a text. */
typedef enum TrialFactKind {
    TRIAL_FACT_BUILD,      /* "version", "source", "binary" or flags, and its value */
    TRIAL_FACT_SETTING,    /* a setting that is not at its default, and its value */
    TRIAL_FACT_METER,      /* a metric, and how it was measured */
    TRIAL_FACT_WARNING,    /* a topic, and a warning for the user */
    TRIAL_FACT_UNMEASURED, /* a metric, and why it is missing */
    TRIAL_FACT_DESIGN,     /* "sequential", "duet" or "precision", and a sentence on it */
    TRIAL_FACT_KIND_COUNT,
} TrialFactKind;

/* The name of a meter's fact that says why some of the WAL has no record types. */
#define WAL_TYPES_MISSING "wal_types_missing"

/* To make one, set the first seven members, whose strings are borrowed, and zero the rest. */
typedef struct Trial {
    const char *workload;
    const char *variant;
    const char *params;      /* a JSON object; equal parameters must give equal text */
    int rep;                 /* the repetition; trials that differ only in variant are a pair */
    const char *main_metric; /* may be NULL */
    const char *caveat;      /* why its cost ratio is unreliable; may be NULL */
    bool duet;               /* it ran on one core with the other variants */

    LIST(Measurement) measurements;
    LIST(TrialPoint) points;
    LIST(TrialWait) waits;
    Pairs facts[TRIAL_FACT_KIND_COUNT];
} Trial;

/* Sets a metric, replacing any earlier value. NaN and infinity mean unknown, and are ignored. */
void trial_measure(Trial *trial, const char *metric, double value);

/* Adds to a metric, which starts at 0. */
void trial_add(Trial *trial, const char *metric, double value);

/*
 * Adds a point to a series, unless the value is unknown. `label`, which may be NULL, tells several
 * series of one metric apart. `at_s` counts from the start of the trial's measurement.
 */
void trial_point(Trial *trial, const char *metric, const char *label, double at_s, double value);

/* Adds to the samples and the time of a wait event. */
void trial_wait(Trial *trial, const char *process, const char *event, int64_t samples, double ms);

/* Makes a metric unknown again. */
void trial_forget(Trial *trial, const char *metric);

/* Removes the metrics that mean nothing when the variants share a core. */
void trial_withhold_for_duet(Trial *trial);

/* NaN if the metric is unknown. */
double trial_value(const Trial *trial, const char *metric);

/*
 * Adds the two CPU-per-vacuum metrics, if they are missing and can be worked out from the others.
 */
void trial_derive(Trial *trial);

/* Adds a fact, with a printf-formatted text. */
PRINTF_LIKE(4)
void trial_note(Trial *trial, TrialFactKind kind, const char *name, const char *format, ...);

void trial_free(Trial *trial);

/* Whether a vacuum spent clearly more than its budget. */
bool trial_overran_budget(double cost_ratio, bool parallel);

/* What a trial's log shows besides its metrics. */
typedef struct WindowLog {
    double balanced_workers; /* the most that shared the budget at once; NaN if unknown */
    bool is_precise;         /* its lines have milliseconds and pids */
} WindowLog;

/* Adds the warnings about a trial that has counted autovacuums, and has its timed_pct. */
void trial_doubt_window(Trial *trial, WindowLog log, bool needs_balance);
