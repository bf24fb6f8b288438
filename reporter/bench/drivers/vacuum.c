/* One vacuum, by hand or automatic, whose report gives its cost and its duration. */
#include <math.h>

#include "base/timestamp.h"
#include "bench/drivers/drivers.h"
#include "bench/drivers/load.h"
#include "bench/probes/effective_settings.h"
#include "bench/probes/stat_statements.h"
#include "bench/probes/tracer.h"

static bool wants_signals(const Stage *stage)
{
    return point_says(stage->job->point, "signals", "on");
}

static bool run_script(Stage *stage, Error *error)
{
    char *epilogue = in_force_keep_sql(&stage->site.places[0]);
    Load load;
    Tracer tracer = {0};
    Error why;
    bool ok = load_start(
        &load, stage,
        (LoadSpec){.script = &stage->job->script, .epilogue = epilogue, .gated = true}, error);
    bool traced =
        ok && wants_signals(stage) && tracer_count_signals(&tracer, stage, load.backends[0], &why);
    if (ok && wants_signals(stage) && !traced)
        trial_note(stage->trial, FACT_UNMEASURED, "signals", "%s. %s", why.message, why.hint);
    ok = ok && load_release(&load, error) && load_finish(&load, error);
    tracer_stop(&tracer);
    double signals = NAN;
    ok = ok && (!traced || tracer_read_signals(stage, &signals, error));
    trial_measure(stage->trial, "signals", signals);
    if (traced)
        trial_note(stage->trial, FACT_METER, "signals", "strace");
    string_list_adopt(&stage->outcome->outputs, load_notices_path(&load));
    load_close(&load);
    free(epilogue);
    return ok;
}

bool drive_vacuum(Stage *stage, Error *error)
{
    Outcome *outcome = stage->outcome;
    Connection *connection = stage->site.places[0].connection;
    bool needed = server_hides_buffers(stage->server->traits.version);
    StatementMeter meter = {0};
    Error why;
    bool metered = needed && statements_start(&meter, connection, &why);
    if (!stage_checkpoint(stage, error) || !run_script(stage, error))
        return false;
    outcome->has_statement = metered && statements_read(&meter, &outcome->statement, &why);
    if (needed && !outcome->has_statement)
        trial_note(stage->trial, FACT_WARNING, "pg_stat_statements",
                   "this version's VACUUM VERBOSE leaves buffers out, and pg_stat_statements could "
                   "not supply them (%s); preload it and CREATE EXTENSION it",
                   why.message);
    return true;
}

/* It updates its statistics a moment before it logs its report. */
static bool await_autovacuum(Stage *stage, Error *error)
{
    double naptime_s = NAN, finished = 0;
    if (!server_read_naptime(stage->site.control, &naptime_s, error))
        return false;
    if (isnan(naptime_s))
        return FAIL(error, "autovacuum is off");
    double patience_s = 2 * naptime_s + 30 * fmax(stage->job->seconds, 1);
    double deadline_s = timestamp_monotonic_s() + patience_s;
    while (finished == 0) {
        if (timestamp_monotonic_s() > deadline_s)
            return FAIL(error, "no autovacuum finished within %s", progress_about(patience_s).text);
        if (!stage_wait(stage, 0.1, error) || !stage_count_vacuums(stage, &finished, error))
            return false;
    }
    return stage_wait(stage, 0.3, error);
}

bool drive_autovacuum(Stage *stage, Error *error)
{
    ServerLog *log = stage->site.log;
    if (wants_signals(stage))
        trial_note(stage->trial, FACT_UNMEASURED, "signals",
                   "only a manual VACUUM's leader is known in time to be traced");
    if (!log) {
        trial_note(stage->trial, FACT_UNMEASURED, stage->job->main_metric,
                   "an autovacuum reports to the server's log alone");
        return true;
    }
    if (!stage_checkpoint(stage, error) || !server_log_mark(log, error))
        return false;
    Load load;
    bool ok = load_start(&load, stage, (LoadSpec){.script = &stage->job->script}, error) &&
              load_finish(&load, error);
    load_close(&load);
    return ok && await_autovacuum(stage, error) &&
           server_log_collect(log, stage->folder, &stage->outcome->outputs, error);
}
