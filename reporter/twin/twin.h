/*
 * A twin: made-up tables and writes that load vacuum as a sampled server's do. It holds names,
 * sizes and counts, and no value. Times are the server's seconds since the first sample that it is
 * from.
 */
#pragma once

#include "simulate/simulate.h"

/* Rows written so far. */
typedef struct Writes {
    double at_s, inserted, updated, deleted;
    double hot, moved; /* of the updates; the second to another page, and NaN before 16 */
} Writes;

typedef LIST(Writes) Pace;

/* Where in a table the writes fall. schemas/twin/setup-head.sql explains the members. */
typedef struct Locality {
    double hot_pages, uniform_share, run_rows;
    bool deletes_are_scattered;
    bool is_assumed; /* the samples do not show it */
} Locality;

typedef struct TwinIndex {
    const char *amname;
    double pages, entries; /* at the first sample */
    double last_pages;     /* for as many entries, at the last */
    double row_share;      /* below 1 for a partial one */
    double entry_bytes; /* for a row; less than a tuple's least where a B-tree merges duplicates */
    double key_groups;  /* as in model/samples.def; NaN for random keys */
    bool is_unique, key_changes;
    double fastupdate, pending_list_limit_kb;
} TwinIndex;

typedef struct TwinTable {
    const Table *table, *toast; /* the second may be NULL */
    int database;               /* from 1 */
    double rows, free_rows;     /* at its last vacuum */
    double row_bytes, rows_per_page, frozen_share;
    double kept_rows; /* the oldest, which no delete takes */
    bool free_is_spread;
    Locality locality;
    double counter_share;
    double toast_every, toast_bytes, toast_share; /* the first is 0 without TOAST */
    LIST(TwinIndex) indexes;                      /* the first, if any, finds rows by their id */
    Pace pace;                                    /* the rows since that vacuum, from 0 s on */
    LIST(double) truncated_s;
    double dead_row_bytes; /* with its index entries */
    double bytes;          /* with its indexes and TOAST */

    /* What the samples saw of it and its TOAST table. */
    double vacuums, mean_dead_tuples;
    double cycle_s; /* about the time between its vacuums for dead rows; NaN if it has none */
    double insert_threshold;
    bool is_vacuumed_by_hand;
} TwinTable;

typedef struct TwinHold {
    int database;
    double from_s, until_s; /* the second is infinite if it never ended */
} TwinHold;

/* Both are 1 or more. */
typedef struct TwinScale {
    double shrink, speed_up;
} TwinScale;

typedef struct Twin {
    const ServerState *server;
    LIST(const char *) databases; /* those with writes */
    LIST(TwinTable) tables;       /* those with writes */
    LIST(const Table *) idle;     /* the others of those databases */
    LIST(TwinHold) holds;
    int holders; /* the sessions that it takes to replay those */
    double period_s, xids_per_s, checkpoint_s, unread_databases;
    TwinScale scale;    /* no figure above is scaled */
    ChangeList planned; /* a rehearsal's; borrowed */
} Twin;

/*
 * From the samples of the one server in the store's scope, which must outlive the twin. Fails if
 * they are too few, and says how long to watch. Call twin_free in any case.
 */
bool twin_read(Store *store, Twin *twin, Error *error);
void twin_free(Twin *twin);

/* The database's number in the twin; 0 if it has none. */
int twin_database(const Twin *twin, const char *name);

/* In the whole period. */
static inline Writes twin_writes(const TwinTable *table)
{
    const Writes *first = table->pace.items, *last = &first[table->pace.count - 1];
    return (Writes){last->at_s, last->inserted - first->inserted, last->updated - first->updated,
                    .deleted = last->deleted - first->deleted};
}

/* Over all tables, and not scaled. */
typedef struct TwinTotals {
    double bytes, growth_bytes_per_s;
    double entries;               /* rows and index entries to load */
    double rows_per_s, wal_per_s; /* the second in bytes, without page images */
    double vacuums, mean_dead_tuples;
    double cycle_s;                /* of the tables that hold most of the dead rows */
    double assumed_tables;         /* those whose assumed locality matters */
    const TwinTable *most_assumed; /* the largest of them, or NULL */
    double hand_vacuumed_tables;
} TwinTotals;

TwinTotals twin_totals(const Twin *twin);
