/* A probe measures one thing while a backend runs a manual VACUUM. */
#pragma once

#include "bench/drivers/trial_run.h"

typedef struct Probe {
    /*
     * The backend waits to begin. Sets `*state`, or leaves it NULL if the trial has no use for it.
     */
    bool (*start)(TrialRun *run, pid_t backend, void **state, Error *error);

    /* Called about every 10 ms while the script runs. May be NULL. */
    bool (*sample)(TrialRun *run, void *state, Error *error);

    /* The script is over. If `ok`, adds to the trial's metrics. Frees the state in any case. */
    bool (*stop)(TrialRun *run, void *state, bool ok, Error *error);
} Probe;

extern const Probe signals_probe, profile_probe, phases_probe, backend_cpu_probe;
