/* Keeps the caches of settings: settings_group, source_group, their periods, and table_budget. */
#pragma once

#include "store/refresh/changes.h"
#include "store/store.h"

/* Widens `outdated` to cover each earlier stored report whose settings are not the cached ones. */
bool groups_refresh(Store *store, const ServerChanges *changes, TimeRange *outdated, Error *error);
