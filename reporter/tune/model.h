/*
 * What autovacuum costs on one server and what it leaves, under any settings. The simulator says
 * when each table is vacuumed, and pages.h what each run then reads and dirties.
 */
#pragma once

#include "simulate/simulator.h"
#include "tune/pages.h"

typedef enum Quantity {
    DEAD_BYTES, /* mean dead rows, times a row's share of the table and its indexes */
    READ_BYTES_PER_S,
    DIRTIED_BYTES_PER_S,
    QUANTITIES
} Quantity;

/* Of one table, or of all. */
typedef struct Usage {
    double of[QUANTITIES];
    double analyze_bytes_per_s; /* a part of those read and dirtied */
    double cost_per_s;
} Usage;

static inline double usage_io(const Usage *usage)
{
    return usage->of[READ_BYTES_PER_S] + usage->of[DIRTIED_BYTES_PER_S];
}

void usage_add(Usage *sum, const Usage *part);

/* The mean of its shares of the dead bytes and of the I/O. */
double usage_weight(const Usage *part, const Usage *whole);

typedef enum RunKind {
    RUN_VACUUM,
    RUN_ANALYZE,
    RUN_KINDS
} RunKind;

/* A table's automatic runs of one kind, as the log has them. NaN is unknown. */
typedef struct LoggedRuns {
    double count;
    double interval_s;
    PageCosts pages, error; /* of one run: the mean, and that mean's relative error */
    double dead_items, dead_pages, scanned_pages, passes;
    bool some_bypassed;
    bool is_unusual;  /* so that its pages are no guide */
    bool is_complete; /* it has the runs that the samples counted */
    PageCosts per_s;  /* over whole cycles; unknown unless it is complete */
} LoggedRuns;

/* What was seen of a table beyond the simulator's rates. NaN is unknown. */
typedef struct Evidence {
    double deleted_per_s, moved_per_s; /* the second are updates that went to another page */
    double mean_dead_tuples, last_dead_tuples;
    double unvisible_pages, unvisible_s; /* not all-visible, so long after a vacuum */
    double unfrozen_share;               /* just before a vacuum, on average */
    double tuples_per_page;              /* after a rewrite */
    LoggedRuns logged[RUN_KINDS];
} Evidence;

/* Takes the formulas' pages to the logged ones. */
typedef struct Correction {
    PageCosts factor, added;
} Correction;

/* What cannot be seen is guessed three times, and the guesses give the ranges. */
typedef enum Guess {
    GUESS_LIKELY,
    GUESS_CHEAP,
    GUESS_DEAR,
    GUESSES
} Guess;

static inline double by_guess(Guess guess, double likely, double cheap, double dear)
{
    return guess == GUESS_LIKELY ? likely : guess == GUESS_CHEAP ? cheap : dear;
}

typedef struct TableCost {
    Footprint footprint;
    Correction corrections[RUN_KINDS];
} TableCost;

enum {
    REPLAYED_TABLES = 12
};

typedef struct ModelTable {
    const Table *table;
    const ForecastTable *forecast;
    SimulatedTable steady; /* at its latest size and its mean rates */
    Evidence evidence;
    const char *doubt; /* why the simulator predicts nothing for it, or NULL */
    bool is_replayed;  /* its bursts and holds are, which takes too long for all but the heaviest */
    double
        least_interval_s[RUN_KINDS]; /* of any other whose bursts overshoot its triggers; else 0 */
    double row_bytes;                /* its share of the table and its indexes, as observed */
    double packed_bytes; /* of those, if the live rows had no room between them; NaN is unknown */
    TableCost costs[GUESSES];
    double memory_factor; /* the log's index passes over the formula's */
    Usage observed;
} ModelTable;

typedef struct LeftOut {
    const Table *table;
    const char *why;
    double dead_per_s;
} LeftOut;

typedef struct Model {
    const ServerState *server;
    ServerState supposed_server; /* model_suppose makes `server` point here */
    double write_rate;           /* times the observed */
    Simulator *simulator;
    int major;
    double span_s; /* that the rates are from */
    double block_size, statistics_target, shared_buffers;
    double server_reads_per_s; /* pages, by all sessions */
    double worker_reads_per_s; /* and by autovacuum, where the server counts that */
    PageCosts charges;
    BufferCache caches[GUESSES];
    LIST(ModelTable) tables; /* those that were written, by id */
    LIST(LeftOut) left_out;  /* written too, but no setting decides what they get */
    Usage observed;
    double logged_share; /* of the I/O is that of runs like those in the log */
} Model;

/* It may have no tables. simulator_check tells whether reading failed. */
NEVER_NULL Model *model_new(Store *store, const ServerState *server);
void model_free(Model *model);

/* NULL if it has no such table. */
const ModelTable *model_find(const Model *model, int64_t relation_id);

/* What decides a table's runs. */
typedef struct Regime {
    TableRules rules;
    double naptime_s, memory_kb;
    double sharing; /* how many workers split the budget */
} Regime;

Regime model_regime(const Model *model, const ChangedSettings *changed, const ModelTable *table);

typedef struct Cycle {
    double interval_s[RUN_KINDS]; /* infinite for never */
    double passes;                /* over the indexes */
    double dead_tuples;           /* on average, if it was simulated; else 0 */
} Cycle;

/* By formula, where workers are free and the budget suffices. Fast enough for a search. */
Cycle model_cycle(const Model *model, const ModelTable *table, const Regime *regime);

/* Whether bursts or holds would make that wrong, with vacuums so far apart. */
bool model_is_uneven(const ModelTable *table, double interval_s);

/* By simulating the table alone, which replays those. */
Cycle model_cycle_alone(const Model *model, const ModelTable *table, const Regime *regime);

/* The kB with which a vacuum after so long reads the indexes once. */
double model_memory_kb(const Model *model, const ModelTable *table, double interval_s);

PageCosts model_pages(const Model *model, const ModelTable *table, Guess guess, RunKind kind,
                      const Cycle *cycle);
Usage model_usage(const Model *model, const ModelTable *table, Guess guess, const Cycle *cycle);

typedef struct Prediction {
    Cycle *cycles; /* in step with the model's tables */
    Usage total;
    double busy_workers, sharing;
} Prediction;

static inline bool prediction_is_always_busy(const Prediction *prediction)
{
    return prediction->busy_workers > 0.9;
}

/* By the simulator, in which runs wait for workers and share the budget. */
Prediction model_predict(const Model *model, const Change *changes, size_t count);
void prediction_free(Prediction *prediction);

/* Each fills one estimate for each quantity. */
void model_table_ranges(const Model *model, const ModelTable *table, const Cycle *cycle,
                        Estimate *estimates);
void model_total_ranges(const Model *model, const Prediction *prediction, Estimate *estimates);

/* The I/O to set against a limit: the likely one where runs were logged, else the range's top. */
double model_cautious_io(const Model *model, const Prediction *prediction);
