#include "bench/server/owned_objects.h"

#include <errno.h>
#include <stdio.h>
#include <unistd.h>

#include "base/interrupt.h"
#include "base/timestamp.h"
#include "bench/server/session_check.h"
#include "pg/conninfo.h"

#define COMMENT "'Made by avreport bench, which drops it again.'"
#define OURS "(SELECT oid FROM pg_roles WHERE rolname = current_user)"
#define WORKER " worker"

/* The key of the advisory lock that an --alter-system run holds. */
#define LOCK_CLASS "1635152496"

/* SQL for a setting's value in postgresql.auto.conf, or NULL. %s is its quoted name. */
#define AUTO_CONF_VALUE                                                                            \
    "(SELECT setting FROM pg_file_settings WHERE lower(name) = %s"                                 \
    " AND sourcefile LIKE '%%/postgresql.auto.conf' ORDER BY seqno DESC LIMIT 1)"

enum {
    PATIENCE_S = 15
};

static const char *const alterable[] = {
    "autovacuum_naptime",
    "autovacuum_vacuum_cost_delay",
    "autovacuum_vacuum_cost_limit",
};

/*
 * Every later session inherits these settings. Timeouts are off because the role's own would cut
 * short a throttled vacuum, or the clean-up.
 */
static bool open_keeper(OwnedObjects *owned, Connection *first, Error *error)
{
    Pairs settings = {0};
    pairs_set(&settings, "search_path", "pg_catalog");
    pairs_set(&settings, "statement_timeout", "0");
    pairs_set(&settings, "lock_timeout", "0");
    pairs_set(&settings, "idle_in_transaction_session_timeout", "0");
    if (connection_version(first) >= 140000)
        pairs_set(&settings, "idle_session_timeout", "0");
    if (connection_version(first) >= 170000)
        pairs_set(&settings, "transaction_timeout", "0");
    owned->keeper = session_open(
        first, (SessionOptions){.application = owned->token, .settings = &settings}, NULL, error);
    pairs_free(&settings);
    return owned->keeper != NULL;
}

bool owned_objects_open(OwnedObjects *owned, const char *conninfo, Error *error)
{
    uint64_t random = 0;
    if (getentropy(&random, sizeof random) != 0)
        return FAIL(error, "could not get random bytes: %s", strerror(errno));
    snprintf(owned->token, sizeof owned->token, "avreport_%012llx",
             (unsigned long long)(random >> 16));
    snprintf(owned->worker_application, sizeof owned->worker_application, "%s" WORKER,
             owned->token);
    Connection *first = session_open_first(conninfo, error);
    /* `first` has absorbed the PG* variables. Read again, they could lead a session elsewhere. */
    conninfo_forget_environment();
    bool ok = first && open_keeper(owned, first, error);
    connection_close(first);
    return ok;
}

void owned_objects_close(OwnedObjects *owned)
{
    connection_close(owned->keeper);
    owned->keeper = NULL;
}

bool owned_objects_begin(const OwnedObjects *owned, Connection *control, Error *error)
{
    const char *token = owned->token;
    return connection_execute(control, error,
                              "CREATE SCHEMA %s; COMMENT ON SCHEMA %s IS " COMMENT ";"
                              "CREATE TABLE %s.altered (name text, former text, ours text)",
                              token, token, token);
}

bool owned_objects_add_database(const OwnedObjects *owned, Connection *control, size_t number,
                                char *name, Error *error)
{
    snprintf(name, NAME_BYTES, "%s_%zu", owned->token, number);
    return connection_execute(control, error, "CREATE DATABASE %s TEMPLATE template0", name) &&
           connection_execute(control, error, "COMMENT ON DATABASE %s IS " COMMENT, name);
}

bool owned_objects_add_schema(const OwnedObjects *owned, Connection *connection, size_t number,
                              char *name, Error *error)
{
    snprintf(name, NAME_BYTES, "%s_%zu", owned->token, number);
    return connection_execute(connection, error, "CREATE SCHEMA %s", name);
}

bool owned_objects_may_alter(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(alterable); i++)
        if (strcmp(name, alterable[i]) == 0)
            return true;
    return false;
}

/*
 * An advisory lock excludes only sessions of its own database. So each run takes a shared one, and
 * counts the holders in pg_locks, which covers all databases.
 */
bool owned_objects_reserve_settings(const OwnedObjects *owned, Error *error)
{
    double holders = 0;
    if (!connection_number(owned->keeper, &holders, error,
                           "SELECT pg_advisory_lock_shared(" LOCK_CLASS ", 0);"
                           "SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"
                           " AND classid = " LOCK_CLASS " AND objid = 0"))
        return false;
    if (holders <= 1)
        return true;
    error_set(error, "another bench run with --alter-system is using this server");
    error_hint(error, "Wait until it has ended.");
    return false;
}

/* An empty `former` means that postgresql.auto.conf had no such line. */
static void append_undo(Connection *connection, const char *name, const char *former, Buffer *sql)
{
    if (former[0])
        buffer_printf(sql, "ALTER SYSTEM SET %s = %s;", name,
                      connection_literal(connection, former));
    else
        buffer_printf(sql, "ALTER SYSTEM RESET %s;", name);
}

bool owned_objects_undo_sql(const OwnedObjects *owned, const char *name, Buffer *sql, Error *error)
{
    Pairs row = {0};
    bool ok = connection_pairs(owned->keeper, &row, error, "SELECT 1, " AUTO_CONF_VALUE,
                               connection_literal(owned->keeper, name));
    if (ok)
        append_undo(owned->keeper, name, row.values.items[0], sql);
    pairs_free(&row);
    return ok;
}

/* pg_reload_conf() only signals the postmaster, so give the backends a moment. */
static bool reload(Connection *connection, Error *error)
{
    return connection_execute(connection, error, "SELECT pg_reload_conf(), pg_sleep(0.1)");
}

bool owned_objects_alter(const OwnedObjects *owned, Connection *control, const Pairs *settings,
                         Error *error)
{
    for (size_t i = 0; i < pairs_count(settings); i++) {
        const char *name = settings->names.items[i];
        const char *quoted = connection_literal(control, name);
        const char *value = connection_literal(control, settings->values.items[i]);
        if (!connection_execute(control, error,
                                "INSERT INTO %s.altered VALUES (%s, " AUTO_CONF_VALUE ", %s)",
                                owned->token, quoted, quoted, value) ||
            !connection_execute(control, error, "ALTER SYSTEM SET %s = %s", name, value))
            return false;
    }
    return pairs_count(settings) == 0 || reload(control, error);
}

/* Terminates the run's trial sessions, whose locks would block the DROPs, and waits for them. */
static bool end_workers(Connection *connection, const char *token, Error *error)
{
    double deadline_s = timestamp_monotonic_s() + PATIENCE_S, left = 0;
    do {
        if (left > 0)
            pause_for(0.02);
        if (!connection_number(connection, &left, error,
                               "SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity"
                               " WHERE application_name = '%s" WORKER
                               "' AND usename = session_user",
                               token))
            return false;
    } while (left > 0 && timestamp_monotonic_s() < deadline_s);
    return true;
}

/* Restores the former value, unless someone else has changed the setting since we did. */
static bool restore_setting(Connection *connection, const char *token, const char *name,
                            bool *restored, Error *error)
{
    const char *quoted = connection_literal(connection, name);
    Pairs row = {0};
    Buffer sql = {0};
    bool ok = connection_pairs(connection, &row, error,
                               "SELECT name, former FROM %s.altered"
                               " WHERE name = %s AND ours = " AUTO_CONF_VALUE,
                               token, quoted, quoted);
    if (ok && pairs_count(&row) > 0) {
        append_undo(connection, name, row.values.items[0], &sql);
        ok = connection_execute(connection, error, "%s", sql.data);
        *restored = true;
    }
    buffer_free(&sql);
    pairs_free(&row);
    return ok;
}

static bool restore_settings(Connection *connection, const char *token, Error *error)
{
    double noted = 0;
    bool restored = false;
    bool ok = connection_number(connection, &noted, error,
                                "SELECT count(*) FROM pg_class"
                                " WHERE oid = to_regclass('%s.altered') AND relowner = " OURS,
                                token) &&
              (noted == 0 || connection_number(connection, &noted, error,
                                               "SELECT count(*) FROM %s.altered", token));
    for (size_t i = 0; ok && noted > 0 && i < COUNT_OF(alterable); i++)
        ok = restore_setting(connection, token, alterable[i], &restored, error);
    return ok && (!restored || reload(connection, error));
}

/* The schema TOKEN goes last: if we are killed meanwhile, it is how a later run finds the rest. */
static bool drop_objects(Connection *connection, const char *token, Error *error)
{
    Pairs objects = {0};
    bool ok = connection_pairs(connection, &objects, error,
                               "SELECT 'DATABASE', datname FROM pg_database"
                               " WHERE datname ~ '^%s_[0-9]+$' AND datdba = " OURS
                               " UNION ALL SELECT 'SCHEMA', nspname FROM pg_namespace"
                               " WHERE nspname ~ '^%s(_[0-9]+)?$' AND nspowner = " OURS
                               " ORDER BY 2 DESC",
                               token, token);
    for (size_t i = 0; ok && i < pairs_count(&objects); i++) {
        const char *name = objects.values.items[i];
        if (strcmp(objects.names.items[i], "SCHEMA") == 0)
            ok = connection_execute(connection, error, "DROP SCHEMA IF EXISTS %s CASCADE", name);
        else /* FORCE comes second: only a superuser may force out an autovacuum worker. */
            ok = connection_execute(connection, error, "DROP DATABASE IF EXISTS %s", name) ||
                 connection_execute(connection, error, "DROP DATABASE %s WITH (FORCE)", name);
    }
    pairs_free(&objects);
    return ok;
}

/*
 * A new session if possible, because the keeper may have been lost. If new sessions now end up at
 * a pooler or another server, the keeper is the one way left to our objects. If that has gone too,
 * the server has restarted or failed over, and any direct session will do.
 */
static Connection *try_cleanup_session(const OwnedObjects *owned, Error *error)
{
    Connection *fresh = connection_open_beside(owned->keeper, (SessionOptions){0}, error);
    if (!fresh && !session_was_rejected_by_pooler(error))
        return NULL;
    if (fresh) {
        connection_ignore_signals(fresh);
        if (session_check(fresh, owned->keeper, error))
            return fresh;
    }
    Error ignored;
    connection_ignore_signals(owned->keeper);
    bool keeper_lives = connection_execute(owned->keeper, &ignored, "SELECT");
    if (!keeper_lives && fresh && session_check(fresh, NULL, error))
        return fresh;
    connection_close(fresh);
    return keeper_lives ? owned->keeper : NULL;
}

/* Removes one run's objects. Keeps trying to connect, because a crashed server is soon back. */
static bool remove_token(const OwnedObjects *owned, const char *token, Error *error)
{
    Connection *connection = NULL;
    double deadline_s = timestamp_monotonic_s() + PATIENCE_S;
    while (!(connection = try_cleanup_session(owned, error)) &&
           timestamp_monotonic_s() < deadline_s)
        pause_for(0.25);
    bool ok = connection && connection_execute(connection, error, "SET lock_timeout = '1min'") &&
              end_workers(connection, token, error) && restore_settings(connection, token, error) &&
              drop_objects(connection, token, error);
    if (connection != owned->keeper)
        connection_close(connection);
    if (!ok) {
        error_context(error, "could not remove the schemas and databases named %s*", token);
        error_hint(error, "The next `avreport bench --db` on this database, by the same role, "
                          "removes them and restores any altered setting.");
    }
    return ok;
}

bool owned_objects_remove(const OwnedObjects *owned, Error *error)
{
    return remove_token(owned, owned->token, error);
}

bool owned_objects_remove_leftovers(const OwnedObjects *owned, const Notifier *notifier,
                                    Error *error)
{
    Pairs tokens = {0};
    bool ok = connection_pairs(
        owned->keeper, &tokens, error,
        "SELECT DISTINCT token, '' FROM"
        " (SELECT nspname, nspowner, obj_description(oid, 'pg_namespace') FROM pg_namespace"
        "  UNION ALL SELECT datname, datdba, shobj_description(oid, 'pg_database') FROM "
        "pg_database)"
        " AS object (name, owner, comment),"
        " substring(name::text, '^(avreport_[0-9a-f]{12})(?:_[0-9]+)?$') AS token"
        " WHERE token IS NOT NULL AND owner = " OURS " AND comment = " COMMENT
        " AND NOT EXISTS (SELECT FROM pg_stat_activity WHERE application_name = token)");
    for (size_t i = 0; ok && i < pairs_count(&tokens); i++) {
        ok = remove_token(owned, tokens.names.items[i], error);
        if (ok)
            notify(notifier, NOTICE_INFO,
                   "Cleaned up %s, which a killed run had left on the server.",
                   tokens.names.items[i]);
    }
    pairs_free(&tokens);
    return ok;
}
