#include "bench/drivers/trial_run.h"

#include <math.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/timestamp.h"
#include "bench/drivers/drivers.h"
#include "bench/drivers/load.h"
#include "bench/platform.h"
#include "bench/probes/effective_settings.h"

bool stage_wait(Stage *stage, double seconds, Error *error)
{
    double end_s = timestamp_monotonic_s() + seconds;
    while (seconds > 0 && interrupt_signal() == 0) {
        progress_show(stage->progress);
        pause_for(fmin(seconds, 0.2));
        seconds = end_s - timestamp_monotonic_s();
    }
    return interrupt_check(error);
}

bool stage_write(const Stage *stage, const char *name, const char *text, Error *error)
{
    char *path = xasprintf("%s/%s", stage->folder, name);
    bool ok = file_write(path, slice_of(text), error);
    free(path);
    return ok;
}

bool stage_read(const Stage *stage, const char *name, Buffer *text, Error *error)
{
    char *path = xasprintf("%s/%s", stage->folder, name);
    bool ok = file_read(path, text, error);
    free(path);
    return ok;
}

bool stage_count_vacuums(const Stage *stage, double *count, Error *error)
{
    *count = 0;
    for (size_t i = 0; i < stage->site.place_count; i++) {
        double here = 0;
        if (!connection_number(stage->site.places[i].connection, &here, error,
                               "SELECT coalesce(sum(pg_stat_get_autovacuum_count(oid)), 0)"
                               " FROM pg_class WHERE relnamespace = '%s'::regnamespace",
                               stage->site.places[i].schema))
            return false;
        *count += here;
    }
    return true;
}

bool stage_checkpoint(Stage *stage, Error *error)
{
    if (connection_execute(stage->site.control, error, "CHECKPOINT"))
        return true;
    if (!connection_failed_with(stage->site.control, SQLSTATE_NOT_PERMITTED))
        return false;
    stage->trial->caveat = "no CHECKPOINT, so pages still dirty were not charged";
    trial_note(stage->trial, FACT_WARNING, "checkpoint",
               "the role may not run CHECKPOINT, so vacuum is not charged for pages that are still "
               "dirty and the ratio is unreliable; GRANT pg_checkpoint to the role (before "
               "PostgreSQL 15, use a superuser)");
    return true;
}

static bool apply_table_options(const Site *site, const Place *place, Error *error)
{
    Connection *connection = place->connection;
    Pairs changes = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < pairs_count(&site->table_options); i++) {
        const char *name = site->table_options.names.items[i];
        ok = connection_pairs(
            connection, &changes, error,
            "SELECT oid, format('ALTER TABLE %%s SET (%s = %%L);', oid::regclass, %s)"
            " FROM pg_class WHERE relnamespace = '%s'::regnamespace AND relkind = 'r' AND NOT "
            "EXISTS"
            " (SELECT FROM pg_options_to_table(reloptions) WHERE option_name = '%s')",
            name, connection_literal(connection, site->table_options.values.items[i]),
            place->schema, name);
    }
    char *sql = string_list_join(&changes.values, "");
    ok = ok && connection_execute(connection, error, "%s", sql);
    free(sql);
    pairs_free(&changes);
    return ok;
}

static bool set_up(Stage *stage, Error *error)
{
    Pairs unthrottled = {0};
    pairs_set(&unthrottled, "vacuum_cost_delay", "0");
    Load load;
    bool ok =
        load_start(&load, stage, (LoadSpec){.script = &stage->job->setup, .settings = &unthrottled},
                   error) &&
        load_finish(&load, error);
    load_close(&load);
    pairs_free(&unthrottled);
    for (size_t i = 0; ok && i < stage->site.place_count; i++)
        ok = apply_table_options(&stage->site, &stage->site.places[i], error);
    return ok;
}

bool stage_run(const Turn *turn, Server *server, const char *folder, Progress *progress,
               Outcome *outcome, Error *error)
{
    static bool (*const drivers[])(Stage *, Error *) = {
        [DRIVER_WINDOW] = drive_window,
        [DRIVER_VACUUM] = drive_vacuum,
        [DRIVER_AUTOVACUUM] = drive_autovacuum,
        [DRIVER_CANCEL] = drive_cancel,
    };
    const Job *job = turn->job;
    *outcome = (Outcome){.trial = turn_trial(turn)};
    Stage stage = {turn, job, server, {0}, folder, progress, &outcome->trial, outcome};
    trial_measure(stage.trial, "load_avg", platform_load_average());
    pairs_merge(&stage.trial->facts[FACT_BUILD], &server->build);
    if (job->note)
        trial_note(stage.trial, FACT_WARNING, "note", "%s", job->note);
    bool ok = server->methods->start(server, job, &stage.site, stage.trial, error) &&
              set_up(&stage, error) && drivers[job->driver](&stage, error) &&
              in_force_read(&stage, error);
    memcpy(outcome->mark, stage.site.mark, sizeof outcome->mark);
    site_close(&stage.site);
    return server->methods->stop(server, ok, error);
}

void outcome_free(Outcome *outcome)
{
    trial_free(&outcome->trial);
    string_list_free(&outcome->outputs);
    setting_list_free(&outcome->settings);
}
