#include "simulate/aging.h"

#define RATE_DOUBT 1.25 /* times the rates of writing, either way */

/* A page that is dirty already costs nothing to change. It stays so for up to two checkpoints. */
#define MAYBE_DIRTY_S 600

/* By default, the rows of the last quarter of a table's ids are too young to be frozen. */
#define LEAST_FROZEN_SHARE 0.75

/* Seconds for a page that is read or dirtied: from memory, as usual, and from a slow disk. */
static const Estimate work_s_per_page = {1e-5, 1e-7, 6e-5};

/* The time by which each sleep overruns, up to that on a machine whose cores are all busy. */
static const Estimate oversleep_ms = {0.1, 0, 1.5};

#define SLOWEST_START_S 0.1

enum {
    MOST_STEPS = 100 /* vacuums and analyzes that are followed one by one */
};

static double aggressive_in_s(const SimulatedTable *table, const TableCounters *counters,
                              IdKind kind)
{
    double left = table->rules.freeze[kind].table_age - counters->age[kind];
    return left <= 0 && counters->age[kind] > 0 ? 0
           : table->ids_per_s[kind] > 0         ? left / table->ids_per_s[kind]
                                                : INFINITY;
}

static AgingDue due_at(const SimulatedTable *table, const TableCounters *counters, bool is_forced,
                       double vacuums)
{
    double shares[ID_KINDS], in_s = counters->at_s - table->counters.at_s;
    for (IdKind kind = 0; kind < ID_KINDS; kind++) {
        const FreezeAges *ages = &table->rules.freeze[kind];
        shares[kind] = counters->age[kind] / fmax(is_forced ? ages->max_age : ages->table_age, 1);
    }
    return (AgingDue){{in_s, in_s, in_s},
                      shares[ID_MULTIXACT] > shares[ID_TRANSACTION] ? ID_MULTIXACT : ID_TRANSACTION,
                      is_forced,
                      simulated_is_aggressive(table, counters),
                      vacuums,
                      *counters};
}

/* Goes on to shortly before the table is old enough, leaving out the many vacuums until then. */
static bool skip_ahead(const SimulatedTable *table, TableCounters *counters)
{
    double skipped_s = fmin(simulated_forced_due_s(table, counters),
                            fmin(aggressive_in_s(table, counters, ID_TRANSACTION),
                                 aggressive_in_s(table, counters, ID_MULTIXACT)));
    if (isinf(skipped_s))
        return false;
    simulated_write(table, counters, skipped_s);
    counters->reltuples = counters->live;
    counters->dead = counters->hot_updates = counters->inserted = counters->modified = 0;
    return true;
}

static AgingDue follow(const SimulatedTable *table, int major)
{
    static const AgingDue never = {.in_s = {INFINITY, INFINITY, INFINITY}};
    TableCounters counters = table->counters;
    double vacuums = 0;
    for (int step = 0; step < 2 * MOST_STEPS; step++) {
        if (step == MOST_STEPS && table->vacuums_advance_age && vacuums > 1)
            break;
        if (step == MOST_STEPS && !skip_ahead(table, &counters))
            break;
        double forced_s = simulated_forced_due_s(table, &counters);
        double vacuum_s = simulated_vacuum_due_s(table, &counters, major);
        /* An analyze matters only for reltuples, so those long before the vacuum are left out. */
        double analyze_s = fmax(simulated_analyze_due_s(table, &counters), vacuum_s / 2);
        if (isinf(vacuum_s))
            break;
        if (analyze_s < vacuum_s &&
            fabs(counters.live - counters.reltuples + table->rates.growth * analyze_s) >
                0.05 * counters.live + 1) {
            simulated_write(table, &counters, analyze_s);
            simulated_end_analyze(&counters, 0);
            continue;
        }
        simulated_write(table, &counters, vacuum_s);
        if (vacuum_s >= forced_s || simulated_is_aggressive(table, &counters))
            return due_at(table, &counters, vacuum_s >= forced_s, vacuums);
        simulated_end_vacuum(table, &counters, 0);
        vacuums++;
    }
    return never;
}

static AgingDue follow_case(const AgingTable *aging, double (*pace_of)(Estimate), double factor)
{
    SimulatedTable table = aging->now;
    simulated_scale_writes(&table, factor);
    for (IdKind kind = 0; kind < ID_KINDS; kind++)
        table.ids_per_s[kind] = known_or(pace_of(aging->ids_per_s[kind]), 0);
    table.counters.unfrozen_pages = fmax(aging->unfrozen_pages.likely, 1);
    return follow(&table, aging->major);
}

static double likely_of(Estimate estimate)
{
    return estimate.likely;
}

static double low_of(Estimate estimate)
{
    return estimate.low;
}

static double high_of(Estimate estimate)
{
    return estimate.high;
}

AgingDue aging_due(const AgingTable *table)
{
    AgingDue due = follow_case(table, likely_of, 1);
    for (int corner = 0; corner < 4 && isfinite(due.in_s.likely); corner++) {
        double in_s = follow_case(table, corner & 1 ? low_of : high_of,
                                  corner & 2 ? RATE_DOUBT : 1 / RATE_DOUBT)
                          .in_s.likely;
        due.in_s.low = fmin(due.in_s.low, in_s);
        due.in_s.high = fmax(due.in_s.high, in_s);
    }
    return due;
}

/* The rows that one vacuum finds written since some time, and the pages that those take. */
typedef struct Written {
    double scattered_pages; /* if they fall anywhere */
    double packed_pages;    /* if they lie together */
} Written;

static Written written_pages(double pages, double live, double changed, double inserted)
{
    double per_row = pages / fmax(live, 1);
    return (Written){fmin(places_hit(pages, changed) + inserted * per_row, pages),
                     fmin(inserted * per_row + fmin(changed * per_row, 1), pages)};
}

static double either(double share, double other_share)
{
    return 1 - (1 - fmin(share, 1)) * (1 - fmin(other_share, 1));
}

/* The ordinary vacuums until then may freeze all that was there before, or none of it. */
static Estimate scanned_pages(const AgingTable *table, const AgingDue *due, Estimate pages)
{
    const TableCounters *then = &due->counters;
    const WriteRates *rates = &table->now.rates;
    Written lately =
        written_pages(pages.likely, then->live, then->dead + then->hot_updates, then->inserted);
    Written all =
        written_pages(pages.likely, then->live, (rates->dying + rates->hot) * due->in_s.likely,
                      rates->inserted * due->in_s.likely);
    double invisible = due->vacuums > 0 ? 0 : table->invisible_pages;
    Estimate before =
        due->is_aggressive ? table->unfrozen_pages : (Estimate){invisible, invisible, invisible};
    Written since = due->is_aggressive ? all : lately;
    double whole = fmax(pages.likely, 1);
    double likely = whole * either(before.likely / whole,
                                   fmax(since.scattered_pages, lately.scattered_pages) / whole);
    if (table->stays_as_frozen && due->vacuums > 0 && due->is_aggressive)
        likely = whole * either(before.likely / fmax(table->pages.likely, 1),
                                lately.scattered_pages / whole);
    double low = fmax(due->vacuums > 0 ? 0 : before.low,
                      due->vacuums > 0 ? lately.packed_pages : since.packed_pages);
    double high = before.high + RATE_DOUBT * fmax(since.scattered_pages, lately.scattered_pages);
    /* It skips no short run of pages, and never the last. */
    if (high >= 1 || pages.high < SKIPPED_RUN_PAGES)
        high += SKIPPED_RUN_PAGES * (1 + fmax(since.scattered_pages - since.packed_pages,
                                              lately.scattered_pages - lately.packed_pages));
    if (pages.likely < SKIPPED_RUN_PAGES)
        likely = pages.likely;
    likely = fmin(likely, pages.likely);
    return (Estimate){likely, fmin(fmin(low, pages.low), likely),
                      fmax(fmin(high + 1, pages.high), likely)};
}

/* Freezing dirties a page only if its rows are old enough. */
static Estimate dirtied_pages(const AgingTable *table, const AgingDue *due, Estimate scanned,
                              double uncached)
{
    bool is_written = table->now.rates.dying + table->now.rates.hot + table->now.rates.inserted > 0;
    bool freezes = !due->is_aggressive || due->counters.age[ID_TRANSACTION] >
                                              table->now.rules.freeze[ID_TRANSACTION].min_age;
    bool surely_clean = !is_written && table->changed_s_ago + due->in_s.low > MAYBE_DIRTY_S;
    double clean = surely_clean ? scanned.low : uncached;
    return (Estimate){freezes || is_written ? scanned.likely : 0,
                      freezes ? LEAST_FROZEN_SHARE * clean : 0, scanned.high};
}

typedef struct Visits {
    PageCosts pages;
    double work_s_per_page, oversleep_ms;
} Visits;

/* It does not sleep for what it spends after the last whole limit. */
static void add_up(const AgingTable *table, Visits visits, double *work_s, double *sleep_s)
{
    double sleeps =
        table->cost.delay_ms > 0
            ? floor(cost_of_pages(visits.pages, table->now.rules.charges) / table->cost.limit)
            : 0;
    *work_s = visits.work_s_per_page * (visits.pages.hit + visits.pages.miss + visits.pages.dirty);
    *sleep_s = sleeps * (table->cost.delay_ms + visits.oversleep_ms) / 1e3;
}

AgingWork aging_work(const AgingTable *table, const AgingDue *due)
{
    const SimulatedTable *now = &table->now;
    double growth = fmax(due->counters.live / fmax(now->counters.live, 1), 1);
    Estimate pages = {table->pages.likely * growth, table->pages.low,
                      table->pages.high * (1 + RATE_DOUBT * (growth - 1)) +
                          due->counters.dead * table->pages.high / fmax(now->counters.live, 1)};
    Estimate heap = scanned_pages(table, due, pages);
    double uncached = fmax(heap.low - table->shared_buffers, 0);
    Estimate dirtied = dirtied_pages(table, due, heap, uncached);

    /*
     * With dead rows it reads every index, and returns to their heap pages. Without any, it reads
     * only some kinds of index, which count towards the high end alone.
     */
    double dead = due->counters.dead, index_pages = now->index_pages * growth;
    double revisited = fmin(places_hit(pages.likely, dead), heap.likely),
           index_dirtied = places_hit(index_pages, dead);
    double passes = simulated_index_passes(now, dead);
    double index_read = dead >= 1 ? passes * index_pages : 0;
    AgingWork work = {
        .read_pages = {heap.likely + index_read, heap.low, heap.high + index_pages * passes}};
    add_up(table,
           (Visits){
               {CATALOG_PAGES + revisited, work.read_pages.likely, dirtied.likely + index_dirtied},
               work_s_per_page.likely,
               oversleep_ms.likely},
           &work.work_s.likely, &work.sleep_s.likely);
    add_up(table,
           (Visits){
               {heap.low - uncached, uncached, dirtied.low}, work_s_per_page.low, oversleep_ms.low},
           &work.work_s.low, &work.sleep_s.low);
    add_up(table,
           (Visits){{2 * CATALOG_PAGES, work.read_pages.high + revisited,
                     dirtied.high + revisited + index_dirtied * passes},
                    work_s_per_page.high,
                    oversleep_ms.high},
           &work.work_s.high, &work.sleep_s.high);
    work.work_s.high += SLOWEST_START_S;
    return work;
}
