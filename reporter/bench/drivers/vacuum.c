/*
 * The vacuum driver: a script runs VACUUM VERBOSE while probes watch its backend. The same steps
 * serve a sequential trial and a side of a duet.
 */
#include <stdio.h>

#include "base/file.h"
#include "bench/drivers/load.h"
#include "bench/drivers/vacuum_reports.h"
#include "bench/duet/duet.h"
#include "bench/probes/effective_settings.h"
#include "bench/probes/probe.h"
#include "bench/probes/stat_statements.h"

static const double SAMPLE_S = 0.01;

/* They start in this order and stop in reverse, so that the slow ones stay outside the clocks. */
static const Probe *const probes[] = {&signals_probe, &profile_probe, &backend_cpu_probe,
                                      &phases_probe};

typedef struct ManualVacuum {
    Load load;
    void *probe_states[COUNT_OF(probes)];
    StatementMeter statements;
    bool has_statements;
    Error why_no_statements;
} ManualVacuum;

static bool open_vacuum(TrialRun *run, Error *error)
{
    (void)error;
    run->part = xcalloc(1, sizeof(ManualVacuum));
    return true;
}

static size_t round_count(const TrialSpec *spec)
{
    return spec->vacuums;
}

/* The counts can be given to a report only if the trial has just one. */
static bool needs_statements(const TrialRun *run)
{
    return server_hides_buffers(run->server->traits.version) && run->spec->vacuums == 1;
}

static StepState prepare(TrialRun *run, Error *error)
{
    ManualVacuum *vacuum = run->part;
    const TrialSpec *spec = run->spec;
    if ((spec->before.name && !trial_run_unmeasured(run, &spec->before, error)) ||
        (spec->cold &&
         !run->server->methods->restart_cold(run->server, spec, &run->trial_server, error)))
        return STEP_FAILED;
    vacuum->has_statements =
        needs_statements(run) &&
        stat_statements_start(&vacuum->statements, run->trial_server.schemas[0].connection,
                              &vacuum->why_no_statements);
    return step_done_if(trial_run_checkpoint(run, error));
}

static StepState connect_client(TrialRun *run, Error *error)
{
    ManualVacuum *vacuum = run->part;
    char *epilogue = run->round == run->spec->vacuums
                         ? effective_settings_keep_sql(&run->trial_server.schemas[0])
                         : NULL;
    LoadOptions options = {.script = &run->spec->script,
                           .epilogue = epilogue,
                           .first_round = run->round - 1,
                           .held = true,
                           .held_at_end = true};
    bool ok = load_start(&vacuum->load, run, options, error) &&
              (!run->spec->duet || duet_pin(run, error));
    free(epilogue);
    for (size_t i = 0; ok && i < COUNT_OF(probes); i++)
        ok = probes[i]->start(run, vacuum->load.backends[0], &vacuum->probe_states[i], error);
    return step_done_if(ok);
}

static StepState release_client(TrialRun *run, Error *error)
{
    ManualVacuum *vacuum = run->part;
    return step_done_if(load_release(&vacuum->load, error));
}

static StepState watch(TrialRun *run, Error *error)
{
    ManualVacuum *vacuum = run->part;
    bool arrived = false, ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(probes); i++)
        if (vacuum->probe_states[i] && probes[i]->sample)
            ok = probes[i]->sample(run, vacuum->probe_states[i], error);
    if (!ok || !load_has_arrived(&vacuum->load, &arrived, error))
        return STEP_FAILED;
    return arrived ? STEP_DONE : STEP_WAITING;
}

static bool stop_probes(TrialRun *run, bool ok, Error *error)
{
    ManualVacuum *vacuum = run->part;
    for (size_t i = COUNT_OF(probes); i-- > 0;) {
        if (vacuum->probe_states[i])
            ok = probes[i]->stop(run, vacuum->probe_states[i], ok, error);
        vacuum->probe_states[i] = NULL;
    }
    return ok;
}

/* The next pgbench would overwrite the notices. */
static bool keep_notices(TrialRun *run, const Load *load, Error *error)
{
    char *notices = load_notices_path(load);
    char *kept = xasprintf("%s/verbose-%zu.out", run->folder, run->round);
    bool ok = rename(notices, kept) == 0;
    if (!ok)
        file_error(error, "create", kept);
    string_list_adopt(&run->outcome->outputs, kept);
    free(notices);
    return ok;
}

static StepState finish(TrialRun *run, Error *error)
{
    ManualVacuum *vacuum = run->part;
    TrialOutcome *outcome = run->outcome;
    if (!stop_probes(run, true, error) || !load_dismiss(&vacuum->load, error) ||
        !load_finish(&vacuum->load, error) || !keep_notices(run, &vacuum->load, error))
        return STEP_FAILED;
    load_close(&vacuum->load);
    outcome->has_statement =
        vacuum->has_statements &&
        stat_statements_read(&vacuum->statements, &outcome->statement, &vacuum->why_no_statements);
    if (needs_statements(run) && !outcome->has_statement)
        trial_note(run->trial, TRIAL_FACT_WARNING, "pg_stat_statements",
                   "this version's VACUUM VERBOSE leaves buffers out, and pg_stat_statements could "
                   "not supply them (%s); preload it and CREATE EXTENSION it",
                   vacuum->why_no_statements.message);
    return STEP_DONE;
}

static bool close_vacuum(TrialRun *run, bool ok, Error *error)
{
    ManualVacuum *vacuum = run->part;
    ok = stop_probes(run, ok, error);
    load_close(&vacuum->load);
    free(vacuum);
    return ok;
}

static const DuetPart steps = {
    .open = open_vacuum,
    .round_count = round_count,
    .round_steps = (const DuetStep[]){prepare, connect_client, release_client, watch, finish, NULL},
    .close = close_vacuum,
};

static bool drive(TrialRun *run, Error *error)
{
    bool ok = open_vacuum(run, error);
    for (run->round = 1; ok && run->round <= run->spec->vacuums; run->round++)
        for (const DuetStep *step = steps.round_steps; ok && *step;) {
            StepState state = (*step)(run, error);
            ok = state == STEP_DONE ||
                 (state == STEP_WAITING && trial_run_wait(run, SAMPLE_S, error));
            step += state == STEP_DONE;
        }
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
