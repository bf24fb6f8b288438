/*
 * Stores the vacuum reports of a bench trial, and works out metrics from them. Each trial's reports
 * are kept under a server name of their own, trial-ID.
 */
#pragma once

#include "model/trial.h"
#include "store/store.h"

/* A statement's buffer counts and duration, from pg_stat_statements. */
typedef struct StatementCounts {
    double hits, misses, dirtied, ms;
} StatementCounts;

/* Adds the row of `server` for this trial. The caller frees `*name`, even after a failure. */
bool trial_reports_add_server(Store *store, int64_t trial_id, int64_t *server_id, char **name,
                              Error *error);

/* The id of the last table's name that the file has. Ask before the trial's log is ingested. */
bool trial_reports_last_name(Store *store, Value *relation_id, Error *error);

/*
 * Deletes the reports and events of tables whose name does not match the GLOB pattern, and those of
 * their names that came after `last_name`. Also replaces the sources' paths with `origin`, because
 * the files are temporary.
 */
bool trial_reports_narrow(Store *store, int64_t server_id, Value last_name,
                          const char *table_pattern, const char *origin, Error *error);

/* Attaches the counts to the trial's report. Does nothing unless it has exactly one. */
bool trial_reports_add_statement(Store *store, int64_t server_id, StatementCounts counts,
                                 Error *error);

/* Both add metrics and facts to the trial, from the views. Call store_refresh first. */
bool trial_reports_measure_window(Store *store, int64_t server_id, Trial *trial, WindowLog *log,
                                  Error *error);
bool trial_reports_measure_vacuum(Store *store, int64_t server_id, Trial *trial, Error *error);

/* Adds a metric for each figure that the trial's vacuum reports have, such as wal_bytes. */
bool trial_reports_measure_figures(Store *store, int64_t server_id, Trial *trial, Error *error);
