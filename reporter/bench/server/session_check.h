/*
 * Proves that a session is the one that bench asked for, before anything runs in it.
 *
 * bench keeps off a user's tables by sending search_path in libpq's `options`. A connection pooler
 * may drop that without a word, and a load balancer may lead each connection to another server.
 * Under transaction pooling even a right answer holds for one transaction only. So every session,
 * bench's own and each pgbench client's, must show that:
 *   - its settings have the source "client", so its backend was started with them;
 *   - its search path is exactly the schema that was asked for, and that schema exists;
 *   - its server lists the keeper, the session that stays open for the whole run.
 * bench's own sessions must also be served by the backend that was announced at login. A pooler
 * announces a made-up pid, because it may change the backend later.
 */
#pragma once

#include "pg/connection.h"

/*
 * Connects to the server that the user named. Returns NULL on failure, and for a pooler, to which
 * it has then sent nothing but one SELECT.
 */
Connection *session_open_first(const char *conninfo, Error *error);

/*
 * connection_open_beside, followed by session_check. Use it for every session on a user's server.
 * Returns NULL on failure.
 */
Connection *session_open(const Connection *beside, SessionOptions options, const Connection *keeper,
                         Error *error);

/* Whether a login failed because a pooler does not accept libpq's `options`. */
bool session_was_rejected_by_pooler(const Error *error);

/* Runs the checks above. With a NULL `keeper`, any server will do. */
bool session_check(Connection *connection, const Connection *keeper, Error *error);

/*
 * The checks as one SQL expression, for a pgbench client. It raises an error unless the session
 * has the settings of `like`, and `more_settings` (may be NULL) too. The caller frees it.
 */
NEVER_NULL char *session_check_sql(Connection *like, const Pairs *more_settings,
                                   const Connection *keeper);

/* Whether `output` holds the error of session_check_sql. If so, explains it in `error`. */
bool session_check_failed(const char *output, Error *error);
