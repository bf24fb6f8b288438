#include "bench/drivers/trial_run.h"

#include <math.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/timestamp.h"
#include "bench/drivers/drivers.h"
#include "bench/drivers/load.h"
#include "bench/platform.h"
#include "bench/probes/effective_settings.h"

bool trial_run_wait(TrialRun *run, double seconds, Error *error)
{
    double end_s = timestamp_monotonic_s() + seconds;
    while (seconds > 0 && interrupt_signal() == 0) {
        progress_show(run->progress);
        pause_for(fmin(seconds, 0.2));
        seconds = end_s - timestamp_monotonic_s();
    }
    return interrupt_check(error);
}

bool trial_run_write(const TrialRun *run, const char *name, const char *text, Error *error)
{
    char *path = xasprintf("%s/%s", run->folder, name);
    bool ok = file_write(path, slice_of(text), error);
    free(path);
    return ok;
}

bool trial_run_read(const TrialRun *run, const char *name, Buffer *text, Error *error)
{
    char *path = xasprintf("%s/%s", run->folder, name);
    bool ok = file_read(path, text, error);
    free(path);
    return ok;
}

bool trial_run_count_vacuums(const TrialRun *run, double *count, Error *error)
{
    *count = 0;
    for (size_t i = 0; i < run->trial_server.schema_count; i++) {
        double here = 0;
        if (!connection_number(run->trial_server.schemas[i].connection, &here, error,
                               "SELECT coalesce(sum(pg_stat_get_autovacuum_count(oid)), 0)"
                               " FROM pg_class WHERE relnamespace = '%s'::regnamespace",
                               run->trial_server.schemas[i].name))
            return false;
        *count += here;
    }
    return true;
}

bool trial_run_checkpoint(TrialRun *run, Error *error)
{
    if (connection_execute(run->trial_server.control, error, "CHECKPOINT"))
        return true;
    if (!connection_failed_with(run->trial_server.control, SQLSTATE_NOT_PERMITTED))
        return false;
    run->trial->caveat = "no CHECKPOINT, so pages still dirty were not charged";
    trial_note(run->trial, TRIAL_FACT_WARNING, "checkpoint",
               "the role may not run CHECKPOINT, so vacuum is not charged for pages that are still "
               "dirty and the ratio is unreliable; GRANT pg_checkpoint to the role (before "
               "PostgreSQL 15, use a superuser)");
    return true;
}

/* Gives each of the set-up's tables the trial's table options, except those it has already. */
static bool apply_table_options(const TrialServer *trial_server, const TrialSchema *schema,
                                Error *error)
{
    Connection *connection = schema->connection;
    Pairs changes = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < pairs_count(&trial_server->table_options); i++) {
        const char *name = trial_server->table_options.names.items[i];
        ok = connection_pairs(
            connection, &changes, error,
            "SELECT oid, format('ALTER TABLE %%s SET (%s = %%L);', oid::regclass, %s)"
            " FROM pg_class WHERE relnamespace = '%s'::regnamespace AND relkind = 'r' AND NOT "
            "EXISTS"
            " (SELECT FROM pg_options_to_table(reloptions) WHERE option_name = '%s')",
            name, connection_literal(connection, trial_server->table_options.values.items[i]),
            schema->name, name);
    }
    char *sql = string_list_join(&changes.values, "");
    ok = ok && connection_execute(connection, error, "%s", sql);
    free(sql);
    pairs_free(&changes);
    return ok;
}

/* The set-up is not measured, so any VACUUM in it runs without a cost delay. */
static bool set_up(TrialRun *run, Error *error)
{
    Pairs unthrottled = {0};
    pairs_set(&unthrottled, "vacuum_cost_delay", "0");
    Load load;
    bool ok =
        load_start(&load, run, (LoadOptions){.script = &run->spec->setup, .settings = &unthrottled},
                   error) &&
        load_finish(&load, error);
    load_close(&load);
    pairs_free(&unthrottled);
    for (size_t i = 0; ok && i < run->trial_server.schema_count; i++)
        ok = apply_table_options(&run->trial_server, &run->trial_server.schemas[i], error);
    return ok;
}

bool trial_run_execute(const PlannedTrial *planned, Server *server, const char *folder,
                       Progress *progress, TrialOutcome *outcome, Error *error)
{
    static bool (*const drivers[])(TrialRun *, Error *) = {
        [DRIVER_WINDOW] = drive_window,
        [DRIVER_VACUUM] = drive_vacuum,
        [DRIVER_AUTOVACUUM] = drive_autovacuum,
        [DRIVER_CANCEL] = drive_cancel,
    };
    const TrialSpec *spec = planned->spec;
    *outcome = (TrialOutcome){.trial = planned_trial_begin(planned)};
    TrialRun run = {planned, spec, server, {0}, folder, progress, &outcome->trial, outcome};
    trial_measure(run.trial, "load_avg", platform_load_average());
    pairs_merge(&run.trial->facts[TRIAL_FACT_BUILD], &server->build);
    if (spec->note)
        trial_note(run.trial, TRIAL_FACT_WARNING, "note", "%s", spec->note);
    bool ok = server->methods->start(server, spec, &run.trial_server, run.trial, error) &&
              set_up(&run, error) && drivers[spec->driver](&run, error) &&
              effective_settings_read(&run, error);
    memcpy(outcome->table_marker, run.trial_server.table_marker, sizeof outcome->table_marker);
    trial_server_close(&run.trial_server);
    return server->methods->stop(server, ok, error);
}

void trial_outcome_free(TrialOutcome *outcome)
{
    trial_free(&outcome->trial);
    string_list_free(&outcome->outputs);
    setting_list_free(&outcome->settings);
}
