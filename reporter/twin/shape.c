/* A twin's table from the original's samples: its rows, their width, its TOAST and its backlog. */
#include "health/layout.h"
#include "twin/history.h"

enum {
    NARROWEST_ROW_BYTES = 40, /* the header, and the three columns that each twin has */
    LINE_POINTER_BYTES = 4,
    CHUNK_BYTES = 1996, /* TOAST_MAX_CHUNK_SIZE */
    CHUNK_OVERHEAD_BYTES = 40,
    LAPS = 10,     /* of the period, which a run seldom exceeds */
    FEW_PAGES = 8, /* so few are mostly room, whatever the rows' width */
};

static double counted_us(const RelationSample *row)
{
    return fmax(row->last_vacuum_us, row->last_analyze_us);
}

/*
 * The live rows at the first sample. n_live_tup can be far off after a vacuum, so it goes by the
 * first reltuples that was counted since, or else by the one before.
 */
static double first_rows(const TableHistory *history)
{
    const RelationSample *first = history->rows;
    for (const RelationSample *row = first + 1; row < first + history->count; row++)
        if (counted_us(row) > known_or(counted_us(first), 0) && row->reltuples >= 0) {
            Writes since = table_history_at(history, counted_us(row));
            return fmax(row->reltuples - since.inserted + since.deleted, 0);
        }
    if (!is_known(counted_us(first)) || !(first->reltuples > 0))
        return fmax(first->n_live_tup, first->reltuples);
    Writes since = table_history_at(history, counted_us(first));
    return fmax(first->reltuples + clamp(since.deleted - since.inserted,
                                         -first->n_mod_since_analyze, first->n_mod_since_analyze),
                0);
}

/*
 * pg_stats gives a range, and a table that lies within it has no room to spare. Without that, the
 * pages have held the live rows, and at most the dead ones too: pruning frees some of those. A
 * table of few pages is pruned only when they are full.
 */
static double rows_per_page(const TableHistory *history)
{
    const RelationSample *last = &history->rows[history->count - 1];
    double live = 0, dead = 0;
    for (const RelationSample *row = history->rows; row <= last; row++) {
        live = fmax(live, quotient(row->reltuples, row->relpages));
        dead = fmax(dead, quotient(row->n_dead_tup, last->relpages));
    }
    if (last->tuples_per_page > 0)
        return live >= last->tuples_per_page_low ? fmin(live, last->tuples_per_page_high)
                                                 : last->tuples_per_page;
    double likely = fmax(live, quotient(fmax(last->reltuples, 0), last->relpages) +
                                   (last->relpages <= FEW_PAGES ? dead : fmin(dead, live) / 2));
    return likely > 0 ? clamp(likely, last->fewest_tuples_per_page, last->most_tuples_per_page)
                      : INFINITY;
}

static void shape_rows(TwinTable *twin, const TableHistory *history)
{
    const RelationSample *first = history->rows;
    double fillfactor = known_or(first[history->count - 1].fillfactor, 100);
    double slot_bytes =
        (PAGE_ROOM - PAGE_BYTES * (1 - fillfactor / 100)) / fmax(round(rows_per_page(history)), 1);
    twin->row_bytes = fmax(8 * floor((slot_bytes - LINE_POINTER_BYTES) / 8), NARROWEST_ROW_BYTES);
    Range bytes = {twin->row_bytes, twin->row_bytes, twin->row_bytes};
    twin->rows_per_page = heap_density(bytes, fillfactor, PAGE_BYTES).likely;
    twin->free_rows = first->reltuples >= 0
                          ? fmax(first->relpages * twin->rows_per_page - first->reltuples, 0)
                          : 0;
    twin->frozen_share = known_or(smaller(quotient(first->relallfrozen, first->relpages), 1), 1);
}

/* The writes that would leave the first sample's counters. Pruned HOT versions are not in those. */
static Writes backlog_of(const TableHistory *history, double rows)
{
    const RelationSample *first = history->rows;
    Writes all = table_history_total(history);
    Writes since = table_history_between(history, first->last_vacuum_us,
                                         history->start_us + 1e6 * history->writes->at_s);
    double written = all.updated + all.deleted, dead = first->n_dead_tup;
    Writes backlog = {.inserted = first->n_ins_since_vacuum, .deleted = dead};
    if (written > 0) {
        double count = clamp(since.updated + since.deleted, dead,
                             fmin(quotient(dead * written, written - all.hot), dead + rows));
        backlog.updated = count * all.updated / written;
        backlog.deleted = count * all.deleted / written;
    }
    backlog.inserted = fmin(backlog.inserted, rows + backlog.deleted);
    return backlog;
}

/* A value gets enough chunks that replacing one on each write gives the sampled chunk deletes. */
static void shape_toast(TwinTable *twin, const TableHistory *history, const TableHistory *toast,
                        double rows)
{
    const RelationSample *last = &toast->rows[toast->count - 1];
    Writes own = table_history_total(history), its = table_history_total(toast);
    double chunks = first_rows(toast) + its.inserted - its.deleted;
    double chunks_per_row = known_or(quotient(chunks, rows + own.inserted - own.deleted),
                                     known_or(quotient(its.inserted, own.inserted), 0));
    if (!(chunks_per_row > 0) || its.inserted + its.deleted + chunks < 1)
        return;
    /* A value is moved out only from a row of over a chunk's size, so few have a single chunk. */
    double least = fmax(2, ceil(quotient(its.deleted, own.updated + own.deleted) - 0.1));
    twin->toast_every = clamp(ceil(least / chunks_per_row - 0.1), 1, 1e9);
    double each = fmax(round(twin->toast_every * chunks_per_row), least);
    double mean_bytes =
        quotient(PAGE_ROOM * last->relpages, fmax(last->reltuples, 0)) - CHUNK_OVERHEAD_BYTES;
    twin->toast_bytes = round(clamp(each * known_or(mean_bytes, CHUNK_BYTES),
                                    (each - 1) * CHUNK_BYTES + 1, each * CHUNK_BYTES));
    double replaced = its.deleted / each - own.deleted / twin->toast_every;
    twin->toast_share = clamp(known_or(quotient(replaced, own.updated), 0), 0, 1);
    twin->bytes += rows / twin->toast_every * twin->toast_bytes;
}

static void observe_vacuums(TwinTable *twin, const TableHistory *history)
{
    Mean dead = {0};
    for (size_t i = 1; i < history->count; i++) {
        const RelationSample *row = &history->rows[i], *former = row - 1;
        double seconds = history->writes[i].at_s - history->writes[i - 1].at_s;
        mean_add(&dead, seconds * (row->n_dead_tup + former->n_dead_tup) / 2, seconds);
        if (row->unbroken_since_id != former->unbroken_since_id)
            continue;
        twin->vacuums += row->autovacuum_count - former->autovacuum_count;
        twin->is_vacuumed_by_hand |= row->vacuum_count > former->vacuum_count;
    }
    twin->mean_dead_tuples += known_or(mean_of(dead), 0);
}

/* Between that row and the one before: when the inserts began that it has since. */
static double truncation_s(const TableHistory *history, size_t i)
{
    const Writes *writes = &history->writes[i];
    double share =
        quotient(history->rows[i].n_ins_since_vacuum, writes->inserted - writes[-1].inserted);
    return writes->at_s - (writes->at_s - writes[-1].at_s) * clamp(known_or(share, 0.5), 0.01, 1);
}

/*
 * True where most deletes are rolled-back inserts, and in a catalog, whose rows for temporary
 * tables come and go.
 */
static bool deletes_take_new_rows(const TableHistory *history)
{
    return history->rows->oid < FIRST_USER_OID ||
           history->rolled_back > table_history_total(history).deleted / 2;
}

/* The oldest rows, which no delete needs to take in LAPS periods. */
static double spared_rows(const TwinTable *twin)
{
    double fewest = twin->rows;
    FOR_EACH(writes, twin->pace)
        fewest = fmin(fewest, twin->rows + writes->inserted - writes->deleted);
    Writes all = twin_writes(twin);
    return fmax(fewest - LAPS * fmax(all.deleted - all.inserted, 0), 0);
}

void shape_table(TwinTable *twin, const TableHistory *history, const TableHistory *toast,
                 double period_s, double cached_share)
{
    Writes all = table_history_total(history);
    double rows = first_rows(history);
    /* Updates need a row, and deletes must not run out of them. */
    for (const Writes *writes = history->writes; writes < history->writes + history->count;
         writes++)
        rows = fmax(rows, writes->deleted - writes->inserted + (all.updated > 0));
    shape_rows(twin, history);
    Writes backlog = backlog_of(history, rows);
    twin->rows = round(rows - backlog.inserted + backlog.deleted);
    twin->pace = table_history_pace(history, backlog, period_s);
    twin->locality = locality_fit(history, twin->rows_per_page, cached_share);
    twin->free_is_spread =
        twin->locality.deletes_are_scattered ||
        (all.updated * twin->locality.uniform_share > all.deleted + all.inserted &&
         twin->locality.run_rows < twin->rows_per_page);
    /* An update that left its page could not be HOT, whatever it changed. */
    twin->counter_share =
        clamp(known_or(quotient(all.hot, all.updated - known_or(all.moved, 0)), 0), 0, 1);
    twin->bytes = ceil((rows + twin->free_rows) / twin->rows_per_page) * PAGE_BYTES;
    twin->dead_row_bytes = twin->row_bytes + LINE_POINTER_BYTES;
    for (size_t i = 1; i < history->count; i++)
        if (was_truncated(&history->rows[i - 1], &history->rows[i]))
            LIST_ADD(twin->truncated_s) = truncation_s(history, i);
    if (deletes_take_new_rows(history) && twin->truncated_s.count == 0) {
        twin->kept_rows = spared_rows(twin);
        twin->locality.deletes_are_scattered = false;
    }
    observe_vacuums(twin, history);
    if (toast) {
        shape_toast(twin, history, toast, rows);
        observe_vacuums(twin, toast);
    }
}
