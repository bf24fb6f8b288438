/* Keeps one group's rows of settings_period and period_setting. */
#pragma once

#include "model/settings_history.h"
#include "store/refresh/changes.h"
#include "store/store.h"

typedef struct PeriodOwner {
    int64_t server_id, group_id;
} PeriodOwner;

/*
 * Rewrites only the periods that differ from the cached ones, and widens `changed` to their time.
 * The others keep their ids, which their reports' cached figures refer to.
 */
bool periods_refresh(Store *store, const SettingsEvidence *evidence, SettingsGroup group,
                     PeriodOwner owner, TimeRange *changed, Error *error);

/* The inverse of what settings_period.worker_buffers holds. */
WorkerBuffers periods_worker_buffers(const char *name);
