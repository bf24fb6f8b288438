/*
 * Reads report_costs for a refresh. Working that view out is most of a refresh's time, so for a
 * large server a second connection does part of it on another core.
 */
#pragma once

#include "store/internal.h"

/* In the order of report_cache's columns, then what only the sweep needs. */
typedef enum CostColumn {
    COST_DURATION_MS,
    COST_COST,
    COST_BUDGET_PER_S,
    COST_NO_RATIO,
    COST_POOL,
    COST_DOUBTS,
    COST_PERIOD_ID,
    COST_CACHED_COLUMNS,
    COST_LOGGED_US = COST_CACHED_COLUMNS,
    COST_LOGGED_DIGITS,
    COST_PID,
    COST_MAX_WORKERS,
    COST_COLUMNS
} CostColumn;

typedef struct CostRow {
    int64_t report_id;
    double columns[COST_COLUMNS]; /* NaN is NULL */
} CostRow;

/* Returns false to stop the reading, having filled the error. */
typedef bool CostReceiver(void *context, const CostRow *row);

/*
 * Gives `receive` each of the server's reports, on this thread: latest first, then those without a
 * time. The caller holds the write lock, and meanwhile writes only to the caches.
 */
bool costs_read(Store *store, int64_t server_id, CostReceiver *receive, void *context,
                Error *error);
