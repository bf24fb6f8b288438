/* A server's cached settings, held in memory so that finding a report's takes no query. */
#pragma once

#include "autovacuum/cost.h"
#include "store/store.h"

/* A row of settings_period. Each budget's since_us covers the page costs too. */
typedef struct PeriodSettings {
    int64_t id, group_id, from_us;
    double block_mb;
    PageCosts charges;
    Budget automatic, manual;
    int64_t max_workers;
    bool untimed_reload;
    bool logging_known, logs_every_run;
    WorkerBuffers worker_buffers;
    ServerVersion version;
    int64_t page_doubt_until_us;
} PeriodSettings;

/* What decides a report's settings. `logged_us` may be UNKNOWN. */
typedef struct RunKey {
    int64_t report_id, source_id, relation_id, logged_us;
    MajorRange wording;
    bool automatic;
} RunKey;

/* The cost options that a run had. NaN is inherited. */
typedef struct TableBudget {
    double limit, delay_ms;
    int64_t doubt_until_us; /* as in KnownValue */
} TableBudget;

typedef struct RunSettings RunSettings;

/* NULL on failure. */
RunSettings *run_settings_read(Store *store, int64_t server_id, Error *error);
void run_settings_free(RunSettings *settings);

/* NULL if the caches lack the report's group, which only damage can cause. */
const PeriodSettings *run_settings_period(const RunSettings *settings, const RunKey *run);

TableBudget run_settings_table(const RunSettings *settings, const RunKey *run);
