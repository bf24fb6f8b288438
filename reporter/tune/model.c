#include "tune/model.h"

#include "autovacuum/memory.h"
#include "base/bisect.h"
#include "tune/evidence.h"

#define FURTHEST_SPANS 10 /* rates are not taken to hold for longer than this many windows */

#define BUSY_WORKERS 0.7  /* with fewer on average, runs hardly wait */
#define NOTABLE_HOLD 0.25 /* of the time between two vacuums */

/* Margins for what the formulas leave out, as factors. */
#define LOGGED_MARGIN 1.08
#define MARGIN_PER_E_FOLD 0.1 /* of the interval, away from the logged one */
#define UNLOGGED_READ_MARGIN 1.2
#define UNLOGGED_DIRTIED_MARGIN 1.5
#define DEAD_MARGIN 1.08
#define HOT_DEAD_MARGIN 1.5
#define DOUBTED_MARGIN 1.5
#define DEAD_PAGES_OF_DOUBT 2
#define PAGES_OF_DOUBT 20 /* in each run */

enum {
    STEPS = 4, /* of a mean over time */
    SIMULATIONS = 2,
    MOST_SIMULATED_RUNS = 20000,
    RUNS_ALONE = 100
};

void usage_add(Usage *sum, const Usage *part)
{
    for (Quantity quantity = 0; quantity < QUANTITIES; quantity++)
        sum->of[quantity] += part->of[quantity];
    sum->analyze_bytes_per_s += part->analyze_bytes_per_s;
    sum->cost_per_s += part->cost_per_s;
}

double usage_weight(const Usage *part, const Usage *whole)
{
    return (known_or(quotient(part->of[DEAD_BYTES], whole->of[DEAD_BYTES]), 0) +
            known_or(quotient(usage_io(part), usage_io(whole)), 0)) /
           2;
}

const ModelTable *model_find(const Model *model, int64_t relation_id)
{
    size_t at;
    BISECT(at, model->tables.count, model->tables.items[at].table->id < relation_id);
    return at < model->tables.count && model->tables.items[at].table->id == relation_id
               ? &model->tables.items[at]
               : NULL;
}

Model *model_new(Store *store, const ServerState *server)
{
    Model *model = xmalloc(sizeof *model);
    *model = (Model){server, .write_rate = 1, .block_size = server_setting(server, GUC_BLOCK_SIZE),
                     .charges = {server_setting(server, GUC_VACUUM_COST_PAGE_HIT),
                                 server_setting(server, GUC_VACUUM_COST_PAGE_MISS),
                                 server_setting(server, GUC_VACUUM_COST_PAGE_DIRTY)}};
    model_gather(model, store);
    model_calibrate(model);
    return model;
}

void model_free(Model *model)
{
    if (!model)
        return;
    simulator_free(model->simulator);
    free(model->tables.items);
    free(model->left_out.items);
    free(model);
}

SimulatedTable model_long_run(const ModelTable *table)
{
    SimulatedTable simulated = forecast_long_run(table->forecast);
    simulated.unfrozen_share = known_or(table->evidence.unfrozen_share, simulated.unfrozen_share);
    if (!table->is_replayed) {
        simulated.bursts = (Bursts){0};
        simulated.holds = (HeldTimes){0};
    }
    for (IdKind kind = 0; kind < ID_KINDS; kind++)
        simulated.ids_per_s[kind] = simulated.counters.age[kind] = 0;
    return simulated;
}

Regime model_regime(const Model *model, const ChangedSettings *changed, const ModelTable *table)
{
    SettingLayers layers = {&changed->settings, table->table->settings.worker, NULL};
    return (Regime){
        changed_rules(changed, table->table, table->forecast->owner, model->major),
        changed->settings.of[GUC_AUTOVACUUM_NAPTIME].value,
        memory_for_items_kb(table_setting(layers, GUC_AUTOVACUUM_WORK_MEM).value, model->major), 1};
}

double model_memory_kb(const Model *model, const ModelTable *table, double interval_s)
{
    const Footprint *footprint = &table->costs[GUESS_LIKELY].footprint;
    if (!isfinite(interval_s) || footprint->index_pages == 0)
        return 0;
    return table->memory_factor *
           memory_for_dead_pages_kb(footprint->dead_items * interval_s,
                                    footprint_dead_pages(footprint, interval_s), model->major);
}

static double passes_after(const Model *model, const ModelTable *table, double interval_s,
                           double memory_kb)
{
    return fmax(ceil(model_memory_kb(model, table, interval_s) / memory_kb), 1);
}

PageCosts model_pages(const Model *model, const ModelTable *table, Guess guess, RunKind kind,
                      const Cycle *cycle)
{
    const TableCost *cost = &table->costs[guess];
    const Correction *by = &cost->corrections[kind];
    const double *interval_s = cycle->interval_s;
    PageCosts pages =
        kind == RUN_VACUUM
            ? pages_of_vacuum(&cost->footprint, model->caches[guess], interval_s[kind],
                              cycle->passes, model->major)
            : pages_of_analyze(&cost->footprint, model->caches[guess], interval_s[kind],
                               interval_s[RUN_VACUUM], model->statistics_target);
    return (PageCosts){pages.hit * by->factor.hit + by->added.hit,
                       pages.miss * by->factor.miss + by->added.miss,
                       pages.dirty * by->factor.dirty + by->added.dirty};
}

static double run_cost(const Model *model, const ModelTable *table, RunKind kind,
                       const Cycle *cycle)
{
    return cost_of_pages(model_pages(model, table, GUESS_LIKELY, kind, cycle), model->charges);
}

static TableCounters counters_after(const ModelTable *table, double seconds)
{
    TableCounters counters = table->steady.counters;
    simulated_write(&table->steady, &counters, seconds);
    return counters;
}

static double dead_tuples_after(const ModelTable *table, double seconds)
{
    TableCounters counters = counters_after(table, seconds);
    return simulated_dead_tuples(&table->steady, &counters);
}

static double vacuum_work_s(const ModelTable *table, const SimulatedTable *ruled, double interval_s)
{
    TableCounters counters = counters_after(table, interval_s);
    return table->steady.work_s_per_page * simulated_vacuum_pages(ruled, &counters);
}

/* A table that is due at once is taken up in each naptime, and any other half a naptime late. */
static double with_wait_s(double due_s, double naptime_s)
{
    return fmax(due_s + (REPORTING_S + naptime_s) / 2, naptime_s);
}

Cycle model_cycle(const Model *model, const ModelTable *table, const Regime *regime)
{
    SimulatedTable steady = table->steady;
    steady.rules = regime->rules;
    double vacuum_s = with_wait_s(simulated_vacuum_due_s(&steady, &steady.counters, model->major),
                                  regime->naptime_s);
    Cycle cycle = {{vacuum_s, with_wait_s(simulated_analyze_due_s(&steady, &steady.counters),
                                          regime->naptime_s)},
                   passes_after(model, table, vacuum_s, regime->memory_kb),
                   0};
    for (RunKind kind = 0; kind < RUN_KINDS; kind++)
        cycle.interval_s[kind] = fmax(cycle.interval_s[kind], table->least_interval_s[kind]);
    if (isinf(vacuum_s))
        return cycle;
    double sleep_s =
        known_or(run_cost(model, table, RUN_VACUUM, &cycle) / regime->rules.budget_per_s, 0);
    cycle.interval_s[RUN_VACUUM] += vacuum_work_s(table, &steady, vacuum_s) +
                                    sleep_s * (regime->rules.balanced ? regime->sharing : 1);
    return cycle;
}

/* For a table whose next vacuum is far off, it is the mean over the next FURTHEST_SPANS windows. */
static double mean_dead_tuples(const Model *model, const ModelTable *table, const Cycle *cycle)
{
    double furthest_s = FURTHEST_SPANS * model->span_s, interval_s = cycle->interval_s[RUN_VACUUM];
    double mean = cycle->dead_tuples, seconds = fmin(interval_s, 1e3 * furthest_s);
    for (int step = 0; step < STEPS && cycle->dead_tuples == 0; step++)
        mean += dead_tuples_after(table, seconds * (step + 0.5) / STEPS) / STEPS;
    if (interval_s > furthest_s)
        mean =
            fmin(mean, table->evidence.last_dead_tuples + dead_tuples_after(table, furthest_s / 2));
    return mean;
}

/* The count of dead rows includes pruned ones, so a backlog makes each row's share seem small. */
static double row_bytes_with(const ModelTable *table, double dead_tuples)
{
    return fmax(table->row_bytes,
                quotient(table->packed_bytes, table->steady.counters.live + dead_tuples));
}

Usage model_usage(const Model *model, const ModelTable *table, Guess guess, const Cycle *cycle)
{
    double dead = mean_dead_tuples(model, table, cycle);
    Usage usage = {.of[DEAD_BYTES] = dead * row_bytes_with(table, dead)};
    for (RunKind kind = 0; kind < RUN_KINDS; kind++) {
        if (isinf(cycle->interval_s[kind]))
            continue;
        PageCosts pages = model_pages(model, table, guess, kind, cycle);
        double bytes_per_s = model->block_size / cycle->interval_s[kind];
        usage.of[READ_BYTES_PER_S] += pages.miss * bytes_per_s;
        usage.of[DIRTIED_BYTES_PER_S] += pages.dirty * bytes_per_s;
        usage.cost_per_s += cost_of_pages(pages, model->charges) / cycle->interval_s[kind];
        if (kind == RUN_ANALYZE)
            usage.analyze_bytes_per_s = (pages.miss + pages.dirty) * bytes_per_s;
    }
    return usage;
}

/* The simulator counts pages by its own formula, so scale its cost per page to our total. */
static SimulatedTable to_simulate(const Model *model, const ModelTable *table, const Regime *regime,
                                  const Cycle *cycle)
{
    SimulatedTable simulated = model_long_run(table);
    simulated.rules = regime->rules;
    simulated.rates = table->steady.rates;
    simulated.unfrozen_share = table->steady.unfrozen_share;
    if (isfinite(cycle->interval_s[RUN_VACUUM])) {
        TableCounters counters = counters_after(table, cycle->interval_s[RUN_VACUUM]);
        simulated.cost_per_page = run_cost(model, table, RUN_VACUUM, cycle) /
                                  simulated_vacuum_pages(&simulated, &counters);
    }
    simulated.cost_per_page = fmax(simulated.cost_per_page, 0.01);
    if (isfinite(cycle->interval_s[RUN_ANALYZE]))
        simulated.analyze_pages =
            run_cost(model, table, RUN_ANALYZE, cycle) / simulated.cost_per_page;
    return simulated;
}

/* An analyze is held up as the vacuums are. */
static Cycle simulated_cycle(const Model *model, const ModelTable *table, const Regime *regime,
                             TableOutcome outcome)
{
    Cycle cycle = model_cycle(model, table, regime);
    if (!(outcome.vacuums_per_s > 0) ||
        outcome.vacuums_per_s * table->least_interval_s[RUN_VACUUM] > 1)
        return cycle;
    double interval_s = 1 / outcome.vacuums_per_s;
    double vacuum_s = cycle.interval_s[RUN_VACUUM], analyze_s = cycle.interval_s[RUN_ANALYZE];
    cycle.interval_s[RUN_ANALYZE] += fmax(interval_s - vacuum_s, 0) * fmin(analyze_s / vacuum_s, 1);
    cycle.interval_s[RUN_VACUUM] = interval_s;
    cycle.passes = passes_after(model, table, interval_s - outcome.vacuum_s / 2, regime->memory_kb);
    cycle.dead_tuples = outcome.mean_dead_tuples;
    return cycle;
}

bool model_is_uneven(const ModelTable *table, double interval_s)
{
    SimulatedTable simulated = model_long_run(table);
    return simulated.bursts.count > 0 || simulated.holds.longest_s > NOTABLE_HOLD * interval_s;
}

Cycle model_cycle_alone(const Model *model, const ModelTable *table, const Regime *regime)
{
    Cycle cycle = model_cycle(model, table, regime);
    SimulatedTable simulated = to_simulate(model, table, regime, &cycle);
    simulated.database = 0;
    SimulatedServer server = {model->major, 1, regime->naptime_s, 1,
                              &simulated,   1, RUNS_ALONE,        true};
    TableOutcome outcome;
    launcher_settle(&server, &outcome);
    return simulated_cycle(model, table, regime, outcome);
}

Prediction model_predict(const Model *model, const Change *changes, size_t count)
{
    size_t tables = model->tables.count;
    ChangedSettings changed = changed_settings_new(model->server, changes, count);
    Prediction prediction = {xcalloc(tables + 1, sizeof(Cycle)), .sharing = 1};
    Regime *regimes = xcalloc(tables + 1, sizeof *regimes);
    SimulatedTable *simulated = xcalloc(tables + 1, sizeof *simulated);
    TableOutcome *outcomes = xcalloc(tables + 1, sizeof *outcomes);
    SimulatedServer server = model->simulator->forecast.server;
    server.workers = workers_allowed(&changed.settings);
    server.naptime_s = changed.settings.of[GUC_AUTOVACUUM_NAPTIME].value;
    server.major = model->major;
    server.tables = simulated;
    server.table_count = tables;
    server.most_runs = MOST_SIMULATED_RUNS;
    server.averages = true;
    for (size_t i = 0; i < tables; i++) {
        regimes[i] = model_regime(model, &changed, &model->tables.items[i]);
        prediction.cycles[i] = model_cycle(model, &model->tables.items[i], &regimes[i]);
    }
    /* A run's cost depends on how long it has waited, and that on the runs' costs. */
    for (int round = 0; round < SIMULATIONS && tables > 0 &&
                        (round == 0 || prediction.busy_workers > BUSY_WORKERS);
         round++) {
        for (size_t i = 0; i < tables; i++)
            simulated[i] =
                to_simulate(model, &model->tables.items[i], &regimes[i], &prediction.cycles[i]);
        ServerOutcome outcome = launcher_settle(&server, outcomes);
        prediction.busy_workers = outcome.busy_workers;
        prediction.sharing = outcome.sharing;
        for (size_t i = 0; i < tables; i++)
            prediction.cycles[i] =
                simulated_cycle(model, &model->tables.items[i], &regimes[i], outcomes[i]);
    }
    for (size_t i = 0; i < tables; i++) {
        Usage usage =
            model_usage(model, &model->tables.items[i], GUESS_LIKELY, &prediction.cycles[i]);
        usage_add(&prediction.total, &usage);
    }
    free(regimes);
    free(simulated);
    free(outcomes);
    changed_settings_free(&changed);
    return prediction;
}

void prediction_free(Prediction *prediction)
{
    free(prediction->cycles);
    prediction->cycles = NULL;
}

/* A log vouches for runs like its own, and less for others. */
static double pages_margin(const ModelTable *table, RunKind kind, const Cycle *cycle,
                           Quantity quantity)
{
    const LoggedRuns *logged = &table->evidence.logged[kind];
    bool is_read = quantity == READ_BYTES_PER_S;
    if (logged->count == 0 || logged->is_unusual)
        return is_read ? UNLOGGED_READ_MARGIN : UNLOGGED_DIRTIED_MARGIN;
    return LOGGED_MARGIN + 2 * (is_read ? logged->error.miss : logged->error.dirty) +
           MARGIN_PER_E_FOLD * known_or(fabs(log(cycle->interval_s[kind] / logged->interval_s)), 1);
}

static Estimate pages_range(const Model *model, const ModelTable *table, RunKind kind,
                            const Cycle *cycle, Quantity quantity)
{
    Estimate range = {0, INFINITY, 0};
    for (Guess guess = 0; guess < GUESSES; guess++) {
        PageCosts pages = model_pages(model, table, guess, kind, cycle);
        double count = quantity == READ_BYTES_PER_S ? pages.miss : pages.dirty;
        range = (Estimate){guess == GUESS_LIKELY ? count : range.likely, fmin(range.low, count),
                           fmax(range.high, count)};
    }
    double margin = pages_margin(table, kind, cycle, quantity);
    return (Estimate){range.likely, fmax(range.low / margin - PAGES_OF_DOUBT, 0),
                      range.high * margin + PAGES_OF_DOUBT};
}

void model_table_ranges(const Model *model, const ModelTable *table, const Cycle *cycle,
                        Estimate *estimates)
{
    WriteRates rates = table->steady.rates;
    double rows = (rates.dying + rates.hot + rates.inserted) * model->span_s;
    double growth = fabs(rates.growth) * model->span_s / fmax(table->steady.counters.live, 1);
    double margin = (1 + 2 / sqrt(fmax(rows, 1)) + fmin(growth, 1)) *
                    (table->doubt || table->least_interval_s[RUN_VACUUM] > 0 ? DOUBTED_MARGIN : 1);
    double dead = mean_dead_tuples(model, table, cycle);
    double dying = fmin(rates.dying * fmin(cycle->interval_s[RUN_VACUUM], 1e12) / 2, dead);
    double spread = margin * (DEAD_MARGIN + (HOT_DEAD_MARGIN - DEAD_MARGIN) *
                                                known_or(quotient(dead - dying, dead), 0));
    /* The statistics lag behind the writes, and a busy server's workers come late. */
    double lag = REPORTING_S * rates.dying +
                 (dead > 0) * DEAD_PAGES_OF_DOUBT * model->block_size / table->row_bytes;
    double row_bytes = row_bytes_with(table, dead);
    estimates[DEAD_BYTES] = (Estimate){dead * row_bytes, fmax(dead / spread - lag, 0) * row_bytes,
                                       (dead * spread + lag) * row_bytes};
    for (Quantity quantity = READ_BYTES_PER_S; quantity < QUANTITIES; quantity++) {
        Estimate *sum = &estimates[quantity];
        *sum = (Estimate){0};
        for (RunKind kind = 0; kind < RUN_KINDS; kind++) {
            if (isinf(cycle->interval_s[kind]))
                continue;
            Estimate pages = pages_range(model, table, kind, cycle, quantity);
            double bytes_per_s = model->block_size / cycle->interval_s[kind];
            sum->likely += pages.likely * bytes_per_s;
            sum->low += pages.low * bytes_per_s / margin;
            sum->high += pages.high * bytes_per_s * margin;
        }
    }
}

/* The tables' errors have causes in common, such as the cache, and causes of their own. */
void model_total_ranges(const Model *model, const Prediction *prediction, Estimate *estimates)
{
    Estimate squares[QUANTITIES] = {0}, sums[QUANTITIES] = {0};
    for (size_t i = 0; i < model->tables.count; i++) {
        Estimate own[QUANTITIES];
        model_table_ranges(model, &model->tables.items[i], &prediction->cycles[i], own);
        for (Quantity quantity = 0; quantity < QUANTITIES; quantity++) {
            double below = own[quantity].likely - own[quantity].low,
                   above = own[quantity].high - own[quantity].likely;
            sums[quantity].low += below;
            sums[quantity].high += above;
            squares[quantity].low += below * below;
            squares[quantity].high += above * above;
        }
    }
    for (Quantity quantity = 0; quantity < QUANTITIES; quantity++) {
        double likely = prediction->total.of[quantity];
        estimates[quantity] =
            (Estimate){likely, likely - (sums[quantity].low + sqrt(squares[quantity].low)) / 2,
                       likely + (sums[quantity].high + sqrt(squares[quantity].high)) / 2};
    }
}

double model_cautious_io(const Model *model, const Prediction *prediction)
{
    Estimate ranges[QUANTITIES];
    model_total_ranges(model, prediction, ranges);
    return model->logged_share * usage_io(&prediction->total) +
           (1 - model->logged_share) *
               (ranges[READ_BYTES_PER_S].high + ranges[DIRTIED_BYTES_PER_S].high);
}
