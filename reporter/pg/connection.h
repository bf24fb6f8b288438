/*
 * A session on a PostgreSQL server. Text is UTF-8, and the server's notices are dropped. A deferred
 * signal (base/interrupt.h) cancels the statement being waited for, which then fails.
 */
#pragma once

#include "base/error.h"
#include "base/pairs.h"
#include "base/row_set.h"

typedef struct Connection Connection;

/* `conninfo` is as in pg/conninfo.h. Returns NULL on failure. */
Connection *connection_open(const char *conninfo, Error *error);

/* How a session differs from another. Each member may be NULL. */
typedef struct SessionOptions {
    const char *database;
    const char *application;
    const Pairs *settings; /* in force from the start, as if by SET */
} SessionOptions;

Connection *connection_open_keywords(const Pairs *keywords, SessionOptions session, Error *error);

/* Another session on the very same server, even if `beside` has been lost since. */
Connection *connection_open_beside(const Connection *beside, SessionOptions session, Error *error);

void connection_close(Connection *connection);

/* For cleaning up: from now on no signal cancels this session's statements. */
void connection_ignore_signals(Connection *connection);

/* Adds the environment in which a client program gets a session like this one, changed so. */
void connection_environment(const Connection *connection, SessionOptions session,
                            StringList *environment);

/*
 * Fails if `program` could not log in with that environment alone, because the login needs
 * something that has no environment variable. Finds out by connecting once more.
 */
bool connection_check_environment(const Connection *connection, const char *program, Error *error);

/* The settings that were asked for through SessionOptions, the inherited ones included. */
const Pairs *connection_settings(const Connection *connection);

/* As server_version_num: 160002. */
int connection_version(const Connection *connection);
int connection_pid(const Connection *connection);
const char *connection_database(const Connection *connection);
const char *connection_application(const Connection *connection);

/* Quoted for SQL, and valid until the connection closes. */
const char *connection_identifier(Connection *connection, const char *name);
const char *connection_literal(Connection *connection, const char *text);

/*
 * Runs one statement. `parameters` ends in NULL and may be NULL. Integers and booleans come back
 * as integers, floats and numerics as reals, the rest as text. Returns NULL on failure.
 */
RowSet *connection_query(Connection *connection, const char *sql, const char *const *parameters,
                         Error *error);

/* These run statements, several in one transaction. Quote whatever goes into the format. */
PRINTF_LIKE(3)
bool connection_execute(Connection *connection, Error *error, const char *format, ...);

/* The first value of the last result; NaN for NULL or no row. */
PRINTF_LIKE(4)
bool connection_number(Connection *connection, double *number, Error *error, const char *format,
                       ...);

/* Adds a pair for each row of two columns. NULL becomes "". */
PRINTF_LIKE(4)
bool connection_pairs(Connection *connection, Pairs *pairs, Error *error, const char *format, ...);

/* Starts a statement without waiting. Only connection_poll and connection_close may follow. */
bool connection_send(Connection *connection, const char *sql, Error *error);

typedef enum StatementState {
    STATEMENT_RUNNING,
    STATEMENT_DONE,
    STATEMENT_FAILED,
} StatementState;

/* Returns the moment that the statement's first result arrives, or else after `timeout_ms`. */
StatementState connection_poll(Connection *connection, int timeout_ms, Error *error);

#define SQLSTATE_CANCELED "57014"
#define SQLSTATE_NOT_PERMITTED "42501"

/* Whether the last statement failed with this code. */
bool connection_failed_with(const Connection *connection, const char *sqlstate);
