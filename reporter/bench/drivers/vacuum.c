/* The vacuum and autovacuum drivers: each runs one vacuum, whose report gives the metrics. */
#include <math.h>

#include "base/timestamp.h"
#include "bench/drivers/load.h"
#include "bench/probes/effective_settings.h"
#include "bench/probes/stat_statements.h"
#include "bench/probes/tracer.h"

static bool wants_signals(const TrialRun *run)
{
    return param_set_is(run->spec->param_set, "signals", "on");
}

static bool run_script(TrialRun *run, Error *error)
{
    char *epilogue = effective_settings_keep_sql(&run->trial_server.schemas[0]);
    Load load;
    Tracer tracer = {0};
    Error why;
    bool ok = load_start(
        &load, run, (LoadOptions){.script = &run->spec->script, .epilogue = epilogue, .held = true},
        error);
    bool traced =
        ok && wants_signals(run) && tracer_count_signals(&tracer, run, load.backends[0], &why);
    if (ok && wants_signals(run) && !traced)
        trial_note(run->trial, TRIAL_FACT_UNMEASURED, "signals", "%s. %s", why.message, why.hint);
    ok = ok && load_release(&load, error) && load_finish(&load, error);
    tracer_stop(&tracer);
    double signals = NAN;
    ok = ok && (!traced || tracer_read_signals(run, &signals, error));
    trial_measure(run->trial, "signals", signals);
    if (traced)
        trial_note(run->trial, TRIAL_FACT_METER, "signals", "strace");
    string_list_adopt(&run->outcome->outputs, load_notices_path(&load));
    load_close(&load);
    free(epilogue);
    return ok;
}

static bool drive_vacuum(TrialRun *run, Error *error)
{
    TrialOutcome *outcome = run->outcome;
    Connection *connection = run->trial_server.schemas[0].connection;
    bool needed = server_hides_buffers(run->server->traits.version);
    StatementMeter meter = {0};
    Error why;
    bool metered = needed && stat_statements_start(&meter, connection, &why);
    if (!trial_run_checkpoint(run, error) || !run_script(run, error))
        return false;
    outcome->has_statement = metered && stat_statements_read(&meter, &outcome->statement, &why);
    if (needed && !outcome->has_statement)
        trial_note(run->trial, TRIAL_FACT_WARNING, "pg_stat_statements",
                   "this version's VACUUM VERBOSE leaves buffers out, and pg_stat_statements could "
                   "not supply them (%s); preload it and CREATE EXTENSION it",
                   why.message);
    return true;
}

/*
 * Waits for an autovacuum of our tables. A worker updates the statistics just before it logs its
 * report, hence the pause at the end.
 */
static bool await_autovacuum(TrialRun *run, Error *error)
{
    double naptime_s = NAN, finished = 0;
    if (!server_read_naptime(run->trial_server.control, &naptime_s, error))
        return false;
    if (isnan(naptime_s))
        return FAIL(error, "autovacuum is off");
    double patience_s = 2 * naptime_s + 30 * fmax(run->spec->seconds, 1);
    double deadline_s = timestamp_monotonic_s() + patience_s;
    while (finished == 0) {
        if (timestamp_monotonic_s() > deadline_s)
            return FAIL(error, "no autovacuum finished within %s", progress_about(patience_s).text);
        if (!trial_run_wait(run, 0.1, error) || !trial_run_count_vacuums(run, &finished, error))
            return false;
    }
    return trial_run_wait(run, 0.3, error);
}

static bool drive_autovacuum(TrialRun *run, Error *error)
{
    ServerLog *log = run->trial_server.log;
    if (wants_signals(run))
        trial_note(run->trial, TRIAL_FACT_UNMEASURED, "signals",
                   "strace can be attached only to a manual VACUUM, not to autovacuum");
    if (!log) {
        trial_note(run->trial, TRIAL_FACT_UNMEASURED, run->spec->main_metric,
                   "autovacuum reports only to the server's log, which cannot be read");
        return true;
    }
    if (!trial_run_checkpoint(run, error) || !server_log_mark(log, error))
        return false;
    Load load;
    bool ok = load_start(&load, run, (LoadOptions){.script = &run->spec->script}, error) &&
              load_finish(&load, error);
    load_close(&load);
    return ok && await_autovacuum(run, error) &&
           server_log_collect(log, run->folder, &run->outcome->outputs, error);
}

static bool read_reports(Store *store, int64_t server_id, const TrialSpec *spec,
                         TrialOutcome *outcome, Error *error)
{
    Trial *trial = &outcome->trial;
    if (!trial_reports_measure_vacuum(store, server_id, trial, error))
        return false;
    if (!isnan(trial_value(trial, "workers_launched")) ||
        pairs_get(&trial->facts[TRIAL_FACT_UNMEASURED], trial->main_metric))
        return true;
    error_set(error, "found no vacuum report after running %s", spec->script.name);
    error_hint(error, spec->driver->verbose ? "Its VACUUM needs the option VERBOSE."
                                            : "Check that --log names the server's log.");
    return false;
}

const Driver vacuum_driver = {
    .name = "vacuum",
    .main_metric = "cost_ratio",
    .summary = "vacuum",
    .verbose = true,
    .tracing = {"signals", "on", "strace", "signals"},
    .measure = drive_vacuum,
    .read_reports = read_reports,
};

const Driver autovacuum_driver = {
    .name = "autovacuum",
    .main_metric = "cost_ratio",
    .summary = "vacuum",
    .automatic = true,
    .measure = drive_autovacuum,
    .read_reports = read_reports,
};
