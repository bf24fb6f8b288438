#include "cli/settings_options.h"

#include "cli/console.h"
#include "pg/live_settings.h"
#include "settings/assignment.h"
#include "settings/conf.h"

const Option settings_options[] = {
    {.name = "set",
     .value = "NAME=VALUE",
     .help = "a setting of the server, server_version among them, or a table's option as "
             "DATABASE.SCHEMA.TABLE:NAME=VALUE",
     .repeatable = true},
    {.name = "conf",
     .value = "FILE",
     .help = "take settings from this postgresql.conf, its includes and postgresql.auto.conf"},
    {.name = "db",
     .value = "CONNINFO",
     .help = "take settings, version and table options from this server, changing nothing"},
    {0},
};

bool settings_from_args(const Args *args, SettingList *settings, Error *error)
{
    const char *conf = args_get(args, "conf"), *db = args_get(args, "db"), *assignment;
    bool ok = (!conf || conf_read(conf, settings, &console_notifier, error)) &&
              (!db || live_settings_read(db, settings, &console_notifier, error));
    for (size_t i = 0; ok && (assignment = args_nth(args, "set", i)); i++)
        ok = assignment_add(settings, assignment, error);
    return ok;
}
