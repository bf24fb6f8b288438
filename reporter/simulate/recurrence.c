#include "simulate/recurrence.h"

#include <math.h>
#include <stdlib.h>

#include "base/bisect.h"
#include "base/list.h"

#define LONG_HOLD_SHARE 0.5 /* of the longest */
#define LONGER_LULL 1.25    /* times the longest gap, which samples see only roughly */

double bursts_period_s(const Bursts *bursts)
{
    return bursts->count > 0 ? bursts->points[bursts->count - 1].at_s - bursts->points->at_s : 0;
}

static double steady_period_s(const Bursts *bursts, Counter counter)
{
    return bursts->points[bursts->count - 1].steady_s[counter] - bursts->points->steady_s[counter];
}

static double steady_s_at(const Bursts *bursts, Counter counter, double at_s)
{
    double periods = floor((at_s - bursts->points->at_s) / bursts_period_s(bursts));
    at_s -= periods * bursts_period_s(bursts);
    size_t at;
    BISECT(at, bursts->count - 2, bursts->points[at + 1].at_s < at_s);
    const BurstPoint *from = &bursts->points[at], *to = from + 1;
    double share = (at_s - from->at_s) / (to->at_s - from->at_s);
    if (to->sudden[counter] && !bursts->gradual)
        share = share >= 0.5;
    return periods * steady_period_s(bursts, counter) + from->steady_s[counter] +
           share * (to->steady_s[counter] - from->steady_s[counter]);
}

double bursts_steady_s(const Bursts *bursts, Counter counter, double from_s, double seconds)
{
    if (bursts->count == 0)
        return seconds;
    return steady_s_at(bursts, counter, from_s + seconds) - steady_s_at(bursts, counter, from_s);
}

double bursts_wait_s(const Bursts *bursts, Counter counter, double from_s, double steady_s)
{
    if (bursts->count == 0 || steady_s <= 0 || isinf(steady_s))
        return steady_s;
    if (steady_period_s(bursts, counter) <= 0)
        return INFINITY;
    double goal_s = steady_s_at(bursts, counter, from_s) + steady_s;
    double periods =
        ceil((goal_s - bursts->points->steady_s[counter]) / steady_period_s(bursts, counter)) - 1;
    goal_s -= periods * steady_period_s(bursts, counter);
    size_t at;
    BISECT(at, bursts->count - 2, bursts->points[at + 1].steady_s[counter] < goal_s);
    const BurstPoint *from = &bursts->points[at], *to = from + 1;
    double written_s = to->steady_s[counter] - from->steady_s[counter];
    double share = (to->sudden[counter] && !bursts->gradual) || written_s <= 0
                       ? 0.5
                       : (goal_s - from->steady_s[counter]) / written_s;
    double then_s =
        periods * bursts_period_s(bursts) + from->at_s + share * (to->at_s - from->at_s);
    return fmax(then_s - from_s, 0);
}

static int compare_holds(const void *left, const void *right)
{
    const HeldTime *a = left, *b = right;
    return a->from_s != b->from_s ? COMPARE(a->from_s, b->from_s) : COMPARE(b->until_s, a->until_s);
}

HeldTimes held_times_of(HeldTime *items, size_t count, Bounds period)
{
    HeldTimes holds = {items, .period = period};
    if (count > 1)
        qsort(items, count, sizeof *items, compare_holds);
    for (size_t i = 0; i < count; i++)
        if (holds.count == 0 || items[i].until_s > items[holds.count - 1].until_s) {
            holds.longest_s = fmax(holds.longest_s, items[i].until_s - items[i].from_s);
            items[holds.count++] = items[i];
        }
    return holds;
}

HeldTime held_times_next(const HeldTimes *holds, double at_s)
{
    double period_s = holds->period.high - holds->period.low;
    for (int round = 0; holds->count > 0 && period_s > 0 && isfinite(at_s) && round < 2; round++) {
        double shift_s = period_s * (floor((at_s - holds->period.low) / period_s) + round);
        double own_s = fmax(at_s - shift_s, holds->period.low);
        size_t at;
        BISECT(at, holds->count, holds->items[at].until_s <= own_s);
        if (at < holds->count && holds->items[at].from_s < holds->period.high)
            return (HeldTime){holds->items[at].from_s + shift_s,
                              fmin(holds->items[at].until_s, holds->period.high) + shift_s};
    }
    return (HeldTime){INFINITY, INFINITY};
}

double held_times_age_s(const HeldTimes *holds, double at_s)
{
    return holds->count > 0 ? fmax(at_s - held_times_next(holds, at_s).from_s, 0) : 0;
}

HeldTimes held_times_whole_cycles(HeldTimes holds)
{
    double long_s = LONG_HOLD_SHARE * holds.longest_s;
    Onsets onsets = {0};
    for (const HeldTime *hold = holds.items; hold < holds.items + holds.count; hold++)
        if (hold->until_s - hold->from_s >= long_s && hold->from_s >= holds.period.low)
            onsets_add(&onsets, hold->from_s);
    holds.period = onsets_whole_cycles(&onsets, holds.period);
    return holds;
}

void onsets_add(Onsets *onsets, double at_s)
{
    if (onsets->count++ == 0)
        onsets->first_s = at_s;
    else
        onsets->longest_gap_s = fmax(onsets->longest_gap_s, at_s - onsets->last_s);
    onsets->last_s = at_s;
}

Bounds onsets_whole_cycles(const Onsets *onsets, Bounds span)
{
    double lull_s = fmax(onsets->first_s - span.low, span.high - onsets->last_s);
    return onsets->count > 1 && lull_s <= LONGER_LULL * onsets->longest_gap_s
               ? (Bounds){onsets->first_s, onsets->last_s}
               : span;
}
