/* A script that pgbench runs in each of a trial's places at once. */
#pragma once

#include "bench/child.h"
#include "bench/drivers/pgbench_report.h"
#include "bench/drivers/trial_run.h"

/* Only the script is required. By default one client runs it once. */
typedef struct LoadOptions {
    const Script *script;
    const char *epilogue;  /* SQL to run after it */
    const Pairs *settings; /* over the job's */
    size_t clients;        /* in each place */
    double rounds;
    double seconds; /* instead of rounds */
    bool held;      /* the clients connect, and then wait for load_release */
} LoadOptions;

typedef struct Load {
    TrialRun *run;
    LoadOptions options;
    Child *pgbenches; /* one for each place */
    pid_t *backends;  /* of the clients */
    size_t backend_count;
    PgbenchReport report; /* once finished; the means over the clients */
} Load;

/*
 * Starts pgbench in each schema. No client begins the script until every client has passed the
 * checks of bench/server/session_check.h. Call load_close even after a failure.
 */
bool load_start(Load *load, TrialRun *run, LoadOptions options, Error *error);
bool load_release(Load *load, Error *error);

/* Whether every pgbench still runs. */
bool load_all_running(Load *load);

/* Waits for the end, and fails if a pgbench has. */
bool load_finish(Load *load, Error *error);

/* The file with the first place's notices, such as VACUUM VERBOSE's. The caller frees the path. */
NEVER_NULL char *load_notices_path(const Load *load);

void load_close(Load *load);
