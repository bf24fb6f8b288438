/*
 * Keeps report_cache and timeline_bucket: each run's figures, and what follows from their overlap.
 */
#pragma once

#include "store/refresh/changes.h"
#include "store/store.h"

/*
 * Works out again the reports that were logged in `outdated`, and those that ran beside them. If
 * it covers untimed reports, those from `first_untimed_id` on are meant. The caches of settings
 * must be up to date.
 */
bool timeline_refresh(Store *store, int64_t server_id, TimeRange outdated, int64_t first_untimed_id,
                      Error *error);
