/*
 * The window driver's free run. In each round the clients run the script once, and autovacuum is
 * left alone until it has caught up. So every side does the duet's work, however slow it is.
 */
#include <math.h>
#include <signal.h>

#include "base/timestamp.h"
#include "bench/drivers/load.h"
#include "bench/duet/duet.h"
#include "bench/platform.h"
#include "bench/probes/probe.h"
#include "bench/probes/worker_meter.h"

enum {
    MOST_ROUNDS = 10,
};

/* The launcher's least time between two workers, with the tenth that it adds. */
static const double LAUNCH_GAP_S = 0.11;

typedef struct Side {
    Load load; /* first, for duet_release_clients */
    WorkerMeter meter;
    double databases; /* the trial's, postgres and template1 */
    double cycle_s;   /* in which the launcher starts a worker for each database, if it may */
    double max_workers;
    double polled_s;
    double spare_s; /* for how long since the clients ended a worker could have been started */
} Side;

static bool open_side(TrialRun *run, Error *error)
{
    Side *side = run->part = xcalloc(1, sizeof *side);
    side->meter.postmaster = run->trial_server.postmaster;
    platform_unpin_family(run->trial_server.postmaster);
    side->databases = (double)run->trial_server.schema_count + 2;
    double naptime_s = 0;
    bool ok = server_read_naptime(run->trial_server.control, &naptime_s, error) &&
              server_read_max_workers(run->trial_server.control, &side->max_workers, error);
    side->cycle_s = fmax(naptime_s, side->databases * LAUNCH_GAP_S) + LAUNCH_GAP_S;
    return ok;
}

static size_t round_count(const TrialSpec *spec)
{
    return (size_t)fmin((double)trial_spec_rounds(spec), MOST_ROUNDS);
}

/* A client's CPU counts as it was last read, so it stays for a reading after its work. */
static StepState connect_clients(TrialRun *run, Error *error)
{
    Side *side = run->part;
    LoadOptions options = {.script = &run->spec->script,
                           .epilogue = "\\sleep 150 ms",
                           .clients = (size_t)param_set_number(run->spec->param_set, "clients", 1),
                           .first_round = autovacuum_duet.round_count(run->spec) + run->round,
                           .measured = true,
                           .unpaused = true,
                           .held = true};
    return step_done_if(load_start(&side->load, run, options, error));
}

static StepState start_probes(TrialRun *run, Error *error)
{
    return step_done_if(run->probes || probes_start(run, 0, error));
}

static StepState await_clients(TrialRun *run, Error *error)
{
    Side *side = run->part;
    bool ok = load_finish(&side->load, error);
    load_close(&side->load);
    worker_meter_reset(&side->meter);
    side->polled_s = timestamp_monotonic_s();
    side->spare_s = 0;
    return step_done_if(ok);
}

/*
 * Whether the launcher has had the time to start a worker for each database, or has started them.
 */
static bool each_had_a_turn(const Side *side)
{
    double seen = 0;
    FOR_EACH(child, side->meter.children)
        seen += child->kind == PROCESS_AUTOVACUUM_WORKER;
    return side->spare_s >= side->cycle_s || seen >= side->max_workers + side->databases;
}

static StepState await_turns(TrialRun *run, Error *error)
{
    (void)error;
    Side *side = run->part;
    worker_meter_scan(&side->meter);
    double now_s = timestamp_monotonic_s();
    if ((double)side->meter.running < side->max_workers)
        side->spare_s += now_s - side->polled_s;
    side->polled_s = now_s;
    return each_had_a_turn(side) ? STEP_DONE : STEP_WAITING;
}

/* Later workers are not waited for: where tables stay due, there might always be one. */
static StepState await_workers(TrialRun *run, Error *error)
{
    (void)error;
    const Side *side = run->part;
    FOR_EACH(child, side->meter.children)
        if ((child->kind == PROCESS_AUTOVACUUM_WORKER || child->kind == PROCESS_UNTITLED) &&
            kill(child->pid, 0) == 0)
            return STEP_WAITING;
    return STEP_DONE;
}

static bool close_side(TrialRun *run, bool ok, Error *error)
{
    Side *side = run->part;
    trial_measure(run->trial, "rounds", (double)round_count(run->spec));
    ok = probes_stop(run, ok, error);
    load_close(&side->load);
    worker_meter_reset(&side->meter);
    free(side);
    return ok;
}

const DuetPart autovacuum_free_rounds = {
    .open = open_side,
    .round_count = round_count,
    .round_steps = (const DuetStep[]){start_probes, connect_clients, duet_release_clients,
                                      await_clients, await_turns, await_workers, NULL},
    .close = close_side,
};
