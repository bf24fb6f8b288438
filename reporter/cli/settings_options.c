#include "cli/settings_options.h"

#include "cli/console.h"
#include "parse/encoding.h"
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

static void convert_name(char **name)
{
    if (!*name)
        return;
    Buffer converted = {0};
    encoding_append_name(&converted, slice_of(*name), NULL);
    free(*name);
    *name = buffer_take(&converted);
}

/* A name that is not UTF-8 must get the guess that it gets in a log, or the two would not meet. */
static void convert_names(SettingList *settings)
{
    for (size_t i = 0; i < settings->count; i++) {
        convert_name(&settings->items[i].relation);
        convert_name(&settings->items[i].database);
        convert_name(&settings->items[i].role);
    }
    for (size_t i = 0; i < settings->databases.count; i++)
        convert_name(&settings->databases.items[i]);
}

bool settings_from_args(const Args *args, SettingList *settings, Error *error)
{
    const char *conf = args_get(args, "conf"), *db = args_get(args, "db"), *assignment;
    bool ok = (!conf || conf_read(conf, settings, &console_notifier, error)) &&
              (!db || live_settings_read(db, settings, &console_notifier, error));
    for (size_t i = 0; ok && (assignment = args_nth(args, "set", i)); i++)
        ok = assignment_add(settings, assignment, error);
    convert_names(settings);
    return ok;
}
