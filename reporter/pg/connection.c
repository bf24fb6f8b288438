#include "pg/internal.h"

#include <math.h>
#include <poll.h>
#include <stdio.h>

#include "base/buffer.h"
#include "base/interrupt.h"
#include "pg/conninfo.h"

#define DEFAULT_APPLICATION "avreport"

enum {
    POLL_MS = 100,
    MOST_CANCELS = 50,
    READ_TIMEOUT_S = 60,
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

static void drop_notice(void *context, const char *message)
{
    (void)context;
    (void)message;
}

static void change_keywords(Pairs *keywords, SessionOptions session)
{
    if (session.database)
        pairs_set(keywords, "dbname", session.database);
    if (session.application)
        pairs_set(keywords, "application_name", session.application);
    if (session.settings) {
        char *options = conninfo_options(pairs_get(keywords, "options"), session.settings);
        pairs_set(keywords, "options", options);
        free(options);
    }
}

/*
 * Copies the keywords that libpq ended up with, from all sources. Of several hosts or addresses
 * only the one that answered is kept, so that later sessions go to the same server.
 */
static void remember_keywords(Connection *connection)
{
    PGconn *libpq = connection->libpq;
    PQconninfoOption *options = PQconninfo(libpq);
    if (!options)
        memory_exhausted();
    for (const PQconninfoOption *option = options; option->keyword; option++)
        if (option->val && strcmp(option->keyword, "service") != 0)
            pairs_set(&connection->keywords, option->keyword, option->val);
    PQconninfoFree(options);
    pairs_set(&connection->keywords, "host", PQhost(libpq));
    pairs_set(&connection->keywords, "hostaddr", PQhostaddr(libpq));
    pairs_set(&connection->keywords, "port", PQport(libpq));
    pairs_set(&connection->keywords, "password", PQpass(libpq));
}

/* libpq's message has the cause on its first line, and advice on the others. */
static void report_libpq_error(const PGconn *libpq, const char *what, Error *error)
{
    Slice rest = slice_of(PQerrorMessage(libpq)), first = rest;
    slice_split(&rest, '\n', &first);
    error_set(error, "%s: %.*s", what, SLICE_ARGS(first));
    rest = slice_trim(rest);
    error_detail(error, "%.*s", SLICE_ARGS(rest));
}

Connection *connection_open_keywords(const Pairs *keywords, SessionOptions session, Error *error)
{
    Pairs all = {0};
    pairs_set(&all, "fallback_application_name", DEFAULT_APPLICATION);
    if (!getenv("PGCONNECT_TIMEOUT"))
        pairs_set(&all, "connect_timeout", "10");
    pairs_merge(&all, keywords);
    pairs_set(&all, "client_encoding", "UTF8");
    change_keywords(&all, session);
    PGconn *libpq = PQconnectdbParams((const char *const *)all.names.items,
                                      (const char *const *)all.values.items, 0);
    pairs_free(&all);
    if (!libpq)
        memory_exhausted();
    if (PQstatus(libpq) != CONNECTION_OK) {
        report_libpq_error(libpq, "could not connect to the server", error);
        error_hint(error, "Check that the server runs, and that psql can connect the same way.");
        PQfinish(libpq);
        return NULL;
    }
    PQsetNoticeProcessor(libpq, drop_notice, NULL);
    Connection *connection = xcalloc(1, sizeof *connection);
    connection->libpq = libpq;
    connection->timeout_s = READ_TIMEOUT_S;
    remember_keywords(connection);
    if (session.settings)
        pairs_merge(&connection->settings, session.settings);
    return connection;
}

Connection *connection_open(const char *conninfo, Error *error)
{
    Pairs keywords = {0};
    Connection *connection = conninfo_parse(conninfo, &keywords, error)
                                 ? connection_open_keywords(&keywords, (SessionOptions){0}, error)
                                 : NULL;
    pairs_free(&keywords);
    return connection;
}

Connection *connection_open_beside(const Connection *beside, SessionOptions session, Error *error)
{
    Connection *connection = connection_open_keywords(&beside->keywords, session, error);
    if (!connection)
        return NULL;
    connection->timeout_s = beside->timeout_s;
    pairs_merge(&connection->settings, &beside->settings);
    if (session.settings)
        pairs_merge(&connection->settings, session.settings);
    return connection;
}

void connection_close(Connection *connection)
{
    if (!connection)
        return;
    PQfinish(connection->libpq);
    pairs_free(&connection->keywords);
    pairs_free(&connection->settings);
    string_list_free(&connection->quoted);
    free(connection);
}

void connection_ignore_signals(Connection *connection)
{
    connection->ignores_signals = true;
}

void connection_environment(const Connection *connection, SessionOptions session,
                            StringList *environment)
{
    Pairs keywords = {0};
    pairs_merge(&keywords, &connection->keywords);
    change_keywords(&keywords, session);
    conninfo_environment(&keywords, environment);
    pairs_free(&keywords);
}

bool connection_check_environment(const Connection *connection, const char *program, Error *error)
{
    Pairs passed = {0};
    StringList lost = {0};
    conninfo_split_by_environment(&connection->keywords, &passed, &lost);
    /* Given none, OpenSSL would ask the terminal. A key that is not encrypted ignores this one. */
    pairs_set(&passed, "sslpassword", "not the passphrase");
    Error why;
    Connection *probe = connection_open_keywords(&passed, (SessionOptions){0}, &why);
    /* Under sslmode=prefer, libpq answers a key that it cannot read by going on without TLS. */
    bool uses_tls = PQsslInUse(connection->libpq);
    bool ok = probe && (!uses_tls || PQsslInUse(probe->libpq));
    if (!ok && uses_tls && (probe || strstr(why.message, "private key"))) {
        error_set(error,
                  "the client's TLS key is encrypted, and %s cannot be given its sslpassword",
                  program);
        error_hint(error, "Point sslkey to a copy of the key without a passphrase "
                          "(openssl pkey -in KEY -out COPY), or log in with a password.");
    } else if (!ok && lost.count > 0) {
        char *names = string_list_join(&lost, ", ");
        error_set(error, "%s cannot be given %s, and cannot log in otherwise", program, names);
        error_detail(error, "%s", why.message);
        error_hint(error, "Log in with a password, which may be in ~/.pgpass.");
        free(names);
    } else if (!ok) {
        *error = why;
    }
    connection_close(probe);
    pairs_free(&passed);
    string_list_free(&lost);
    return ok;
}

const Pairs *connection_settings(const Connection *connection)
{
    return &connection->settings;
}

int connection_version(const Connection *connection)
{
    return PQserverVersion(connection->libpq);
}

int connection_pid(const Connection *connection)
{
    return PQbackendPID(connection->libpq);
}

const char *connection_database(const Connection *connection)
{
    return PQdb(connection->libpq);
}

const char *connection_application(const Connection *connection)
{
    const char *name = pairs_get(&connection->keywords, "application_name");
    return name ? name : DEFAULT_APPLICATION;
}

/*
 * `quoted` is NULL if the text was not UTF-8. The stand-in, an empty identifier, is a syntax error,
 * so the statement fails.
 */
static const char *keep_quoted(Connection *connection, char *quoted)
{
    string_list_add(&connection->quoted, quoted ? quoted : "\"\"");
    PQfreemem(quoted);
    return connection->quoted.items[connection->quoted.count - 1];
}

const char *connection_identifier(Connection *connection, const char *name)
{
    return keep_quoted(connection, PQescapeIdentifier(connection->libpq, name, strlen(name)));
}

const char *connection_literal(Connection *connection, const char *text)
{
    return keep_quoted(connection, PQescapeLiteral(connection->libpq, text, strlen(text)));
}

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
    report_libpq_error(connection->libpq, "lost the connection to the server", error);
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
        report_libpq_error(connection->libpq, "lost the connection to the server", error);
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

__attribute__((format(printf, 3, 0))) static PGresult *
run_formatted(Connection *connection, Error *error, const char *format, va_list arguments)
{
    Buffer sql = {0};
    buffer_vprintf(&sql, format, arguments);
    PGresult *result = run(connection, buffer_string(&sql), NULL, error);
    buffer_free(&sql);
    return result;
}

bool connection_execute(Connection *connection, Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PGresult *result = run_formatted(connection, error, format, arguments);
    va_end(arguments);
    bool ok = result != NULL;
    PQclear(result);
    return ok;
}

static bool take_number(PGresult *result, double *number)
{
    if (!result)
        return false;
    Value value = PQntuples(result) > 0 ? connection_cell(result, 0, 0) : NULL_VALUE;
    *number = value_is_number(value) ? value.real : NAN;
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
    va_list arguments;
    va_start(arguments, format);
    PGresult *result = run_formatted(connection, error, format, arguments);
    va_end(arguments);
    return take_number(result, number);
}

bool connection_pairs(Connection *connection, Pairs *pairs, Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    PGresult *result = run_formatted(connection, error, format, arguments);
    va_end(arguments);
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
