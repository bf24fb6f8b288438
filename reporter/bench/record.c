#include "bench/record.h"

#include <math.h>

#include "ingest/ingest.h"
#include "store/runs.h"
#include "store/settings.h"

/*
 * The log folder of a user's server may hold files that are not logs, so failures to read it are
 * ignored. If vacuums are missing as a result, choose_vacuum_count notices.
 */
static bool ingest_outputs(Store *store, const char *server, const TrialSpec *spec,
                           const TrialOutcome *outcome, Error *error)
{
    bool lenient = trial_spec_runs_autovacuum(spec) && outcome->table_marker[0];
    bool ok = true;
    for (size_t i = 0; ok && i < outcome->outputs.count; i++) {
        Error ignored;
        ok = ingest_file(store, server, outcome->outputs.items[i], NULL,
                         lenient ? &ignored : error) ||
             lenient;
    }
    return ok;
}

static bool store_reports(Store *store, int64_t trial_id, const TrialSpec *spec,
                          const TrialOutcome *outcome, int64_t *server_id, Error *error)
{
    char *server = NULL;
    bool ok = trial_reports_add_server(store, trial_id, server_id, &server, error) &&
              ingest_outputs(store, server, spec, outcome, error) &&
              trial_reports_narrow(
                  store, *server_id, outcome->table_marker,
                  trial_spec_runs_autovacuum(spec) ? "(the server's log)" : "(pgbench)", error) &&
              (!outcome->has_statement ||
               trial_reports_add_statement(store, *server_id, outcome->statement, error)) &&
              store_server_settings(store, *server_id, &outcome->settings, error) &&
              store_refresh(store, error);
    free(server);
    return ok;
}

/*
 * Counts vacuums by the log, unless it has under 90% of those in the statistics views. Some
 * difference is normal, because the two are not read at the same instant.
 */
static void choose_vacuum_count(TrialOutcome *outcome)
{
    Trial *trial = &outcome->trial;
    double logged = trial_value(trial, "vacuums"), counted = outcome->counted_vacuums;
    bool from_log = logged >= 0.9 * counted;
    trial_note(trial, TRIAL_FACT_METER, "vacuums",
               from_log ? "the server's log" : "the statistics views");
    if (from_log)
        return;
    trial_measure(trial, "vacuums", counted);
    if (counted == 0)
        trial_note(trial, TRIAL_FACT_UNMEASURED, trial->main_metric,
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
}

/* Adds the metrics that come from the trial's stored reports. */
static bool measure(Store *store, int64_t server_id, const TrialSpec *spec, TrialOutcome *outcome,
                    Error *error)
{
    Trial *trial = &outcome->trial;
    if (spec->driver == DRIVER_WINDOW) {
        if (!trial_reports_measure_window(store, server_id, trial, error))
            return false;
        choose_vacuum_count(outcome);
        return true;
    }
    if (!trial_reports_measure_vacuum(store, server_id, trial, error))
        return false;
    if (!isnan(trial_value(trial, "workers_launched")) ||
        pairs_get(&trial->facts[TRIAL_FACT_UNMEASURED], trial->main_metric))
        return true;
    error_set(error, "found no vacuum report after running %s", spec->script.name);
    error_hint(error, spec->driver == DRIVER_VACUUM ? "Its VACUUM needs the option VERBOSE."
                                                    : "Check that --log names the server's log.");
    return false;
}

bool record_outcome(Store *store, int64_t run_id, const TrialSpec *spec, TrialOutcome *outcome,
                    Error *error)
{
    if (!store_begin(store, error))
        return false;
    int64_t trial_id = 0, server_id = 0;
    bool ok = runs_save_trial(store, run_id, &outcome->trial, &trial_id, error) &&
              (spec->driver == DRIVER_CANCEL ||
               (store_reports(store, trial_id, spec, outcome, &server_id, error) &&
                measure(store, server_id, spec, outcome, error) &&
                runs_update_trial(store, trial_id, &outcome->trial, error)));
    return store_end(store, ok, error);
}
