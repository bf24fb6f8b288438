/* Times a VACUUM's phases by sampling pg_stat_progress_vacuum. A phase never seen has no time. */
#include "base/timestamp.h"
#include "bench/probes/probe.h"

/* The view's names for the phases, and our metrics. */
static const char *const phases[][2] = {
    {"scanning heap", "heap_scan_ms"},    {"vacuuming indexes", "index_vacuum_ms"},
    {"vacuuming heap", "heap_vacuum_ms"}, {"cleaning up indexes", "index_cleanup_ms"},
    {"truncating heap", "truncate_ms"},
};

typedef struct PhaseClock {
    pid_t backend;
    double sampled_s;
} PhaseClock;

static bool start(TrialRun *run, pid_t backend, void **state, Error *error)
{
    (void)error;
    if (!run->spec->duet)
        *state = xmemdup(&(PhaseClock){backend, timestamp_monotonic_s()}, sizeof(PhaseClock));
    return true;
}

static bool sample(TrialRun *run, void *state, Error *error)
{
    PhaseClock *clock = state;
    Pairs seen = {0};
    bool ok = connection_pairs(run->trial_server.control, &seen, error,
                               "SELECT phase, '' FROM pg_stat_progress_vacuum WHERE pid = %d",
                               (int)clock->backend);
    double now_s = timestamp_monotonic_s();
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        if (!pairs_get(&seen, phases[i][0]))
            continue;
        trial_add(run->trial, phases[i][1], 1000 * (now_s - clock->sampled_s));
        pairs_set(&run->trial->facts[TRIAL_FACT_METER], phases[i][1],
                  "pg_stat_progress_vacuum, sampled about every 10 ms");
    }
    clock->sampled_s = now_s;
    pairs_free(&seen);
    return ok;
}

static bool stop(TrialRun *run, void *state, bool ok, Error *error)
{
    (void)run;
    (void)error;
    free(state);
    return ok;
}

const Probe phases_probe = {start, sample, stop};
