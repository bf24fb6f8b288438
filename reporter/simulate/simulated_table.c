#include "simulate/simulated_table.h"

#include "autovacuum/memory.h"
#include "base/number.h"

/*
 * A vacuum reports the dead rows that it saw and could not remove. Its heap scan is about half of
 * its time, and about half of the rows that die meanwhile lie ahead of it.
 */
#define SHARE_SEEN_DYING 0.25

#define SHORTEST_S 1e-3

enum {
    MOST_HOLDS_TRIED = 32
};

double places_hit(double places, double throws)
{
    return places > 0 ? -places * expm1(-throws / places) : 0;
}

void simulated_scale_writes(SimulatedTable *table, double factor)
{
    WriteRates *rates = &table->rates;
    *rates = (WriteRates){factor * rates->dying, factor * rates->hot, factor * rates->inserted,
                          factor * rates->modified, factor * rates->growth};
    for (IdKind kind = 0; kind < ID_KINDS; kind++)
        table->ids_per_s[kind] *= factor;
}

/* The HOT updates of the last `seconds`. */
static double recent_hot_updates(const SimulatedTable *table, double at_s, double seconds)
{
    return table->rates.hot *
           bursts_steady_s(&table->bursts, COUNTER_DEAD, at_s - seconds, seconds);
}

/*
 * An update prunes its page first, so each page keeps only its latest dead HOT versions, and those
 * that are newer than the horizon.
 */
static double dead_with_held(const SimulatedTable *table, const TableCounters *counters,
                             double held_s)
{
    double held = held_s > 0 ? recent_hot_updates(table, counters->at_s, held_s) : 0;
    return counters->dead + held +
           places_hit(table->hot_level, fmax(counters->hot_updates - held, 0));
}

double simulated_dead_tuples(const SimulatedTable *table, const TableCounters *counters)
{
    return dead_with_held(table, counters,
                          table->rates.hot > 0 ? held_times_age_s(&table->holds, counters->at_s)
                                               : 0);
}

void simulated_write(const SimulatedTable *table, TableCounters *counters, double seconds)
{
    double steady_s[COUNTERS];
    for (Counter counter = 0; counter < COUNTERS; counter++)
        steady_s[counter] = bursts_steady_s(&table->bursts, counter, counters->at_s, seconds);
    counters->dead += table->rates.dying * steady_s[COUNTER_DEAD];
    counters->hot_updates += table->rates.hot * steady_s[COUNTER_DEAD];
    counters->inserted += table->rates.inserted * steady_s[COUNTER_INSERTED];
    counters->modified += table->rates.modified * steady_s[COUNTER_MODIFIED];
    counters->live = fmax(counters->live + table->rates.growth * seconds, 0);
    counters->at_s += seconds;
    for (IdKind kind = 0; kind < ID_KINDS; kind++)
        counters->age[kind] += table->ids_per_s[kind] * seconds;
}

static double seconds_to_pass(double trigger, double count, double per_s)
{
    if (count > trigger)
        return 0;
    return per_s > 0 && !isnan(trigger) ? (floor(trigger) + 1 - count) / per_s : INFINITY;
}

/* The count is concave in time, so Newton's steps approach the moment from below. */
static double pruned_due_s(const SimulatedTable *table, TableCounters counters, double trigger)
{
    if (table->rates.dying <= 0 && counters.dead + table->hot_level <= trigger)
        return INFINITY;
    double due_s = 0;
    for (int step = 0; step < 30; step++) {
        double unpruned = table->hot_level > 0 ? exp(-counters.hot_updates / table->hot_level) : 0;
        double more_s = seconds_to_pass(trigger, dead_with_held(table, &counters, 0),
                                        table->rates.dying + table->rates.hot * unpruned);
        due_s += more_s;
        if (more_s == 0 || isinf(more_s))
            break;
        counters.dead += table->rates.dying * more_s;
        counters.hot_updates += table->rates.hot * more_s;
    }
    return bursts_wait_s(&table->bursts, COUNTER_DEAD, counters.at_s, due_s);
}

static double dead_in_hold(const SimulatedTable *table, TableCounters counters, HeldTime hold,
                           double at_s)
{
    simulated_write(table, &counters, at_s - counters.at_s);
    return dead_with_held(table, &counters, at_s - hold.from_s);
}

/* A hold stops pruning, so HOT versions may pass the trigger before the other rows do. */
static double dead_due_s(const SimulatedTable *table, const TableCounters *counters)
{
    double trigger =
        trigger_dead_tuples(table->rules.dead, table->rules.max_threshold, counters->reltuples);
    double due_s = pruned_due_s(table, *counters, trigger);
    if (table->rates.hot <= 0 || table->holds.count == 0)
        return due_s;
    double most_held = table->rates.hot * table->holds.longest_s;
    double from_s = counters->at_s + pruned_due_s(table, *counters, trigger - most_held);
    for (int i = 0; i < MOST_HOLDS_TRIED; i++) {
        HeldTime hold = held_times_next(&table->holds, from_s);
        from_s = fmax(from_s, hold.from_s);
        if (from_s >= counters->at_s + due_s)
            break;
        double first = dead_in_hold(table, *counters, hold, from_s);
        double last = dead_in_hold(table, *counters, hold, hold.until_s);
        if (fmax(first, last) > trigger)
            return fmin(due_s, from_s - counters->at_s +
                                   seconds_to_pass(trigger, first,
                                                   (last - first) / (hold.until_s - from_s)));
        from_s = hold.until_s + SHORTEST_S;
    }
    return due_s;
}

static double counter_due_s(const SimulatedTable *table, const TableCounters *counters,
                            Counter counter, double trigger)
{
    bool inserts = counter == COUNTER_INSERTED;
    return bursts_wait_s(&table->bursts, counter, counters->at_s,
                         seconds_to_pass(trigger, inserts ? counters->inserted : counters->modified,
                                         inserts ? table->rates.inserted : table->rates.modified));
}

static double insert_trigger(const SimulatedTable *table, const TableCounters *counters, int major)
{
    return trigger_inserted_tuples(table->rules.inserted, counters->reltuples,
                                   table->unfrozen_share, major);
}

static double analyze_trigger(const SimulatedTable *table, const TableCounters *counters)
{
    return table->is_toast || table->is_pg_statistic
               ? NAN
               : trigger_dead_tuples(table->rules.analyze, NAN, counters->reltuples);
}

double simulated_forced_due_s(const SimulatedTable *table, const TableCounters *counters)
{
    double due_s = INFINITY;
    for (IdKind kind = 0; kind < ID_KINDS; kind++)
        due_s = fmin(due_s, seconds_to_pass(table->rules.freeze[kind].max_age, counters->age[kind],
                                            table->ids_per_s[kind]));
    return due_s;
}

double simulated_preferred_due_s(const SimulatedTable *table, const TableCounters *counters)
{
    double due_s = INFINITY;
    for (IdKind kind = 0; kind < ID_KINDS; kind++) {
        double left = table->rules.freeze[kind].database_age - counters->age[kind];
        /* Negative once it is past, so that the oldest database can be told. */
        if (table->ids_per_s[kind] > 0 || left < 0)
            due_s = fmin(due_s, left / fmax(table->ids_per_s[kind], SHORTEST_S));
    }
    return due_s;
}

double simulated_vacuum_due_s(const SimulatedTable *table, const TableCounters *counters, int major)
{
    double forced_s = simulated_forced_due_s(table, counters);
    if (!table->rules.enabled)
        return forced_s;
    return fmin(
        fmin(forced_s, dead_due_s(table, counters)),
        counter_due_s(table, counters, COUNTER_INSERTED, insert_trigger(table, counters, major)));
}

double simulated_analyze_due_s(const SimulatedTable *table, const TableCounters *counters)
{
    return table->rules.enabled
               ? counter_due_s(table, counters, COUNTER_MODIFIED, analyze_trigger(table, counters))
               : INFINITY;
}

bool simulated_is_aggressive(const SimulatedTable *table, const TableCounters *counters)
{
    for (IdKind kind = 0; kind < ID_KINDS; kind++)
        if (counters->age[kind] > 0 && counters->age[kind] >= table->rules.freeze[kind].table_age)
            return true;
    return false;
}

double simulated_score(const SimulatedTable *table, const TableCounters *counters, int major)
{
    const TableRules *rules = &table->rules;
    double dead_trigger =
        trigger_dead_tuples(rules->dead, rules->max_threshold, counters->reltuples);
    double score = simulated_dead_tuples(table, counters) / larger(dead_trigger, 1);
    score = fmax(score, counters->inserted / larger(insert_trigger(table, counters, major), 1));
    score = fmax(score, counters->modified / larger(analyze_trigger(table, counters), 1));
    for (IdKind kind = 0; kind < ID_KINDS; kind++)
        score = fmax(score, counters->age[kind] / larger(rules->freeze[kind].max_age, 1));
    return score;
}

double simulated_period_s(const SimulatedTable *table)
{
    const HeldTimes *holds = &table->holds;
    return fmax(bursts_period_s(&table->bursts),
                holds->count > 0 ? holds->period.high - holds->period.low : 0);
}

/* Writes are taken to fall anywhere in the table. */
static double written_pages(const SimulatedTable *table, const TableCounters *counters)
{
    double filled = table->pages * fmin(counters->inserted / fmax(counters->live, 1), 1);
    return fmin(places_hit(table->pages, counters->dead + counters->hot_updates) + filled,
                table->pages);
}

static double unfrozen_pages(const SimulatedTable *table, const TableCounters *counters)
{
    double frozen_share = 1 - known_or(quotient(counters->unfrozen_pages, table->pages), 0);
    return counters->unfrozen_pages + frozen_share * written_pages(table, counters);
}

double simulated_index_passes(const SimulatedTable *table, double dead)
{
    double needed_kb =
        memory_for_dead_pages_kb(dead, places_hit(table->pages, dead), table->rules.major);
    return fmax(ceil(quotient(needed_kb, table->rules.work_mem_kb > 0
                                             ? memory_for_items_kb(table->rules.work_mem_kb,
                                                                   table->rules.major)
                                             : NAN)),
                1);
}

/*
 * The visibility map lets a vacuum skip the pages that nobody wrote. It returns to those with dead
 * rows, after reading every index in full.
 */
double simulated_vacuum_pages(const SimulatedTable *table, const TableCounters *counters)
{
    double scanned = simulated_is_aggressive(table, counters) ? unfrozen_pages(table, counters)
                                                              : written_pages(table, counters);
    return CATALOG_PAGES + scanned + places_hit(table->pages, counters->dead) +
           (counters->dead >= 1 ? table->index_pages * simulated_index_passes(table, counters->dead)
                                : 0);
}

double simulated_analyze_pages(const SimulatedTable *table)
{
    if (table->analyze_pages > 0)
        return table->analyze_pages;
    return CATALOG_PAGES + fmin(table->pages, SAMPLE_PAGES_PER_TARGET * USUAL_STATISTICS_TARGET);
}

/* Only a vacuum that skips no unfrozen page can make the table younger. */
static void freeze(const SimulatedTable *table, TableCounters *counters, double horizon_age_s)
{
    bool aggressive = simulated_is_aggressive(table, counters);
    double grown_pages =
        fmax(table->pages, 1) * fmax(counters->live / fmax(table->counters.live, 1), 1);
    if (aggressive || table->vacuums_advance_age || grown_pages < SKIPPED_RUN_PAGES ||
        counters->unfrozen_pages < 1)
        for (IdKind kind = 0; kind < ID_KINDS; kind++)
            counters->age[kind] =
                fmin(counters->age[kind], fmax(table->rules.freeze[kind].min_age,
                                               table->ids_per_s[kind] * horizon_age_s));
    counters->unfrozen_pages =
        aggressive ? written_pages(table, counters) : unfrozen_pages(table, counters);
}

/* Both overwrite the counters (pgstat_report_vacuum and pgstat_report_analyze in the server). */
double simulated_end_vacuum(const SimulatedTable *table, TableCounters *counters, double duration_s)
{
    double began_s = counters->at_s - duration_s;
    double held_s = held_times_age_s(&table->holds, began_s);
    double died =
        table->rates.dying * bursts_steady_s(&table->bursts, COUNTER_DEAD, began_s, duration_s);
    double kept = held_s > 0 ? table->rates.dying * bursts_steady_s(&table->bursts, COUNTER_DEAD,
                                                                    began_s - held_s, held_s)
                             : 0;
    freeze(table, counters, held_s + duration_s);
    counters->reltuples = counters->live;
    counters->dead = fmin(kept, counters->dead) + SHARE_SEEN_DYING * died;
    counters->inserted = counters->hot_updates = 0;
    return (1 - SHARE_SEEN_DYING) * died;
}

void simulated_end_analyze(TableCounters *counters, double omitted)
{
    counters->reltuples = counters->live;
    counters->dead += omitted;
    counters->modified = 0;
}
