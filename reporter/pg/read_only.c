/* Reads from a user's server without holding it up, and without being held up by it. */
#include "pg/internal.h"

#include <math.h>

#include "base/interrupt.h"
#include "base/timestamp.h"
#include "model/limits.h"

/* For the server's own timeout to arrive first, with its better message and a usable session. */
#define GRACE_S 1
#define GRACE_AT_DEADLINE_S 0.3

/*
 * Sent in one message with the SELECT, which makes them one transaction that ends by itself, even
 * on an error. Compiling, or starting workers, would cost more than these queries do. Citus would
 * hide its shards from pg_class; other servers accept its setting as they do any with a dot.
 */
#define PRECAUTIONS                                                                                \
    "SET TRANSACTION ISOLATION LEVEL READ COMMITTED, READ ONLY; SET LOCAL lock_timeout = '1s'; "   \
    "SET LOCAL statement_timeout = %.0f; SET LOCAL search_path = pg_catalog, pg_temp; "            \
    "SET LOCAL extra_float_digits = 3; SET LOCAL max_parallel_workers_per_gather = 0; "            \
    "SET LOCAL citus.override_table_visibility = off; "

typedef struct ServerRows {
    Rows rows;
    Connection *connection;
    PGresult *result;
    bool unread; /* `result` is a row that has not been handed out */
    bool ended;
    StringList names;
    Value *values;
} ServerRows;

static double left_s(const Connection *connection)
{
    return connection->deadline_s > 0 ? connection->deadline_s - timestamp_monotonic_s() : INFINITY;
}

/* It sends no cancel, since that can block as well. The server's timeout ends the statement. */
static bool await_in_time(Connection *connection, Error *error)
{
    if (!PQisBusy(connection->libpq))
        return true;
    double deadline_s = timestamp_monotonic_s() + connection->timeout_s + GRACE_S;
    for (;;) {
        /* Rows that trickle in must not put the deadline off. */
        if (left_s(connection) < -GRACE_AT_DEADLINE_S)
            return FAIL(error, "the server's answer did not arrive in the time that was left");
        if (connection_await_result(connection->libpq, POLL_MS))
            return true;
        if (!interrupt_check(error))
            return false;
        if (timestamp_monotonic_s() > deadline_s)
            return FAIL(error, "the server did not answer within %d s", connection->timeout_s);
    }
}

static void keep_names(ServerRows *read)
{
    for (int column = 0; column < PQnfields(read->result); column++)
        string_list_add(&read->names, PQfname(read->result, column));
    read->rows.names = (const char *const *)read->names.items;
    read->rows.column_count = read->names.count;
    read->rows.values = read->values = xcalloc(read->names.count, sizeof *read->values);
}

/* The server names the object only in its message, which may be translated. */
static void name_the_grant(Connection *connection, const PGresult *result, Error *error)
{
    Slice object = slice_of(PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY));
    if (slice_consume(&object, SLICE("permission denied for table ")) ||
        slice_consume(&object, SLICE("permission denied for view ")))
        error_set(error, "permission denied; run GRANT SELECT ON %.*s TO %s", SLICE_ARGS(object),
                  connection_identifier(connection, PQuser(connection->libpq)));
    else if (slice_consume(&object, SLICE("permission denied for function ")))
        error_set(error, "permission denied; run GRANT EXECUTE ON FUNCTION %.*s TO %s",
                  SLICE_ARGS(object), connection_identifier(connection, PQuser(connection->libpq)));
}

/*
 * These queries read catalogs and statistics, so their errors cannot quote a user's row. One with a
 * CONTEXT comes from a function, as behind a provider's views, which can.
 */
static bool check_result(Connection *connection, const PGresult *result, Error *error)
{
    if (connection_check_result(connection, result, error))
        return true;
    if (PQresultErrorField(result, PG_DIAG_CONTEXT))
        error_set(error, "a function in the database failed with SQLSTATE %s %s",
                  connection->sqlstate, ERROR_TEXT_WITHHELD);
    else if (same_text(PQresultErrorField(result, PG_DIAG_SQLSTATE), SQLSTATE_NOT_PERMITTED))
        name_the_grant(connection, result, error);
    return false;
}

/* Takes results until one is a row. False at their end. */
static bool fetch_row(ServerRows *read)
{
    Rows *rows = &read->rows;
    while (!read->ended) {
        Error later;
        Error *error = rows->failed ? &later : &rows->error;
        bool answered = await_in_time(read->connection, error);
        PQclear(read->result);
        read->result = answered ? PQgetResult(read->connection->libpq) : NULL;
        read->ended = !read->result;
        if (!answered || (read->result && !check_result(read->connection, read->result, error)))
            rows->failed = true;
        if (!read->values && PQnfields(read->result) > 0)
            keep_names(read);
        if (PQntuples(read->result) > 0)
            return true;
    }
    return false;
}

static bool advance(Rows *rows)
{
    ServerRows *read = (ServerRows *)rows;
    if (!read->unread && !fetch_row(read))
        return false;
    read->unread = false;
    for (size_t i = 0; i < rows->column_count; i++)
        read->values[i] = connection_cell(read->result, 0, (int)i);
    return true;
}

static void release(Rows *rows)
{
    ServerRows *read = (ServerRows *)rows;
    while (fetch_row(read))
        continue;
    string_list_free(&read->names);
    free(read->values);
    free(read);
}

/* Such a database refuses to send a name that is not in the client's encoding. */
static bool has_no_encoding(const Connection *connection)
{
    const char *encoding = PQparameterStatus(connection->libpq, "server_encoding");
    return encoding && strcmp(encoding, "SQL_ASCII") == 0;
}

Rows *connection_read(Connection *connection, const char *sql, Error *error)
{
    char *whole = xasprintf(
        PRECAUTIONS "%s%s%s", fmax(1, ceil(1000 * fmin(connection->timeout_s, left_s(connection)))),
        connection_version(connection) >= 110000 ? "SET LOCAL jit = off; " : "",
        has_no_encoding(connection) ? "SET LOCAL client_encoding = SQL_ASCII; " : "", sql);
    bool sent = connection_send(connection, whole, error);
    free(whole);
    if (!sent)
        return NULL;
    PQsetSingleRowMode(connection->libpq);
    ServerRows *read = xcalloc(1, sizeof *read);
    read->rows.advance = advance;
    read->rows.release = release;
    read->connection = connection;
    read->unread = fetch_row(read);
    if (!read->rows.failed)
        return &read->rows;
    rows_close(&read->rows, error);
    return NULL;
}

RowSet *connection_read_all(Connection *connection, const char *sql, Error *error)
{
    return row_set_take(connection_read(connection, sql, error), error);
}

void connection_set_timeout(Connection *connection, int seconds)
{
    connection->timeout_s = seconds;
}

void connection_set_deadline(Connection *connection, double deadline_s)
{
    connection->deadline_s = deadline_s;
}

bool connection_is_usable(const Connection *connection)
{
    return PQtransactionStatus(connection->libpq) == PQTRANS_IDLE;
}
