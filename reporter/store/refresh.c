/* Fills the caches of schemas/views/2-caches.sql. The formulas stay in SQL; C only sweeps. */
#include "store/internal.h"

#include <math.h>

#include "base/buffer.h"
#include "base/embedded.h"
#include "base/sweep.h"
#include "base/timestamp.h"

/* In the order of report_cache's columns, then what only the sweep needs. */
#define COSTS_QUERY                                                                                \
    "SELECT id, duration_ms, cost, budget_per_s, no_ratio, NULL, pool, doubts, regime_id, "        \
    "logged_us, logged_digits, pid, max_workers "                                                  \
    "FROM report_costs WHERE server_id = ? ORDER BY logged_us DESC, id DESC"

enum {
    AT_DURATION = 1,
    AT_COST = 2,
    AT_SHARE = 5,
    AT_POOL = 6,
    AT_REGIME = 8,
    CACHED_COLUMNS,
    AT_STAMP = CACHED_COLUMNS,
    AT_DIGITS,
    AT_PID,
    AT_MAX_WORKERS
};

enum {
    BATCH_ROWS = 64
};

/* A longer duration is not believed, and would keep the sweep busy with buckets. */
#define LONGEST_SPAN_US (400.0 * 86400 * US_PER_SECOND)

/* A row of report_cache that waits for its share. NaN is NULL. */
typedef struct CacheRow {
    int64_t report_id;
    double columns[CACHED_COLUMNS]; /* from 1 */
    size_t next_free;
} CacheRow;

typedef struct Refresh {
    Store *store;
    Error *error;
    bool ok;
    int64_t server_id, bucket_s;
    sqlite3_stmt *insert_rows, *insert_bucket;
    int batched;
    CacheRow *waiting; /* row 0 is unused and ends the free list */
    size_t waiting_count, waiting_capacity, first_free;
} Refresh;

static bool prepare_inserts(Refresh *refresh)
{
    /* The rows of a batch that is not full have no id. */
    Buffer sql = {0};
    buffer_append_string(&sql, "INSERT OR REPLACE INTO report_cache SELECT * FROM (VALUES ");
    for (int row = 0; row < BATCH_ROWS; row++)
        buffer_printf(&sql, "%s(?,?,?,?,?,?,?,?,?)", row > 0 ? "," : "");
    buffer_append_string(&sql, ") WHERE column1 NOT NULL");
    bool ok = store_prepare(refresh->store, sql.data, &refresh->insert_rows, refresh->error) &&
              store_prepare(refresh->store,
                            "INSERT INTO timeline_bucket VALUES (?,?,?,?,?,?,?,?,?,?,?,?)",
                            &refresh->insert_bucket, refresh->error);
    buffer_free(&sql);
    return ok;
}

static void flush_rows(Refresh *refresh)
{
    for (int row = refresh->batched; row < BATCH_ROWS; row++)
        sqlite3_bind_null(refresh->insert_rows, row * CACHED_COLUMNS + 1);
    refresh->batched = 0;
    refresh->ok = refresh->ok && store_step(refresh->store, refresh->insert_rows, refresh->error);
}

static void write_row(void *context, size_t ticket, double share)
{
    Refresh *refresh = context;
    CacheRow *row = &refresh->waiting[ticket];
    row->columns[AT_SHARE] = share;
    int first = refresh->batched++ * CACHED_COLUMNS + 1;
    sqlite3_bind_int64(refresh->insert_rows, first, row->report_id);
    for (int column = 1; column < CACHED_COLUMNS; column++)
        sqlite3_bind_double(refresh->insert_rows, first + column, row->columns[column]);
    row->next_free = refresh->first_free;
    refresh->first_free = ticket;
    if (refresh->batched == BATCH_ROWS)
        flush_rows(refresh);
}

static void write_bucket(void *context, const Bucket *bucket)
{
    Refresh *refresh = context;
    const Value values[] = {value_integer(refresh->server_id),
                            value_integer(bucket->start_us),
                            value_integer(refresh->bucket_s),
                            value_integer(bucket->regime_id),
                            value_real(bucket->worker_s),
                            value_real(bucket->active_s),
                            value_real(bucket->saturated_s),
                            value_integer(bucket->peak_workers),
                            value_real(bucket->cost[POOL_BALANCED]),
                            value_real(bucket->cost[POOL_OWN]),
                            value_real(bucket->cost[POOL_MANUAL]),
                            value_integer(bucket->uncounted)};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        store_bind(refresh->insert_bucket, (int)i + 1, values[i]);
    refresh->ok = refresh->ok && store_step(refresh->store, refresh->insert_bucket, refresh->error);
}

static size_t keep_row(Refresh *refresh, sqlite3_stmt *costs)
{
    size_t ticket = refresh->first_free;
    if (ticket != 0) {
        refresh->first_free = refresh->waiting[ticket].next_free;
    } else {
        ticket = ++refresh->waiting_count;
        refresh->waiting = xgrow(refresh->waiting, &refresh->waiting_capacity, ticket + 1,
                                 sizeof *refresh->waiting);
    }
    CacheRow *row = &refresh->waiting[ticket];
    row->report_id = sqlite3_column_int64(costs, 0);
    for (int column = 1; column < CACHED_COLUMNS; column++) {
        sqlite3_value *value = sqlite3_column_value(costs, column);
        row->columns[column] =
            sqlite3_value_type(value) == SQLITE_NULL ? NAN : sqlite3_value_double(value);
    }
    return ticket;
}

static void take_report(Refresh *refresh, Sweep *sweep, sqlite3_stmt *costs)
{
    size_t ticket = keep_row(refresh, costs);
    const double *columns = refresh->waiting[ticket].columns;
    Pool pool = (Pool)columns[AT_POOL];
    double length_us = fmax(columns[AT_DURATION] * 1000, 0);
    if (sqlite3_column_type(costs, AT_STAMP) == SQLITE_NULL || length_us > LONGEST_SPAN_US) {
        write_row(refresh, ticket, pool == POOL_BALANCED ? NAN : 1);
        return;
    }
    int64_t tick_us = US_PER_SECOND;
    for (int digits = sqlite3_column_int(costs, AT_DIGITS); digits > 0 && tick_us > 1; digits--)
        tick_us /= 10;
    sweep_add(sweep, &(Span){.stamp_us = sqlite3_column_int64(costs, AT_STAMP),
                             .tick_us = tick_us,
                             .length_us = (int64_t)length_us,
                             .pid = sqlite3_column_int64(costs, AT_PID),
                             .cost = columns[AT_COST],
                             .pool = pool,
                             .max_workers = sqlite3_column_int64(costs, AT_MAX_WORKERS),
                             .regime_id = (int64_t)columns[AT_REGIME],
                             .ticket = ticket});
}

static bool sweep_reports(Refresh *refresh)
{
    sqlite3_stmt *costs = NULL;
    if (!store_prepare(refresh->store, COSTS_QUERY, &costs, refresh->error))
        return false;
    sqlite3_bind_int64(costs, 1, refresh->server_id);
    Sweep *sweep = sweep_new(refresh->bucket_s * US_PER_SECOND,
                             (SweepListener){write_row, write_bucket, refresh});
    int status = SQLITE_DONE;
    while (refresh->ok && (status = sqlite3_step(costs)) == SQLITE_ROW)
        take_report(refresh, sweep, costs);
    if (refresh->ok && status != SQLITE_DONE)
        refresh->ok = store_fail(refresh->store, refresh->error);
    sqlite3_finalize(costs);
    sweep_finish(sweep);
    flush_rows(refresh);
    return refresh->ok;
}

static bool refresh_server(Refresh *refresh)
{
    const Param *params = PARAMS({"server", value_integer(refresh->server_id)});
    for (const EmbeddedFile *file = NULL; (file = embedded_next("schemas/refresh/", file));)
        if (!store_run(refresh->store, file->text, params, refresh->error))
            return false;
    Value bucket_s;
    if (!store_query_number(refresh->store, embedded_text("schemas/store/bucket-width.sql"), params,
                            &bucket_s, refresh->error))
        return false;
    refresh->bucket_s = bucket_s.integer;
    return sweep_reports(refresh);
}

static bool find_stale(Store *store, Value *server_id, Error *error)
{
    return store_query_number(store, "SELECT min(id) FROM server WHERE stale", NULL, server_id,
                              error);
}

bool store_refresh(Store *store, Error *error)
{
    Value stale;
    if (!find_stale(store, &stale, error))
        return false;
    if (stale.type == VALUE_NULL)
        return true;
    if (!store_begin(store, error))
        return false;
    Refresh refresh = {.store = store, .error = error, .ok = true};
    bool ok = prepare_inserts(&refresh);
    while (ok && (ok = find_stale(store, &stale, error)) && stale.type != VALUE_NULL) {
        refresh.server_id = stale.integer;
        ok = refresh_server(&refresh);
    }
    sqlite3_finalize(refresh.insert_rows);
    sqlite3_finalize(refresh.insert_bucket);
    free(refresh.waiting);
    return store_end(store, ok, error);
}
