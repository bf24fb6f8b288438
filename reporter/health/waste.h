/*
 * Waste is what VACUUM FULL or REINDEX would give back. It is estimated from a sample alone, which
 * takes no lock on the table: docs/accuracy.md says how well. An unknown number is NaN.
 */
#pragma once

#include "health/layout.h"
#include "model/samples.h"

/* Smaller objects are neither estimated nor listed. */
#define LEAST_ESTIMATED_PAGES 32

/* Why an estimate is too vague to be given. Its bounds still hold. */
typedef enum Withheld {
    NOT_WITHHELD,
    WITHHELD_UNCOUNTED,
    WITHHELD_UNREAD,
    WITHHELD_ACCESS_METHOD,
    WITHHELD_PRIVILEGE,
    WITHHELD_NO_STATISTICS,
    WITHHELD_STALE_STATISTICS,
    WITHHELD_WRITTEN_SINCE,
    WITHHELD_VAGUE,
} Withheld;

/* NULL for NOT_WITHHELD. */
const char *withheld_reason(Withheld withheld);

/* What pgstattuple and pg_visibility found. */
typedef struct Measurement {
    double pages, tuples, dead_tuples, tuple_bytes, all_visible_pages; /* of a table */
    double index_pages, leaf_pages, leaf_density_pct;
} Measurement;

#define NO_MEASUREMENT ((Measurement){NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN})

typedef struct WasteInput {
    const RelationSample *table;
    const IndexSample *index; /* NULL for the table itself */
    double block_bytes;
    double fullest;                 /* the most rows to a page that it has been seen to hold */
    double toast_pages;             /* of the table's TOAST table */
    const Measurement *measurement; /* may be NULL */
} WasteInput;

typedef struct Waste {
    double size_bytes; /* with what has probably been added since relpages was set */
    Range bytes;       /* `likely` is unknown if it is withheld */
    Withheld withheld;
    double surely_free_bytes; /* the lower bound, without the dead rows that wait for vacuum */
    double tuples;
    double fewest_per_page; /* the lower bound rests on this */
    bool width_is_known;    /* that is more than the types alone allow */
    bool is_unbounded;      /* not a B-tree, and the lower bound shows only extreme cases */
    bool is_measured;
} Waste;

Waste waste_estimate(WasteInput input);

/* For other objects, toast_pages is not read. `index` may be NULL. */
bool waste_needs_toast_pages(const IndexSample *index);

/* The share of a table's pages that are all-visible. */
Range all_visible_share(const RelationSample *table, double pages);
