/* A script runs for a while, and we count the autovacuums that it causes and what they cost. */
#include <math.h>

#include "base/timestamp.h"
#include "bench/drivers/drivers.h"
#include "bench/drivers/load.h"
#include "bench/probes/cpu_meter.h"

static const double SAMPLE_S = 0.05;
static const double SETTLE_POLL_S = 0.1;

enum {
    LONGEST_NAPTIME_TO_AWAIT_S = 5,
    LONGEST_SETTLING_S = 600,
};

static const char *const cpu_metrics[] = {"server_cpu_s", "autovacuum_cpu_s", "workload_cpu_s",
                                          "other_cpu_s"};

static bool vacuum_by_hand(const Place *place, Error *error)
{
    Pairs tables = {0};
    bool ok = connection_execute(place->connection, error, "SET vacuum_cost_delay = 0") &&
              connection_pairs(place->connection, &tables, error,
                               "SELECT oid::regclass, '' FROM pg_class"
                               " WHERE relnamespace = '%s'::regnamespace AND relkind = 'r'",
                               place->schema);
    for (size_t i = 0; ok && i < pairs_count(&tables); i++)
        ok = connection_execute(place->connection, error, "VACUUM %s", tables.names.items[i]);
    pairs_free(&tables);
    return ok && connection_execute(place->connection, error, "RESET vacuum_cost_delay");
}

static bool count_running_vacuums(const Site *site, double *count, Error *error)
{
    *count = 0;
    for (size_t i = 0; i < site->place_count; i++) {
        double here = 0;
        if (!connection_number(site->places[i].connection, &here, error,
                               "SELECT count(*) FROM pg_locks l JOIN pg_class c ON c.oid = relation"
                               " JOIN pg_database d ON d.oid = database"
                               " WHERE mode = 'ShareUpdateExclusiveLock'"
                               " AND datname = current_database()"
                               " AND relnamespace = '%s'::regnamespace",
                               site->places[i].schema))
            return false;
        *count += here;
    }
    return true;
}

/* Autovacuum has finished with the set-up once it has looked everywhere and found nothing to do. */
static bool await_quiet(Stage *stage, double naptime_s, Error *error)
{
    double start_s = timestamp_monotonic_s(), busy_s = start_s, former = -1;
    while (timestamp_monotonic_s() - busy_s < naptime_s + 0.6) {
        double finished = 0, running = 0;
        if (!stage_wait(stage, SETTLE_POLL_S, error) ||
            !count_running_vacuums(&stage->site, &running, error) ||
            !stage_count_vacuums(stage, &finished, error))
            return false;
        if (running > 0 || finished > former)
            busy_s = timestamp_monotonic_s();
        former = finished;
        if (busy_s - start_s > LONGEST_SETTLING_S) {
            trial_note(stage->trial, FACT_WARNING, "settle",
                       "autovacuum was still busy with the set-up when the window opened");
            break;
        }
    }
    return true;
}

/* Where autovacuum would be long in coming, we do its part of the set-up ourselves. */
static bool settle(Stage *stage, Error *error)
{
    double naptime_s = 0;
    bool ok = server_read_naptime(stage->site.control, &naptime_s, error);
    if (ok && naptime_s <= LONGEST_NAPTIME_TO_AWAIT_S)
        return await_quiet(stage, naptime_s, error);
    for (size_t i = 0; ok && i < stage->site.place_count; i++)
        ok = vacuum_by_hand(&stage->site.places[i], error);
    return ok;
}

static void note_cpu(Stage *stage, const CpuMeter *meter)
{
    CpuSplit split = meter ? cpu_meter_split(meter) : (CpuSplit){0};
    const double seconds[] = {split.server_s, split.autovacuum_s, split.workload_s, split.other_s};
    for (size_t i = 0; i < COUNT_OF(cpu_metrics); i++) {
        if (meter) {
            trial_measure(stage->trial, cpu_metrics[i], seconds[i]);
            trial_note(stage->trial, FACT_METER, cpu_metrics[i], CPU_METER_NAME);
        } else {
            trial_note(stage->trial, FACT_UNMEASURED, cpu_metrics[i],
                       "the server's processes are not in this machine's /proc");
        }
    }
    if (split.visitors > 0 && !stage->server->throwaway)
        trial_note(stage->trial, FACT_WARNING, "sessions",
                   "other sessions came or went in the window; the briefest of them cannot be told "
                   "from autovacuum, so its CPU is an upper bound");
}

/* The window closes as the first client finishes. */
static bool watch(Stage *stage, Load *load, Error *error)
{
    ServerLog *log = stage->site.log;
    pid_t postmaster = 0;
    double before = 0, after = 0;
    if (!site_find_postmaster(&stage->site, &postmaster, error) ||
        !stage_count_vacuums(stage, &before, error) || (log && !server_log_mark(log, error)))
        return false;
    CpuMeter *meter =
        postmaster ? cpu_meter_start(postmaster, load->backends, load->backend_count) : NULL;
    double opened_s = timestamp_monotonic_s();
    bool ok = load_release(load, error);
    while (ok && load_is_whole(load) && (!meter || cpu_meter_sample(meter)))
        ok = stage_wait(stage, SAMPLE_S, error);
    trial_measure(stage->trial, "window_s", timestamp_monotonic_s() - opened_s);
    note_cpu(stage, meter);
    cpu_meter_free(meter);
    ok = ok && (!log || server_log_collect(log, stage->folder, &stage->outcome->outputs, error)) &&
         stage_count_vacuums(stage, &after, error);
    stage->outcome->counted_vacuums = after - before;
    return ok;
}

static bool measure(Stage *stage, Error *error)
{
    const Job *job = stage->job;
    LoadSpec spec = {.script = &job->script,
                     .clients = (size_t)point_number(job->point, "clients", 1),
                     .gated = true};
    if (job->round_seconds > 0)
        spec.rounds = round(job->seconds / job->round_seconds);
    else
        spec.seconds = job->seconds;
    Load load;
    bool ok = load_start(&load, stage, spec, error) && watch(stage, &load, error) &&
              load_finish(&load, error);
    trial_measure(stage->trial, "rounds", load.report.transactions);
    trial_measure(stage->trial, "latency_ms", load.report.sql_ms);
    if (load.report.failures > 0)
        trial_note(stage->trial, FACT_WARNING, "failures",
                   "some rounds ended in a deadlock or a serialization failure, and do not count");
    load_close(&load);
    return ok;
}

bool drive_window(Stage *stage, Error *error)
{
    return settle(stage, error) && measure(stage, error);
}
