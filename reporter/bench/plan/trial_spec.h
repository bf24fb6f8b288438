/* A workload at one point on one variant: all that a trial is to do. */
#pragma once

#include "bench/plan/params.h"
#include "bench/plan/request.h"

typedef enum Driver {
    DRIVER_WINDOW,     /* a script runs for a while, and autovacuum keeps up with it */
    DRIVER_VACUUM,     /* a script runs VACUUM VERBOSE */
    DRIVER_AUTOVACUUM, /* a script provokes one autovacuum */
    DRIVER_CANCEL,     /* a script's VACUUM is cancelled */
} Driver;

typedef struct Script {
    char *name;
    char *text;
} Script;

typedef struct TrialSpec {
    const Workload *workload;
    const ParamSet *param_set;
    const Variant *variant;
    char *label;

    Driver driver;
    Script setup;
    Script script;
    char *main_metric;
    char *note;      /* what to tell of every such trial; may be NULL */
    int min_version; /* a major version */
    Pairs settings;  /* the workload's, and over them the variant's */
    Pairs effects;   /* by setting, of lacking it */

    double setup_seconds; /* expected */
    double seconds;       /* expected, of the window or of the whole vacuum */
    double round_seconds; /* 0 if the workload does not say */
} TrialSpec;

/* Borrows the first three. `version` is the server's major one. Returns NULL on failure. */
TrialSpec *trial_spec_new(const Workload *workload, const ParamSet *param_set,
                          const Variant *variant, int version, Error *error);
void trial_spec_free(TrialSpec *spec);

size_t trial_spec_databases(const TrialSpec *spec);
bool trial_spec_runs_autovacuum(const TrialSpec *spec);
