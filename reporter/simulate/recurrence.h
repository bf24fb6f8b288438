/*
 * What comes and goes in the sampled time, and is taken to go on so: bursts of writes, and holds of
 * the horizon. Each repeats its stretch of time without end. `{0}` has none.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct Bounds {
    double low, high;
} Bounds;

/* Those of pg_stat_all_tables that autovacuum goes by. */
typedef enum Counter {
    COUNTER_DEAD,
    COUNTER_INSERTED,
    COUNTER_MODIFIED,
    COUNTERS,
} Counter;

typedef struct BurstPoint {
    double at_s;
    double steady_s[COUNTERS]; /* how long the writes so far would have taken at the mean rate */
    bool sudden[COUNTERS];     /* those since the point before came at one moment, half way */
} BurstPoint;

typedef struct Bursts {
    const BurstPoint *points; /* none for steady writes, and else two or more */
    size_t count;
    bool gradual; /* no write is sudden */
} Bursts;

/* How long the writes of the next `seconds` would take at the mean rate, and the reverse. */
double bursts_steady_s(const Bursts *bursts, Counter counter, double from_s, double seconds);
double bursts_wait_s(const Bursts *bursts, Counter counter, double from_s, double steady_s);

/* 0 for steady writes. */
double bursts_period_s(const Bursts *bursts);

/* Until `until_s`, no row could be removed that died after `from_s`. */
typedef struct HeldTime {
    double from_s, until_s;
} HeldTime;

typedef struct HeldTimes {
    const HeldTime *items; /* in order of both times */
    size_t count;
    Bounds period; /* the stretch that repeats */
    double longest_s;
} HeldTimes;

/* Sorts the items in place, and drops those that lie within another. */
HeldTimes held_times_of(HeldTime *items, size_t count, Bounds period);

/* The one in force at that time, or else the next. Both its times are infinite if there is none. */
HeldTime held_times_next(const HeldTimes *holds, double at_s);

/* For how long the horizon has been held at that time. */
double held_times_age_s(const HeldTimes *holds, double at_s);

/* The same, repeating only from the first of the long holds to the last. */
HeldTimes held_times_whole_cycles(HeldTimes holds);

/* When something began, each time. Start with `{0}`, and add them in order. */
typedef struct Onsets {
    size_t count;
    double first_s, last_s, longest_gap_s;
} Onsets;

void onsets_add(Onsets *onsets, double at_s);

/*
 * The part of `span` to repeat. Its ends cut a cycle, which would lengthen or shorten the mean time
 * between onsets. So this is from the first to the last, unless a longer lull lies outside those.
 */
Bounds onsets_whole_cycles(const Onsets *onsets, Bounds span);
