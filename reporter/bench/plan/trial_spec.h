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

typedef struct Job {
    const Workload *workload;
    const Point *point;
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
} Job;

/* Borrows the first three. `version` is the server's major one. Returns NULL on failure. */
Job *job_new(const Workload *workload, const Point *point, const Variant *variant, int version,
             Error *error);
void job_free(Job *job);

size_t job_databases(const Job *job);
bool job_runs_autovacuum(const Job *job);
