/*
 * ANALYZE counts the all-visible pages anew, so relpages less relallvisible are then the pages that
 * the writes since the last vacuum have touched. This finds the simplest locality that explains
 * them.
 */
#include "simulate/simulated_table.h"
#include "twin/history.h"

#define LEAST_WRITES 20  /* for an ANALYZE to tell anything */
#define LEAST_S 3.0      /* since the vacuum, as the counters lag */
#define BETTER_BY 0.1    /* in the log of the pages, for a less simple locality to be taken */
#define SMALL_SHARE 0.25 /* of the table: a larger hot set is more likely a skew */
#define SKEW_SHARE 0.05  /* of the table, which a skew favours */
#define CLEARLY_LESS 0.5 /* than even writes would give */
#define NEARLY_ALL 0.8
#define LONGEST_RUN 4 /* pages: longer runs of neighbours touch about as many */
#define STEP 1.15     /* between the values that are tried */

typedef struct Point {
    Writes writes;
    double pages, touched;
} Point;

typedef struct Search {
    LIST(Point) points;
    double rows_per_page;
    Locality best, candidate;
    double best_error, candidate_error;
} Search;

static double touched_pages(Locality locality, const Point *point, double rows_per_page)
{
    const Writes *writes = &point->writes;
    double picks =
        writes->updated / locality.run_rows * (1 + (locality.run_rows - 1) / rows_per_page);
    double scattered = locality.deletes_are_scattered ? writes->deleted : 0;
    double filled = writes->inserted + known_or(writes->moved, 0) + writes->deleted - scattered;
    double local = fmin(filled / rows_per_page +
                            places_hit(locality.hot_pages, picks * (1 - locality.uniform_share)),
                        point->pages);
    return local + (1 - local / point->pages) *
                       places_hit(point->pages, picks * locality.uniform_share + scattered);
}

/* An ANALYZE soon after a vacuum says little, so each counts by its writes. */
static double error_of(const Search *search, Locality locality)
{
    Mean error = {0};
    FOR_EACH(point, search->points) {
        double weight = point->writes.updated + point->writes.deleted;
        double ratio =
            (touched_pages(locality, point, search->rows_per_page) + 1) / (point->touched + 1);
        mean_add(&error, weight * fabs(log(ratio)), weight);
    }
    return mean_of(error);
}

static void consider(Search *search, Locality locality)
{
    double error = error_of(search, locality);
    if (error < search->candidate_error) {
        search->candidate = locality;
        search->candidate_error = error;
    }
}

/* Ends one family of localities. */
static void choose(Search *search)
{
    if (search->candidate_error < search->best_error - BETTER_BY) {
        search->best = search->candidate;
        search->best_error = search->candidate_error;
    }
    search->candidate_error = INFINITY;
}

static void consider_hot_sets(Search *search, double most_pages, double run_rows)
{
    for (int step = 0; most_pages / pow(STEP, step) >= 1; step++)
        consider(search, (Locality){most_pages / pow(STEP, step), 0, .run_rows = run_rows});
}

/*
 * Writes before the first sample are extrapolated from the later pace. Use them only if that
 * sample's dead rows agree.
 */
static bool is_borne_out(const TableHistory *history, const RelationSample *row, Writes writes)
{
    if (row > history->rows)
        return true;
    Writes all = table_history_total(history);
    double dying_share =
        quotient(all.updated - all.hot + all.deleted, all.inserted + all.updated + all.deleted);
    double dead_then = row->n_dead_tup - row->n_mod_since_analyze * dying_share;
    return dead_then >= fmax((writes.updated - writes.hot + writes.deleted) / 2, LEAST_WRITES);
}

static void collect_points(Search *search, const TableHistory *history)
{
    for (const RelationSample *row = history->rows; row < history->rows + history->count; row++) {
        if (!(row->last_analyze_us > row->last_vacuum_us && row->relpages > 0) ||
            (row > history->rows && row->last_analyze_us == row[-1].last_analyze_us))
            continue;
        Point point = {table_history_between(history, row->last_vacuum_us, row->last_analyze_us),
                       row->relpages, row->relpages - row->relallvisible};
        if (point.writes.updated + point.writes.deleted >= LEAST_WRITES &&
            point.writes.at_s >= LEAST_S && point.touched >= 0 &&
            is_borne_out(history, row, point.writes))
            LIST_ADD(search->points) = point;
    }
}

/* Updates that fall anywhere must read the pages that are not cached. Queries only add to that. */
static double share_by_reads(const TableHistory *history, double cached_share)
{
    double reads = 0, updated = 0;
    for (size_t i = 1; i < history->count; i++) {
        const RelationSample *row = &history->rows[i], *former = row - 1;
        if (row->heap_blks_read >= former->heap_blks_read &&
            row->autovacuum_count == former->autovacuum_count &&
            row->autoanalyze_count == former->autoanalyze_count) {
            reads += row->heap_blks_read - former->heap_blks_read;
            updated += history->writes[i].updated - history->writes[i - 1].updated;
        }
    }
    double expected = updated * (1 - cached_share);
    return known_if(expected >= LEAST_WRITES, reads / expected);
}

/* The first update of a full page moves its row to another. */
static double share_by_moves(const TableHistory *history, double rows_per_page)
{
    const RelationSample *first = history->rows;
    Writes all = table_history_total(history);
    double earlier = -table_history_at(history, first->last_vacuum_us).updated;
    double with_room = first->fillfactor < 100
                           ? first->relpages
                           : fmax(first->relpages * rows_per_page - first->reltuples, 0);
    double full = fmax(first->relpages - with_room, 0) * exp(-earlier / first->relpages);
    double expected = places_hit(full, all.updated * full / first->relpages);
    return known_if(expected >= LEAST_WRITES, all.moved / expected);
}

/*
 * A scattered update leaves room on its page for the next, so about one a page moves between two
 * vacuums. A job that updates neighbours in one statement moves them all.
 */
static bool updates_neighbours(const TableHistory *history)
{
    const RelationSample *first = history->rows, *last = first + history->count - 1;
    Writes all = table_history_total(history);
    double cycles = 1 + fmax(last->autovacuum_count - first->autovacuum_count, 0);
    double scattered = cycles * places_hit(last->relpages, all.updated / cycles);
    return all.moved >= LEAST_WRITES && all.moved > NEARLY_ALL * all.updated &&
           scattered < CLEARLY_LESS * all.moved;
}

/* With no ANALYZE to go by, two other counters limit the share that can fall anywhere. */
static Locality assume(const TableHistory *history, double rows_per_page, double cached_share)
{
    if (updates_neighbours(history))
        return (Locality){0, 1, ceil(LONGEST_RUN * rows_per_page), .is_assumed = true};
    double share =
        fmin(share_by_reads(history, cached_share), share_by_moves(history, rows_per_page));
    return share < CLEARLY_LESS ? (Locality){SKEW_SHARE * fmax(history->rows->relpages, 1), share,
                                             1, .is_assumed = true}
                                : (Locality){0, 1, 1, .is_assumed = true};
}

Locality locality_fit(const TableHistory *history, double rows_per_page, double cached_share)
{
    const Locality uniform = {0, 1, .run_rows = 1};
    Search search = {.rows_per_page = rows_per_page, .best = uniform, .candidate_error = INFINITY};
    collect_points(&search, history);
    if (search.points.count == 0)
        return assume(history, rows_per_page, cached_share);
    double pages = search.points.items[search.points.count - 1].pages;
    search.best_error = error_of(&search, uniform);

    consider(&search, (Locality){0, 1, 1, .deletes_are_scattered = true});
    consider_hot_sets(&search, SMALL_SHARE * pages, 1);
    choose(&search);
    for (int percent = 1; percent < 100; percent++)
        consider(&search, (Locality){SKEW_SHARE * pages, percent / 100.0, .run_rows = 1});
    choose(&search);
    for (int run_rows = 1; run_rows <= LONGEST_RUN * rows_per_page; run_rows *= 2) {
        consider(&search, (Locality){0, 1, .run_rows = run_rows});
        consider_hot_sets(&search, pages, run_rows);
    }
    choose(&search);
    free(search.points.items);
    return search.best;
}
