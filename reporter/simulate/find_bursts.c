#include "simulate/find_bursts.h"

#include <math.h>

#include "base/memory.h"

#define SIGMAS 3 /* of a Poisson count: less is chance */
#define SUDDEN 3 /* times the rates before and after */
#define LEAST_READINGS 5

/* A sum of some kinds of writes. */
typedef struct Series {
    const WriteHistory *history;
    bool of_kind[WRITE_KINDS];
} Series;

static double rows_until(const Series *series, size_t index)
{
    const WriteTotals *totals = series->history->totals;
    double rows = 0;
    for (WriteKind kind = 0; kind < WRITE_KINDS; kind++)
        rows += series->of_kind[kind] ? totals[index].rows[kind] - totals->rows[kind] : 0;
    return rows;
}

static double seconds_until(const Series *series, size_t index)
{
    return series->history->totals[index].at_s - series->history->totals->at_s;
}

static double mean_per_s(const Series *series)
{
    size_t last = series->history->count - 1;
    return rows_until(series, last) / seconds_until(series, last);
}

/* From the reading before. */
static double per_s_until(const Series *series, size_t index)
{
    return (rows_until(series, index) - rows_until(series, index - 1)) /
           (seconds_until(series, index) - seconds_until(series, index - 1));
}

/* The same as a multiple of the mean, less what chance explains. */
static double level_until(const Series *series, size_t index)
{
    double seconds = seconds_until(series, index) - seconds_until(series, index - 1);
    double level = per_s_until(series, index) / mean_per_s(series);
    double chance = SIGMAS / sqrt(mean_per_s(series) * seconds);
    return level > 1 ? fmax(level - chance, 1) : fmin(level + chance, 1);
}

/*
 * Writes alternate between a low and a high level. Where no burst stands out from the mean, as when
 * they only pause now and then, the high level is the mean itself.
 */
static Onsets onsets_of(const Series *series, bool *is_uneven)
{
    Bounds levels = {1, 1};
    for (size_t i = 1; mean_per_s(series) > 0 && i < series->history->count; i++)
        levels = (Bounds){fmin(levels.low, level_until(series, i)),
                          fmax(levels.high, level_until(series, i))};
    *is_uneven = levels.low < UNEVEN_LOW || levels.high > UNEVEN_HIGH;
    Onsets onsets = {0};
    double high_per_s = mean_per_s(series) * (levels.low + 0.4 * (levels.high - levels.low));
    double low_per_s = mean_per_s(series) * (levels.low + 0.3 * (levels.high - levels.low));
    bool in_burst = per_s_until(series, 1) > high_per_s && levels.high <= UNEVEN_HIGH;
    for (size_t i = 1; *is_uneven && i < series->history->count; i++) {
        double per_s = per_s_until(series, i);
        if (!in_burst && per_s > high_per_s)
            onsets_add(&onsets, series->history->totals[i - 1].at_s);
        in_burst = per_s > (in_burst ? low_per_s : high_per_s);
    }
    return onsets;
}

/* A statement's writes are counted when it commits, so a lone spike is most likely one moment. */
static bool is_sudden(const Series *series, size_t index)
{
    double around_per_s =
        fmax(index > 1 ? per_s_until(series, index - 1) : 0,
             index + 1 < series->history->count ? per_s_until(series, index + 1) : 0);
    return per_s_until(series, index) > fmax(SUDDEN * around_per_s, mean_per_s(series));
}

static void set_points(WriteHistory *history, Counter counter, const Series *series, bool is_uneven,
                       bool from_log)
{
    for (size_t i = 0; i < history->count; i++) {
        BurstPoint *point = &history->burst_points[i];
        point->at_s = history->totals[i].at_s;
        point->steady_s[counter] =
            is_uneven ? rows_until(series, i) / mean_per_s(series) : seconds_until(series, i);
        if (i > 0) {
            point->steady_s[counter] = fmax(point->steady_s[counter], point[-1].steady_s[counter]);
            point->sudden[counter] = is_uneven && !from_log && is_sudden(series, i);
        }
    }
}

static Bursts points_within(const WriteHistory *history, Bounds period)
{
    const BurstPoint *first = history->burst_points, *last = first + history->count - 1;
    while (first->at_s < period.low)
        first++;
    while (last->at_s > period.high)
        last--;
    return (Bursts){first, .count = (size_t)(last - first) + 1};
}

/*
 * Dead rows follow the kind of write that leaves more of them. But a hold turns HOT updates into
 * others as pages fill up, which is no burst: their sum then stays even.
 */
static Series dead_series(const WriteHistory *history, const SimulatedTable *table)
{
    Series both = {history, {[WRITE_DYING] = true, [WRITE_HOT] = true}};
    bool is_uneven;
    onsets_of(&both, &is_uneven);
    bool most_stay = write_history_rows(history, WRITE_DYING) >
                     fmin(write_history_rows(history, WRITE_HOT), table->hot_level);
    both.of_kind[WRITE_HOT] = !(is_uneven && most_stay);
    return both;
}

void find_bursts(WriteHistory *history, SimulatedTable *table)
{
    if (history->count < LEAST_READINGS)
        return;
    const Series series[COUNTERS] = {[COUNTER_DEAD] = dead_series(history, table),
                                     [COUNTER_INSERTED] = {history, {[WRITE_INSERTED] = true}},
                                     [COUNTER_MODIFIED] = {history, {true, true, true}}};
    bool is_uneven[COUNTERS];
    Onsets onsets[COUNTERS];
    for (Counter counter = 0; counter < COUNTERS; counter++)
        onsets[counter] = onsets_of(&series[counter], &is_uneven[counter]);
    history->holds_spoil_hot =
        !is_uneven[COUNTER_DEAD] && table->holds.count > 0 && table->rates.hot > 0;
    Counter leading = is_uneven[COUNTER_DEAD] ? COUNTER_DEAD : COUNTER_INSERTED;
    if (is_uneven[COUNTER_INSERTED] &&
        mean_per_s(&series[COUNTER_INSERTED]) > 2 * mean_per_s(&series[COUNTER_DEAD]))
        leading = COUNTER_INSERTED;
    if (!is_uneven[leading])
        return;
    history->burst_points = xcalloc(history->count, sizeof *history->burst_points);
    for (Counter counter = 0; counter < COUNTERS; counter++)
        set_points(history, counter, &series[counter], is_uneven[counter], table->whole_cycles);
    Bounds span = {table->from_s, table->until_s};
    table->bursts = points_within(history, span);
    history->whole_cycles = points_within(history, onsets_whole_cycles(&onsets[leading], span));
    history->burst_count = onsets[leading].count;
    history->bursts_recur = history->burst_count > 1 || span.high - span.low >= WHOLE_DAY_S;
}
