/*
 * The pages that one vacuum or analyze of a table finds cached, reads and dirties, by the time
 * since the last one. docs/accuracy.md has its errors against real servers.
 */
#pragma once

#include <stdbool.h>

#include "autovacuum/cost.h"

/* A table, and where its writes fall: in heap order, or at random within a region. */
typedef struct Footprint {
    double pages, index_pages;
    double region, extent;            /* its pages, and those among which they are scattered */
    double dying_rows, written_rows;  /* a second, in the region; the second includes the first */
    double dead_pages, changed_pages; /* a second, in heap order; likewise */
    double adjacent;      /* the pages that one write changes side by side; 0 counts as 1 */
    double dead_items;    /* a second, in all */
    double index_scatter; /* the share of the indexes' pages whose order is not the heap's */
} Footprint;

typedef struct BufferCache {
    double cached_s;     /* how long a page stays after it was used; may be infinite */
    double checkpoint_s; /* between two */
    double ring_pages;   /* vacuum reuses these, and so evicts what it has read */
} BufferCache;

/* After so long without a vacuum: the heap pages with dead items, changed, and to be scanned. */
double footprint_dead_pages(const Footprint *table, double seconds);
double footprint_changed_pages(const Footprint *table, double seconds);
double footprint_scanned_pages(const Footprint *table, double seconds);

/* The heap and index pages that are changed within so long, and then again within as long. */
double footprint_rewritten_pages(const Footprint *table, double seconds);

/* Whether a vacuum after so long would leave the indexes, and the dead items, for a later one. */
bool footprint_is_bypassed(const Footprint *table, double seconds, int major);

/* `passes` is how often it reads the indexes, if it does at all. */
PageCosts pages_of_vacuum(const Footprint *table, BufferCache cache, double interval_s,
                          double passes, int major);

/* `vacuum_interval_s` may be infinite. */
PageCosts pages_of_analyze(const Footprint *table, BufferCache cache, double interval_s,
                           double vacuum_interval_s, double statistics_target);
