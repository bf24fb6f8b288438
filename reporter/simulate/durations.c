#include "simulate/durations.h"

#include "autovacuum/memory.h"
#include "simulate/replay.h"
#include "simulate/simulator.h"

#define LEAST_MS 50.0 /* a run is replayed if it takes, or would take, this long */
#define SLOW_S 1.0    /* and its table is listed at this */
#define OVERSLEEP_MS 0.1
#define OVERFLOW 1.1 /* times the period */

/*
 * An estimate of the sleep falls short by up to 2%, since a worker's limit is rounded down and it
 * learns of a new one late. Taken for work, that would be a large part of a much shorter run.
 */
#define SLEEP_SHORTFALL 1.02

/* How many pages a run reads and dirties also varies with the cache and the checkpoints. */
#define IO_SPREAD 1.25

enum {
    MOST_RUNS = 20000
};

WorkAndSleep run_split(const LoggedRun *run, CostSettings new_cost, Scenario scenario)
{
    /* The logged delay of a parallel vacuum sums all its processes. */
    double slept_ms = run->workers_launched > 0 ? NAN : run->delay_ms;
    double due_ms = run->owed_ms * (1 + quotient(OVERSLEEP_MS, run->cost_delay_ms));
    double seen_work_ms = fmin(run->duration_ms, known_or(fmax(run->cpu_ms, run->io_ms), 0));
    double work_ms = fmax(
        run->duration_ms - known_or(slept_ms, known_or(SLEEP_SHORTFALL * due_ms, 0)), seen_work_ms);
    double most_work_ms =
        fmax(run->duration_ms - known_or(slept_ms, known_or(due_ms, 0)), seen_work_ms);
    /* Parallel workers, and the cost after the last sleep, make a run sleep less than it owes. */
    double paid = smaller(quotient(run->duration_ms - work_ms, due_ms), SLEEP_SHORTFALL);
    double limits = new_cost.delay_ms > 0 && !run->failsafe ? run->cost / new_cost.limit : 0;
    /* A logged sleep cannot be set against a budget that is only assumed. */
    bool paid_is_known = is_known(paid) && !(is_known(slept_ms) && run->budget_assumed);
    double sleeps = paid_is_known ? paid * limits : floor(limits);
    switch (scenario) {
    case SCENARIO_OBSERVED:
        return (WorkAndSleep){work_ms / 1e3,
                              (run->duration_ms - work_ms) * known_or(run->share, 1) / 1e3};
    case SCENARIO_FAST:
        return (WorkAndSleep){0.5 * (is_known(slept_ms) ? work_ms : seen_work_ms) / 1e3,
                              0.9 * sleeps * new_cost.delay_ms / 1e3};
    case SCENARIO_SLOW:
        return (WorkAndSleep){2 * most_work_ms / 1e3,
                              1.1 * sleeps * (new_cost.delay_ms + 3 * OVERSLEEP_MS) / 1e3};
    default:
        return (WorkAndSleep){work_ms / 1e3, sleeps * (new_cost.delay_ms + OVERSLEEP_MS) / 1e3};
    }
}

/* The logged passes bound what the dead rows took, which matters where that is an estimate. */
static double index_passes(const LoggedRun *run, const TableRules *now, const TableRules *then)
{
    double took_kb = memory_for_dead_pages_kb(run->dead_items, run->dead_pages, now->major);
    double had_kb = memory_for_items_kb(now->work_mem_kb, now->major);
    double bounded_kb =
        clamp(took_kb, (run->index_scans - 1) * had_kb + 1, run->index_scans * had_kb);
    double versions =
        quotient(memory_for_dead_pages_kb(run->dead_items, run->dead_pages, then->major), took_kb);
    return fmax(ceil(bounded_kb * known_or(versions, 1) /
                     memory_for_items_kb(then->work_mem_kb, then->major)),
                1);
}

/*
 * Each pass reads the indexes anew. It dirties their pages anew as far as the order of an index is
 * unlike the heap's, which only a run of several passes shows.
 */
PageCosts run_pages(const LoggedRun *run, const TableRules *now, const TableRules *then,
                    Scenario scenario)
{
    PageCosts pages = {run->buffer_hits, run->buffer_misses, run->buffer_dirtied};
    double added = run->index_scans >= 1 && scenario != SCENARIO_OBSERVED
                       ? index_passes(run, now, then) - run->index_scans
                       : 0;
    if (added == 0)
        return pages;
    double visited = pages.hit + pages.miss, heap_visited = 2 * known_or(run->dead_pages, 0);
    double index_pages =
        fmin(known_or(run->index_pages, fmax(visited - heap_visited, 0) / run->index_scans),
             visited / run->index_scans);
    double more = scenario == SCENARIO_LIKELY ? 0.5 : (scenario == SCENARIO_SLOW) == (added > 0);
    double missed = pages.miss / visited;
    double redirtied =
        run->index_scans > 1
            ? (pages.dirty - heap_visited * (1 - more / 2) - index_pages) / (run->index_scans - 1)
            : more * index_pages;
    redirtied = fmin(fmax(redirtied, 0), index_pages);
    return (PageCosts){pages.hit + added * index_pages * (1 - missed),
                       pages.miss + added * index_pages * missed, pages.dirty + added * redirtied};
}

typedef struct Replayed {
    const LoggedRun *run;
    const Table *table;
    size_t database;
    ChangedBudget budget;
    bool is_recent; /* it ran under the settings in force now */
    double start_s, duration_s[SCENARIOS];
    WorkAndSleep split[SCENARIOS];
    double io_pages[SCENARIOS];
} Replayed;

typedef LIST(Replayed) ReplayedRuns;

/* Infinite without a delay. */
static double least_cost(ChangedBudget budget)
{
    return LEAST_MS * budget.cost.limit / budget.cost.delay_ms;
}

/* A manual VACUUM has maintenance_work_mem, whatever autovacuum has. */
static TableRules rules_of_run(const LoggedRun *run, TableRules rules, const Settings *session)
{
    if (!run->automatic)
        rules.work_mem_kb =
            fmin(session->of[GUC_MAINTENANCE_WORK_MEM].value, memory_useful_kb(rules.major));
    return rules;
}

static void split_in_scenarios(Replayed *each, const ChangedSettings *changed)
{
    const ServerState *server = changed->server;
    const LoggedRun *run = each->run;
    TableRules now =
        rules_of_run(run, table_rules(each->table->settings, server->major), &server->settings);
    TableRules then = rules_of_run(
        run, changed_rules(changed, each->table, NULL, changed_major(changed, server->major)),
        &changed->session);
    PageCosts logged = run_pages(run, &now, &then, SCENARIO_OBSERVED), each_one = {1, 1, 1};
    for (Scenario scenario = 0; scenario < SCENARIOS; scenario++) {
        PageCosts pages = run_pages(run, &now, &then, scenario);
        PageCosts charges = scenario == SCENARIO_OBSERVED ? now.charges : then.charges;
        WorkAndSleep split = run_split(run, each->budget.cost, scenario);
        split.work_s *=
            known_or(quotient(cost_of_pages(pages, each_one), cost_of_pages(logged, each_one)), 1);
        split.sleep_s *= known_or(
            quotient(cost_of_pages(pages, charges), cost_of_pages(logged, now.charges)), 1);
        each->split[scenario] = split;
        each->io_pages[scenario] = known_or(pages.miss + pages.dirty, 0);
    }
}

static ReplayedRuns read_runs(Loader *loader, const ChangedSettings *changed)
{
    static const Column columns[] = {COLUMN(LoggedRun, id),
                                     COLUMN(LoggedRun, relation_id),
                                     COLUMN(LoggedRun, period_id),
                                     COLUMN(LoggedRun, pid),
                                     COLUMN(LoggedRun, automatic),
                                     COLUMN(LoggedRun, is_analyze),
                                     COLUMN(LoggedRun, failsafe),
                                     COLUMN(LoggedRun, balanced),
                                     COLUMN(LoggedRun, budget_assumed),
                                     COLUMN(LoggedRun, unexplained),
                                     COLUMN(LoggedRun, logged_us),
                                     COLUMN(LoggedRun, duration_ms),
                                     COLUMN(LoggedRun, delay_ms),
                                     COLUMN(LoggedRun, owed_ms),
                                     COLUMN(LoggedRun, cpu_ms),
                                     COLUMN(LoggedRun, io_ms),
                                     COLUMN(LoggedRun, cost),
                                     COLUMN(LoggedRun, cost_delay_ms),
                                     COLUMN(LoggedRun, share),
                                     COLUMN(LoggedRun, workers_launched),
                                     COLUMN(LoggedRun, buffer_hits),
                                     COLUMN(LoggedRun, buffer_misses),
                                     COLUMN(LoggedRun, buffer_dirtied),
                                     COLUMN(LoggedRun, index_scans),
                                     COLUMN(LoggedRun, index_pages),
                                     COLUMN(LoggedRun, dead_items),
                                     COLUMN(LoggedRun, dead_pages),
                                     {0}};
    const ServerState *server = changed->server;
    ChangedBudget manual = changed_manual_budget(changed);
    Buffer least_costs = {0};
    double lowest_cost = least_cost(manual);
    FOR_EACH(table, server->tables) {
        double cost = least_cost(changed_budget(changed, *table));
        lowest_cost = fmin(lowest_cost, cost);
        if (isfinite(cost))
            json_array_add(&least_costs, "[%lld,%.0f]", (long long)(*table)->id, ceil(cost));
    }
    const Param *params = PARAMS(
        {"server", value_integer(server->id)}, {"since_us", value_real(server->filter.since_us)},
        {"until_us", value_real(server->filter.until_us)}, {"most", value_integer(MOST_RUNS)},
        {"least_ms", value_real(LEAST_MS)}, {"least_costs", json_array_end(&least_costs)},
        {"least_manual_cost", value_real(least_cost(manual))},
        {"lowest_cost", value_real(lowest_cost)});
    loader_use(loader, "schemas/simulate/log.sql");
    LOADER_READ(logged, LoggedRun, loader, "runs", params, {columns, 0});
    buffer_free(&least_costs);
    size_t *databases = xcalloc(server->tables.count + 1, sizeof *databases);
    number_databases((const Table *const *)server->tables.items, server->tables.count, databases);
    ReplayedRuns runs = {0};
    FOR_EACH(run, logged) {
        const Table *table = server_table(server, run->relation_id);
        if (table)
            LIST_ADD(runs) = (Replayed){run,
                                        table,
                                        databases[table_place(server, table)],
                                        run->automatic ? changed_budget(changed, table) : manual,
                                        run->period_id == server->period_id,
                                        run->logged_us / 1e6 - run->duration_ms / 1e3,
                                        .duration_s = {run->duration_ms / 1e3}};
    }
    FOR_EACH(each, runs)
        split_in_scenarios(each, changed);
    free(databases);
    return runs;
}

static int compare_starts(const void *left, const void *right)
{
    const Replayed *a = left, *b = right;
    return a->start_s != b->start_s ? COMPARE(a->start_s, b->start_s)
                                    : COMPARE(a->run->id, b->run->id);
}

/* Runs without a time go before all others, so far apart that they never meet. */
static void place_in_time(ReplayedRuns runs)
{
    double start_s = 0;
    FOR_EACH(each, runs)
        if (!is_known(each->start_s)) {
            WorkAndSleep slow = each->split[SCENARIO_SLOW];
            start_s -= each->duration_s[SCENARIO_OBSERVED] + slow.work_s + slow.sleep_s + 2;
            each->start_s = start_s;
        }
    LIST_SORT(runs, compare_starts);
}

/* Where the log has a figure of the observed scenario, it stands in place of the replay's. */
static ReplayTotals play(const ServerState *server, ReplayedRuns runs, Scenario scenario,
                         ReplayWorkers workers)
{
    bool observed = scenario == SCENARIO_OBSERVED;
    ReplayTotals logged = {.end_s = -INFINITY};
    ReplayVacuum *vacuums = xcalloc(runs.count, sizeof *vacuums);
    for (size_t i = 0; i < runs.count; i++) {
        const Replayed *each = &runs.items[i];
        const LoggedRun *run = each->run;
        WorkAndSleep split = each->split[scenario];
        bool shares =
            each->budget.kind == BUDGET_SHARED && each->budget.cost.delay_ms > 0 && !run->failsafe;
        vacuums[i] = (ReplayVacuum){
            .start_s = each->start_s,
            .end_s = known_or(run->logged_us / 1e6, each->start_s + run->duration_ms / 1e3),
            .pid = run->pid,
            .table = (size_t)run->relation_id,
            .database = (int64_t)each->database,
            .manual = !run->automatic,
            .balanced = observed ? run->balanced : shares,
            .work_s = split.work_s,
            .sleep_s = split.sleep_s,
            .io_bytes = each->io_pages[scenario] * server_setting(server, GUC_BLOCK_SIZE)};
        logged.worker_s += run->automatic ? run->duration_ms / 1e3 : 0;
        logged.end_s = fmax(logged.end_s, vacuums[i].end_s);
    }
    if (observed)
        workers.after = workers.before;
    ReplayTotals totals = replay_run(vacuums, runs.count, workers);
    for (size_t i = 0; !observed && i < runs.count; i++)
        runs.items[i].duration_s[scenario] = vacuums[i].duration_s;
    free(vacuums);
    logged.peak_bytes_per_s = totals.peak_bytes_per_s;
    return observed ? logged : totals;
}

/* When other vacuums slow down, one may overlap them less, so any scenario may be the lowest. */
static PredictedFigure figure_of(const double in[SCENARIOS])
{
    return (PredictedFigure){
        in[SCENARIO_OBSERVED],
        {in[SCENARIO_LIKELY], fmin(in[SCENARIO_LIKELY], fmin(in[SCENARIO_FAST], in[SCENARIO_SLOW])),
         fmax(in[SCENARIO_LIKELY], fmax(in[SCENARIO_FAST], in[SCENARIO_SLOW]))}};
}

static void predict_workers(RunsPrediction *prediction, const Load *load, PredictedFigure worker_s,
                            PredictedFigure end_s)
{
    double span_s =
        fmax(prediction->is_cut ? 0 : load->span_s, end_s.observed - prediction->first_s);
    /* Runs too short to replay keep their time. */
    double short_s = prediction->is_cut ? 0 : fmax(load->worker_s - worker_s.observed, 0);
    double likely_s = end_s.predicted.likely - prediction->first_s;
    prediction->workers.busy =
        figure_of((double[]){(worker_s.observed + short_s) / span_s,
                             (worker_s.predicted.likely + short_s) / fmax(span_s, likely_s),
                             (worker_s.predicted.low + short_s) /
                                 fmax(span_s, end_s.predicted.low - prediction->first_s),
                             (worker_s.predicted.high + short_s) /
                                 fmax(span_s, end_s.predicted.high - prediction->first_s)});
    prediction->workers.overflows = likely_s > OVERFLOW * span_s;
}

static void predict_totals(RunsPrediction *prediction, const ChangedSettings *changed,
                           ReplayedRuns runs)
{
    const ServerState *server = changed->server;
    size_t former = workers_allowed(&server->settings),
           chosen = workers_allowed(&changed->settings);
    /* If the log shows more workers than the maximum, allow those unless the maximum changes. */
    size_t before = (size_t)fmax((double)former, server->load.peak_workers);
    ReplayWorkers workers = {before, chosen == former ? before : chosen,
                             server_setting(server, GUC_AUTOVACUUM_NAPTIME)};
    double worker_s[SCENARIOS], end_s[SCENARIOS], bytes_per_s[SCENARIOS];
    for (Scenario scenario = 0; scenario < SCENARIOS; scenario++) {
        ReplayTotals totals = play(server, runs, scenario, workers);
        worker_s[scenario] = totals.worker_s;
        end_s[scenario] = totals.end_s;
        bytes_per_s[scenario] = totals.peak_bytes_per_s;
    }
    prediction->peak_io_bytes_per_s = figure_of(bytes_per_s);
    prediction->peak_io_bytes_per_s.predicted.low /= IO_SPREAD;
    prediction->peak_io_bytes_per_s.predicted.high *= IO_SPREAD;
    prediction->has_autovacuums = worker_s[SCENARIO_OBSERVED] > 0;
    prediction->has_workers = prediction->has_autovacuums && is_known(server->load.span_s);
    bool bounded = server->load.peak_workers <= (double)former;
    prediction->workers.former_workers = known_if(bounded, (double)former);
    prediction->workers.workers = known_if(bounded, (double)chosen);
    if (prediction->has_workers)
        predict_workers(prediction, &server->load, figure_of(worker_s), figure_of(end_s));
}

static double length_s(const Replayed *each)
{
    return fmax(each->duration_s[SCENARIO_OBSERVED], each->duration_s[SCENARIO_LIKELY]);
}

static int compare_subjects(const Replayed *a, const Replayed *b)
{
    return a->table != b->table ? COMPARE(a->table->id, b->table->id)
                                : b->run->automatic - a->run->automatic;
}

/* By table. First comes its longest slow run under the present settings, or else its longest. */
static int compare_prominence(const void *left, const void *right)
{
    const Replayed *a = left, *b = right;
    int order = compare_subjects(a, b);
    if (order == 0)
        order = (b->is_recent && length_s(b) >= SLOW_S) - (a->is_recent && length_s(a) >= SLOW_S);
    return order != 0 ? order : COMPARE(length_s(b), length_s(a));
}

static void list_slow_runs(RunsPrediction *prediction, ReplayedRuns runs)
{
    LIST_SORT(runs, compare_prominence);
    FOR_EACH(each, runs) {
        if (length_s(each) < SLOW_S || (each > runs.items && compare_subjects(each, each - 1) == 0))
            continue;
        prediction->is_unexplained |= each->run->unexplained;
        if (each->table->in_view)
            LIST_ADD(prediction->slow) =
                (SlowRun){each->table, each->budget.kind, each->run->is_analyze,
                          is_known(each->run->delay_ms), figure_of(each->duration_s)};
    }
}

RunsPrediction durations_predict(Loader *loader, const ChangedSettings *changed)
{
    ReplayedRuns runs = read_runs(loader, changed);
    RunsPrediction prediction = {.count = runs.count, .is_cut = runs.count == MOST_RUNS};
    if (runs.count > 0) {
        place_in_time(runs);
        prediction.first_s = runs.items[0].start_s;
        predict_totals(&prediction, changed, runs);
        list_slow_runs(&prediction, runs);
    }
    free(runs.items);
    return prediction;
}
