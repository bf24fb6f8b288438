#include "tune/pages.h"

#include <math.h>

#include "simulate/simulated_table.h"

/* From the server's vacuumlazy.c. */
#define BYPASS_THRESHOLD_PAGES 0.02
#define BYPASS_MOST_ITEMS (32.0 * 1024 * 1024 / 6)
#define FIRST_BYPASS 14

/* Each run also reads the catalogs, and writes pg_class and the table's maps or its statistics. */
static const PageCosts overhead = {.hit = CATALOG_PAGES, .miss = 5, .dirty = 3};

enum {
    STEPS = 4 /* of a mean over time */
};

/* A rate of 0 gives 0 even in an infinite time. */
static double in_time(double per_s, double seconds)
{
    return per_s > 0 ? per_s * seconds : 0;
}

static double excess(double pages, double over)
{
    return fmax(pages - over, 0);
}

double footprint_dead_pages(const Footprint *table, double seconds)
{
    return fmin(places_hit(table->region, in_time(table->dying_rows, seconds)) +
                    in_time(table->dead_pages, seconds),
                table->pages);
}

double footprint_changed_pages(const Footprint *table, double seconds)
{
    return fmin(places_hit(table->region, in_time(table->written_rows, seconds)) +
                    in_time(table->changed_pages, seconds),
                table->pages);
}

/*
 * A vacuum skips all-visible pages only in runs of 32 or more. It also scans the pages whose dead
 * items earlier vacuums have left, which died in `left_s`.
 */
static double scanned_pages(const Footprint *table, double seconds, double left_s)
{
    double extent = fmax(fmax(table->extent, table->region), 1);
    double rows = in_time(table->written_rows, seconds) + in_time(table->dying_rows, left_s);
    /* The chance that no write begins at a page. */
    double missed = pow(1 - places_hit(table->region, rows) / extent, 1 / fmax(table->adjacent, 1));
    double skipped = pow(missed, SKIPPED_RUN_PAGES) * (1 + (SKIPPED_RUN_PAGES - 1) * (1 - missed));
    return fmin(extent * (1 - skipped) + in_time(table->changed_pages, seconds) +
                    in_time(table->dead_pages, left_s),
                table->pages);
}

double footprint_scanned_pages(const Footprint *table, double seconds)
{
    return scanned_pages(table, seconds, 0);
}

static double changed_index_pages(const Footprint *table, double seconds)
{
    double scattered = table->index_scatter * table->index_pages;
    return places_hit(table->index_pages, in_time(table->dead_items, seconds)) *
               table->index_scatter +
           (table->index_pages - scattered) * footprint_dead_pages(table, seconds) /
               fmax(table->pages, 1);
}

double footprint_rewritten_pages(const Footprint *table, double seconds)
{
    double once = footprint_changed_pages(table, seconds) + changed_index_pages(table, seconds);
    double twice =
        footprint_changed_pages(table, 2 * seconds) + changed_index_pages(table, 2 * seconds);
    return excess(2 * once, twice);
}

/* The time between the vacuums that do read the indexes. */
static double index_interval_s(const Footprint *table, double interval_s, int major)
{
    double dead_pages = footprint_dead_pages(table, interval_s);
    double enough = BYPASS_THRESHOLD_PAGES * table->pages;
    if (table->dead_items <= 0)
        return INFINITY;
    if (major < FIRST_BYPASS || table->index_pages == 0 || dead_pages >= enough)
        return fmax(interval_s, 1 / table->dead_items);
    double by_pages_s = footprint_dead_pages(table, INFINITY) > enough
                            ? interval_s * enough / dead_pages
                            : INFINITY;
    return fmax(interval_s, fmin(by_pages_s, BYPASS_MOST_ITEMS / table->dead_items));
}

bool footprint_is_bypassed(const Footprint *table, double seconds, int major)
{
    return table->dead_items > 0 && index_interval_s(table, seconds, major) > seconds;
}

typedef double PagesInTime(const Footprint *table, double seconds);

/*
 * Of the pages changed within `seconds`, those that are still dirty, which cost a vacuum nothing.
 * A page is written when it is evicted, and by each checkpoint.
 */
static double still_dirty(const Footprint *table, BufferCache cache, PagesInTime *changed,
                          double seconds)
{
    double sum = 0, longest_s = fmin(seconds, cache.cached_s);
    double part = fmin(longest_s / cache.checkpoint_s, 1); /* of the cycle, in which it decides */
    for (int step = 0; step < STEPS; step++)
        sum += changed(table, part * cache.checkpoint_s * (step + 0.5) / STEPS);
    return part * sum / STEPS + (1 - part) * changed(table, longest_s);
}

PageCosts pages_of_vacuum(const Footprint *table, BufferCache cache, double interval_s,
                          double passes, int major)
{
    double index_s = index_interval_s(table, interval_s, major);
    double with_indexes = interval_s / index_s;
    double scanned =
        scanned_pages(table, interval_s, isfinite(index_s) ? (index_s - interval_s) / 2 : 0);
    double visited = scanned;
    double read = excess(scanned, footprint_changed_pages(table, cache.cached_s));
    double dirtied = excess(footprint_changed_pages(table, interval_s),
                            still_dirty(table, cache, footprint_changed_pages, interval_s));
    if (with_indexes > 0 && table->index_pages > 0) {
        double dead_pages = footprint_dead_pages(table, index_s);
        double index_read =
            passes * excess(table->index_pages, changed_index_pages(table, cache.cached_s));
        double pass_s = index_s / passes;
        double index_dirtied = passes * changed_index_pages(table, pass_s) *
                               (1 - still_dirty(table, cache, changed_index_pages, index_s) /
                                        fmax(changed_index_pages(table, index_s), 1e-9));
        /* It returns to the pages with dead items, which its ring has lost by then. */
        double again = excess(dead_pages, footprint_dead_pages(table, cache.cached_s)) *
                       excess(1, cache.ring_pages / fmax(read + index_read, 1));
        visited += with_indexes * (passes * table->index_pages + dead_pages);
        read += with_indexes * (index_read + again);
        dirtied += with_indexes * (index_dirtied + again);
    }
    return (PageCosts){overhead.hit + excess(visited, read), overhead.miss + read,
                       overhead.dirty + dirtied};
}

/*
 * It dirties a page by setting hint bits, unless a vacuum or an analyze has since the last write.
 */
PageCosts pages_of_analyze(const Footprint *table, BufferCache cache, double interval_s,
                           double vacuum_interval_s, double statistics_target)
{
    double sampled = fmin(table->pages, SAMPLE_PAGES_PER_TARGET * statistics_target);
    double share = sampled / fmax(table->pages, 1), unhinted = 0;
    double read = share * excess(table->pages, footprint_changed_pages(table, cache.cached_s));
    for (int step = 0; step < STEPS && share > 0; step++) {
        double age_s = fmin(vacuum_interval_s * (step + 0.5) / STEPS, interval_s / share);
        unhinted += excess(footprint_changed_pages(table, age_s),
                           still_dirty(table, cache, footprint_changed_pages, age_s));
    }
    return (PageCosts){overhead.hit + sampled - read, overhead.miss + read,
                       overhead.dirty + share * unhinted / STEPS};
}
