/* Fills the caches of schemas/views/2-caches.sql. The formulas stay in SQL; C only sweeps. */
#include <math.h>

#include "base/buffer.h"
#include "base/embedded.h"
#include "base/timestamp.h"
#include "stats/sweep.h"
#include "store/costs.h"

enum {
    BATCH_ROWS = 64,
    CACHE_WIDTH = COST_CACHED_COLUMNS + 2 /* with the id and the share */
};

/* A longer duration is not believed, and would keep the sweep busy with buckets. */
#define LONGEST_SPAN_US (400 * 86400 * US_PER_SECOND)

typedef struct WaitingRow {
    CostRow costs;
    double share;
    size_t next_free;
} WaitingRow;

typedef struct Refresh {
    Store *store;
    Error *error;
    bool ok;
    int64_t server_id, bucket_s;
    Sweep *sweep;
    sqlite3_stmt *insert_rows, *insert_bucket;
    int batched;
    WaitingRow *waiting; /* for their shares; row 0 is unused and ends the free list */
    size_t waiting_count, waiting_capacity, first_free;
} Refresh;

static bool prepare_inserts(Refresh *refresh)
{
    Buffer sql = {0};
    buffer_append_string(&sql, "INSERT OR REPLACE INTO report_cache VALUES ");
    for (int row = 0; row < BATCH_ROWS; row++)
        buffer_printf(&sql, "%s(?,?,?,?,?,?,?,?,?)", row > 0 ? "," : "");
    bool ok = store_prepare(refresh->store, sql.data, &refresh->insert_rows, refresh->error) &&
              store_prepare(refresh->store,
                            "INSERT INTO timeline_bucket VALUES (?,?,?,?,?,?,?,?,?,?,?,?)",
                            &refresh->insert_bucket, refresh->error);
    buffer_free(&sql);
    return ok;
}

static void bind_row(Refresh *refresh, const WaitingRow *row)
{
    int index = refresh->batched++ * CACHE_WIDTH + 1;
    sqlite3_bind_int64(refresh->insert_rows, index++, row->costs.report_id);
    for (int column = 0; column < COST_CACHED_COLUMNS; column++)
        sqlite3_bind_double(refresh->insert_rows, index++, row->costs.columns[column]);
    sqlite3_bind_double(refresh->insert_rows, index, row->share);
    if (refresh->batched < BATCH_ROWS)
        return;
    refresh->batched = 0;
    refresh->ok = refresh->ok && store_step(refresh->store, refresh->insert_rows, refresh->error);
}

static void write_row(void *context, size_t ticket, double share)
{
    Refresh *refresh = context;
    WaitingRow *row = &refresh->waiting[ticket];
    row->share = share;
    bind_row(refresh, row);
    row->next_free = refresh->first_free;
    refresh->first_free = ticket;
}

/* The last row fills up its batch, and merely replaces itself. */
static void flush_rows(Refresh *refresh)
{
    while (refresh->batched > 0)
        bind_row(refresh, &refresh->waiting[refresh->first_free]);
}

static void write_bucket(void *context, const Bucket *bucket)
{
    Refresh *refresh = context;
    const Value values[] = {value_integer(refresh->server_id),
                            value_integer(bucket->start_us),
                            value_integer(refresh->bucket_s),
                            value_integer(bucket->period_id),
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

static size_t keep_row(Refresh *refresh, const CostRow *row)
{
    size_t ticket = refresh->first_free;
    if (ticket != 0) {
        refresh->first_free = refresh->waiting[ticket].next_free;
    } else {
        ticket = ++refresh->waiting_count;
        refresh->waiting = xgrow(refresh->waiting, &refresh->waiting_capacity, ticket + 1,
                                 sizeof *refresh->waiting);
    }
    refresh->waiting[ticket].costs = *row;
    return ticket;
}

static int64_t whole_or_zero(double number)
{
    return fabs(number) < 0x1p62 ? (int64_t)number : 0;
}

static bool take_report(void *context, const CostRow *row)
{
    Refresh *refresh = context;
    const double *columns = row->columns;
    Span span = {.stamp_us = whole_or_zero(columns[COST_LOGGED_US]),
                 .tick_us = US_PER_SECOND,
                 .length_us = whole_or_zero(columns[COST_DURATION_MS] * 1000),
                 .pid = whole_or_zero(columns[COST_PID]),
                 .cost = columns[COST_COST],
                 .pool = (Pool)columns[COST_POOL],
                 .max_workers = whole_or_zero(columns[COST_MAX_WORKERS]),
                 .period_id = whole_or_zero(columns[COST_PERIOD_ID]),
                 .ticket = keep_row(refresh, row)};
    for (int64_t digit = 0; digit < whole_or_zero(columns[COST_LOGGED_DIGITS]) && digit < 6;
         digit++)
        span.tick_us /= 10;
    if (isnan(columns[COST_LOGGED_US]) || span.length_us > LONGEST_SPAN_US)
        write_row(refresh, span.ticket, span.pool == POOL_BALANCED ? NAN : 1);
    else
        sweep_add(refresh->sweep, &span);
    return refresh->ok;
}

static bool sweep_reports(Refresh *refresh)
{
    if (prepare_inserts(refresh)) {
        refresh->sweep = sweep_new(refresh->bucket_s * US_PER_SECOND,
                                   (SweepListener){write_row, write_bucket, refresh});
        refresh->ok = true;
        refresh->ok =
            costs_read(refresh->store, refresh->server_id, take_report, refresh, refresh->error);
        sweep_finish(refresh->sweep);
        flush_rows(refresh);
    }
    sqlite3_finalize(refresh->insert_rows);
    sqlite3_finalize(refresh->insert_bucket);
    free(refresh->waiting);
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
    bool ok = true;
    while (ok && (ok = find_stale(store, &stale, error)) && stale.type != VALUE_NULL)
        ok = refresh_server(&(Refresh){.store = store, .error = error, .server_id = stale.integer});
    return store_end(store, ok, error);
}
