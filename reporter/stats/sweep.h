/*
 * Rebuilds which vacuums ran at each moment, from reports that give only their end and duration.
 * It goes back in time, since only then is every run met before those that overlap it are done
 * with. So memory follows the number of runs that overlap, not the length of the log.
 */
#pragma once

#include <stddef.h>

#include "autovacuum/budget.h"

/* No span's end is placed further than this from its stamp. */
#define SWEEP_MARGIN_US INT64_C(2100000)

/* One run. */
typedef struct Span {
    int64_t stamp_us;     /* its end, cut to the log's precision */
    int64_t tick_us;      /* that precision */
    int64_t end_shift_us; /* from sweep_fit_end */
    int64_t length_us;
    int64_t pid; /* 0 if unknown */
    double cost; /* NaN if unknown */
    BudgetKind budget_kind;
    bool holds_unused_share; /* it spends outside the shared budget, yet counts in the split */
    int64_t max_workers;
    int64_t period_id;
    size_t ticket; /* any number, which the listener gets back */
} Span;

/* A stretch of time. The cache timeline_bucket explains the figures. */
typedef struct Bucket {
    int64_t start_us;
    int64_t period_id;
    double worker_s, active_s, saturated_s;
    int64_t peak_workers;
    double cost[BUDGET_KIND_COUNT];
    bool uncounted;
} Bucket;

typedef struct SweepListener {
    /* `share` is the time average of 1 / the spans on the shared budget; 1 for any other span. */
    void (*span_done)(void *context, size_t ticket, double share);
    void (*bucket_done)(void *context, const Bucket *bucket); /* never for an idle one */
    void *context;
} SweepListener;

typedef struct Sweep Sweep;

Sweep *sweep_new(int64_t bucket_us, SweepListener listener);

/*
 * A worker does one thing at a time, so a slight overlap with its next run comes from the stamps'
 * precision. Returns how far the span's end must be moved back to avoid that.
 */
int64_t sweep_fit_end(const Sweep *sweep, const Span *span);

/* Stamps must not rise from one call to the next. */
void sweep_add(Sweep *sweep, const Span *span);

/* Tells the listener all that is left, and frees the sweep. */
void sweep_finish(Sweep *sweep);

/* The start of the bucket that holds this moment. */
int64_t sweep_bucket_start(int64_t us, int64_t bucket_us);
