/* --set, --conf and --db, which say what settings a server had. */
#pragma once

#include "cli/args.h"
#include "model/setting.h"

extern const Option settings_options[];

/* Reads those that were given. --set wins over --db, and that over --conf. Always free the list. */
bool settings_from_args(const Args *args, SettingList *settings, Error *error);

/* The same, but if the server fails, its settings are left out and `of_server` says why. */
bool settings_from_args_despite_server(const Args *args, SettingList *settings, Error *of_server,
                                       Error *error);
