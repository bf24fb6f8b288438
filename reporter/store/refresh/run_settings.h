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
} PeriodSettings;

/* A row of table_budget. NaN is inherited. */
typedef struct TableBudget {
    int64_t relation_id;
    double limit, delay_ms;
} TableBudget;

typedef struct RunSettings RunSettings;

/* NULL on failure. */
RunSettings *run_settings_read(Store *store, int64_t server_id, Error *error);
void run_settings_free(RunSettings *settings);

/* `logged_us` may be UNKNOWN. NULL if source_group lacks the report, which only damage can cause.
 */
const PeriodSettings *run_settings_period(const RunSettings *settings, int64_t source_id,
                                          MajorRange wording, int64_t logged_us);

/* NULL if the table has no cost option. */
const TableBudget *run_settings_table(const RunSettings *settings, int64_t relation_id);
