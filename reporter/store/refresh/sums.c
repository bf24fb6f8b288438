#include "store/refresh/sums.h"

#include <math.h>

#include "base/number.h"

static bool exceeds(double a, double b)
{
    return a > b || (isnan(b) && !isnan(a));
}

static bool is_later(Pick a, Pick b)
{
    return exceeds(a.value, b.value) || (a.value == b.value && a.report_id > b.report_id);
}

static bool is_longer(Pick a, Pick b)
{
    return exceeds(a.value, b.value) || (!exceeds(b.value, a.value) && a.report_id < b.report_id);
}

static void merge(Sum *sum, const Sum *more)
{
    sum->reports += more->reports;
    sum->timed += more->timed;
    sum->index_scanning += more->index_scanning;
    add_known(&sum->cost, more->cost);
    add_known(&sum->duration_ms, more->duration_ms);
    add_known(&sum->tuples_removed, more->tuples_removed);
    add_known(&sum->dead_removed, more->dead_removed);
    add_known(&sum->dead_work, more->dead_work);
    add_known(&sum->tuples_remain, more->tuples_remain);
    if (exceeds(more->peak_tuples_per_page, sum->peak_tuples_per_page))
        sum->peak_tuples_per_page = more->peak_tuples_per_page;
    if (is_longer(more->longest, sum->longest))
        sum->longest = more->longest;
    if (is_later(sum->first, more->first))
        sum->first = more->first;
    if (is_later(more->last, sum->last))
        sum->last = more->last;
    if (is_later(more->last_indexed, sum->last_indexed))
        sum->last_indexed = more->last_indexed;
}

void sums_add(Sums *sums, const Sum *more)
{
    bool added;
    Sum *sum = hash_list_find(sums, &more->key, sizeof more->key, sizeof *more, &added);
    if (added)
        *sum = *more;
    else
        merge(sum, more);
}

/* schemas/scope/sums.sql takes it apart. */
static unsigned kind_of(const RunCosts *run)
{
    LimitedBy limited_by =
        run->limited_by <= LIMITED_BY_UNEXPLAINED ? run->limited_by : LIMITED_BY_NOTHING;
    return (unsigned)run->figures.operation | (unsigned)run->budget_kind << 2 |
           (unsigned)limited_by << 4 | (run->traits & (TRAIT_REMOVED_LITTLE | TRAIT_FUTILE));
}

void sums_add_run(Sums *sums, const RunCosts *run)
{
    const RunFigures *figures = &run->figures;
    double id = (double)run->report_id, duration_ms = run->spending.duration_ms;
    double dead_removed = figures->operation == OPERATION_ANALYZE ? NAN : run_dead_removed(figures);
    double pages = figures->pages_remain + figures->pages_removed;
    /* Reports without a time come first, in the order in which they were stored. */
    Pick moment = {run->logged_us == UNKNOWN ? id : (double)run->logged_us, id};
    Sum sum = {
        {(double)run->relation_id, (double)run->period_id, run->spending.budget_per_s,
         kind_of(run)},
        .reports = 1,
        .timed = !isnan(duration_ms),
        .index_scanning = figures->index_scans > 0,
        .cost = run->spending.cost,
        .duration_ms = duration_ms,
        .tuples_removed = figures->tuples_removed,
        .dead_removed = dead_removed,
        .dead_work = run_dead_work(figures),
        .tuples_remain = figures->tuples_remain,
        .peak_tuples_per_page = pages > 0 ? (figures->tuples_remain + dead_removed) / pages : NAN,
        .longest = {duration_ms, id},
        .first = moment,
        .last = moment,
        .last_indexed = figures->index_count > 0 ? moment : (Pick){NAN, NAN},
    };
    sums_add(sums, &sum);
}
