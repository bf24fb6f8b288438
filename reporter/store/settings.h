/* The settings that a user or a bench run gave for a server. docs/cost-model.md has the rules. */
#pragma once

#include "model/setting.h"
#include "store/store.h"

/*
 * For the start of an ingest, even one without settings, for which `settings` may be NULL. They
 * hold for the reports that are stored from now on, and the server's first also for the stored
 * ones. Only what has changed gets a row.
 */
bool store_reading(Store *store, int64_t server_id, const SettingList *settings, Error *error);

/* Settings that replace, for all of the server's reports, what was given before. */
bool store_server_settings(Store *store, int64_t server_id, const SettingList *settings,
                           Error *error);
