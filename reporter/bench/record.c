#include "bench/record.h"

#include <math.h>

#include "ingest/ingest.h"
#include "model/trial_rates.h"
#include "store/runs.h"
#include "store/settings.h"

/*
 * The log folder of a user's server may hold files that are not logs, so failures to read it are
 * ignored. If vacuums are missing as a result, the window driver notices.
 */
static bool ingest_outputs(Store *store, const char *server, const TrialSpec *spec,
                           const TrialOutcome *outcome, Error *error)
{
    bool lenient = spec->driver->automatic && outcome->table_marker[0];
    bool ok = true;
    for (size_t i = 0; ok && i < outcome->outputs.count; i++) {
        Error ignored;
        ok = ingest_file(store, server, outcome->outputs.items[i], lenient ? &ignored : error) ||
             lenient;
    }
    return ok;
}

static bool store_reports(Store *store, int64_t trial_id, const TrialSpec *spec,
                          const TrialOutcome *outcome, int64_t *server_id, Error *error)
{
    char *server = NULL;
    Value last_name;
    bool ok =
        trial_reports_last_name(store, &last_name, error) &&
        trial_reports_add_server(store, trial_id, server_id, &server, error) &&
        ingest_outputs(store, server, spec, outcome, error) &&
        trial_reports_narrow(store, *server_id, last_name, outcome->table_pattern,
                             spec->driver->automatic ? "(the server's log)" : "(pgbench)", error) &&
        (!outcome->has_statement ||
         trial_reports_add_statement(store, *server_id, outcome->statement, error)) &&
        store_server_settings(store, *server_id, &outcome->settings, error) &&
        store_refresh(store, error);
    free(server);
    return ok;
}

static TrialCounts count_work(const TrialRun *run)
{
    const TrialSpec *spec = run->spec;
    if (!spec->driver->windowed)
        return (TrialCounts){(double)spec->vacuums, NAN};
    double clients =
        param_set_number(spec->param_set, "clients", 1) * (double)trial_spec_databases(spec);
    return (TrialCounts){trial_value(run->trial, "vacuums"),
                         trial_value(run->trial, "rounds") * clients};
}

static bool record_trial(Store *store, int64_t run_id, const TrialRun *run, Error *error)
{
    const TrialSpec *spec = run->spec;
    TrialOutcome *outcome = run->outcome;
    int64_t trial_id = 0, server_id = 0;
    bool ok = runs_save_trial(store, run_id, &outcome->trial, &trial_id, error) &&
              (!spec->driver->read_reports ||
               (store_reports(store, trial_id, spec, outcome, &server_id, error) &&
                spec->driver->read_reports(store, server_id, spec, outcome, error)));
    trial_add_rates(&outcome->trial, count_work(run));
    trial_measure(&outcome->trial, "profile_samples",
                  outcome->samples.count > 0 ? (double)outcome->samples.count : NAN);
    if (spec->profiled && outcome->samples.count == 0)
        trial_note(&outcome->trial, TRIAL_FACT_UNMEASURED, "profile",
                   "the workload has no vacuum that perf could sample");
    if (spec->duet)
        trial_withhold_for_duet(&outcome->trial);
    if (run->free_run)
        trial_take_free_run(&outcome->trial, run->free_run->run.trial);
    return ok && runs_update_trial(store, trial_id, &outcome->trial, error) &&
           runs_save_profile(store, trial_id, &outcome->samples, error);
}

/* Works out the metrics of a duet's free runs. Their reports would pass for the duet's own. */
static bool read_free_runs(const TrialRun *runs, size_t count, Error *error)
{
    if (!runs->free_run)
        return true;
    Store *store = NULL;
    int64_t run_id = 0;
    bool ok = store_open_temporary(NULL, &store, error) && store_begin(store, error) &&
              runs_begin(store, "bench", "", NULL, &run_id, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = record_trial(store, run_id, &runs[i].free_run->run, error);
    store_close(store);
    return ok;
}

bool record_outcomes(Store *store, int64_t run_id, TrialRun *runs, size_t count, Error *error)
{
    for (size_t i = 0; runs->free_run && i < count; i++)
        trial_take_series(runs[i].trial, runs[i].free_run->run.trial);
    if (!read_free_runs(runs, count, error) || !store_begin(store, error))
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = record_trial(store, run_id, &runs[i], error);
    return store_end(store, ok, error);
}
