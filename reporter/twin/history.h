/* One table's samples, and what the files of twin/ make of them. */
#pragma once

#include "base/buffer.h"
#include "twin/twin.h"

#define PAGE_BYTES 8192
#define PAGE_ROOM 8168 /* less the header */

/*
 * One row or more. `writes` count from the first, across any reset of the counters. An insert that
 * was rolled back also counts as a delete.
 */
typedef struct TableHistory {
    const RelationSample *rows;
    Writes *writes;
    size_t count;
    double start_us;    /* the time of 0 s */
    double rolled_back; /* of the deletes */
} TableHistory;

/* Only TRUNCATE takes from n_ins_since_vacuum without a vacuum. */
bool was_truncated(const RelationSample *before, const RelationSample *after);

/* `at_s` has the time of each row. It borrows the rows. */
TableHistory table_history_new(const RelationSample *rows, const double *at_s, size_t count,
                               double start_us);
void table_history_free(TableHistory *history);

static inline Writes table_history_total(const TableHistory *history)
{
    return history->writes[history->count - 1];
}

/* Before the first row it goes by the mean rates, as far back as the counters reach. */
Writes table_history_at(const TableHistory *history, double at_us);

Writes table_history_between(const TableHistory *history, double from_us, double until_us);

/* Few points between which the writes are steady, from 0 to `period_s`, plus `backlog`. */
Pace table_history_pace(const TableHistory *history, Writes backlog, double period_s);

/*
 * What to add to the table's pace, so that it can start `lead_s` before the first sample and be as
 * far from its next vacuum as the original by then. Before 0 s, the pace is that of the period's
 * end.
 */
Writes pace_lead_in(const TwinTable *table, double lead_s);

/* All of `twin` but its names and its indexes. `toast` may be NULL. */
void shape_table(TwinTable *twin, const TableHistory *history, const TableHistory *toast,
                 double period_s, double cached_share);

/* `cached_share` of its pages would be in shared buffers, if all were used alike. */
Locality locality_fit(const TableHistory *history, double rows_per_page, double cached_share);

/* After shape_table. `first_pages` has each index's size at the first sample, or NaN. */
void indexes_shape(TwinTable *twin, const SampledTable *sample, const double *first_pages);

/* Appends what follows the table's name in CREATE INDEX, for the one at that place. */
void index_define(const TwinTable *table, size_t place, double shrink, Buffer *sql);
