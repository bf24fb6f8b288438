#include "bench/server/session_check.h"

#include "base/buffer.h"

#define DIRECT_HINT                                                                                \
    "Give --db the host and port of PostgreSQL itself, not those of a connection pooler (such as " \
    "PgBouncer) or a load balancer."

/* What the SQL answers when a check fails. LOST_SETTING is followed by the setting's name. */
#define LOST_SETTING "avreport_lost_setting_"
#define OTHER_SERVER "avreport_other_server"
#define OTHER_SCHEMA "avreport_other_schema"

/*
 * Appends an expression that gives '0' if all is well, and else one of the words above. Names are
 * qualified, because the search path is what is in doubt.
 */
static void append_verdict(Connection *like, const Pairs *more_settings, const Connection *keeper,
                           Buffer *sql)
{
    Pairs settings = {0};
    pairs_merge(&settings, connection_settings(like));
    if (more_settings)
        pairs_merge(&settings, more_settings);
    buffer_append_string(sql, "coalesce(");
    if (pairs_count(&settings) > 0) {
        buffer_append_string(sql, "(SELECT '" LOST_SETTING "' || name FROM pg_catalog.pg_settings"
                                  " WHERE source <> 'client' AND pg_catalog.lower(name) IN (");
        for (size_t i = 0; i < pairs_count(&settings); i++)
            buffer_printf(sql, "%s%s", i > 0 ? ", " : "",
                          connection_literal(like, settings.names.items[i]));
        buffer_append_string(sql, ") ORDER BY name <> 'search_path' LIMIT 1), ");
    }
    if (keeper)
        buffer_printf(sql,
                      "(SELECT '" OTHER_SERVER "' WHERE NOT EXISTS"
                      " (SELECT FROM pg_catalog.pg_stat_activity WHERE pid = %d"
                      " AND application_name = %s)), ",
                      connection_pid(keeper),
                      connection_literal(like, connection_application(keeper)));
    const char *schema = pairs_get(&settings, "search_path");
    if (schema)
        buffer_printf(sql,
                      "(SELECT '" OTHER_SCHEMA "' WHERE pg_catalog.current_schemas(false)"
                      " <> ARRAY[CAST(%s AS pg_catalog.name)]), ",
                      connection_literal(like, schema));
    buffer_append_string(sql, "'0')");
    pairs_free(&settings);
}

/* Plain SQL has no RAISE, but a failed cast to integer quotes the text that it was given. */
char *session_check_sql(Connection *like, const Pairs *more_settings, const Connection *keeper)
{
    Buffer sql = {0};
    buffer_append_string(&sql, "CAST(");
    append_verdict(like, more_settings, keeper, &sql);
    buffer_append_string(&sql, " AS integer)");
    return buffer_take(&sql);
}

bool session_check_failed(const char *output, Error *error)
{
    const char *lost = strstr(output, LOST_SETTING);
    if (lost) {
        lost += strlen(LOST_SETTING);
        error_set(error, "a session did not get the %.*s that bench sent when it connected",
                  (int)strspn(lost, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_."),
                  lost);
        error_detail(error, "A connection pooler or a login trigger has dropped or changed it.");
    } else if (strstr(output, OTHER_SERVER)) {
        error_set(error, "a session reached another server than bench's first session did");
        error_detail(error, "A pooler or a load balancer chose another server, or the first "
                            "session has been ended.");
    } else if (strstr(output, OTHER_SCHEMA)) {
        error_set(error, "a session's search_path does not lead to bench's own schema");
        error_detail(error, "The session is in another database, or the schema has been dropped.");
    } else {
        return false;
    }
    error_hint(error, DIRECT_HINT);
    return true;
}

static void refuse_pooler(Error *error)
{
    error_set(error, "the connection goes through a connection pooler or proxy");
    error_detail(error, "bench keeps off your tables by setting search_path for each session, "
                        "which a pooler may drop or give to another client.");
    error_hint(error, DIRECT_HINT);
}

static bool check_direct(Connection *connection, Error *error)
{
    double pid = 0;
    if (!connection_number(connection, &pid, error, "SELECT pg_catalog.pg_backend_pid()"))
        return false;
    if (pid == connection_pid(connection))
        return true;
    refuse_pooler(error);
    return false;
}

bool session_check(Connection *connection, const Connection *keeper, Error *error)
{
    Buffer verdict = {0};
    Pairs answer = {0};
    append_verdict(connection, NULL, keeper, &verdict);
    bool ok = check_direct(connection, error) &&
              connection_pairs(connection, &answer, error, "SELECT %s, ''", verdict.data) &&
              !session_check_failed(answer.names.items[0], error);
    pairs_free(&answer);
    buffer_free(&verdict);
    return ok;
}

/* These are PgBouncer's words. PostgreSQL has none like them. */
bool session_was_rejected_by_pooler(const Error *error)
{
    return strstr(error->message, "unsupported startup parameter") != NULL;
}

static void explain_failed_login(Error *error)
{
    if (session_was_rejected_by_pooler(error))
        refuse_pooler(error);
}

Connection *session_open_first(const char *conninfo, Error *error)
{
    Connection *connection = connection_open(conninfo, error);
    if (!connection)
        explain_failed_login(error);
    else if (check_direct(connection, error))
        return connection;
    connection_close(connection);
    return NULL;
}

Connection *session_open(const Connection *beside, SessionOptions options, const Connection *keeper,
                         Error *error)
{
    Connection *connection = connection_open_beside(beside, options, error);
    if (!connection)
        explain_failed_login(error);
    else if (session_check(connection, keeper, error))
        return connection;
    connection_close(connection);
    return NULL;
}
