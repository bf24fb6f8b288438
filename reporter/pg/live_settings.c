#include "pg/live_settings.h"

#include "pg/conninfo.h"

/* The third column is true if a value of the session, role or database hides the server's. */
#define SERVER_SETTINGS                                                                            \
    "SELECT name, setting, source IN ('client', 'session', 'user', 'database', 'database user') "  \
    "FROM pg_catalog.pg_settings"

/* A TOAST table takes its main table's options only if it has none at all of its own. */
#define TABLE_OPTIONS                                                                              \
    "SELECT pg_catalog.concat_ws('.', pg_catalog.current_database(), n.nspname, c.relname), "      \
    "       o.option_name, o.option_value "                                                        \
    "FROM pg_catalog.pg_class c "                                                                  \
    "JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace "                                    \
    "LEFT JOIN pg_catalog.pg_class main ON main.reltoastrelid = c.oid, "                           \
    "     pg_catalog.pg_options_to_table(coalesce(c.reloptions, main.reloptions)) o "              \
    "WHERE c.relkind IN ('r', 'm', 't')"

#define OTHER_DATABASES                                                                            \
    "SELECT datname FROM pg_catalog.pg_database WHERE datallowconn AND NOT datistemplate "         \
    "AND datname <> pg_catalog.current_database() ORDER BY 1"

bool live_settings_of_tables(Connection *connection, SettingOrigin origin, const char *location,
                             SettingList *settings, Error *error)
{
    RowSet *options = connection_query(connection, TABLE_OPTIONS, NULL, error);
    if (!options)
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < options->count; i++) {
        const Value *row = row_set_row(options, i);
        ok = setting_list_add(settings, row[0].text, row[1].text, row[2].text, origin, location,
                              error);
    }
    string_list_add(&settings->databases, connection_database(connection));
    rows_close(&options->rows, NULL);
    return ok;
}

static bool read_server(Connection *connection, const char *location, SettingList *settings,
                        const Notifier *notifier, Error *error)
{
    RowSet *found = connection_query(connection, SERVER_SETTINGS, NULL, error);
    if (!found)
        return false;
    bool ok = true;
    for (size_t i = 0; ok && i < found->count; i++) {
        const Value *row = row_set_row(found, i);
        if (!row[1].text || !setting_kind(row[0].text))
            continue;
        if (row[2].integer)
            notify(notifier, NOTICE_WARNING,
                   "%s is set for this session, role or database, which hides the server's value: "
                   "give that with --set",
                   row[0].text);
        else
            ok = setting_list_add(settings, NULL, row[0].text, row[1].text, SETTING_FROM_DB,
                                  location, error);
    }
    rows_close(&found->rows, NULL);
    return ok;
}

static bool read_other_databases(Connection *connection, const char *location,
                                 SettingList *settings, const Notifier *notifier, Error *error)
{
    RowSet *databases = connection_query(connection, OTHER_DATABASES, NULL, error);
    if (!databases)
        return false;
    for (size_t i = 0; i < databases->count; i++) {
        const char *name = row_set_row(databases, i)[0].text;
        Error refusal = {0};
        Connection *other =
            connection_open_beside(connection, (SessionOptions){.database = name}, &refusal);
        if (!other ||
            !live_settings_of_tables(other, SETTING_FROM_DB, location, settings, &refusal))
            notify(notifier, NOTICE_WARNING,
                   "the table options of database \"%s\" are unknown, and assumed to be none: %s",
                   name, refusal.message);
        connection_close(other);
    }
    rows_close(&databases->rows, NULL);
    return true;
}

bool live_settings_read(const char *conninfo, SettingList *settings, const Notifier *notifier,
                        Error *error)
{
    Connection *connection = connection_open(conninfo, error);
    if (!connection)
        return false;
    char *location = conninfo_describe(conninfo);
    bool ok = read_server(connection, location, settings, notifier, error) &&
              live_settings_of_tables(connection, SETTING_FROM_DB, location, settings, error) &&
              read_other_databases(connection, location, settings, notifier, error);
    free(location);
    connection_close(connection);
    return ok;
}
