/*
 * A server at its latest sample. Rates and shares are over that sample's window: the samples of the
 * hour before it, back to the last restart at most. An unknown number is NaN.
 */
#pragma once

#include "autovacuum/table_rules.h"
#include "base/number.h"
#include "model/samples.h"
#include "state/log.h"

#define SAMPLES_WINDOW_S 3600

typedef struct Measurement Measurement;
typedef struct Table Table;

/* The first trigger that a table is past. */
typedef enum DueBy {
    NOT_DUE,
    DUE_BY_AGE,
    DUE_BY_MULTIXACT_AGE,
    DUE_BY_DEAD_ROWS,
    DUE_BY_INSERTS,
} DueBy;

/* NULL for NOT_DUE. */
const char *due_by_name(DueBy due_by);

typedef struct SampledTable {
    RelationSample row;
    int64_t start_id;     /* the sample from which its counters compare */
    int64_t start_row_id; /* that of its row then */
    double observed_s;    /* from there on */
    double dead_per_s, hot_per_s, inserts_per_s;
    double xid_age, multixact_age;
    LIST(IndexSample) indexes; /* by name */
    /* Only under --exact: the table's, and then each index's. */
    const Measurement *measurements;

    /* Set by samples_judge. */
    TableRules rules; /* not `enabled` for a temporary table */
    double dead_threshold, insert_threshold, analyze_threshold;
    DueBy due_by; /* whether autovacuum is enabled or not */
    bool analyze_due;
    double live_tuples, dead_bytes;      /* the second is the dead rows' share of its pages */
    bool dead_rows_harm;                 /* by dead_rows_are_harmful */
    double partitions, partition_tuples; /* below a root, or a parent by inheritance */
    double toast_pages;                  /* at least */
    bool in_use;                         /* a vacuum or an analyze of it is running */
    bool being_vacuumed;                 /* a vacuum is */
    double oldest_run_us;                /* when the first of those began */
    double vacuum_attempts; /* that the polls saw begin since its last finished vacuum */
    bool held;              /* a holder surely keeps its dead rows */
    bool held_through_vacuum;
    bool in_reach; /* of a lasting holder; known only past its trigger */
    /* Autovacuum goes by this. row.n_dead_tup is without the rows that a rewrite has removed. */
    double dead_counter;
} SampledTable;

static inline bool is_due_by_age(const SampledTable *table)
{
    return table->due_by == DUE_BY_AGE || table->due_by == DUE_BY_MULTIXACT_AGE;
}

static inline double table_age(const SampledTable *table, IdKind kind)
{
    return kind == ID_TRANSACTION ? table->xid_age : table->multixact_age;
}

static inline double written_in_window(const SampledTable *table)
{
    return (table->dead_per_s + table->hot_per_s + table->inserts_per_s) * table->observed_s;
}

/* One is running, or autovacuum should start one within a naptime. */
static inline bool vacuum_is_coming(const SampledTable *table)
{
    return table->being_vacuumed || is_due_by_age(table) ||
           (table->due_by != NOT_DUE && table->rules.enabled);
}

typedef struct SampledDatabase {
    DatabaseSample row;
    double xid_age, multixact_age, xids_left, multixacts_left;
    double xid_left_s, multixact_left_s; /* until the server refuses writes, at the window's pace */
} SampledDatabase;

/* A vacuum or an analyze that the window's polls found, as it was last seen. */
typedef struct PolledRun {
    int64_t server_id, relation_id, pid;
    bool is_analyze, is_running;
    double automatic, wraparound; /* 1, 0, or NaN if the role may not see it */
    double started_us, elapsed_s, polls, asleep_share;
    double scan_left_s; /* for the heap scan alone, which is often only half of a vacuum */
    double heap_blks_total, index_vacuum_count;
    double still_s; /* for so long, every poll has found the same counters and the same wait */
    const char *phase, *wait_type, *wait_event;
} PolledRun;

/* How long it will have taken in the end, at least. */
static inline double least_duration_s(const PolledRun *run)
{
    return run->elapsed_s + known_or(run->scan_left_s, 0);
}

/* As in model/samples.def. */
typedef enum WaitPart {
    PART_VACUUM,
    PART_WAITER,
    PART_BEHIND,
    PART_HOLDER,
    PART_READER,
} WaitPart;

/* A process that vacuums or analyzes at the latest sample, or a session around one. */
typedef struct Party {
    WaitSample row;
    WaitPart part;
    int64_t server_id;
    double transaction_s, waited_s;
} Party;

typedef enum HolderKind {
    HOLDER_SESSION,
    HOLDER_PREPARED,
    HOLDER_SLOT,
    HOLDER_STANDBY,
    HOLDER_SETTING,
    HOLDER_READER, /* an instance of an Aurora cluster */
} HolderKind;

/* Work that holds the horizon for less than this is normal. */
#define PASSING_HOLD_S 120

/* Someone who holds the xmin horizon. */
typedef struct Holder {
    HorizonSample row;
    int64_t server_id;
    double xid_age, catalog_xid_age;
    HolderKind kind;

    /* Over the window. */
    bool holds_all_databases;    /* a standby inherited its xmin */
    const char *other_databases; /* where sessions did, one to a line */
    double catalog_seen_us;      /* the first sample with this catalog_xmin */
    double former_lag_s;         /* the most that it lagged before it last advanced, if it has */

    /* Set by holders_judge. */
    double oldest_age;
    double held_age;    /* of its catalog_xmin if catalogs_only, and else of its xmin */
    double held_s;      /* since its transaction began, or else since the samples passed its xmin */
    double usual_s;     /* how long a holder of its kind may stand still in normal work */
    double paced_s;     /* how long the pace of transactions says that it has, in a short window */
    double likely_s;    /* held_s, or by the pace if it began before the samples; NaN without one */
    bool catalogs_only; /* it is judged by its catalog_xmin */
    bool idle;          /* it is doing nothing that would end the hold */
    bool lasting;       /* more than the passing xmin that any statement or standby has */
    bool unproven;      /* lasting only in that it stood still for a window shorter than usual_s */
    bool harms;         /* the rows below are many, or it has kept them for long */
    bool worst_vacuumed_since;
    const Table *worst;             /* of the tables whose dead rows it keeps, or may keep */
    double kept_tuples, kept_bytes; /* in all of them */
    double held_tables;             /* those whose rows it surely keeps */
} Holder;

/* schemas/scope/sample.sql explains the members. */
typedef struct Samples {
    ServerSample latest;
    double first_us, window_s, xids_per_s, multixacts_per_s, members_used_pct;
    double window_polled_s, busy_workers, saturated_share;
    LIST(SampledDatabase) databases;
    LIST(PolledRun) runs;
    LIST(Party) parties; /* after each vacuum come those around it, the longest waiting first */
    LIST(Holder) holders;
} Samples;

/* The polls mostly found no worker free. */
static inline bool workers_were_saturated(const Samples *samples)
{
    return samples->saturated_share > SATURATED_SHARE;
}
