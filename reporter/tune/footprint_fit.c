#include "tune/footprint_fit.h"

#define LOCAL_SHARE 0.5   /* of the pages that writes at random would have hit */
#define SPREAD_SHARE 0.25 /* a larger region is taken to lie all over its table */
#define NEARLY_ALL 0.9

/* How far the other two guesses lie from the likely one. */
#define REGION_DOUBT 1.5
#define UNSEEN_REGION_DOUBT 20.0

enum {
    BISECTIONS = 20
};

/* Sets a member that the pages rise with. */
static void solve(Footprint *footprint, double *member, double low, double high, Sighting seen)
{
    for (int i = 0; i < BISECTIONS; i++) {
        *member = sqrt(low * high);
        *(seen.pages_in_time(footprint, seen.seconds) < seen.pages ? &low : &high) = *member;
    }
}

/*
 * Popular rows that lie all over the table fit no region: the longer the time, the more pages the
 * rare writes reach. So the region is taken larger, and fewer of the writes to find a new page.
 */
static void spread_out(Footprint *footprint, Sighting seen, Guess guess)
{
    double region = footprint->region, rows = footprint->written_rows;
    footprint->extent = footprint->pages;
    footprint->region = by_guess(guess, sqrt(region * footprint->pages), region, footprint->pages);
    double dying_share = known_or(quotient(footprint->dying_rows, rows), 0);
    double *fitted = seen.pages_in_time == footprint_dead_pages ? &footprint->dying_rows
                                                                : &footprint->written_rows;
    if (*fitted <= 0 || region > NEARLY_ALL * footprint->pages)
        return;
    double former = *fitted;
    solve(footprint, fitted, former / 1e4, former, seen);
    footprint->written_rows = rows * *fitted / former;
    footprint->dying_rows = footprint->written_rows * dying_share;
}

static void fit_region(Footprint *footprint, const ModelTable *table, Sighting seen, Guess guess)
{
    solve(footprint, &footprint->region, 1, footprint->pages, seen);
    double scanned = table->evidence.logged[RUN_VACUUM].scanned_pages;
    bool is_spread = is_known(scanned) && seen.pages_in_time == footprint_dead_pages
                         ? scanned > NEARLY_ALL * footprint->pages
                         : footprint->region > SPREAD_SHARE * footprint->pages;
    if (is_spread)
        spread_out(footprint, seen, guess);
    else
        footprint->region =
            fmin(footprint->region * by_guess(guess, 1, 1 / REGION_DOUBT, REGION_DOUBT),
                 footprint->pages);
    if (!is_spread && is_known(scanned) && footprint->written_rows > 0)
        solve(footprint, &footprint->extent, footprint->region, footprint->pages,
              (Sighting){footprint_scanned_pages, scanned, seen.seconds});
}

/* A TOAST table's chunks die with the rows of its owner. NULL for another table. */
static const ModelTable *written_owner(const Model *model, const ModelTable *table)
{
    const Table *owner = table->forecast->owner;
    return owner ? model_find(model, owner->id) : NULL;
}

static double replaced_per_s(const ModelTable *table)
{
    return table->steady.rates.dying + table->steady.rates.hot;
}

/* Where nothing shows it, deletes are taken to go in heap order, and updates to fall anywhere. */
static bool is_mostly_deleted(const ModelTable *table, const ModelTable *owner)
{
    return owner ? owner->evidence.deleted_per_s > replaced_per_s(owner) / 2
                 : table->evidence.deleted_per_s > table->steady.rates.dying / 2;
}

/* New rows fill the gaps that deletes have left all over. A value's chunks lie side by side. */
static Footprint with_scattered_writes(Footprint footprint, double refilling, double rows_per_write,
                                       double rows_per_page)
{
    footprint.changed_pages -= refilling / rows_per_page;
    footprint.adjacent = 1 + (rows_per_write - 1) / rows_per_page;
    double pages_per_row = footprint.adjacent / rows_per_write;
    footprint.dying_rows *= pages_per_row;
    footprint.written_rows = (footprint.written_rows + refilling) * pages_per_row;
    return footprint;
}

/* Deletes empty pages in heap order, and updates follow the inserts. */
static Footprint with_local_writes(Footprint footprint, double deleted, double rows_per_page,
                                   Guess guess)
{
    footprint.dying_rows -= deleted;
    footprint.written_rows -= deleted;
    footprint.dead_pages =
        fmax(deleted / rows_per_page, fmin(footprint.changed_pages, footprint.dying_rows));
    footprint.changed_pages += deleted / rows_per_page;
    footprint.index_scatter = by_guess(guess, 0.3, 0, 1);
    return footprint;
}

/* Writes that hit far fewer pages than chance would are local. */
Footprint footprint_fit(const Model *model, const ModelTable *table, Sighting seen, Guess guess)
{
    const SimulatedTable *steady = &table->steady;
    const ModelTable *owner = written_owner(model, table);
    WriteRates rates = steady->rates;
    double rows_per_page = fmax(steady->counters.live / fmax(steady->pages, 1), 1);
    rows_per_page = fmax(rows_per_page, table->evidence.tuples_per_page);
    double deleted = fmin(known_or(table->evidence.deleted_per_s, 0), rates.dying);
    Footprint counted = {.pages = steady->pages,
                         .index_pages = steady->index_pages,
                         .region = steady->pages,
                         .dying_rows = rates.dying,
                         .written_rows =
                             replaced_per_s(table) + known_or(table->evidence.moved_per_s, 0),
                         .changed_pages = rates.inserted / rows_per_page,
                         .dead_items = rates.dying,
                         .index_scatter = by_guess(guess, 1, 0.5, 1)};
    double chunks = owner ? fmax(quotient(rates.dying, replaced_per_s(owner)), 1) : 1;
    Footprint footprint =
        with_scattered_writes(counted, fmin(rates.inserted, deleted), chunks, rows_per_page);
    bool is_seen = is_known(seen.pages);
    bool is_local =
        is_seen
            ? seen.pages < LOCAL_SHARE * seen.pages_in_time(&footprint, seen.seconds)
            : guess == GUESS_CHEAP || (guess == GUESS_LIKELY && is_mostly_deleted(table, owner));
    /* A log alone shows no deletes, but it does show pages that were emptied whole. */
    if (is_local && !is_known(table->evidence.deleted_per_s) &&
        fabs(log(rates.dying * seen.seconds / seen.pages / rows_per_page)) < log(2))
        deleted = rates.dying;
    if (is_local)
        footprint = with_local_writes(counted, deleted, rows_per_page, guess);
    if (is_seen)
        fit_region(&footprint, table, seen, guess);
    else if (guess == GUESS_CHEAP)
        footprint.region /= UNSEEN_REGION_DOUBT;
    return footprint;
}
