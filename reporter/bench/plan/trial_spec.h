/* What one trial runs: a workload, its parameter values and a variant. */
#pragma once

#include "bench/plan/params.h"
#include "bench/plan/request.h"

/* How a trial is measured. bench/drivers/ has the code. */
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
    char *label; /* for messages: "big-parallel parallel=4" */

    Driver driver;
    Script setup;
    Script script;
    char *main_metric;
    char *note;      /* a warning to store with each trial; may be NULL */
    int min_version; /* the oldest major version that can run it */
    Pairs settings;  /* the workload's, overridden by the variant's */
    Pairs effects;   /* for each setting, what it does to the result if a server lacks it */

    double setup_seconds; /* expected */
    double seconds;       /* expected length of the window, or of the vacuum */
    double round_seconds; /* usual length of one run of the script; 0 if unknown */
} TrialSpec;

/*
 * The workload, the parameters and the variant must outlive the spec. `version` is the server's
 * major version. Returns NULL on failure.
 */
TrialSpec *trial_spec_new(const Workload *workload, const ParamSet *param_set,
                          const Variant *variant, int version, Error *error);
void trial_spec_free(TrialSpec *spec);

/* How many databases the trial loads at once. */
size_t trial_spec_databases(const TrialSpec *spec);

/* Whether it measures autovacuum, and not a manual VACUUM. */
bool trial_spec_runs_autovacuum(const TrialSpec *spec);
