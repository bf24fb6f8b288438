/* The settings that a user or a bench run gave for a server. */
#pragma once

#include "model/setting.h"
#include "store/store.h"

/*
 * Settings given along with one source. They hold for its reports whatever later sources are
 * given, and for the server's other sources that were given none. Table options hold for all.
 */
bool store_source_settings(Store *store, int64_t source_id, const SettingList *settings,
                           Error *error);

/* Settings that replace, for every source of the server, what was given before. */
bool store_server_settings(Store *store, int64_t server_id, const SettingList *settings,
                           Error *error);
