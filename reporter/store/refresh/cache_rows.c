#include "store/refresh/cache_rows.h"

#include <math.h>

#include "store/internal.h"

enum {
    BATCH_ROWS = 131072,
    ROWS_PER_INSERT = 64,
    CACHE_COLUMNS = 10
};

typedef struct CacheRow {
    RunCosts costs;
    double share;
    int64_t end_shift_us;
} CacheRow;

struct CacheRows {
    Store *store;
    CacheRow *rows;
    size_t count, capacity;
    sqlite3_stmt *insert_many, *insert_one;
};

CacheRows *cache_rows_new(Store *store)
{
    CacheRows *rows = xcalloc(1, sizeof *rows);
    rows->store = store;
    return rows;
}

/* SQLite binds NaN as NULL. Returns the next parameter's index. */
static int bind_row(sqlite3_stmt *insert, int index, const CacheRow *row)
{
    const RunCosts *costs = &row->costs;
    sqlite3_bind_int64(insert, index++, costs->report_id);
    sqlite3_bind_double(insert, index++, costs->duration_ms);
    sqlite3_bind_double(insert, index++, costs->cost);
    sqlite3_bind_double(insert, index++, costs->budget_per_s);
    sqlite3_bind_double(insert, index++,
                        costs->no_ratio == RATIO_IS_MEANINGFUL ? NAN : (double)costs->no_ratio);
    sqlite3_bind_int(insert, index++, (int)costs->budget_kind);
    sqlite3_bind_int(insert, index++, costs->doubts);
    sqlite3_bind_int64(insert, index++, costs->period->id);
    sqlite3_bind_double(insert, index++, row->share);
    sqlite3_bind_int64(insert, index++, row->end_shift_us);
    return index;
}

/*
 * Rows come latest first, but SQLite fills its pages far more cheaply in the order of rising ids.
 */
static bool write_batch(CacheRows *rows, Error *error)
{
    while (rows->count > 0) {
        size_t count = rows->count >= ROWS_PER_INSERT ? ROWS_PER_INSERT : 1;
        sqlite3_stmt **insert = count > 1 ? &rows->insert_many : &rows->insert_one;
        if (!*insert &&
            !store_prepare_insert(rows->store, "report_cache", CACHE_COLUMNS, count, insert, error))
            return false;
        for (int index = 1; count > 0; count--)
            index = bind_row(*insert, index, &rows->rows[--rows->count]);
        if (!store_step(rows->store, *insert, error))
            return false;
    }
    return true;
}

bool cache_rows_add(CacheRows *rows, const RunCosts *costs, double share, int64_t end_shift_us,
                    Error *error)
{
    if (rows->count == rows->capacity)
        rows->rows = xgrow(rows->rows, &rows->capacity, rows->count + 1, sizeof *rows->rows);
    rows->rows[rows->count++] = (CacheRow){*costs, share, end_shift_us};
    return rows->count < BATCH_ROWS || write_batch(rows, error);
}

bool cache_rows_finish(CacheRows *rows, bool ok, Error *error)
{
    ok = ok && write_batch(rows, error);
    sqlite3_finalize(rows->insert_many);
    sqlite3_finalize(rows->insert_one);
    free(rows->rows);
    free(rows);
    return ok;
}
