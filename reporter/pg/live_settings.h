/* Reads a running server's settings, version and table options, without changing anything. */
#pragma once

#include "base/notice.h"
#include "model/setting.h"
#include "pg/connection.h"

/*
 * Adds the settings of the server, its databases and autovacuum's role, and the table options of
 * every database, since a log covers them all. A database that the role cannot read gets a warning,
 * and so does a standby. A name from a SQL_ASCII database is in whatever encoding it was stored in.
 */
bool live_settings_read(const char *conninfo, SettingList *settings, const Notifier *notifier,
                        Error *error);

/* The same in steps, for a caller that visits the databases itself. Set the first three members. */
typedef struct LiveReader {
    SettingList *settings;
    const Notifier *notifier;
    const char *location;
    bool is_standby;
    bool seen[SETTING_COUNT], hidden[SETTING_COUNT];
} LiveReader;

/* The first and the last take the same session, and the second one in each other database. */
bool live_settings_begin(LiveReader *reader, Connection *connection, Error *error);
bool live_settings_add_database(LiveReader *reader, Connection *connection, Error *error);
bool live_settings_end(LiveReader *reader, Connection *connection, Error *error);

/*
 * Adds the options of the tables in the session's database, and of their TOAST tables. `origin` and
 * `location` say where they came from, as for setting_list_add.
 */
bool live_settings_of_tables(Connection *connection, SettingOrigin origin, const char *location,
                             SettingList *settings, Error *error);
