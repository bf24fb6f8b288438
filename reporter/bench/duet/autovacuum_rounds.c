/*
 * The window driver's part in a duet. In each round the clients run the script once while the
 * launcher is stopped. Then one autovacuum worker for each database is held on a lock, and the
 * workers of all sides are released together. The first round warms up, and is not counted.
 */
#include <math.h>
#include <signal.h>

#include "base/timestamp.h"
#include "bench/drivers/load.h"
#include "bench/duet/duet.h"
#include "bench/duet/pauser.h"
#include "bench/platform.h"
#include "bench/probes/family_meter.h"
#include "bench/probes/probe.h"
#include "bench/probes/worker_meter.h"
#include "bench/server/page_cache.h"

enum {
    WARM_UP_ROUNDS = 1,
    SPARE_PATIENCE_S = 60,
};

typedef struct Database {
    bool due;    /* no worker has visited it in this round */
    bool locked; /* our session in it holds pg_class, or is letting go of it */
} Database;

typedef struct Side {
    Load load; /* first, for duet_release_clients */
    Pauser pauser;
    WorkerMeter meter;
    FamilyMeter family;  /* from the moment at which pg_class was locked */
    Database *databases; /* one for each of the trial's schemas */
    double naptime_s;
    double max_workers;
    double locked_s; /* when pg_class was locked */
} Side;

static bool counts(const TrialRun *run)
{
    return run->round > WARM_UP_ROUNDS;
}

static Connection *session(const TrialRun *run, size_t database)
{
    return run->trial_server.schemas[database].connection;
}

static bool open_side(TrialRun *run, Error *error)
{
    Side *side = run->part = xcalloc(1, sizeof *side);
    side->databases = xcalloc(run->trial_server.schema_count, sizeof(Database));
    side->meter.postmaster = run->trial_server.postmaster;
    if (!server_read_naptime(session(run, 0), &side->naptime_s, error) ||
        !server_read_max_workers(session(run, 0), &side->max_workers, error))
        return false;
    if (isnan(side->naptime_s)) {
        error_set(error, "autovacuum is off, so a duet has nothing to measure");
        error_hint(error, "Turn it on, or leave out --duet.");
        return false;
    }
    return pauser_open(&side->pauser, session(run, 0), run->trial_server.postmaster, error) &&
           pauser_stop_launcher(&side->pauser, error);
}

/* Does what autovacuum would do about the set-up, the catalogs included, but without a delay. */
static bool settle(TrialRun *run, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < run->trial_server.schema_count; i++)
        ok = connection_execute(session(run, i), error, "SET vacuum_cost_delay = 0") &&
             connection_execute(session(run, i), error, "VACUUM");
    return ok;
}

static size_t round_count(const TrialSpec *spec)
{
    return WARM_UP_ROUNDS + trial_spec_rounds(spec);
}

/* The clients are not measured, so they may use every core. */
static StepState connect_clients(TrialRun *run, Error *error)
{
    Side *side = run->part;
    platform_unpin_family(side->pauser.postmaster);
    LoadOptions options = {.script = &run->spec->script,
                           .clients = (size_t)param_set_number(run->spec->param_set, "clients", 1),
                           .first_round = run->round,
                           .unpaused = true,
                           .held = true};
    return step_done_if((run->round != WARM_UP_ROUNDS + 1 || probes_start(run, 0, error)) &&
                        load_start(&side->load, run, options, error));
}

static StepState await_clients(TrialRun *run, Error *error)
{
    Side *side = run->part;
    bool ok = load_finish(&side->load, error);
    load_close(&side->load);
    for (size_t i = 0; i < run->trial_server.schema_count; i++)
        side->databases[i].due = true;
    return step_done_if(ok);
}

/* A kernel may drop idle pages. Reading them again costs CPU, and would strike one side only. */
static StepState fill_page_cache(TrialRun *run, Error *error)
{
    (void)error;
    if (counts(run))
        page_cache_fill(run->trial_server.tables_folder);
    return STEP_DONE;
}

/* A server with fewer workers than databases needs several passes. */
static bool needs_pass(const TrialRun *run)
{
    const Side *side = run->part;
    for (size_t i = 0; i < run->trial_server.schema_count; i++)
        if (side->databases[i].due)
            return true;
    return false;
}

/* Holds workers back by locking pg_class, which each reads first in its database. */
static StepState lock_databases(TrialRun *run, Error *error)
{
    Side *side = run->part;
    if (!duet_pin(run, error))
        return STEP_FAILED;
    for (size_t i = 0; i < run->trial_server.schema_count; i++) {
        side->databases[i].locked = side->databases[i].due;
        if (side->databases[i].locked &&
            !connection_execute(session(run, i), error, "BEGIN; LOCK pg_catalog.pg_class"))
            return STEP_FAILED;
    }
    side->locked_s = timestamp_monotonic_s();
    family_meter_start(&side->family, side->pauser.postmaster);
    pauser_continue_launcher(&side->pauser);
    return STEP_DONE;
}

/* Counts the workers that wait for pg_class. Their databases are no longer due. */
static bool find_held_workers(TrialRun *run, size_t *count, Error *error)
{
    Side *side = run->part;
    Pairs held = {0};
    bool ok =
        connection_pairs(session(run, 0), &held, error,
                         "SELECT datname, pid FROM pg_locks JOIN pg_database ON oid = database"
                         " WHERE relation = 'pg_catalog.pg_class'::regclass AND NOT granted");
    for (size_t i = 0; i < run->trial_server.schema_count; i++)
        if (pairs_get(&held, connection_database(session(run, i))))
            side->databases[i].due = false;
    *count = pairs_count(&held);
    pairs_free(&held);
    return ok;
}

static StepState wait_for_workers(const Side *side, Error *error)
{
    double patience_s = 3 * side->naptime_s + SPARE_PATIENCE_S;
    if (timestamp_monotonic_s() - side->locked_s < patience_s)
        return STEP_WAITING;
    error_set(error, "the autovacuum workers did not gather within %s",
              progress_about(patience_s).text);
    error_hint(error, "If the build changes how workers start, leave out --duet.");
    return STEP_FAILED;
}

/* Stops the launcher as soon as it can, because a second worker in a database costs extra. */
static StepState gather_workers(TrialRun *run, Error *error)
{
    Side *side = run->part;
    size_t held = 0;
    if (!find_held_workers(run, &held, error))
        return STEP_FAILED;
    if (needs_pass(run) && (double)held < side->max_workers)
        return wait_for_workers(side, error);
    return step_done_if(pauser_stop_launcher(&side->pauser, error));
}

/* First waits for the workers of other databases to exit: their CPU would count, with no vacuum. */
static StepState stop_postmaster(TrialRun *run, Error *error)
{
    Side *side = run->part;
    size_t held = 0;
    if (!find_held_workers(run, &held, error) || !pauser_stop_postmaster(&side->pauser, error))
        return STEP_FAILED;
    worker_meter_reset(&side->meter);
    worker_meter_scan(&side->meter);
    if (side->meter.running == held && side->meter.parallel_zombies == 0 &&
        !platform_signal_is_pending(side->pauser.postmaster, SIGUSR1))
        return step_done_if(server_log_mark(run->trial_server.log, error));
    return pauser_continue_postmaster(&side->pauser, error) ? wait_for_workers(side, error)
                                                            : STEP_FAILED;
}

/* Unlike COMMIT, ROLLBACK does not wait for the disk before it releases the lock. */
static StepState release_workers(TrialRun *run, Error *error)
{
    const Side *side = run->part;
    for (size_t i = 0; i < run->trial_server.schema_count; i++)
        if (side->databases[i].locked && !connection_send(session(run, i), "ROLLBACK", error))
            return STEP_FAILED;
    return STEP_DONE;
}

/* The postmaster runs only for the moments in which a parallel worker must start or be reaped. */
static StepState await_workers(TrialRun *run, Error *error)
{
    Side *side = run->part;
    worker_meter_scan(&side->meter);
    if (side->meter.failed > 0)
        return step_done_if(FAIL(error, "an autovacuum worker failed"));
    if (side->meter.running == 0)
        return STEP_DONE;
    bool needed = side->meter.parallel_zombies > 0 ||
                  platform_signal_is_pending(side->pauser.postmaster, SIGUSR1);
    return !needed || (pauser_continue_postmaster(&side->pauser, error) &&
                       pauser_stop_postmaster(&side->pauser, error))
               ? STEP_WAITING
               : STEP_FAILED;
}

static StepState end_pass(TrialRun *run, Error *error)
{
    Side *side = run->part;
    bool ok = pauser_continue_postmaster(&side->pauser, error);
    double nothing = 0;
    for (size_t i = 0; ok && i < run->trial_server.schema_count; i++)
        ok = !side->databases[i].locked || connection_receive(session(run, i), &nothing, error);
    if (!ok || !counts(run))
        return step_done_if(ok);
    /* No client runs in a pass, so all that the I/O workers do is for vacuum. */
    family_meter_read(&side->family);
    double io_cpu_s = family_meter_use(&side->family, PROCESS_IO_WORKER).cpu_s;
    if (family_meter_has(&side->family, PROCESS_IO_WORKER))
        trial_add(run->trial, "io_worker_cpu_ms", 1000 * io_cpu_s);
    trial_add(run->trial, "autovacuum_cpu_s",
              worker_meter_cpu_s(&side->meter) + io_cpu_s +
                  family_meter_use(&side->family, PROCESS_LAUNCHER).cpu_s);
    return step_done_if(
        server_log_collect(run->trial_server.log, run->folder, &run->outcome->outputs, error));
}

static bool close_side(TrialRun *run, bool ok, Error *error)
{
    (void)error;
    Side *side = run->part;
    trial_measure(run->trial, "rounds", (double)trial_spec_rounds(run->spec));
    trial_note(run->trial, TRIAL_FACT_METER, "autovacuum_cpu_s",
               "the CPU clock of each worker, read after its exit, of any I/O workers, and of the "
               "launcher, which is stopped while they work");
    load_close(&side->load);
    pauser_close(&side->pauser);
    worker_meter_reset(&side->meter);
    family_meter_free(&side->family);
    free(side->databases);
    free(side);
    return ok;
}

const DuetPart autovacuum_duet = {
    .open = open_side,
    .settle = settle,
    .round_count = round_count,
    .round_steps = (const DuetStep[]){connect_clients, duet_release_clients, await_clients,
                                      fill_page_cache, NULL},
    .needs_pass = needs_pass,
    .pass_steps = (const DuetStep[]){lock_databases, gather_workers, stop_postmaster,
                                     release_workers, await_workers, end_pass, NULL},
    .close = close_side,
    .free_run = &autovacuum_free_rounds,
};
