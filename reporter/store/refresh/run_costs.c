#include "store/refresh/run_costs.h"

#include <math.h>

#include "base/number.h"
#include "store/functions.h"

#define RUN_COLUMNS                                                                                \
    "?3, id, source_id, relation_id, operation, automatic, logged_us, logged_digits, pid,"         \
    " major_min, major_max, elapsed_s, buffer_hits, buffer_misses, buffer_dirtied, read_mb_s,"     \
    " write_mb_s"
#define VACUUM_COLUMNS                                                                             \
    RUN_COLUMNS                                                                                    \
    ", failsafe, wraparound, index_scans, index_count, workers_launched,"                          \
    " pages_removed, pages_remain, tuples_removed, tuples_remain, tuples_dead, tuples_missed,"     \
    " wal_records, index_outcome, dead_items"
#define ALL_COLUMNS                                                                                \
    VACUUM_COLUMNS ", index_pages, workers_planned, delay_ms, io_read_ms, io_write_ms,"            \
                   " cpu_user_s, cpu_system_s, statement_hits, statement_misses, "                 \
                   "statement_dirtied, statement_ms"

/*
 * A function gets a row's values at half the cost of fetching them column by column, yet each still
 * takes time. The last ones bear only on long runs (?5), and on a trial's statement.
 */
#define READ_RUN                                                                                   \
    "iif(elapsed_s < (SELECT iif(trial_id IS NULL, ?5, 0) FROM server WHERE id = ?1),"             \
    " iif(operation = 1, read_run(" RUN_COLUMNS "), read_run(" VACUUM_COLUMNS                      \
    ")), read_run(" ALL_COLUMNS "))"

/*
 * The last few hundred reports whose `key` is from ?4 to ?2, with all that have an equal one. They
 * come in rising order, in which SQLite finds rows far faster.
 */
#define SELECT_RUNS(key, condition)                                                                \
    "SELECT " READ_RUN " FROM report WHERE server_id = ?1 AND " condition " AND " key              \
    " BETWEEN coalesce((SELECT " key " FROM report WHERE server_id = ?1 AND " condition            \
    " AND " key " BETWEEN ?4 AND ?2 ORDER BY " key " DESC LIMIT 1 OFFSET 255), ?4) AND ?2"         \
    " ORDER BY logged_us, id"

#define POINTER_TYPE "RunCostsReader"

/* The gap to the previous report is used only for a run that is shorter than this. */
#define LONGEST_GAP_RUN_S 1.0

typedef struct Run {
    int64_t id, source_id, relation_id, logged_us, logged_digits, pid;
    MajorRange wording;
    RunFigures figures;
    bool has_uncounted_workers;
    double elapsed_s, statement_ms, moved_pages, rate_mb_s;
    PageCosts pages;
    int64_t same_stamp;  /* the reports of its pid that have its stamp, itself included */
    bool first_of_stamp; /* among those */
} Run;

/* A run with one stamp, for sorting those by pid. */
typedef struct PidPosition {
    int64_t pid;
    size_t position;
} PidPosition;

/* A run's duration can depend on earlier reports, so `runs` holds some that were read ahead. */
struct RunCostsReader {
    Store *store;
    RunSettings *settings;
    sqlite3_stmt *select;
    int status;    /* SQLITE_ROW while there may be more */
    int64_t bound; /* ?2 of the next SELECT_RUNS */
    bool lacks_settings;
    Error settings_error;
    Run *runs;
    size_t next, stamp_end, count, capacity;
    PidPosition *by_pid;
    size_t by_pid_capacity;
};

int64_t run_costs_reach_us(void)
{
    return duration_longest_gap_us(LONGEST_GAP_RUN_S);
}

/* A function's arguments. Those past the last are unknown. */
typedef struct RunRow {
    sqlite3_value **next, **end;
} RunRow;

static inline double take_real(RunRow *row)
{
    return row->next == row->end ? NAN : argument_number(*row->next++);
}

static inline int64_t take_integer(RunRow *row)
{
    if (row->next == row->end)
        return UNKNOWN;
    sqlite3_value *value = *row->next++;
    return sqlite3_value_type(value) == SQLITE_NULL ? UNKNOWN : sqlite3_value_int64(value);
}

/* An SQL function, which appends a run to the reader that is its first argument. */
static void read_run(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)context;
    RunCostsReader *reader = count > 0 ? sqlite3_value_pointer(arguments[0], POINTER_TYPE) : NULL;
    if (!reader)
        return;
    if (reader->count == reader->capacity)
        reader->runs = xgrow(reader->runs, &reader->capacity, reader->count + 1, sizeof(Run));
    Run *run = &reader->runs[reader->count++];
    RunRow row = {arguments + 1, arguments + count};
    run->id = take_integer(&row);
    run->source_id = take_integer(&row);
    run->relation_id = take_integer(&row);
    RunFigures *figures = &run->figures;
    figures->operation = (Operation)take_integer(&row);
    figures->automatic = take_integer(&row) > 0;
    run->logged_us = take_integer(&row);
    run->logged_digits = take_integer(&row);
    run->pid = take_integer(&row);
    run->wording.min = (int)take_integer(&row);
    run->wording.max = (int)take_integer(&row);
    run->elapsed_s = take_real(&row);
    double hits = take_real(&row), misses = take_real(&row);
    figures->buffer_dirtied = take_real(&row);
    double read_mb_s = take_real(&row), write_mb_s = take_real(&row);
    /* The larger count has the larger rate, and so the smaller rounding error. */
    run->moved_pages = larger(misses, figures->buffer_dirtied);
    run->rate_mb_s = larger(read_mb_s, write_mb_s);
    figures->failsafe = take_integer(&row) > 0;
    figures->wraparound = take_integer(&row) > 0;
    figures->index_scans = take_real(&row);
    figures->index_count = take_real(&row);
    figures->workers_launched = take_real(&row);
    figures->pages_removed = take_real(&row);
    figures->pages_remain = take_real(&row);
    figures->tuples_removed = take_real(&row);
    figures->tuples_remain = take_real(&row);
    figures->tuples_dead = take_real(&row);
    figures->tuples_missed = take_real(&row);
    figures->wal_records = take_real(&row);
    figures->indexes_bypassed = take_integer(&row) >= INDEX_BYPASSED;
    figures->dead_items = take_real(&row);
    figures->index_pages = take_real(&row);
    figures->workers_planned = take_real(&row);
    figures->delay_ms = take_real(&row);
    figures->io_read_ms = take_real(&row);
    figures->io_write_ms = take_real(&row);
    figures->cpu_user_s = take_real(&row);
    figures->cpu_system_s = take_real(&row);
    double statement_hits = take_real(&row);
    run->pages.hit = known_or(statement_hits, hits);
    run->pages.miss = known_or(take_real(&row), misses);
    run->pages.dirty = known_or(take_real(&row), figures->buffer_dirtied);
    run->statement_ms = take_real(&row);
    run->has_uncounted_workers = figures->workers_launched > 0 && isnan(statement_hits);
    run->same_stamp = 1;
    run->first_of_stamp = true;
}

int run_costs_register(sqlite3 *db)
{
    return sqlite3_create_function(db, "read_run", -1, SQLITE_UTF8 | SQLITE_DIRECTONLY, NULL,
                                   read_run, NULL, NULL);
}

static RunCostsReader *open_reader(Store *store, int64_t server_id, RunSettings *settings,
                                   const char *sql, int64_t lowest, int64_t highest, Error *error)
{
    sqlite3_stmt *select;
    if (!store_prepare(store, sql, &select, error))
        return NULL;
    sqlite3_bind_int64(select, 1, server_id);
    sqlite3_bind_int64(select, 4, lowest);
    /* A duration is at most 11 ms more than `elapsed`. */
    sqlite3_bind_double(select, 5, RUN_SHORTEST_JUDGED_MS / 1000.0 - 0.1);
    RunCostsReader *reader = xmalloc(sizeof *reader);
    *reader = (RunCostsReader){store, settings, select, .status = SQLITE_ROW, .bound = highest};
    sqlite3_bind_pointer(select, 3, reader, POINTER_TYPE, NULL);
    return reader;
}

RunCostsReader *run_costs_open(Store *store, int64_t server_id, RunSettings *settings,
                               int64_t last_us, Error *error)
{
    return open_reader(store, server_id, settings, SELECT_RUNS("logged_us", "1"), INT64_MIN,
                       last_us, error);
}

RunCostsReader *run_costs_open_untimed(Store *store, int64_t server_id, RunSettings *settings,
                                       int64_t first_id, Error *error)
{
    return open_reader(store, server_id, settings, SELECT_RUNS("id", "logged_us IS NULL"), first_id,
                       INT64_MAX, error);
}

/* Appends the next earlier runs, latest first. */
static void read_more(RunCostsReader *reader)
{
    size_t first = reader->count;
    sqlite3_bind_int64(reader->select, 2, reader->bound);
    while (reader->status == SQLITE_ROW)
        reader->status = sqlite3_step(reader->select);
    if (reader->status != SQLITE_DONE || reader->count == first)
        return;
    sqlite3_reset(reader->select);
    reader->status = SQLITE_ROW;
    Run *low = &reader->runs[first], *high = &reader->runs[reader->count - 1];
    reader->bound = (low->logged_us == UNKNOWN ? low->id : low->logged_us) - 1;
    for (; low < high; low++, high--) {
        Run swapped = *low;
        *low = *high;
        *high = swapped;
    }
}

/* Whether there is a run at this position, which it reads up to if need be. */
static bool has_run(RunCostsReader *reader, size_t position)
{
    while (position >= reader->count && reader->status == SQLITE_ROW)
        read_more(reader);
    return position < reader->count;
}

/*
 * Where a log was cut in two within one stamp, ids tell only which file was ingested first. The
 * file that also has the stamp before is the earlier one, so its runs go last here.
 */
static void order_by_file(Run *runs, size_t count, int64_t earlier_source_id)
{
    size_t of_earlier = 0;
    for (size_t i = 0; i < count; i++)
        of_earlier += runs[i].source_id == earlier_source_id;
    if (of_earlier == 0 || of_earlier == count)
        return;
    Run *ordered = xmalloc(count * sizeof *ordered);
    for (size_t i = 0, later = 0, earlier = count - of_earlier; i < count; i++)
        ordered[runs[i].source_id == earlier_source_id ? earlier++ : later++] = runs[i];
    memcpy(runs, ordered, count * sizeof *runs);
    free(ordered);
}

static int by_pid(const void *left, const void *right)
{
    const PidPosition *a = left, *b = right;
    return a->pid != b->pid ? COMPARE(a->pid, b->pid) : COMPARE(a->position, b->position);
}

static void count_by_pid(RunCostsReader *reader, Run *runs, size_t count)
{
    PidPosition *sorted = reader->by_pid =
        xgrow(reader->by_pid, &reader->by_pid_capacity, count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = (PidPosition){runs[i].pid, i};
    qsort(sorted, count, sizeof *sorted, by_pid);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end].pid == sorted[first].pid)
            end++;
        for (size_t i = first; i < end; i++) {
            runs[sorted[i].position].same_stamp = (int64_t)(end - first);
            runs[sorted[i].position].first_of_stamp = i == end - 1;
        }
    }
}

/* Reads all the runs that have the next stamp. False if there is none. */
static bool begin_stamp(RunCostsReader *reader)
{
    if (reader->next > 8 * (reader->count - reader->next)) {
        reader->count -= reader->next;
        memmove(reader->runs, reader->runs + reader->next, reader->count * sizeof(Run));
        reader->next = reader->stamp_end = 0;
    }
    if (!has_run(reader, reader->next))
        return false;
    int64_t stamp_us = reader->runs[reader->next].logged_us;
    size_t end = reader->next + 1;
    while (stamp_us != UNKNOWN && has_run(reader, end) && reader->runs[end].logged_us == stamp_us)
        end++;
    reader->stamp_end = end;
    if (end - reader->next > 1) {
        if (has_run(reader, end))
            order_by_file(reader->runs + reader->next, end - reader->next,
                          reader->runs[end].source_id);
        count_by_pid(reader, reader->runs + reader->next, end - reader->next);
    }
    return true;
}

/* A worker goes straight from one table to the next, but a table may have gone unlogged between. */
static double gap_duration_ms(RunCostsReader *reader, const Run *run, const PeriodSettings *period)
{
    SettingValue logging = period->values.of[GUC_LOG_AUTOVACUUM_MIN_DURATION];
    if (!run->figures.automatic || run->pid == UNKNOWN || run->logged_digits < SERVER_DIGITS ||
        !(run->elapsed_s < LONGEST_GAP_RUN_S) ||
        (logging.assumed ? run->elapsed_s : logging.value) != 0)
        return NAN;
    if (!run->first_of_stamp)
        return duration_from_gap(run->elapsed_s, 0, run->same_stamp);
    int64_t earliest_us = run->logged_us - duration_longest_gap_us(run->elapsed_s);
    for (size_t i = reader->stamp_end;
         has_run(reader, i) && reader->runs[i].logged_us >= earliest_us; i++)
        if (reader->runs[i].pid == run->pid)
            return duration_from_gap(run->elapsed_s, run->logged_us - reader->runs[i].logged_us,
                                     run->same_stamp);
    return NAN;
}

static bool take_duration(RunCosts *costs, double ms, DurationSource source)
{
    costs->spending.duration_ms = ms;
    costs->duration_source = isnan(ms) ? DURATION_UNKNOWN : source;
    return !isnan(ms);
}

static void find_duration(RunCostsReader *reader, const Run *run, const PeriodSettings *period,
                          RunCosts *costs)
{
    double block_mb = period->values.of[GUC_BLOCK_SIZE].value / (1024 * 1024);
    double rates_ms =
        duration_from_rates(run->elapsed_s, run->moved_pages * block_mb, run->rate_mb_s,
                            run->figures.operation == OPERATION_ANALYZE);
    if (!take_duration(costs, run->statement_ms, DURATION_OF_STATEMENT) &&
        !take_duration(costs, rates_ms, DURATION_FROM_RATES) &&
        !take_duration(costs, gap_duration_ms(reader, run, period), DURATION_FROM_GAP))
        take_duration(costs, duration_from_elapsed(run->elapsed_s), DURATION_FROM_ELAPSED);
}

static NoRatio no_ratio(const Run *run, double cost, Budget budget, PageCosts charges)
{
    int64_t since_us = later_of(budget.limit.since_us, budget.delay_ms.since_us);
    if (run->figures.failsafe)
        return NO_RATIO_FAILSAFE;
    if (since_us != 0 && run->logged_us != UNKNOWN &&
        (double)run->logged_us - run->elapsed_s * 1e6 < (double)since_us)
        return NO_RATIO_RELOAD;
    if (budget.delay_ms.value == 0)
        return NO_RATIO_NO_DELAY;
    return cost_is_too_small_to_judge(cost, budget.limit.value, run->figures.index_count,
                                      run->figures.pages_removed, charges)
               ? NO_RATIO_SMALL
               : RATIO_IS_MEANINGFUL;
}

static bool started_before(const Run *run, int64_t us)
{
    return us != 0 && run->logged_us != UNKNOWN &&
           (double)run->logged_us - known_or(run->elapsed_s, 0) * 1e6 < (double)us;
}

static int doubts(const Run *run, const RunBudget *found)
{
    const PeriodSettings *period = found->period;
    Budget budget = found->budget;
    WorkerBuffers buffers =
        run->has_uncounted_workers ? period->worker_buffers : WORKER_BUFFERS_COUNTED;
    bool between_readings = started_before(run, budget.limit.doubt_until_us) ||
                            started_before(run, budget.delay_ms.doubt_until_us) ||
                            started_before(run, period->page_doubt_until_us) ||
                            started_before(run, found->options_doubt_until_us);
    double limit = budget.limit.value;
    return (budget.limit.assumed ? DOUBT_LIMIT_ASSUMED : 0) |
           (budget.delay_ms.assumed ? DOUBT_DELAY_ASSUMED : 0) |
           (buffers == WORKER_BUFFERS_LEFT_OUT ? DOUBT_LEADER_ONLY : 0) |
           (buffers == WORKER_BUFFERS_UNKNOWN ? DOUBT_PERHAPS_LEADER_ONLY : 0) |
           (cost_limit_is_not_kept(limit) ? DOUBT_LIMIT_NOT_KEPT
            : cost_step_exceeds_sleep(limit, run->pages.miss, period->charges,
                                      period->version.major)
                ? DOUBT_SLEEP_CAPPED
                : 0) |
           (cost_delay_is_not_kept(budget.delay_ms.value, period->version) ? DOUBT_DELAY_NOT_KEPT
                                                                           : 0) |
           (period->untimed_reload ? DOUBT_UNTIMED_RELOAD : 0) |
           (between_readings ? DOUBT_BETWEEN_READINGS : 0);
}

bool run_costs_next(RunCostsReader *reader, RunCosts *costs)
{
    if (reader->next == reader->stamp_end && !begin_stamp(reader))
        return false;
    /* A copy, since reading ahead may move the array. */
    const Run run = reader->runs[reader->next++];
    RunKey key = {run.id,        run.source_id, run.relation_id,
                  run.logged_us, run.wording,   run.figures.automatic};
    RunBudget found;
    reader->lacks_settings =
        !run_settings_find(reader->settings, &key, &found, &reader->settings_error);
    if (reader->lacks_settings)
        return false;
    const PeriodSettings *period = found.period;
    Budget budget = found.budget;
    bool balanced = run.figures.automatic && !found.has_options && budget.delay_ms.value > 0;
    *costs = (RunCosts){
        run.id,
        run.relation_id,
        run.logged_us,
        run.logged_digits,
        run.pid,
        period->id,
        period->max_workers,
        run.figures,
        .budget = {budget.limit.value, budget.delay_ms.value},
        .spending.cost = cost_of_pages(run.pages, period->charges),
        .spending.budget_per_s = budget_per_s(budget.limit.value, budget.delay_ms.value),
        .budget_kind = !run.figures.automatic              ? BUDGET_MANUAL
                       : balanced && !run.figures.failsafe ? BUDGET_SHARED
                                                           : BUDGET_OWN,
        /* The failsafe stops the sleeping, but leaves wi_dobalance alone (autovacuum.c). */
        .holds_unused_share = balanced && run.figures.failsafe,
        .doubts = doubts(&run, &found),
    };
    find_duration(reader, &run, period, costs);
    costs->spending.no_ratio = no_ratio(&run, costs->spending.cost, budget, period->charges);
    costs->spending.budget_not_kept =
        (costs->doubts & (DOUBT_LIMIT_NOT_KEPT | DOUBT_SLEEP_CAPPED | DOUBT_DELAY_NOT_KEPT)) != 0;
    return true;
}

bool run_costs_close(RunCostsReader *reader, Error *error)
{
    bool ok = reader->status == SQLITE_ROW || reader->status == SQLITE_DONE ||
              store_fail(reader->store, error);
    if (reader->lacks_settings) {
        *error = reader->settings_error;
        ok = false;
    }
    sqlite3_finalize(reader->select);
    free(reader->runs);
    free(reader->by_pid);
    free(reader);
    return ok;
}
