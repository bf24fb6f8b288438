/* The reports of a bench trial, which is a server of its own, and the metrics that they give. */
#pragma once

#include "model/trial.h"
#include "store/store.h"

/* A whole statement, as pg_stat_statements saw it. */
typedef struct StatementCounts {
    double hits, misses, dirtied, ms;
} StatementCounts;

/* Adds the trial's server. The caller frees its name. */
bool trial_reports_add_server(Store *store, int64_t trial_id, int64_t *server_id, char **name,
                              Error *error);

/*
 * Keeps only what was logged of tables with `mark` in their name, and calls the sources `origin`,
 * since their files are about to go.
 */
bool trial_reports_narrow(Store *store, int64_t server_id, const char *table_marker,
                          const char *origin, Error *error);

/* Does nothing unless the server has exactly one report, which is then the statement's. */
bool trial_reports_add_statement(Store *store, int64_t server_id, StatementCounts counts,
                                 Error *error);

/* Both add metrics and facts to the trial, from the views. Call store_refresh first. */
bool trial_reports_measure_window(Store *store, int64_t server_id, Trial *trial, Error *error);
bool trial_reports_measure_vacuum(Store *store, int64_t server_id, Trial *trial, Error *error);
