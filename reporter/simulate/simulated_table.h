/*
 * One table as autovacuum sees it: counters that rise, steadily or in bursts, triggers that make it
 * due, and runs that set the counters back.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "autovacuum/table_rules.h"
#include "simulate/recurrence.h"

/* A vacuum skips no shorter run of pages (SKIP_PAGES_THRESHOLD in the server's vacuumlazy.c). */
#define SKIPPED_RUN_PAGES 32

/* Each run also visits about this many cached pages of the catalogs. */
#define CATALOG_PAGES 150

/* An analyze reads this many pages for each unit of the statistics target (analyze.c). */
#define SAMPLE_PAGES_PER_TARGET 300
#define USUAL_STATISTICS_TARGET 100

/* A busy session reports its writes about once a second (PGSTAT_MIN_INTERVAL). */
#define REPORTING_S 1.0

/* Rows a second. */
typedef struct WriteRates {
    double dying;    /* dead until a vacuum: deleted, rolled back, or updated without HOT */
    double hot;      /* dead until a query prunes their page */
    double inserted; /* as n_ins_since_vacuum counts them */
    double modified; /* as n_mod_since_analyze does */
    double growth;   /* of the live rows; may be negative */
} WriteRates;

typedef struct TableCounters {
    double reltuples, live, dead, inserted, modified;
    double hot_updates; /* since the last vacuum; `dead` leaves out what remains of them */
    double at_s;        /* on the clock of the table's bursts and holds */
    double age[ID_KINDS];
    double unfrozen_pages; /* that only an aggressive vacuum is sure to read */
} TableCounters;

typedef struct SimulatedTable {
    size_t database;                /* numbered from 0 */
    bool is_toast, is_pg_statistic; /* neither is ever analyzed */
    bool only_load;                 /* it takes up workers, but nobody asks for its own outcome */
    bool whole_cycles;              /* a vacuum ended at from_s and at until_s, as in a log */
    bool vacuums_advance_age;       /* ordinary ones too, as they skip no unfrozen page */
    double pages, index_pages, unfrozen_share;
    TableRules rules;
    WriteRates rates; /* on average */
    Bursts bursts;
    HeldTimes holds;
    double ids_per_s[ID_KINDS];
    double hot_level; /* the number of dead HOT versions at which pruning keeps pace */
    double cost_per_page, work_s_per_page; /* of the pages that the functions below count */
    double analyze_pages;                  /* at that cost, if it is known; else 0 */
    double from_s, until_s;                /* when it takes part in a replay */
    TableCounters counters;                /* at from_s */
} SimulatedTable;

/* How many of `places` are hit at least once by `throws` at random. */
double places_hit(double places, double throws);

/* Multiplies its writes, and the ids that the server uses. */
void simulated_scale_writes(SimulatedTable *table, double factor);

/* n_dead_tup. */
double simulated_dead_tuples(const SimulatedTable *table, const TableCounters *counters);

void simulated_write(const SimulatedTable *table, TableCounters *counters, double seconds);

/*
 * Seconds until the counters pass a trigger or an age limit: 0 if they have, and infinite if they
 * never will.
 */
double simulated_vacuum_due_s(const SimulatedTable *table, const TableCounters *counters,
                              int major);
double simulated_analyze_due_s(const SimulatedTable *table, const TableCounters *counters);

/* The same for the age limits alone: the table's, or those at which its database is preferred. */
double simulated_forced_due_s(const SimulatedTable *table, const TableCounters *counters);
double simulated_preferred_due_s(const SimulatedTable *table, const TableCounters *counters);

/* Whether a vacuum now would read every page that is not frozen. */
bool simulated_is_aggressive(const SimulatedTable *table, const TableCounters *counters);

/* The highest of its counters and ages over their triggers. From 19 a worker goes by this. */
double simulated_score(const SimulatedTable *table, const TableCounters *counters, int major);

/* The time after which its bursts and its holds have all come round; 0 without either. */
double simulated_period_s(const SimulatedTable *table);

/* How often a vacuum of that many dead rows fills its memory, and so reads the indexes. */
double simulated_index_passes(const SimulatedTable *table, double dead);

/* The pages that a run would visit, with a number added for the catalogs that every run reads. */
double simulated_vacuum_pages(const SimulatedTable *table, const TableCounters *counters);
double simulated_analyze_pages(const SimulatedTable *table);

/* What a run that has just ended does to the counters. Returns the dead rows that they now omit. */
double simulated_end_vacuum(const SimulatedTable *table, TableCounters *counters,
                            double duration_s);
void simulated_end_analyze(TableCounters *counters, double omitted);
