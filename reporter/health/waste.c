#include "health/waste.h"

#include "base/slice.h"

#define WIDEST_RANGE 0.25 /* of the size */
#define STALE_SHARE 0.2   /* of the rows, replaced since the last ANALYZE */
#define STALE_WIDTH_FACTOR 1.5
#define COUNTERS_AGREE 0.02
#define MOST_INDEX_FACTOR 20 /* times the data that it indexes, for GIN and GiST */
#define SPARSEST_FACTOR 6    /* times the bytes of its entries, for GiST and SP-GiST */

const char *withheld_reason(Withheld withheld)
{
    return (const char *const[]){
        [NOT_WITHHELD] = NULL,
        [WITHHELD_UNCOUNTED] = "no vacuum or analyze on record",
        [WITHHELD_UNREAD] = "columns not sampled",
        [WITHHELD_ACCESS_METHOD] = "not a B-tree",
        [WITHHELD_PRIVILEGE] = "may not read statistics",
        [WITHHELD_NO_STATISTICS] = "no statistics",
        [WITHHELD_STALE_STATISTICS] = "stale statistics",
        [WITHHELD_WRITTEN_SINCE] = "many recent writes",
        [WITHHELD_VAGUE] = "range too wide",
    }[withheld];
}

bool waste_needs_toast_pages(const IndexSample *index)
{
    return index && (same_text(index->amname, "gin") || same_text(index->amname, "gist") ||
                     same_text(index->amname, "spgist"));
}

/* An unknown number stays so, and an unknown limit is none. */
/* An unknown number stays so, and `low` wins where the bounds cross. */
static double clamp_known(double number, double low, double high)
{
    return known_if(is_known(number), fmax(fmin(number, high), low));
}

static bool is_near(double a, double b, double share)
{
    return fabs(a - b) <= share * fmax(a, b);
}

/* Whether the counters go back to the table's making, as far as they can show. */
static bool counters_explain(const RelationSample *table, double tuples)
{
    return table->n_tup_ins > 0 &&
           fabs(table->n_tup_ins - table->n_tup_del - tuples) <= COUNTERS_AGREE * tuples;
}

/* A table's rows. `live` is unknown where its counters have been reset. */
typedef struct Counts {
    double live, most_live, dead;
    double written; /* rows that have needed new room since relpages was set */
} Counts;

static Counts count_rows(const RelationSample *table)
{
    Counts rows = {table->n_live_tup, NAN, known_or(table->n_dead_tup, 0), 0};
    /* A write that is reported only after the VACUUM that follows it counts twice. */
    if (counters_explain(table, table->reltuples) &&
        !is_near(rows.live, table->reltuples, 2 * COUNTERS_AGREE))
        rows.live = table->reltuples;
    else if (!is_known(fmax(table->last_vacuum_us, table->last_analyze_us)) &&
             !(table->reltuples >= 0 && counters_explain(table, table->reltuples))) {
        /* Before the reset, inserts may have come close to the trigger. */
        rows.most_live = known_if(table->reltuples >= 0, 1.2 * table->reltuples + 1000 + rows.live);
        rows.live = rows.written = NAN;
        return rows;
    }
    rows.most_live = rows.live;
    double added = rows.live - fmax(table->reltuples, 0);
    double since_analyze = table->n_mod_since_analyze + fmin(added, 0);
    double since_vacuum = rows.dead + added;
    double written = table->last_vacuum_us > known_or(table->last_analyze_us, 0)
                         ? fmax(since_vacuum, table->n_ins_since_vacuum)
                         : fmax(since_analyze, 0);
    if (rows.live == table->reltuples &&
        !is_known(fmax(table->last_vacuum_us, table->last_analyze_us)))
        written = table->n_tup_upd;
    double inserted = fmax(added, 0);
    double moving = 1 - known_or(quotient(table->n_tup_hot_upd, table->n_tup_upd), 0);
    rows.written = inserted + fmax(written - inserted, 0) * moving;
    return rows;
}

static bool is_toast_heap(WasteInput input)
{
    return !input.index && input.table->relkind == RELKIND_TOAST;
}

static bool uses_method(WasteInput input, const char *amname)
{
    return input.index && same_text(input.index->amname, amname);
}

/* samples.def gives tables and indexes the same columns. Format 2 has only the first. */
#define DENSITY_OF(row)                                                                            \
    ((Density){{(row)->tuples_per_page_low, (row)->tuples_per_page, (row)->tuples_per_page_high},  \
               known_or((row)->fewest_tuples_per_page, (row)->tuples_per_page),                    \
               (row)->most_tuples_per_page})

/* Rows to a page, and what keeps that from being better known. */
static Range choose_density(WasteInput input, double live, Withheld *doubt)
{
    const RelationSample *table = input.table;
    Density density = is_toast_heap(input) ? toast_density(input.block_bytes)
                      : input.index        ? DENSITY_OF(input.index)
                                           : DENSITY_OF(table);
    Range bounds = {density.fewest, NAN, density.most}, measured = density.measured;
    bool hidden = input.index ? input.index->statistics_hidden : table->statistics_hidden;
    double replaced = table->n_mod_since_analyze - fabs(live - fmax(table->reltuples, 0));
    bool is_other_method = input.index && !uses_method(input, "btree");
    *doubt = is_other_method && (!is_known(density.most) || measured.low <= density.fewest)
                 ? WITHHELD_ACCESS_METHOD
             : table->relkind == RELKIND_TOAST ? WITHHELD_VAGUE
             : !is_known(density.most)         ? WITHHELD_UNREAD
             : !is_known(measured.low) ? (hidden ? WITHHELD_PRIVILEGE : WITHHELD_NO_STATISTICS)
             : replaced > STALE_SHARE * live ? WITHHELD_STALE_STATISTICS
             : is_other_method               ? WITHHELD_ACCESS_METHOD
                                             : WITHHELD_VAGUE;
    if (!is_known(measured.low))
        return bounds;
    if (is_other_method)
        measured.high = density.most;
    /* Updates can make rows any width. Rows that only come and go stay much the same. */
    if (*doubt == WITHHELD_STALE_STATISTICS && table->n_tup_upd > STALE_SHARE * live)
        return bounds;
    double factor = *doubt == WITHHELD_STALE_STATISTICS ? STALE_WIDTH_FACTOR : 1;
    return (Range){clamp_known(measured.low / factor, bounds.low, bounds.high),
                   clamp_known(measured.likely, bounds.low, bounds.high),
                   clamp_known(measured.high * factor, bounds.low, bounds.high)};
}

/* What both ranges allow. If they disagree, `trusted` stands. */
static Range intersect(Range trusted, Range other)
{
    double low = fmax(trusted.low, other.low), high = fmin(trusted.high, other.high);
    return low > high
               ? trusted
               : (Range){low, clamp_known(known_or(other.likely, trusted.likely), low, high), high};
}

static Range refine_density(WasteInput input, Range density, Counts rows)
{
    const Measurement *found = input.measurement;
    if (!input.index) {
        double bytes = quotient(found->tuple_bytes, found->tuples);
        if (!is_known(bytes))
            return density;
        Range exact = heap_density((Range){bytes, bytes + 3.5, bytes + 7},
                                   known_or(input.table->fillfactor, 100), input.block_bytes);
        exact.low = fmax(exact.low - 0.5, 1); /* a few wide rows can leave more room */
        if (input.table->shrinks_in_rewrite)
            exact = (Range){exact.low, NAN, NAN};
        return intersect(exact, density);
    }
    /* Entries that vacuum has left behind look like any other, so statistics come first. */
    double entries = rows.live + rows.dead;
    double bytes = quotient(found->leaf_pages *
                                ((input.block_bytes - 40) * found->leaf_density_pct / 100 - 24),
                            entries);
    if (!(bytes > 0))
        return density;
    double likely = btree_density(bytes, input.index->fillfactor, input.block_bytes);
    Range exact = {likely / 1.04, likely, likely / (input.index->shrinks_in_rewrite ? 0.75 : 0.96)};
    if (!is_known(density.likely))
        return intersect(exact, density);
    exact.likely = NAN;
    return input.index->shrinks_in_rewrite ? intersect(density, exact) : density;
}

/* The most pages that a new GIN, GiST or SP-GiST index takes. `by_width` is from its entries. */
static double bound_by_data(WasteInput input, Counts rows, double by_width)
{
    const IndexSample *index = input.index;
    Waste table =
        waste_estimate((WasteInput){input.table, NULL, input.block_bytes, NAN, NAN, NULL});
    double data_pages =
        (table.size_bytes - table.bytes.low) / input.block_bytes + input.toast_pages;
    double looseness = uses_method(input, "gin") ? 1 : fmax(90 / index->fillfactor, 1);
    double by_data = MOST_INDEX_FACTOR * looseness * data_pages + 2 +
                     known_or(index->pending_list_limit_kb, 0) * 1024 / input.block_bytes;
    /* pg_stats has the width of a TOAST pointer, where the index has the value. */
    double by_type = 1.01 * rows.most_live / index->fewest_tuples_per_page + 4;
    double most = fmin(by_type, by_width + SPARSEST_FACTOR * looseness * input.toast_pages);
    return is_known(index->tuples_per_page_low) ? most : fmin(most, by_data);
}

/* The pages after a rewrite. */
static Range needed_pages(WasteInput input, Counts rows, Range density, double pages)
{
    const RelationSample *table = input.table;
    double fixed = input.index ? 2 : 0;
    Range needed = {fmax(0.99 * known_or(rows.live / density.high, 0) + fixed - 1, 0),
                    ceil(rows.live / density.likely) + fixed,
                    1.01 * (rows.most_live > 0 ? rows.most_live / density.low : rows.most_live) +
                        1.5 * fixed + 1};
    if (waste_needs_toast_pages(input.index))
        needed.high = bound_by_data(input, rows, needed.high);
    /* Each page was once filled by rows that the counters have seen. */
    if (!input.index && !is_known(density.likely) && !table->shrinks_in_rewrite &&
        is_known(density.high) && counters_explain(table, rows.live))
        needed.low = clamp_known(0.97 * pages * rows.live / (table->n_tup_ins + table->n_tup_upd),
                                 needed.low, needed.high);
    return needed;
}

static Counts count_entries(WasteInput input, Counts rows)
{
    if (!input.index || !input.index->is_partial)
        return rows;
    /* Any of the rows written since it was counted may belong to it. */
    double counted = known_if(input.index->reltuples >= 0, input.index->reltuples);
    double share = fmin(known_or(quotient(counted, input.table->reltuples), 1), 1);
    return (Counts){known_if(is_known(counted), rows.live * share),
                    fmin(1.1 * counted + 100 + rows.written, rows.most_live), rows.dead * share,
                    rows.written * share};
}

Waste waste_estimate(WasteInput input)
{
    if (input.index && input.index->is_abandoned) {
        double bytes = input.block_bytes * input.index->relpages;
        return (Waste){bytes,         {bytes, bytes, bytes},  .surely_free_bytes = bytes,
                       .tuples = NAN, .fewest_per_page = NAN, .width_is_known = true};
    }
    const Measurement *found = input.measurement;
    Counts rows = count_rows(input.table);
    Withheld doubt;
    Range density = choose_density(input, rows.live, &doubt);
    double measured_pages = !found ? NAN : input.index ? found->index_pages : found->pages;
    if (found && is_known(found->tuples))
        rows = (Counts){found->tuples, found->tuples, fmax(found->dead_tuples, rows.dead),
                        known_or(rows.written, 0)};
    rows = count_entries(input, rows);
    bool width_is_known = is_known(density.likely) || input.fullest > density.low;
    if (!is_known(density.likely) &&
        (!input.index || uses_method(input, "btree") || uses_method(input, "gist")))
        density.low = fmax(
            density.low, clamp_known(input.fullest / (input.index ? 1.08 : 1.06), 0, density.high));
    if (found && is_known(measured_pages))
        density = refine_density(input, density, rows);

    double pages =
        known_or(measured_pages, input.index ? input.index->relpages : input.table->relpages);
    double written = is_known(measured_pages) ? 0 : rows.written;
    /* Rows that are about as dense as the old ones. An index splits pages to take them. */
    double per_page =
        known_or(density.likely, fmax(density.low, quotient(input.table->reltuples, pages)));
    double most_pages =
        pages + (written > 0 ? written / per_page * (input.index ? 3 : 1) : written);
    Range needed = needed_pages(input, rows, density, pages);
    double size =
        clamp_known(known_or(needed.likely, needed.low) + known_or(rows.dead / density.likely, 0),
                    pages, known_or(most_pages, pages));
    /* Whatever their width, the rows that came after relpages was set take this much. */
    if (!input.index && !is_known(measured_pages) && pages < LEAST_ESTIMATED_PAGES)
        size =
            fmax(size, fmin(input.table->n_live_tup + rows.dead, input.table->n_ins_since_vacuum) /
                           known_or(density.likely, density.high));

    double low = fmax(pages - needed.high, 0);
    double high = clamp_known(known_or(most_pages - needed.low, size), low, size);
    double likely = clamp_known(
        known_or(size - needed.likely, high < 0.05 * size ? low : (low + high) / 2), low, high);
    Withheld withheld = !is_known(rows.live) ? WITHHELD_UNCOUNTED
                        : high - low <= WIDEST_RANGE * size && (is_known(density.high) || low > 0)
                            ? NOT_WITHHELD
                        : doubt == WITHHELD_VAGUE && most_pages - pages > WIDEST_RANGE * size / 2
                            ? WITHHELD_WRITTEN_SINCE
                            : doubt;
    double block = input.block_bytes;
    double dead_pages = rows.dead > 0 ? known_or(rows.dead / density.low, 0) : 0;
    return (Waste){
        block * round(size),
        {block * floor(low), known_if(!withheld, block * round(likely)),
         block * fmin(ceil(high), round(size))},
        withheld,
        block * floor(fmax(low - dead_pages, 0)),
        known_or(rows.live, known_if(input.table->reltuples >= 0, input.table->reltuples)),
        density.low,
        width_is_known,
        doubt == WITHHELD_ACCESS_METHOD &&
            (!is_known(density.high) || (low == 0 && input.toast_pages != 0)),
        found && is_known(measured_pages + found->tuples)};
}

/* An update clears the bits of up to two pages. The likely share takes writes to be scattered. */
Range all_visible_share(const RelationSample *table, double pages)
{
    double visible = smaller(table->relallvisible, table->relpages);
    if (!is_known(visible) || !(pages > 0))
        return UNKNOWN_RANGE;
    double dead = known_or(table->n_dead_tup, 0);
    return (Range){fmax(visible - 2 * dead, 0) / pages,
                   visible * exp(-dead / fmax(table->relpages, 1)) / pages, visible / pages};
}
