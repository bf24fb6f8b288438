#include "store/trial_reports.h"

#include <inttypes.h>
#include <math.h>

#include "base/buffer.h"
#include "base/embedded.h"
#include "model/metric.h"
#include "store/servers.h"

bool trial_reports_add_server(Store *store, int64_t trial_id, int64_t *server_id, char **name,
                              Error *error)
{
    /* Append + until the name is free: a user may have given it to a log with --server. */
    Value taken = value_integer(1);
    *name = xasprintf("trial-%" PRId64, trial_id);
    bool ok = true;
    while ((ok = store_query_number(store, "SELECT 1 FROM server WHERE name = :name",
                                    PARAMS({"name", value_text(*name)}), &taken, error)) &&
           value_is_number(taken)) {
        char *longer = xasprintf("%s+", *name);
        free(*name);
        *name = longer;
    }
    return ok && store_server_id(store, *name, server_id, error) &&
           store_run(
               store, "UPDATE server SET trial_id = :trial WHERE id = :server",
               PARAMS({"trial", value_integer(trial_id)}, {"server", value_integer(*server_id)}),
               error);
}

bool trial_reports_last_name(Store *store, Value *relation_id, Error *error)
{
    return store_query_number(store, "SELECT coalesce(max(id), 0) FROM relation", NULL, relation_id,
                              error);
}

bool trial_reports_narrow(Store *store, int64_t server_id, Value last_name,
                          const char *table_pattern, const char *origin, Error *error)
{
    return store_run(store, embedded_text("schemas/store/trial-narrow.sql"),
                     PARAMS({"server", value_integer(server_id)},
                            {"pattern", value_text(table_pattern)}, {"origin", value_text(origin)},
                            {"last_name", last_name}),
                     error);
}

bool trial_reports_add_statement(Store *store, int64_t server_id, StatementCounts counts,
                                 Error *error)
{
    return store_run(store,
                     "UPDATE server SET stale = 1 WHERE id = :server;"
                     "UPDATE report SET statement_hits = :hits, statement_misses = :misses,"
                     " statement_dirtied = :dirtied, statement_ms = :ms WHERE server_id = :server"
                     " AND (SELECT count(*) FROM report WHERE server_id = :server) = 1",
                     PARAMS({"server", value_integer(server_id)}, {"hits", value_real(counts.hits)},
                            {"misses", value_real(counts.misses)},
                            {"dirtied", value_real(counts.dirtied)}, {"ms", value_real(counts.ms)}),
                     error);
}

/*
 * Runs a query of one row. Each number becomes the metric named by its column. A text in a column
 * warning_NAME or unmeasured_NAME becomes a fact of that kind. The columns log_NAME fill in `log`,
 * which may be NULL.
 */
static bool measure(Store *store, const char *sql, int64_t server_id, Trial *trial, WindowLog *log,
                    Error *error)
{
    Rows *rows = NULL;
    if (!store_query(
            store, sql,
            PARAMS({"server", value_integer(server_id)}, {"params", value_text(trial->params)},
                   {"duet", value_integer(trial->duet)}, {"main", value_text(trial->main_metric)}),
            &rows, error))
        return false;
    bool found = rows_next(rows);
    for (size_t i = 0; found && i < rows->column_count; i++) {
        Value value = rows->values[i];
        Slice name = slice_of(rows->names[i]);
        if (value_is_number(value) && !slice_starts_with(name, SLICE("log_")))
            trial_measure(trial, name.data, value.real);
        else if (value.text && slice_consume(&name, SLICE("warning_")))
            trial_note(trial, TRIAL_FACT_WARNING, name.data, "%s", value.text);
        else if (value.text && slice_consume(&name, SLICE("unmeasured_")))
            trial_note(trial, TRIAL_FACT_UNMEASURED, name.data, "%s", value.text);
    }
    if (found && log) {
        Value workers = rows_get(rows, "log_balanced_workers");
        *log = (WindowLog){value_number(workers), rows_get(rows, "log_is_precise").integer};
    }
    return rows_close(rows, error);
}

bool trial_reports_measure_window(Store *store, int64_t server_id, Trial *trial, WindowLog *log,
                                  Error *error)
{
    *log = (WindowLog){.balanced_workers = NAN};
    return measure(store, embedded_text("schemas/store/trial-window.sql"), server_id, trial, log,
                   error);
}

bool trial_reports_measure_vacuum(Store *store, int64_t server_id, Trial *trial, Error *error)
{
    return measure(store, embedded_text("schemas/store/trial-vacuum.sql"), server_id, trial, NULL,
                   error);
}

bool trial_reports_measure_figures(Store *store, int64_t server_id, Trial *trial, Error *error)
{
    Buffer sql = {0};
    for (const Metric *metric = bench_metrics; metric->name; metric++)
        if (metric->of_reports)
            buffer_printf(&sql, "%s %s AS %s", sql.length > 0 ? "," : "SELECT", metric->of_reports,
                          metric->name);
    buffer_append_string(
        &sql, " FROM report_details WHERE server_id = :server AND operation_name = 'vacuum'");
    bool ok = measure(store, buffer_string(&sql), server_id, trial, NULL, error);
    buffer_free(&sql);
    return ok;
}
