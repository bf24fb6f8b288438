/* The window driver: runs a script for a while, and measures the autovacuums that it causes. */
#include <math.h>

#include "base/timestamp.h"
#include "bench/drivers/side_sessions.h"
#include "bench/probes/probe.h"

static const double POLL_S = 0.05;
static const double SETTLE_POLL_S = 0.1;

enum {
    LONGEST_NAPTIME_TO_AWAIT_S = 5,
    LONGEST_SETTLING_S = 600,
    LONGEST_TIMED_WINDOW_S = 3600, /* pgbench logs about 40 bytes for each transaction */
};

static bool vacuum_by_hand(const TrialRun *run, size_t index, Error *error)
{
    const TrialSchema *schema = &run->trial_server.schemas[index];
    char *owned = trial_run_owns_sql(run, index);
    Pairs tables = {0};
    bool ok = connection_execute(schema->connection, error, "SET vacuum_cost_delay = 0") &&
              connection_pairs(
                  schema->connection, &tables, error,
                  "SELECT oid::regclass, '' FROM pg_class c WHERE %s AND relkind = 'r'", owned);
    free(owned);
    for (size_t i = 0; ok && i < pairs_count(&tables); i++)
        ok = connection_execute(schema->connection, error, "VACUUM %s", tables.names.items[i]);
    pairs_free(&tables);
    return ok && connection_execute(schema->connection, error, "RESET vacuum_cost_delay");
}

/* Goes by locks, because any role may see those. A vacuum holds SHARE UPDATE EXCLUSIVE. */
#define BEING_VACUUMED                                                                             \
    "(c.oid IN (SELECT relation FROM pg_locks JOIN pg_database d ON d.oid = database"              \
    " WHERE mode = 'ShareUpdateExclusiveLock' AND datname = current_database()))::int"

/*
 * Waits until autovacuum has done nothing for a whole naptime: it has then dealt with the set-up.
 */
static bool await_quiet(TrialRun *run, double naptime_s, Error *error)
{
    double start_s = timestamp_monotonic_s(), busy_s = start_s, former = -1;
    while (timestamp_monotonic_s() - busy_s < naptime_s + 0.6) {
        double finished = 0, running = 0;
        if (!trial_run_wait(run, SETTLE_POLL_S, error) ||
            !trial_run_sum(run, BEING_VACUUMED, &running, error) ||
            !trial_run_sum(run, AUTOVACUUMS_SO_FAR, &finished, error))
            return false;
        if (running > 0 || finished > former)
            busy_s = timestamp_monotonic_s();
        former = finished;
        if (busy_s - start_s > LONGEST_SETTLING_S) {
            trial_note(run->trial, TRIAL_FACT_WARNING, "settle",
                       "autovacuum was still busy with the set-up when the measurement began");
            break;
        }
    }
    return true;
}

/*
 * Keeps the set-up's vacuums out of the window. If the naptime is too long to wait for, we vacuum
 * the tables ourselves, unless a warm-up follows: the set-up may have left dead rows on purpose.
 */
static bool settle(TrialRun *run, Error *error)
{
    double naptime_s = 0;
    bool ok = server_read_naptime(run->trial_server.control, &naptime_s, error);
    if (ok && naptime_s <= LONGEST_NAPTIME_TO_AWAIT_S)
        return await_quiet(run, naptime_s, error);
    for (size_t i = 0; ok && run->spec->warm_up_seconds == 0 && i < run->trial_server.schema_count;
         i++)
        ok = vacuum_by_hand(run, i, error);
    return ok;
}

static bool release(Load *load, SideSessions *sessions, Error *error)
{
    return side_sessions_release(sessions, error) && load_release(load, error);
}

/* Waits for `seconds`, or until the first client has finished. */
static bool let_run(TrialRun *run, Load *load, SideSessions *sessions, double seconds, Error *error)
{
    double end_s = timestamp_monotonic_s() + seconds;
    bool ok = true;
    while (ok && timestamp_monotonic_s() < end_s && load_all_running(load) && !run->client_exited)
        ok = trial_run_wait(run, POLL_S, error) && side_sessions_check(sessions, error);
    return ok;
}

/* The window lasts from the clients' release, or the end of their warm-up, until one finishes. */
static bool run_window(TrialRun *run, Load *load, SideSessions *sessions, Latencies *latencies,
                       Error *error)
{
    double warm_up_s = run->spec->warm_up_seconds;
    bool ok = warm_up_s == 0 ||
              (release(load, sessions, error) && let_run(run, load, sessions, warm_up_s, error) &&
               load_check(load, error));
    ok = ok && probes_start(run, 0, error);
    double opened_s = timestamp_monotonic_s();
    latencies->from_s = (double)timestamp_now_us() / 1e6;
    ok = ok && (warm_up_s > 0 || release(load, sessions, error)) &&
         let_run(run, load, sessions, INFINITY, error);
    trial_measure(run->trial, "window_s", timestamp_monotonic_s() - opened_s);
    return probes_stop(run, ok, error);
}

static bool measure(TrialRun *run, Error *error)
{
    const TrialSpec *spec = run->spec;
    LoadOptions options = {.script = &spec->script,
                           .clients = (size_t)param_set_number(spec->param_set, "clients", 1),
                           .joins = spec->sessions.count > 0,
                           .measured = true,
                           .held = true};
    if (spec->round_seconds > 0 && spec->warm_up_seconds == 0)
        options.rounds = (double)trial_spec_rounds(spec);
    else
        options.seconds = spec->warm_up_seconds + spec->seconds;
    options.timed = !load_script_pauses(&spec->script) && spec->seconds <= LONGEST_TIMED_WINDOW_S;
    if (!options.timed &&
        (strcmp(spec->main_metric, "tps") == 0 || strstr(spec->main_metric, "latency_p") ||
         strcmp(spec->main_metric, "latency_max_ms") == 0))
        trial_note(run->trial, TRIAL_FACT_UNMEASURED, spec->main_metric,
                   "it needs a script without \\sleep, and a window of at most an hour");
    Load load = {0};
    SideSessions sessions;
    Latencies latencies = {0};
    bool ok = side_sessions_start(&sessions, run, error) &&
              load_start(&load, run, options, error) &&
              run_window(run, &load, &sessions, &latencies, error) &&
              side_sessions_check(&sessions, error);
    side_sessions_close(&sessions);
    ok = ok && load_finish(&load, error) &&
         (!options.timed || load_read_latencies(&load, &latencies, error));
    latencies_measure(&latencies, run->trial);
    latencies_free(&latencies);
    trial_measure(run->trial, "rounds", load.report.transactions);
    trial_measure(run->trial, "latency_ms", load.report.sql_ms);
    if (load.report.failures > 0)
        trial_note(run->trial, TRIAL_FACT_WARNING, "failures",
                   "some rounds ended in a deadlock or a serialization failure, and do not count");
    load_close(&load);
    return ok;
}

static bool drive(TrialRun *run, Error *error)
{
    return settle(run, error) && measure(run, error);
}

/*
 * Counts vacuums by the log, unless it has under 90% of those in the statistics views. Some
 * difference is normal, because the two are not read at the same instant. Returns whether
 * the log was used.
 */
static bool choose_vacuum_count(TrialOutcome *outcome)
{
    Trial *trial = &outcome->trial;
    double logged = trial_value(trial, "vacuums"), counted = outcome->counted_vacuums;
    bool from_log = logged >= 0.9 * counted;
    trial_note(trial, TRIAL_FACT_METER, "vacuums",
               from_log ? "the server's log" : "the statistics views");
    if (from_log)
        return true;
    trial_measure(trial, "vacuums", counted);
    if (counted == 0)
        trial_note(trial, TRIAL_FACT_UNMEASURED, "autovacuum_cpu_ms_per_vacuum",
                   "no autovacuum finished in the window; is autovacuum on, and its naptime "
                   "shorter than --duration?");
    else if (isnan(logged))
        trial_note(trial, TRIAL_FACT_UNMEASURED, "wall_ms_per_vacuum",
                   "no log of the vacuums could be read, so they were counted from the statistics "
                   "views");
    else
        trial_note(trial, TRIAL_FACT_WARNING, "vacuums",
                   "the log lacks many of the vacuums, so they were counted from the statistics "
                   "views, and wall_ms_per_vacuum covers only the logged ones");
    return false;
}

static bool read_reports(Store *store, int64_t server_id, const TrialSpec *spec,
                         TrialOutcome *outcome, Error *error)
{
    WindowLog log;
    if (!trial_reports_measure_window(store, server_id, &outcome->trial, &log, error))
        return false;
    trial_doubt_window(&outcome->trial, log, spec->needs_balance);
    return !choose_vacuum_count(outcome) ||
           trial_reports_measure_figures(store, server_id, &outcome->trial, error);
}

const Driver window_driver = {
    .name = "window",
    .main_metric = "autovacuum_cpu_ms_per_vacuum",
    .summary = "window",
    .automatic = true,
    .windowed = true,
    .measure = drive,
    .duet = &autovacuum_duet,
    .read_reports = read_reports,
};
