/* Keeps the caches of settings: reading_state, settings_group, source_group and the periods. */
#pragma once

#include "store/refresh/changes.h"
#include "store/store.h"

/*
 * Widens `outdated` to cover each earlier stored report whose settings are not the cached ones.
 * The reports from `first_new_id` on are not cached yet.
 */
bool groups_refresh(Store *store, const ServerChanges *changes, int64_t first_new_id,
                    TimeRange *outdated, Error *error);
