/*
 * Rebuilds who ran at each moment from spans that are known only by their end and their length.
 * Going back in time meets every span before anything that it overlaps is finished with, so
 * memory follows the number of spans that overlap, not the length of the log.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum Pool {
    POOL_MANUAL,
    POOL_BALANCED, /* shares one budget with the others of this pool */
    POOL_OWN,      /* an autovacuum worker outside the balance */
    POOL_COUNT,
} Pool;

typedef struct Span {
    int64_t stamp_us; /* its end, cut to the log's precision */
    int64_t tick_us;  /* that precision */
    int64_t length_us;
    int64_t pid; /* 0 if unknown */
    double cost; /* NaN if unknown */
    Pool pool;
    int64_t max_workers;
    int64_t period_id;
    size_t ticket; /* the caller's */
} Span;

typedef struct Bucket {
    int64_t start_us;
    int64_t period_id;
    double worker_s, active_s, saturated_s;
    int64_t peak_workers;
    double cost[POOL_COUNT];
    bool uncounted;
} Bucket;

typedef struct SweepListener {
    /* `share` is the time average of 1 / balanced spans; 1 for a span of another pool. */
    void (*span_done)(void *context, size_t ticket, double share);
    void (*bucket_done)(void *context, const Bucket *bucket); /* never for an idle one */
    void *context;
} SweepListener;

typedef struct Sweep Sweep;

Sweep *sweep_new(int64_t bucket_us, SweepListener listener);

/* Stamps must not rise from one call to the next. */
void sweep_add(Sweep *sweep, const Span *span);

/* Tells the listener all that is left, and frees the sweep. */
void sweep_finish(Sweep *sweep);
