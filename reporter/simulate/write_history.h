/* A table's rates of writing, and how steady they are, from readings of its counters. */
#pragma once

#include "simulate/simulated_table.h"

/* The columns of pg_stat_all_tables at one time. No counter may have been reset between two. */
typedef struct CounterReading {
    double at_s;
    double vacuumed_s, analyzed_s; /* the latest, manual or not; NaN if there was none */
    double reltuples, n_live_tup, n_dead_tup, n_ins_since_vacuum, n_mod_since_analyze;
    double n_tup_ins, n_tup_upd, n_tup_hot_upd, n_tup_del;
} CounterReading;

#define LEAST_WRITES 20         /* rows, to give a rate */
#define LEAST_RATE_S 29.0       /* likewise: half a minute, less the jitter of sampling */
#define WHOLE_DAY_S (23 * 3600) /* what happened once in this time is taken to be daily */

/* Times the mean rate. */
#define UNEVEN_LOW 0.4
#define UNEVEN_HIGH 1.8

/*
 * The share of inserts and deletes that were rolled back: positive for inserts, which leave a dead
 * row, and negative for deletes, which do not. n_live_tup shows it where no run has overwritten it.
 */
double rolled_back_share(const CounterReading *readings, size_t count);

typedef enum WriteKind {
    WRITE_DYING,
    WRITE_HOT,
    WRITE_INSERTED,
    WRITE_KINDS,
} WriteKind;

typedef struct WriteTotals {
    double at_s, rows[WRITE_KINDS];
} WriteTotals;

typedef struct WriteHistory {
    WriteTotals *totals; /* one for each reading */
    size_t count;
    Bounds hot_level;
    bool holds_spoil_hot; /* updates are even, and only their share that is HOT falls in a hold */

    /* Only if the writes are uneven. */
    BurstPoint *burst_points;
    Bursts whole_cycles; /* of those, the part to repeat in the long run */
    size_t burst_count;
    bool bursts_recur; /* so they can be taken to go on */
} WriteHistory;

/*
 * Takes one reading or more, in order of time. Sets the table's rates, bursts, hot_level, times and
 * counters; its pages and holds must be set.
 */
WriteHistory write_history_new(const CounterReading *readings, size_t count, SimulatedTable *table);
void write_history_free(WriteHistory *history);

/* Whether there are two stretches of time to compare, and so whether the next two mean anything. */
bool write_history_is_long_enough(const WriteHistory *history);

/* The lowest and the highest rate over any `stretch_s`, as multiples of the mean. */
Bounds write_history_spread(const WriteHistory *history, WriteKind kind, double stretch_s);

/* Whether that rate varies so much, and beyond chance, that its mean predicts nothing. */
bool write_history_is_uneven(const WriteHistory *history, WriteKind kind, double stretch_s);

/* Whether the simulation repeats the changes of that rate. */
bool write_history_is_replayed(const WriteHistory *history, WriteKind kind);

double write_history_rows(const WriteHistory *history, WriteKind kind);
