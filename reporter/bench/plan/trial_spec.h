/* What one trial runs: a workload, its parameter values and a variant. */
#pragma once

#include "bench/drivers/driver.h"
#include "bench/plan/own_metric.h"
#include "bench/plan/params.h"
#include "bench/plan/request.h"

typedef struct PgbenchScript {
    char *name;
    char *text;
} PgbenchScript;

/* A script that runs beside the clients, at `first_s` after they start and then `every_s`. */
typedef struct SideSession {
    char *name;
    char *text;
    double first_s, every_s;
} SideSession;

struct TrialSpec {
    const Workload *workload;
    const ParamSet *param_set;
    const Variant *variant;
    char *label; /* for messages: "big-parallel parallel=4" */

    const Driver *driver;
    bool duet; /* it runs on one core with the other variants */
    bool profiled;
    bool cold;          /* each VACUUM starts with none of the data in memory */
    bool needs_balance; /* it misses its point unless workers share the budget */
    int min_version;    /* the oldest major version that can run it */

    PgbenchScript setup;
    /* Runs unmeasured before each VACUUM. Its name is NULL if there is none. */
    PgbenchScript before;
    size_t vacuums; /* how often the vacuum driver runs the script */
    PgbenchScript script;
    LIST(SideSession) sessions;
    Pairs variables; /* the scripts' own, with the values at which they start */
    OwnMetricList own_metrics;
    char *main_metric;
    char *note;      /* a warning to store with each trial; may be NULL */
    Pairs settings;  /* the workload's, overridden by the variant's */
    Pairs effects;   /* for each setting, what it does to the result if a server lacks it */
    Pairs originals; /* for d1, d2...: statement_database_word() of the one that it copies */

    double setup_seconds;   /* expected, the warm-up included */
    double warm_up_seconds; /* for which the clients run before the window opens */
    double sample_seconds;  /* the mean time between the points of a series */
    double seconds;         /* expected length of the window, or of the vacuum */
    double round_seconds;   /* usual length of one run of the script; 0 if unknown */
};

/*
 * The workload, the parameters and the variant must outlive the spec. `version` is the server's
 * major version. Returns NULL on failure.
 */
TrialSpec *trial_spec_new(const Workload *workload, const ParamSet *param_set,
                          const Variant *variant, int version, bool duet, Error *error);
void trial_spec_free(TrialSpec *spec);

/* How many databases the trial loads at once. */
size_t trial_spec_databases(const TrialSpec *spec);

/* How often the script runs in a trial that has a fixed number of rounds. */
size_t trial_spec_rounds(const TrialSpec *spec);

/* Whether a duet can run it, and measure its main metric. */
bool trial_spec_suits_duet(const TrialSpec *spec);
