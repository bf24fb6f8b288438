/* Runs statements in a session, and cancels them after a signal. */
#include "pg/internal.h"

#include <math.h>
#include <poll.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/interrupt.h"

enum {
    MOST_CANCELS = 50
};

/* The OIDs of built-in types never change. */
enum {
    BOOL_OID = 16,
    INT8_OID = 20,
    INT2_OID = 21,
    INT4_OID = 23,
    FLOAT4_OID = 700,
    FLOAT8_OID = 701,
    NUMERIC_OID = 1700,
};

static bool send_statement(Connection *connection, const char *sql, const char *const *parameters,
                           Error *error)
{
    connection->sqlstate[0] = '\0';
    if (!connection->ignores_signals && !interrupt_check(error))
        return false;
    int count = 0;
    while (parameters && parameters[count])
        count++;
    if (count > 0
            ? PQsendQueryParams(connection->libpq, sql, count, NULL, parameters, NULL, NULL, 0)
            : PQsendQuery(connection->libpq, sql))
        return true;
    connection_libpq_error(connection->libpq, "lost the connection to the server", error);
    return false;
}

bool connection_send(Connection *connection, const char *sql, Error *error)
{
    return send_statement(connection, sql, NULL, error);
}

bool connection_await_result(PGconn *libpq, int timeout_ms)
{
    if (!PQisBusy(libpq))
        return true;
    struct pollfd socket = {.fd = PQsocket(libpq), .events = POLLIN};
    poll(&socket, 1, timeout_ms);
    return !PQconsumeInput(libpq) || !PQisBusy(libpq);
}

bool connection_check_result(Connection *connection, const PGresult *result, Error *error)
{
    ExecStatusType status = PQresultStatus(result);
    if (status == PGRES_COMMAND_OK || status == PGRES_TUPLES_OK || status == PGRES_EMPTY_QUERY ||
        status == PGRES_SINGLE_TUPLE)
        return true;
    const char *sqlstate = PQresultErrorField(result, PG_DIAG_SQLSTATE);
    const char *message = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    if (!sqlstate || !message) {
        connection_libpq_error(connection->libpq, "lost the connection to the server", error);
        return false;
    }
    const char *detail = PQresultErrorField(result, PG_DIAG_MESSAGE_DETAIL);
    const char *hint = PQresultErrorField(result, PG_DIAG_MESSAGE_HINT);
    snprintf(connection->sqlstate, sizeof connection->sqlstate, "%s", sqlstate);
    error_set(error, "the server said: %s", message);
    error_detail(error, "%s", detail ? detail : "");
    error_hint(error, "%s", hint ? hint : "");
    return false;
}

StatementState connection_poll(Connection *connection, int timeout_ms, Error *error)
{
    if (!connection_await_result(connection->libpq, timeout_ms))
        return STATEMENT_RUNNING;
    PGresult *result = PQgetResult(connection->libpq);
    bool ok = connection_check_result(connection, result, error);
    PQclear(result);
    return ok ? STATEMENT_DONE : STATEMENT_FAILED;
}

static void request_cancel(PGconn *libpq)
{
    char problem[256];
    PGcancel *cancel = PQgetCancel(libpq);
    if (cancel)
        PQcancel(cancel, problem, sizeof problem);
    PQfreeCancel(cancel);
}

/*
 * Waits for a result, and after a signal cancels the statement. A cancel that arrives before the
 * statement has started is lost, so it is repeated.
 */
static bool await_or_cancel(Connection *connection, Error *error)
{
    for (int cancels = 0; !connection_await_result(connection->libpq, POLL_MS);) {
        if (connection->ignores_signals || interrupt_signal() == 0)
            continue;
        if (cancels++ == MOST_CANCELS)
            return interrupt_check(error);
        request_cancel(connection->libpq);
    }
    return true;
}

/* Waits for what was sent to end. Returns the last statement's result, or NULL on failure. */
static PGresult *collect(Connection *connection, Error *error)
{
    PGresult *last = NULL;
    bool ok = true, drained = false;
    while (!drained && await_or_cancel(connection, error)) {
        PGresult *result = PQgetResult(connection->libpq);
        drained = !result;
        if (result) {
            ok = ok && connection_check_result(connection, result, error);
            PQclear(last);
            last = result;
        }
    }
    if (ok && drained)
        return last;
    PQclear(last);
    return NULL;
}

static PGresult *run(Connection *connection, const char *sql, const char *const *parameters,
                     Error *error)
{
    return send_statement(connection, sql, parameters, error) ? collect(connection, error) : NULL;
}

Value connection_cell(const PGresult *result, int row, int column)
{
    if (PQgetisnull(result, row, column))
        return NULL_VALUE;
    const char *text = PQgetvalue(result, row, column);
    switch (PQftype(result, column)) {
    case BOOL_OID:
        return value_integer(text[0] == 't');
    case INT2_OID:
    case INT4_OID:
    case INT8_OID:
        return value_integer(strtoll(text, NULL, 10));
    case FLOAT4_OID:
    case FLOAT8_OID:
    case NUMERIC_OID:
        return value_real(strtod(text, NULL));
    default:
        return value_text(text);
    }
}

RowSet *connection_query(Connection *connection, const char *sql, const char *const *parameters,
                         Error *error)
{
    PGresult *result = run(connection, sql, parameters, error);
    if (!result)
        return NULL;
    int columns = PQnfields(result);
    StringList names = {0};
    for (int column = 0; column < columns; column++)
        string_list_add(&names, PQfname(result, column));
    RowSet *set = row_set_new((const char *const *)names.items, names.count);
    Value *values = xcalloc(names.count + 1, sizeof *values);
    for (int row = 0; row < PQntuples(result); row++) {
        for (int column = 0; column < columns; column++)
            values[column] = connection_cell(result, row, column);
        row_set_add(set, values);
    }
    free(values);
    string_list_free(&names);
    PQclear(result);
    return set;
}

/* Frees the SQL. */
static PGresult *run_and_free(Connection *connection, Buffer sql, Error *error)
{
    PGresult *result = run(connection, buffer_string(&sql), NULL, error);
    buffer_free(&sql);
    return result;
}

bool connection_execute(Connection *connection, Error *error, const char *format, ...)
{
    Buffer sql = {0};
    BUFFER_APPEND_ARGUMENTS(&sql, format);
    PGresult *result = run_and_free(connection, sql, error);
    bool ok = result != NULL;
    PQclear(result);
    return ok;
}

static bool take_number(PGresult *result, double *number)
{
    if (!result)
        return false;
    Value value = PQntuples(result) > 0 ? connection_cell(result, 0, 0) : NULL_VALUE;
    *number = value_number(value);
    PQclear(result);
    return true;
}

bool connection_has_answered(Connection *connection, int timeout_ms)
{
    return connection_await_result(connection->libpq, timeout_ms);
}

bool connection_receive(Connection *connection, double *number, Error *error)
{
    return take_number(collect(connection, error), number);
}

bool connection_number(Connection *connection, double *number, Error *error, const char *format,
                       ...)
{
    Buffer sql = {0};
    BUFFER_APPEND_ARGUMENTS(&sql, format);
    PGresult *result = run_and_free(connection, sql, error);
    return take_number(result, number);
}

bool connection_pairs(Connection *connection, Pairs *pairs, Error *error, const char *format, ...)
{
    Buffer sql = {0};
    BUFFER_APPEND_ARGUMENTS(&sql, format);
    PGresult *result = run_and_free(connection, sql, error);
    if (!result)
        return false;
    for (int row = 0; row < PQntuples(result); row++)
        pairs_add(pairs, PQgetvalue(result, row, 0), PQgetvalue(result, row, 1));
    PQclear(result);
    return true;
}

bool connection_failed_with(const Connection *connection, const char *sqlstate)
{
    return strcmp(connection->sqlstate, sqlstate) == 0;
}
