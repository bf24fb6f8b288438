/* One workload at one set of parameters on one variant: what was measured, and how. */
#pragma once

#include "base/pairs.h"

/* The metrics that bench takes, ended by NULL. */
extern const char *const trial_metric_names[];

typedef struct Measurement {
    char *metric;
    double value;
} Measurement;

/* schemas/migrations/1/1-runs.sql says what the names and values of each kind are. */
typedef enum TrialFactKind {
    TRIAL_FACT_BUILD,
    TRIAL_FACT_SETTING,
    TRIAL_FACT_METER,
    TRIAL_FACT_WARNING,
    TRIAL_FACT_UNMEASURED,
    TRIAL_FACT_KIND_COUNT,
} TrialFactKind;

/* Set the borrowed members and zero the rest. */
typedef struct Trial {
    const char *workload;
    const char *variant;
    const char *params; /* a JSON object; equal parameters must give equal text */
    int rep;
    const char *main_metric; /* may be NULL */
    const char *caveat;      /* about its cost ratio; may be NULL */

    Measurement *measurements;
    size_t measurement_count;
    size_t measurement_capacity;
    Pairs facts[TRIAL_FACT_KIND_COUNT];
} Trial;

/* Replaces a former value. NaN and the infinities mean unknown, and are dropped. */
void trial_measure(Trial *trial, const char *metric, double value);

/* NaN if the metric is unknown. */
double trial_value(const Trial *trial, const char *metric);

/* Works out the CPU per vacuum, where the trial has the CPU and the vacuums but not that. */
void trial_derive(Trial *trial);

PRINTF_LIKE(4)
void trial_note(Trial *trial, TrialFactKind kind, const char *name, const char *format, ...);

void trial_free(Trial *trial);
