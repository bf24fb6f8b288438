/*
 * The vacuum driver: a script runs VACUUM VERBOSE while probes watch its backend. The same steps
 * serve a sequential trial and a side of a duet.
 */
#include "bench/drivers/load.h"
#include "bench/duet/duet.h"
#include "bench/probes/effective_settings.h"
#include "bench/probes/probe.h"
#include "bench/probes/wal.h"

static bool open_vacuum(TrialRun *run, Error *error)
{
    (void)error;
    run->part = xcalloc(1, sizeof(Load));
    return true;
}

static size_t round_count(const TrialSpec *spec)
{
    return spec->vacuums;
}

/* It counts in the server's WAL, since a change may move work from the vacuum to the clients. */
static bool run_before(TrialRun *run, Error *error)
{
    double wal_start = 0;
    if (run->spec->duet || !run->server->throwaway)
        return trial_run_unmeasured(run, &run->spec->before, error);
    return wal_span_begin(run, &wal_start, error) &&
           trial_run_unmeasured(run, &run->spec->before, error) &&
           wal_span_end(run, wal_start, error);
}

static StepState prepare(TrialRun *run, Error *error)
{
    const TrialSpec *spec = run->spec;
    if ((spec->before.name && !run_before(run, error)) ||
        (spec->cold &&
         !run->server->methods->restart_cold(run->server, spec, &run->trial_server, error)))
        return STEP_FAILED;
    return step_done_if(trial_run_checkpoint(run, error));
}

static StepState connect_client(TrialRun *run, Error *error)
{
    Load *load = run->part;
    char *epilogue = run->round == run->spec->vacuums
                         ? effective_settings_keep_sql(&run->trial_server.schemas[0])
                         : NULL;
    LoadOptions options = {.script = &run->spec->script,
                           .epilogue = epilogue,
                           .first_round = run->round - 1,
                           .measured = true,
                           .held = true,
                           .held_at_end = true,
                           .verbose = true};
    bool ok = load_start(load, run, options, error) && (!run->spec->duet || duet_pin(run, error));
    free(epilogue);
    return step_done_if(ok && probes_start(run, run->clients.items[load->first_client], error));
}

static StepState await_client(TrialRun *run, Error *error)
{
    bool arrived = false;
    if (!load_has_arrived(run->part, &arrived, error))
        return STEP_FAILED;
    return arrived ? STEP_DONE : STEP_WAITING;
}

static StepState finish(TrialRun *run, Error *error)
{
    Load *load = run->part;
    bool ok =
        probes_stop(run, true, error) && load_dismiss(load, error) && load_finish(load, error);
    load_close(load);
    return step_done_if(ok);
}

static bool close_vacuum(TrialRun *run, bool ok, Error *error)
{
    ok = probes_stop(run, ok, error);
    load_close(run->part);
    free(run->part);
    return ok;
}

static const DuetPart steps = {
    .open = open_vacuum,
    .round_count = round_count,
    .round_steps = (const DuetStep[]){prepare, connect_client, duet_release_clients, await_client,
                                      finish, NULL},
    .close = close_vacuum,
};

static bool drive(TrialRun *run, Error *error)
{
    bool ok = open_vacuum(run, error) && duet_run_rounds(&steps, run, 1, run->spec->vacuums, error);
    return close_vacuum(run, ok, error);
}

const Driver vacuum_driver = {
    .name = "vacuum",
    .main_metric = "cost_ratio",
    .summary = "vacuum",
    .verbose = true,
    .tracing = {"signals", "on", "strace", "signals"},
    .measure = drive,
    .duet = &steps,
    .read_reports = vacuum_reports_read,
};
