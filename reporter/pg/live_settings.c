#include "pg/live_settings.h"

#include "pg/conninfo.h"
#include "pg/providers.h"

/*
 * The third column tells whether a value of the session, a role or a database hides the server's.
 */
#define SERVER_SETTINGS                                                                            \
    "SELECT name, setting, "                                                                       \
    "source IN ('client', 'session', 'user', 'database', 'database user', 'global') "              \
    "FROM pg_settings"

#define SERVER_STATE                                                                               \
    "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::int8, "                             \
    "pg_is_in_recovery(), current_setting('log_timezone'), "                                       \
    "(SELECT pg_encoding_to_char(min(encoding))::text FROM pg_database "                           \
    " WHERE encoding <> pg_char_to_encoding('UTF8') AND NOT datistemplate "                        \
    " HAVING min(encoding) = max(encoding))"

/* A worker logs in as the bootstrap superuser, whose OID is 10 (InitPostgres in postinit.c). */
#define DATABASE_AND_ROLE_SETTINGS                                                                 \
    "SELECT d.datname, CASE WHEN s.setrole = 10 THEN pg_get_userbyid(10) "                         \
    "                       WHEN s.setdatabase = 0 THEN '" ALL_ROLES "' END, "                     \
    "       o.option_name, o.option_value "                                                        \
    "FROM pg_db_role_setting s "                                                                   \
    "LEFT JOIN pg_database d ON d.oid = s.setdatabase, "                                           \
    "     pg_options_to_table(s.setconfig) o "                                                     \
    "WHERE s.setrole IN (0, 10) AND (s.setdatabase = 0 OR d.oid IS NOT NULL) "                     \
    "AND o.option_name ~ 'vacuum|maintenance|max_parallel|track_'"

/*
 * A TOAST table takes its main table's options only if it has none at all of its own. The first
 * row has only the database's name, which a pooler may know by another. The sixth column tells
 * whether another table has the same dotted name, which takes a schema with a dot.
 */
#define TABLE_OPTIONS                                                                              \
    "SELECT current_database()::text, NULL, NULL, NULL, NULL, NULL, NULL UNION ALL "               \
    "SELECT concat_ws('.', current_database(), n.nspname, c.relname), option_name, option_value, " \
    "       n.nspname::text, c.relname::text, "                                                    \
    "       EXISTS (SELECT FROM pg_namespace WHERE nspname LIKE '%.%') "                           \
    "       AND n.nspname || c.relname LIKE '%.%' AND n.nspname || '.' || c.relname IN ("          \
    "           SELECT nspname || '.' || relname FROM pg_class JOIN pg_namespace s "               \
    "           ON s.oid = relnamespace WHERE relkind IN ('r', 'm', 'p') "                         \
    "           GROUP BY 1 HAVING count(*) > 1), NOT own "                                         \
    "FROM (SELECT oid, reloptions, true AS own FROM pg_class WHERE reloptions IS NOT NULL "        \
    "      UNION ALL "                                                                             \
    "      SELECT reltoastrelid, reloptions, false FROM pg_class WHERE reloptions IS NOT NULL) o " \
    "JOIN pg_class c ON c.oid = o.oid AND (own OR c.reloptions IS NULL) "                          \
    "JOIN pg_namespace n ON n.oid = c.relnamespace, pg_options_to_table(o.reloptions) "            \
    "WHERE c.relkind IN ('r', 'm', 't')"

/* Some managed services do not allow it. */
#define SYSTEM_IDENTIFIER "SELECT system_identifier FROM pg_control_system()"

/*
 * A dump carries a service's role to other servers, so it takes the service's database or one of
 * its settings as well. The command line's values are left alone, since one may be a password.
 */
#define HOSTING                                                                                    \
    "SELECT coalesce(("                                                                            \
    "  SELECT CASE WHEN service = 'rds' "                                                          \
    "              AND EXISTS (SELECT FROM pg_proc WHERE proname = 'aurora_version') "             \
    "              THEN 'aurora' ELSE service END "                                                \
    "  FROM (VALUES ('rds', 'rds_superuser', 'rdsadmin', 'rds.extensions'), "                      \
    "    ('cloudsql', 'cloudsqlsuperuser', 'cloudsqladmin', 'cloudsql.iam_authentication'), "      \
    "    ('azure', 'azure_pg_admin', 'azure_maintenance', 'azure.extensions')"                     \
    "  ) signs (service, its_role, its_database, its_setting) "                                    \
    "  WHERE CASE WHEN to_regrole(its_role) IS NULL THEN false "                                   \
    "             WHEN its_database IN (SELECT datname::text FROM pg_database) THEN true "         \
    "             ELSE current_setting(its_setting, true) IS NOT NULL END "                        \
    "  LIMIT 1), "                                                                                 \
    " CASE current_setting('allow_alter_system', true) WHEN 'off' THEN 'files' END), "             \
    "(SELECT string_agg(name, ',') FROM pg_settings WHERE source = 'command line'), "              \
    "current_setting('citus.shard_count', true) IS NOT NULL, "                                     \
    "(SELECT coalesce(string_agg(name, ','), '') FROM pg_settings "                                \
    " WHERE sourcefile LIKE '%postgresql.auto.conf' "                                              \
    " HAVING pg_has_role('pg_read_all_settings', 'USAGE'))"

#define OTHER_DATABASES                                                                            \
    "SELECT datname, has_database_privilege(oid, 'CONNECT'), "                                     \
    "format('GRANT CONNECT ON DATABASE %I TO %I', datname, current_user) "                         \
    "FROM pg_database WHERE datallowconn AND NOT datistemplate AND datconnlimit <> -2 "            \
    "AND datname <> current_database() ORDER BY 1"

bool live_settings_of_tables(Connection *connection, SettingOrigin origin, const char *location,
                             SettingList *settings, Error *error)
{
    RowSet *options = connection_read_all(connection, TABLE_OPTIONS, error);
    if (!options)
        return false;
    const char *database = row_set_row(options, 0)[0].text;
    string_list_add(&settings->databases, database);
    bool ok = true;
    for (size_t i = 1; ok && i < options->count; i++) {
        const Value *row = row_set_row(options, i);
        size_t position = settings->count;
        ok = setting_list_add(settings, row[0].text, row[1].text, row[2].text, origin, location,
                              error);
        if (settings->count == position)
            continue;
        Setting *added = &settings->items[position];
        added->table_database = xstrdup(database);
        added->schema = xstrdup(row[3].text);
        added->table = xstrdup(row[4].text);
        added->has_namesake = row[5].integer;
        added->is_inherited = row[6].integer;
    }
    rows_close(&options->rows, NULL);
    return ok;
}

static bool any_hidden(const LiveReader *reader)
{
    bool any = false;
    for (size_t i = 0; i < SETTING_COUNT; i++)
        any |= reader->hidden[i];
    return any;
}

/* Adds those of the server's values that this session shows and no earlier one did. */
static bool read_server(LiveReader *reader, Connection *connection, Error *error)
{
    RowSet *found = connection_read_all(connection, SERVER_SETTINGS, error);
    if (!found)
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < found->count; i++) {
        const Value *row = row_set_row(found, i);
        const SettingKind *kind = setting_kind(row[0].text);
        if (!row[1].text || !kind || reader->seen[setting_index(kind)])
            continue;
        reader->hidden[setting_index(kind)] = row[2].integer;
        reader->seen[setting_index(kind)] = !row[2].integer;
        ok = row[2].integer || setting_list_add(reader->settings, NULL, row[0].text, row[1].text,
                                                SETTING_FROM_DB, reader->location, error);
    }
    rows_close(&found->rows, NULL);
    return ok;
}

bool live_settings_add_database(LiveReader *reader, Connection *connection, Error *error)
{
    return (!any_hidden(reader) || read_server(reader, connection, error)) &&
           live_settings_of_tables(connection, SETTING_FROM_DB, reader->location, reader->settings,
                                   error);
}

/* The server's own clock is the one that stamps its log. */
static bool read_state(LiveReader *reader, Connection *connection, Error *error)
{
    RowSet *state = connection_read_all(connection, SERVER_STATE, error);
    if (!state)
        return false;
    const Value *row = row_set_row(state, 0);
    reader->settings->live_read_us = row[0].integer;
    free(reader->settings->log_timezone);
    reader->settings->log_timezone = xstrdup(row[2].text);
    reader->settings->encoding = xstrdup(row[3].text);
    reader->is_standby = row[1].integer;
    rows_close(&state->rows, NULL);
    return true;
}

static void read_identifier(SettingList *settings, Connection *connection)
{
    RowSet *found = connection_read_all(connection, SYSTEM_IDENTIFIER, &(Error){0});
    if (!found)
        return;
    settings->system_identifier = row_set_row(found, 0)[0].integer;
    rows_close(&found->rows, NULL);
}

static void read_hosting(SettingList *settings, Connection *connection)
{
    RowSet *found = connection_read_all(connection, HOSTING, &(Error){0});
    if (!found)
        return;
    const Value *row = row_set_row(found, 0);
    settings->hosting = (Hosting){arena_text(&settings->hosting_texts, row[0].text),
                                  arena_text(&settings->hosting_texts, row[1].text), row[2].integer,
                                  arena_text(&settings->hosting_texts, row[3].text)};
    rows_close(&found->rows, NULL);
}

bool live_settings_begin(LiveReader *reader, Connection *connection, Error *error)
{
    if (!read_state(reader, connection, error))
        return false;
    read_identifier(reader->settings, connection);
    read_hosting(reader->settings, connection);
    return read_server(reader, connection, error) &&
           live_settings_of_tables(connection, SETTING_FROM_DB, reader->location, reader->settings,
                                   error);
}

static bool read_overrides(LiveReader *reader, Connection *connection, Error *error)
{
    SettingList *settings = reader->settings;
    RowSet *found = connection_read_all(connection, DATABASE_AND_ROLE_SETTINGS, error);
    if (!found)
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < found->count; i++) {
        const Value *row = row_set_row(found, i);
        size_t position = settings->count;
        ok = setting_list_add(settings, NULL, row[2].text, row[3].text, SETTING_FROM_DB,
                              reader->location, error);
        if (settings->count == position)
            continue;
        Setting *added = &settings->items[position];
        added->database = xstrdup(row[0].text);
        added->role = xstrdup(row[1].text);
        /* It holds for every session, so the server's own value does not matter. */
        if (!added->database && strcmp(added->role, ALL_ROLES) == 0)
            reader->hidden[setting_index(added->kind)] = false;
    }
    rows_close(&found->rows, NULL);
    return ok;
}

static bool read_other_databases(LiveReader *reader, Connection *connection, Error *error)
{
    RowSet *databases = connection_read_all(connection, OTHER_DATABASES, error);
    if (!databases)
        return false;
    for (size_t i = 0; i < databases->count; i++) {
        const Value *row = row_set_row(databases, i);
        const char *name = row[0].text;
        if (provider_keeps_database(name))
            continue;
        Error refusal = {0};
        Connection *other = NULL;
        if (row[1].integer)
            other =
                connection_open_beside(connection, (SessionOptions){.database = name}, &refusal);
        else
            error_set(&refusal, "the role may not connect; run %s", row[2].text);
        if (other ? !live_settings_add_database(reader, other, &refusal)
                  : !provider_explains_refusal(connection, name, &refusal))
            notify(reader->notifier, NOTICE_WARNING,
                   "the table options of database \"%s\" are unknown, and assumed to be none or as "
                   "last read: %s",
                   name, refusal.message);
        connection_close(other);
    }
    rows_close(&databases->rows, NULL);
    return true;
}

bool live_settings_end(LiveReader *reader, Connection *connection, Error *error)
{
    if (!read_overrides(reader, connection, error))
        return false;
    for (size_t i = 0; i < SETTING_COUNT; i++)
        if (reader->hidden[i])
            notify(reader->notifier, NOTICE_WARNING,
                   "%s is set for this session, role or database, which hides the server's value: "
                   "give that with --set",
                   setting_at(i)->name);
    return true;
}

bool live_settings_read(const char *conninfo, SettingList *settings, const Notifier *notifier,
                        Error *error)
{
    Connection *connection = connection_open(conninfo, error);
    if (!connection)
        return false;
    char *location = conninfo_describe(conninfo);
    LiveReader reader = {settings, notifier, .location = location};
    bool ok = live_settings_begin(&reader, connection, error) &&
              read_other_databases(&reader, connection, error) &&
              live_settings_end(&reader, connection, error);
    if (reader.is_standby)
        notify(notifier, NOTICE_WARNING,
               "\"%s\" is a standby, and autovacuum runs only on the primary, whose settings may "
               "differ: point --db at the primary",
               location);
    free(location);
    connection_close(connection);
    return ok;
}
