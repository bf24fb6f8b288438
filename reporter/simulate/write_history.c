#include "simulate/write_history.h"

#include <math.h>

#include "base/memory.h"
#include "base/number.h"
#include "simulate/find_bursts.h"

/* Statistics lag by up to a second, which over a shorter time looks like uneven writing. */
#define LEAST_STRETCH_S 25.0
#define MOST_HELD_SHARE 0.1 /* of a reading's dead rows */

static bool same_time(double a_s, double b_s)
{
    return a_s == b_s || (isnan(a_s) && isnan(b_s));
}

double rolled_back_share(const CounterReading *readings, size_t count)
{
    double lost = 0, written = 0;
    for (size_t i = 1; i < count; i++) {
        const CounterReading *a = &readings[i - 1], *b = &readings[i];
        if (!same_time(a->vacuumed_s, b->vacuumed_s) || !same_time(a->analyzed_s, b->analyzed_s))
            continue;
        double inserted = b->n_tup_ins - a->n_tup_ins, deleted = b->n_tup_del - a->n_tup_del;
        lost += clamp(inserted - deleted - (b->n_live_tup - a->n_live_tup), -deleted, inserted);
        written += inserted + deleted;
    }
    return written > 0 ? lost / written : 0;
}

static double span_s(const WriteHistory *history)
{
    return history->totals[history->count - 1].at_s - history->totals[0].at_s;
}

double write_history_rows(const WriteHistory *history, WriteKind kind)
{
    return fmax(history->totals[history->count - 1].rows[kind] - history->totals[0].rows[kind], 0);
}

static double mean_per_s(const WriteHistory *history, WriteKind kind)
{
    return span_s(history) > 0 ? write_history_rows(history, kind) / span_s(history) : 0;
}

/* Between two readings it interpolates, and before the first it goes by the mean rate. */
static double rows_since_vacuum(const WriteHistory *history, WriteKind kind, size_t index,
                                double vacuumed_s)
{
    const WriteTotals *now = &history->totals[index], *before = now;
    if (isnan(vacuumed_s))
        return now->rows[kind];
    if (vacuumed_s >= now->at_s)
        return 0;
    while (before > history->totals && before->at_s > vacuumed_s)
        before--;
    double per_s = before->at_s > vacuumed_s ? mean_per_s(history, kind)
                                             : (before[1].rows[kind] - before->rows[kind]) /
                                                   (before[1].at_s - before->at_s);
    return now->rows[kind] - fmax(before->rows[kind] + per_s * (vacuumed_s - before->at_s), 0);
}

/*
 * The hot_level that leaves `kept` of so many HOT updates unpruned. `unknown` if too few were
 * pruned to tell.
 */
static double level_that_keeps(double kept, double updates, double unknown)
{
    if (kept <= 0)
        return 0;
    if (kept >= 0.9 * updates)
        return fmax(5 * updates, unknown);
    double low = kept, high = 5 * updates;
    for (int i = 0; i < 30; i++) {
        double level = sqrt(low * high);
        *(places_hit(level, updates) < kept ? &low : &high) = level;
    }
    return low;
}

/* The HOT updates since the last vacuum; 0 if a hold has kept enough rows to spoil the count. */
static double telling_hot_updates(const WriteHistory *history, const CounterReading *readings,
                                  size_t index, const SimulatedTable *table)
{
    const CounterReading *r = &readings[index];
    double held_s =
        fmax(held_times_age_s(&table->holds, r->at_s),
             r->vacuumed_s >= table->from_s ? held_times_age_s(&table->holds, r->vacuumed_s) : 0);
    bool spoilt =
        held_s * (table->rates.dying + table->rates.hot) > MOST_HELD_SHARE * r->n_dead_tup;
    return spoilt ? 0 : rows_since_vacuum(history, WRITE_HOT, index, r->vacuumed_s);
}

/*
 * What n_dead_tup has beyond the rows that died since the last vacuum are HOT versions. Readings
 * long after a vacuum tell the most. Without evidence, each page is taken to keep one.
 */
static void estimate_hot_level(WriteHistory *history, const CounterReading *readings,
                               SimulatedTable *table)
{
    double most = 0, dead = 0, died = 0, guessed = 0, updates = 0, used = 0;
    for (size_t i = 0; i < history->count; i++)
        most = fmax(most, telling_hot_updates(history, readings, i, table));
    for (size_t i = 0; i < history->count; i++) {
        double own_updates = telling_hot_updates(history, readings, i, table);
        if (own_updates < most / 2)
            continue;
        double own_died = fmin(rows_since_vacuum(history, WRITE_DYING, i, readings[i].vacuumed_s),
                               readings[i].n_dead_tup);
        if (readings[i].vacuumed_s < readings[0].at_s)
            guessed +=
                fmin(own_died, table->rates.dying * (readings[0].at_s - readings[i].vacuumed_s));
        dead += readings[i].n_dead_tup;
        died += own_died;
        updates += own_updates;
        used++;
    }
    double kept = (dead - died) / used, doubt = guessed / 2 / used;
    updates /= used;
    table->hot_level = clamp(table->pages, level_that_keeps(kept - doubt, updates, table->pages),
                             level_that_keeps(kept + doubt, updates, table->pages));
    doubt += table->rates.dying + 0.02 * dead / used;
    history->hot_level = (Bounds){0.9 * level_that_keeps(kept - doubt, updates, table->pages / 2),
                                  1.1 * level_that_keeps(kept + doubt, updates, 2 * table->pages)};
}

/* n_live_tup is an estimate that each run corrects, so the latest is the best. */
static void set_counters(const WriteHistory *history, const CounterReading *first,
                         SimulatedTable *table)
{
    const CounterReading *last = first + history->count - 1;
    /* It starts again from 0 when the statistics are reset. */
    double live = isnan(last->vacuumed_s) && isnan(last->analyzed_s)
                      ? fmax(last->n_live_tup, last->reltuples)
                      : last->n_live_tup;
    table->counters = (TableCounters){
        .at_s = first->at_s,
        .reltuples = first->reltuples,
        .live = fmax(live - table->rates.growth * span_s(history), 0),
        .inserted = first->n_ins_since_vacuum,
        .modified = first->n_mod_since_analyze,
        .hot_updates = rows_since_vacuum(history, WRITE_HOT, 0, first->vacuumed_s),
    };
    table->counters.dead =
        fmax(first->n_dead_tup - simulated_dead_tuples(table, &table->counters), 0);
}

WriteHistory write_history_new(const CounterReading *readings, size_t count, SimulatedTable *table)
{
    WriteHistory history = {.totals = xcalloc(count, sizeof *history.totals), .count = count};
    double lost_share = rolled_back_share(readings, count);
    for (size_t i = 0; i < count; i++) {
        const CounterReading *r = &readings[i];
        history.totals[i] =
            (WriteTotals){r->at_s,
                          {[WRITE_DYING] = r->n_tup_upd - r->n_tup_hot_upd + r->n_tup_del +
                                           lost_share * (r->n_tup_ins + r->n_tup_del),
                           [WRITE_HOT] = r->n_tup_hot_upd,
                           [WRITE_INSERTED] = r->n_tup_ins}};
    }
    const CounterReading *first = readings, *last = &readings[count - 1];
    double deleted = count > 1 ? (last->n_tup_del - first->n_tup_del) / span_s(&history) : 0;
    WriteRates *rates = &table->rates;
    rates->dying = mean_per_s(&history, WRITE_DYING);
    rates->hot = mean_per_s(&history, WRITE_HOT);
    rates->inserted = mean_per_s(&history, WRITE_INSERTED);
    double lost = lost_share * (rates->inserted + deleted);
    rates->growth = rates->inserted - deleted - lost;
    rates->modified = fmax(rates->dying + rates->hot + rates->inserted - lost - fabs(lost), 0);
    table->from_s = first->at_s;
    table->until_s = last->at_s;
    table->whole_cycles = first->vacuumed_s == first->at_s && last->vacuumed_s == last->at_s;
    table->hot_level = 0;
    if (rates->hot > 0)
        estimate_hot_level(&history, readings, table);
    find_bursts(&history, table);
    set_counters(&history, first, table);
    return history;
}

void write_history_free(WriteHistory *history)
{
    free(history->totals);
    free(history->burst_points);
    *history = (WriteHistory){0};
}

bool write_history_is_long_enough(const WriteHistory *history)
{
    for (size_t i = 1; i < history->count; i++)
        if (history->totals[i].at_s - history->totals[i - 1].at_s > 0.75 * span_s(history))
            return false;
    return span_s(history) >= LEAST_RATE_S;
}

/* Each stretch's count is first moved towards the mean by `sigmas` of a Poisson count. */
static Bounds spread(const WriteHistory *history, WriteKind kind, double stretch_s, double sigmas)
{
    Bounds range = {1, 1};
    double per_s = mean_per_s(history, kind);
    stretch_s = fmin(fmax(stretch_s, LEAST_STRETCH_S), span_s(history) / 4);
    const WriteTotals *end = history->totals + history->count, *to = history->totals;
    for (const WriteTotals *from = history->totals; per_s > 0 && from < end; from++) {
        while (to < end && to->at_s - from->at_s < stretch_s)
            to++;
        if (to == end)
            break;
        double expected = per_s * (to->at_s - from->at_s);
        double rows = to->rows[kind] - from->rows[kind], chance = sigmas * sqrt(expected);
        range.low = fmin(range.low, fmax(rows + chance, 0) / expected);
        range.high = fmax(range.high, (rows - chance) / expected);
    }
    return range;
}

Bounds write_history_spread(const WriteHistory *history, WriteKind kind, double stretch_s)
{
    Bounds seen = spread(history, kind, stretch_s, 0);
    double chance = 2 / sqrt(fmax(write_history_rows(history, kind), 9));
    return (Bounds){fmin(seen.low, 1 - chance), fmax(seen.high, 1 + chance)};
}

bool write_history_is_uneven(const WriteHistory *history, WriteKind kind, double stretch_s)
{
    Bounds beyond_chance = spread(history, kind, stretch_s, 3);
    return beyond_chance.low < UNEVEN_LOW || beyond_chance.high > UNEVEN_HIGH;
}

bool write_history_is_replayed(const WriteHistory *history, WriteKind kind)
{
    return history->bursts_recur || (history->holds_spoil_hot && kind != WRITE_INSERTED);
}
