/* A running server's settings, version and table options, read without changing anything. */
#pragma once

#include "base/notice.h"
#include "model/setting.h"
#include "pg/connection.h"

/*
 * Table options come from every database that lets the role in, since a log covers them all. Those
 * that do not are named in a warning.
 */
bool live_settings_read(const char *conninfo, SettingList *settings, const Notifier *notifier,
                        Error *error);

/* The options of the tables in the session's database, and of their TOAST tables. */
bool live_settings_of_tables(Connection *connection, SettingOrigin origin, const char *location,
                             SettingList *settings, Error *error);
