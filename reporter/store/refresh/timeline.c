/*
 * A run's share of the budget depends on every run that overlaps it. So the sweep starts far enough
 * after the outdated reports to see the whole of each run that overlaps them, and goes back in time
 * until it has passed the start of the last such run.
 */
#include "store/refresh/timeline.h"

#include <math.h>

#include "base/embedded.h"
#include "base/number.h"
#include "base/timestamp.h"
#include "stats/sweep.h"
#include "store/internal.h"
#include "store/refresh/cache_rows.h"

/* A longer duration is not believed, and would keep the sweep busy with buckets. */
#define LONGEST_RUN_US (400 * 86400 * US_PER_SECOND)

/* A run that the sweep has yet to give its share. */
typedef struct WaitingRun {
    RunCosts costs;
    int64_t start_us, end_shift_us;
    size_t next_free;
} WaitingRun;

typedef struct Timeline {
    Store *store;
    Error *error;
    bool ok;
    int64_t server_id, width_s, longest_us;
    bool new_width; /* which the cached buckets cannot be merged into, so all are made anew */

    TimeRange outdated;        /* by the reports' stamps */
    TimeRange disturbed;       /* the time in which the set of running vacuums may have changed */
    int64_t earliest_start_us; /* of the runs so far */
    int64_t needed_from_us;    /* the earliest start of a run that reaches into `disturbed` */

    WaitingRun *waiting; /* entry 0 is unused and ends the free list */
    size_t waiting_count, waiting_capacity, first_free;
    CacheRows *cache;
    LIST(Bucket) buckets;
    sqlite3_stmt *find_cached;
} Timeline;

static int64_t length_us(double duration_ms)
{
    return fabs(duration_ms) < 0x1p50 ? (int64_t)(duration_ms * 1000) : 0;
}

static int64_t bucket_start(const Timeline *timeline, int64_t us)
{
    return sweep_bucket_start(us, timeline->width_s * US_PER_SECOND);
}

static void finish_run(Timeline *timeline, RunCosts *costs, double share, int64_t end_shift_us)
{
    timeline->ok = timeline->ok &&
                   cache_rows_add(timeline->cache, costs, share, end_shift_us, timeline->error);
}

/* For a run that cannot be placed in time. */
static void finish_unplaced(Timeline *timeline, RunCosts *costs)
{
    finish_run(timeline, costs, costs->budget_kind == BUDGET_SHARED ? NAN : 1, 0);
}

static bool ends_after_disturbance_began(const Timeline *timeline, const RunCosts *costs)
{
    return costs->logged_us + SWEEP_MARGIN_US >= timeline->disturbed.first_us;
}

static void take_share(void *context, size_t ticket, double share)
{
    Timeline *timeline = context;
    WaitingRun *run = &timeline->waiting[ticket];
    if (ends_after_disturbance_began(timeline, &run->costs) &&
        run->start_us <= timeline->disturbed.last_us)
        finish_run(timeline, &run->costs, share, run->end_shift_us);
    run->next_free = timeline->first_free;
    timeline->first_free = ticket;
}

static void take_bucket(void *context, const Bucket *bucket)
{
    Timeline *timeline = context;
    LIST_ADD(timeline->buckets) = *bucket;
}

static size_t new_ticket(Timeline *timeline)
{
    size_t ticket = timeline->first_free;
    if (ticket != 0) {
        timeline->first_free = timeline->waiting[ticket].next_free;
        return ticket;
    }
    timeline->waiting = xgrow(timeline->waiting, &timeline->waiting_capacity,
                              timeline->waiting_count + 2, sizeof *timeline->waiting);
    return ++timeline->waiting_count;
}

static int64_t cached_shift_us(Timeline *timeline, int64_t report_id)
{
    int64_t shift_us = 0;
    sqlite3_bind_int64(timeline->find_cached, 1, report_id);
    if (sqlite3_step(timeline->find_cached) == SQLITE_ROW)
        shift_us = sqlite3_column_int64(timeline->find_cached, 0);
    if (sqlite3_reset(timeline->find_cached) != SQLITE_OK)
        timeline->ok = store_fail(timeline->store, timeline->error);
    return shift_us;
}

/*
 * A run's end is fitted before its worker's next run, so a new run can move the ends of earlier
 * ones, and those in turn others. Later runs stay where they are.
 */
static void sweep_run(Timeline *timeline, Sweep *sweep, RunCosts *costs)
{
    Span span = {.stamp_us = costs->logged_us,
                 .tick_us = US_PER_SECOND,
                 .length_us = length_us(costs->spending.duration_ms),
                 .pid = costs->pid == UNKNOWN ? 0 : costs->pid,
                 .cost = costs->spending.cost,
                 .budget_kind = costs->budget_kind,
                 .holds_unused_share = costs->holds_unused_share,
                 .max_workers = costs->max_workers,
                 .period_id = costs->period_id};
    bool is_later = costs->logged_us > timeline->outdated.last_us;
    bool is_earlier = costs->logged_us < timeline->outdated.first_us;
    if (span.length_us > LONGEST_RUN_US) {
        if (!is_later && !is_earlier)
            finish_unplaced(timeline, costs);
        return;
    }
    for (int64_t digit = 0; digit < costs->logged_digits && digit < 6; digit++)
        span.tick_us /= 10;
    span.end_shift_us =
        is_later ? cached_shift_us(timeline, costs->report_id) : sweep_fit_end(sweep, &span);

    int64_t start_us = span.stamp_us - span.length_us - SWEEP_MARGIN_US;
    if (!is_later && start_us < timeline->disturbed.first_us &&
        (!is_earlier || span.end_shift_us != cached_shift_us(timeline, costs->report_id)))
        timeline->disturbed.first_us = start_us;
    timeline->earliest_start_us = earlier_of(timeline->earliest_start_us, start_us);
    if (ends_after_disturbance_began(timeline, costs))
        timeline->needed_from_us = timeline->earliest_start_us;
    timeline->longest_us = later_of(timeline->longest_us, span.length_us);

    span.ticket = new_ticket(timeline);
    WaitingRun *waiting = &timeline->waiting[span.ticket];
    waiting->costs = *costs;
    waiting->start_us = start_us;
    waiting->end_shift_us = span.end_shift_us;
    sweep_add(sweep, &span);
}

static bool has_gone_far_enough(const Timeline *timeline, int64_t logged_us)
{
    return !timeline->new_width && logged_us + SWEEP_MARGIN_US < timeline->needed_from_us &&
           logged_us + SWEEP_MARGIN_US < bucket_start(timeline, timeline->disturbed.first_us);
}

static bool write_buckets(Timeline *timeline)
{
    TimeRange range = ALL_TIME;
    if (!timeline->new_width)
        range = (TimeRange){bucket_start(timeline, timeline->disturbed.first_us),
                            timeline->disturbed.last_us, false};
    sqlite3_stmt *insert = NULL;
    bool ok = store_run(timeline->store,
                        "DELETE FROM timeline_bucket WHERE server_id = :server AND start_us "
                        "BETWEEN :first AND :last;"
                        "INSERT OR REPLACE INTO timeline_state VALUES (:server, :width, :longest)",
                        PARAMS({"server", value_integer(timeline->server_id)},
                               {"first", value_integer(range.first_us)},
                               {"last", value_integer(range.last_us)},
                               {"width", value_integer(timeline->width_s)},
                               {"longest", value_integer(timeline->longest_us)}),
                        timeline->error);
    for (size_t i = timeline->buckets.count; ok && i-- > 0;) {
        const Bucket *bucket = &timeline->buckets.items[i];
        if (bucket->start_us < range.first_us || bucket->start_us > range.last_us)
            continue;
        const Value row[] = {value_integer(timeline->server_id),
                             value_integer(bucket->start_us),
                             value_integer(timeline->width_s),
                             value_integer(bucket->period_id),
                             value_real(bucket->worker_s),
                             value_real(bucket->active_s),
                             value_real(bucket->saturated_s),
                             value_integer(bucket->peak_workers),
                             value_real(bucket->cost[BUDGET_SHARED]),
                             value_real(bucket->cost[BUDGET_OWN]),
                             value_real(bucket->cost[BUDGET_MANUAL]),
                             value_integer(bucket->uncounted)};
        ok = (insert || store_prepare_insert(timeline->store, "timeline_bucket", COUNT_OF(row), 1,
                                             &insert, timeline->error)) &&
             store_step_with(timeline->store, insert, row, COUNT_OF(row), timeline->error);
    }
    sqlite3_finalize(insert);
    return ok;
}

/* Takes in the later reports whose durations can depend on the outdated ones. */
static bool plan_sweep(Timeline *timeline, TimeRange outdated)
{
    Rows *rows;
    if (!store_query(timeline->store, embedded_text("schemas/refresh/plan-timeline.sql"),
                     PARAMS({"server", value_integer(timeline->server_id)},
                            {"last_us", value_integer(outdated.last_us)}),
                     &rows, timeline->error))
        return false;
    int64_t cached_width_s = timeline->width_s = 1;
    if (rows_next(rows)) {
        timeline->width_s = rows_get(rows, "width_s").integer;
        cached_width_s = rows_get(rows, "cached_width_s").integer;
        timeline->longest_us = rows_get(rows, "longest_us").integer;
        outdated.last_us =
            later_of(outdated.last_us + run_costs_reach_us(), rows_get(rows, "next_us").integer);
    }
    timeline->outdated = outdated;
    timeline->disturbed =
        (TimeRange){outdated.first_us - SWEEP_MARGIN_US, outdated.last_us + SWEEP_MARGIN_US, false};
    timeline->earliest_start_us = timeline->needed_from_us = FAR_US;
    timeline->new_width = cached_width_s == 0 || timeline->width_s % cached_width_s != 0;
    return rows_close(rows, timeline->error) &&
           (timeline->new_width || timeline->width_s == cached_width_s ||
            store_run(timeline->store, embedded_text("schemas/refresh/merge-buckets.sql"),
                      PARAMS({"server", value_integer(timeline->server_id)},
                             {"width", value_integer(timeline->width_s)}),
                      timeline->error));
}

static bool refresh_timed(Timeline *timeline, RunSettings *settings, TimeRange outdated)
{
    if (!plan_sweep(timeline, outdated) ||
        !store_prepare(timeline->store, "SELECT end_shift_us FROM report_cache WHERE report_id = ?",
                       &timeline->find_cached, timeline->error))
        return false;
    int64_t width_us = timeline->width_s * US_PER_SECOND;
    int64_t last_us = timeline->new_width ? INT64_MAX
                                          : timeline->disturbed.last_us + width_us +
                                                2 * (timeline->longest_us + 2 * SWEEP_MARGIN_US);
    RunCostsReader *reader =
        run_costs_open(timeline->store, timeline->server_id, settings, last_us, timeline->error);
    if (!reader)
        return false;
    Sweep *sweep = sweep_new(width_us, (SweepListener){take_share, take_bucket, timeline});
    for (RunCosts costs; timeline->ok && run_costs_next(reader, &costs) &&
                         !has_gone_far_enough(timeline, costs.logged_us);)
        sweep_run(timeline, sweep, &costs);
    bool read_all = run_costs_close(reader, timeline->error);
    timeline->ok = timeline->ok && read_all;
    sweep_finish(sweep);
    return timeline->ok && write_buckets(timeline);
}

static bool refresh_untimed(Timeline *timeline, RunSettings *settings, int64_t first_id)
{
    RunCostsReader *reader = run_costs_open_untimed(timeline->store, timeline->server_id, settings,
                                                    first_id, timeline->error);
    if (!reader)
        return false;
    for (RunCosts costs; timeline->ok && run_costs_next(reader, &costs);)
        finish_unplaced(timeline, &costs);
    return run_costs_close(reader, timeline->error) && timeline->ok;
}

bool timeline_refresh(Store *store, int64_t server_id, Groups *groups, TimeRange outdated,
                      int64_t first_untimed_id, Error *error)
{
    if (time_range_is_empty(outdated))
        return true;
    bool any_timed = outdated.first_us <= outdated.last_us;
    RunSettings *settings = run_settings_read(store, server_id, groups, error);
    if (!settings)
        return false;
    Timeline timeline = {.store = store,
                         .error = error,
                         .ok = true,
                         .server_id = server_id,
                         .cache = cache_rows_new(store)};
    timeline.ok = (!any_timed || refresh_timed(&timeline, settings, outdated)) &&
                  (!outdated.any_untimed || refresh_untimed(&timeline, settings, first_untimed_id));
    timeline.ok = cache_rows_finish(timeline.cache, timeline.ok, error);
    sqlite3_finalize(timeline.find_cached);
    free(timeline.waiting);
    free(timeline.buckets.items);
    run_settings_free(settings);
    return timeline.ok;
}
