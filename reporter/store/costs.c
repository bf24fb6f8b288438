#include "store/costs.h"

#include <math.h>

#include "base/buffer.h"
#include "base/embedded.h"
#include "base/thread.h"

#define SELECT_COSTS                                                                               \
    "SELECT id, duration_ms, cost, budget_per_s, no_ratio, pool, doubts, period_id, logged_us, "   \
    "logged_digits, pid, max_workers FROM report_costs WHERE server_id = ?1 "
#define SELECT_PERIOD                                                                              \
    SELECT_COSTS "AND logged_us >= ?2 AND logged_us < ?3 ORDER BY logged_us DESC, id DESC"

/* Reports in each turn. This thread takes fewer, as it also receives them all. */
enum {
    OWN_REPORTS = 4500,
    ASSISTED_REPORTS = 11500
};

typedef struct Reader {
    Store *store;
    int64_t server_id;
    CostReceiver *receive;
    void *context;
    Error *error;
} Reader;

typedef struct Period {
    int64_t from_us, until_us;
} Period;

typedef struct Batch {
    CostRow *rows;
    size_t count, capacity;
} Batch;

typedef struct Assistant {
    Store store;
    Reader reader;
    sqlite3_stmt *costs;
    Period period;
    Batch batch;
    bool ok;
    Error error;
} Assistant;

static bool read_period(const Reader *reader, sqlite3_stmt *costs, Period period)
{
    sqlite3_bind_int64(costs, 1, reader->server_id);
    if (sqlite3_bind_parameter_count(costs) > 1) {
        sqlite3_bind_int64(costs, 2, period.from_us);
        sqlite3_bind_int64(costs, 3, period.until_us);
    }
    bool ok = true;
    int status = SQLITE_DONE;
    while (ok && (status = sqlite3_step(costs)) == SQLITE_ROW) {
        CostRow row = {.report_id = sqlite3_column_int64(costs, 0)};
        for (int column = 0; column < COST_COLUMNS; column++) {
            sqlite3_value *value = sqlite3_column_value(costs, column + 1);
            row.columns[column] =
                sqlite3_value_type(value) == SQLITE_NULL ? NAN : sqlite3_value_double(value);
        }
        ok = reader->receive(reader->context, &row);
    }
    ok = ok && (status == SQLITE_DONE || store_fail(reader->store, reader->error));
    sqlite3_reset(costs);
    return ok;
}

static bool add_to_batch(void *context, const CostRow *row)
{
    Batch *batch = context;
    batch->rows = xgrow(batch->rows, &batch->capacity, batch->count + 1, sizeof *row);
    batch->rows[batch->count++] = *row;
    return true;
}

static bool hand_over(const Reader *reader, Batch *batch)
{
    bool ok = true;
    for (size_t i = 0; ok && i < batch->count; i++)
        ok = reader->receive(reader->context, &batch->rows[i]);
    batch->count = 0;
    return ok;
}

static bool copy_to_temp(Store *from, Store *to, const char *table, Error *error)
{
    char *select = xasprintf("SELECT * FROM main.%s", table);
    sqlite3_stmt *source = NULL, *insert = NULL;
    bool ok = store_prepare(from, select, &source, error);
    Buffer sql = {0};
    buffer_printf(&sql, "INSERT INTO temp.%s VALUES (?", table);
    for (int column = 1; column < sqlite3_column_count(source); column++)
        buffer_append_string(&sql, ",?");
    buffer_append_char(&sql, ')');
    ok = ok && store_prepare(to, sql.data, &insert, error);
    int status = SQLITE_DONE;
    while (ok && (status = sqlite3_step(source)) == SQLITE_ROW) {
        for (int column = 0; column < sqlite3_column_count(source); column++)
            sqlite3_bind_value(insert, column + 1, sqlite3_column_value(source, column));
        ok = store_step(to, insert, error);
    }
    sqlite3_finalize(source);
    sqlite3_finalize(insert);
    buffer_free(&sql);
    free(select);
    return ok && status == SQLITE_DONE;
}

/* Runs one of our scripts so that its tables and views are temporary, and hide the file's. */
static bool create_in_temp(Store *store, const char *path, Error *error)
{
    Buffer sql = {0};
    Slice rest = slice_of(embedded_text(path));
    for (Slice line; slice_split(&rest, '\n', &line);) {
        if (!slice_starts_with(line, SLICE("CREATE INDEX")) &&
            slice_consume(&line, SLICE("CREATE ")))
            buffer_append_string(&sql, "CREATE TEMP ");
        buffer_printf(&sql, "%.*s\n", SLICE_ARGS(line));
    }
    bool ok = store_run(store, buffer_string(&sql), NULL, error);
    buffer_free(&sql);
    return ok;
}

/*
 * Ordinary locking would shut a second connection out of a file that is being written, so this one
 * takes it as immutable. For the reports, which are all that it reads there, that is true: they are
 * committed, the caller's lock keeps others away, and the caller writes only to the caches.
 */
static bool open_unlocked(const Store *writer, Store *reader)
{
    const char *file = sqlite3_db_filename(writer->db, "main");
    if (writer->transaction_depth != 1 || !file || file[0] == '\0')
        return false;
    Buffer uri = {0};
    buffer_append_string(&uri, "file:");
    for (; *file != '\0'; file++)
        buffer_printf(&uri, "%%%02x", (unsigned char)*file);
    buffer_append_string(&uri, "?immutable=1");
    reader->path = writer->path;
    int status = sqlite3_open_v2(
        uri.data, &reader->db, SQLITE_OPEN_READONLY | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    buffer_free(&uri);
    return status == SQLITE_OK;
}

/* The new settings periods are not committed, so it gets a copy. On failure the caller does without
 * it. */
static bool open_assistant(Assistant *assistant, const Reader *caller)
{
    Store *own = &assistant->store;
    Error *error = &assistant->error;
    assistant->reader = (Reader){own, caller->server_id, add_to_batch, &assistant->batch, error};
    return open_unlocked(caller->store, own) &&
           create_in_temp(own, "schemas/views/2-caches.sql", error) &&
           create_in_temp(own, "schemas/views/3-cost-model.sql", error) &&
           copy_to_temp(caller->store, own, "source_group", error) &&
           copy_to_temp(caller->store, own, "settings_period", error) &&
           copy_to_temp(caller->store, own, "table_budget", error) &&
           store_prepare(own, SELECT_PERIOD, &assistant->costs, error);
}

static void *assist(void *context)
{
    Assistant *assistant = context;
    assistant->ok = read_period(&assistant->reader, assistant->costs, assistant->period);
    return NULL;
}

/* The period before `until_us` that holds about that many reports, or all that are left. */
static bool next_period(const Reader *reader, int64_t until_us, int64_t reports, Period *period)
{
    Value from_us;
    bool ok = store_query_number(
        reader->store,
        "SELECT logged_us FROM report WHERE server_id = :server AND "
        "logged_us < :until ORDER BY logged_us DESC LIMIT 1 OFFSET :reports",
        PARAMS({"server", value_integer(reader->server_id)}, {"until", value_integer(until_us)},
               {"reports", value_integer(reports)}),
        &from_us, reader->error);
    *period = (Period){from_us.type == VALUE_NULL ? INT64_MIN : from_us.integer, until_us};
    return ok;
}

/* Reads from `*until_us` back in turns, and leaves there the end of what is still to be read. */
static bool read_in_turns(const Reader *reader, sqlite3_stmt *costs, Assistant *assistant,
                          int64_t *until_us)
{
    Batch ready = {0};
    bool ok = true;
    while (ok && *until_us > INT64_MIN) {
        Period own;
        pthread_t thread;
        ok = next_period(reader, *until_us, OWN_REPORTS, &own) &&
             next_period(reader, own.from_us, ASSISTED_REPORTS, &assistant->period);
        if (!ok || !thread_start(&thread, assist, assistant))
            break;
        ok = hand_over(reader, &ready) && read_period(reader, costs, own);
        pthread_join(thread, NULL);
        if (ok && !assistant->ok) {
            *reader->error = assistant->error;
            ok = false;
        }
        Batch filled = assistant->batch;
        assistant->batch = ready;
        ready = filled;
        *until_us = assistant->period.from_us;
    }
    ok = ok && hand_over(reader, &ready);
    free(ready.rows);
    return ok;
}

static bool read_timed(const Reader *reader, sqlite3_stmt *costs)
{
    int64_t until_us = INT64_MAX;
    Period first;
    if (!next_period(reader, until_us, OWN_REPORTS + ASSISTED_REPORTS, &first))
        return false;
    Assistant assistant = {0};
    bool ok = first.from_us == INT64_MIN || !open_assistant(&assistant, reader) ||
              read_in_turns(reader, costs, &assistant, &until_us);
    sqlite3_finalize(assistant.costs);
    sqlite3_close(assistant.store.db);
    free(assistant.batch.rows);
    return ok && read_period(reader, costs, (Period){INT64_MIN, until_us});
}

/* Most logs have none, and preparing the query takes as long as a thousand reports. */
static bool read_untimed(const Reader *reader)
{
    Value any;
    sqlite3_stmt *costs = NULL;
    bool ok = store_query_number(
        reader->store, "SELECT 1 FROM report WHERE server_id = :server AND logged_us IS NULL",
        PARAMS({"server", value_integer(reader->server_id)}), &any, reader->error);
    if (ok && any.type != VALUE_NULL)
        ok = store_prepare(reader->store, SELECT_COSTS "AND logged_us IS NULL", &costs,
                           reader->error) &&
             read_period(reader, costs, (Period){0});
    sqlite3_finalize(costs);
    return ok;
}

bool costs_read(Store *store, int64_t server_id, CostReceiver *receive, void *context, Error *error)
{
    Reader reader = {store, server_id, receive, context, error};
    sqlite3_stmt *costs = NULL;
    bool ok = store_prepare(store, SELECT_PERIOD, &costs, error) && read_timed(&reader, costs) &&
              read_untimed(&reader);
    sqlite3_finalize(costs);
    return ok;
}
