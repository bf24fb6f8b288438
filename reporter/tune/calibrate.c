/* Fits each table's footprint to what was seen of it, and then its pages to the logged ones. */
#include "tune/evidence.h"
#include "tune/footprint_fit.h"

#define OVERSHOOT 1.2
#define MOST_FACTOR 2.0 /* what the log has beyond this is taken for a cost of each run */
#define LEAST_DEAD_ITEMS 100
#define LEAST_CLIENT_SHARE 0.1 /* of the server's reads */
#define UNSEEN_CACHED_S 60.0
#define MOST_BLOAT 1.5 /* a row is charged no more than this many times its own room */

/* How far the other two guesses lie from the likely one. */
#define CACHE_DOUBT 2.0
#define UNSEEN_CACHE_DOUBT 30.0

enum {
    CACHE_ROUNDS = 3,
    CACHE_BISECTIONS = 8
};

/* The time in which the logged vacuums' dead items arise at the present rate. */
static double logged_interval_s(const ModelTable *table, RunKind kind, const Cycle *present)
{
    const LoggedRuns *logged = &table->evidence.logged[kind];
    if (kind == RUN_VACUUM && logged->dead_items >= LEAST_DEAD_ITEMS && !logged->some_bypassed &&
        table->steady.rates.dying > 0)
        return logged->dead_items / table->steady.rates.dying;
    return logged->interval_s > 0 ? logged->interval_s : present->interval_s[kind];
}

/* The best evidence of where writes fall. Dead items will not do if most updates are HOT. */
static Sighting best_sighting(const ModelTable *table, const Cycle *present)
{
    const Evidence *evidence = &table->evidence;
    const LoggedRuns *logged = &evidence->logged[RUN_VACUUM];
    double interval_s = known_if(logged->count > 0, logged_interval_s(table, RUN_VACUUM, present));
    if (isfinite(interval_s) && logged->dead_pages > 0 &&
        table->steady.rates.dying >= table->steady.rates.hot / 4)
        return (Sighting){footprint_dead_pages, logged->dead_pages, interval_s};
    if (isfinite(interval_s) && logged->scanned_pages > 0)
        return (Sighting){footprint_scanned_pages, logged->scanned_pages, interval_s};
    /* An analyze right after a vacuum has seen too few writes. */
    double rows = evidence->unvisible_s * table->steady.rates.modified;
    return (Sighting){
        footprint_changed_pages,
        known_if(rows >= LEAST_DEAD_ITEMS && evidence->unvisible_s >= 2, evidence->unvisible_pages),
        evidence->unvisible_s};
}

static Cycle logged_cycle(const ModelTable *table, const Cycle *present)
{
    return (Cycle){{logged_interval_s(table, RUN_VACUUM, present),
                    logged_interval_s(table, RUN_ANALYZE, present)},
                   known_or(table->evidence.logged[RUN_VACUUM].passes, present->passes),
                   0};
}

static bool is_logged(const ModelTable *table, RunKind kind, const Cycle *logged)
{
    return table->evidence.logged[kind].count > 0 && isfinite(logged->interval_s[kind]);
}

/* Whether an index is in the heap's order shows only in what a vacuum dirties. */
static void solve_index_scatter(const Model *model, ModelTable *table, const Cycle *logged)
{
    Footprint *footprint = &table->costs[GUESS_LIKELY].footprint;
    if (footprint->index_scatter == 1 || table->evidence.logged[RUN_VACUUM].is_unusual ||
        !is_logged(table, RUN_VACUUM, logged))
        return;
    double dirtied[2];
    for (int end = 0; end < 2; end++) {
        footprint->index_scatter = end;
        dirtied[end] = model_pages(model, table, GUESS_LIKELY, RUN_VACUUM, logged).dirty;
    }
    double share = quotient(table->evidence.logged[RUN_VACUUM].pages.dirty - dirtied[0],
                            dirtied[1] - dirtied[0]);
    footprint->index_scatter = fmin(fmax(share, 0), 1);
}

static void correct(double logged, double formula, double *factor, double *added)
{
    *factor = fmin(logged / formula, MOST_FACTOR);
    *added = logged - *factor * formula;
}

/* Several index passes, or an analyze that has waited for a vacuum, are unlike a plan's runs. */
static void distrust_unusual_runs(ModelTable *table, const Cycle *present)
{
    LoggedRuns *logged = table->evidence.logged;
    logged[RUN_VACUUM].is_unusual = logged[RUN_VACUUM].passes > 2;
    logged[RUN_ANALYZE].is_unusual =
        logged[RUN_ANALYZE].interval_s > 2 * present->interval_s[RUN_ANALYZE];
}

static void correct_by_log(const Model *model, ModelTable *table, const Cycle *logged)
{
    for (Guess guess = 0; guess < GUESSES; guess++)
        for (RunKind kind = 0; kind < RUN_KINDS; kind++) {
            if (!is_logged(table, kind, logged) || table->evidence.logged[kind].is_unusual)
                continue;
            PageCosts seen = table->evidence.logged[kind].pages;
            PageCosts formula = model_pages(model, table, guess, kind, logged);
            Correction *by = &table->costs[guess].corrections[kind];
            correct(seen.hit, formula.hit, &by->factor.hit, &by->added.hit);
            correct(seen.miss, formula.miss, &by->factor.miss, &by->added.miss);
            correct(seen.dirty, formula.dirty, &by->factor.dirty, &by->added.dirty);
        }
}

/* More passes than one tell how much memory the dead items took. */
static void correct_memory(const Model *model, ModelTable *table, const Cycle *logged,
                           double memory_kb)
{
    if (!is_logged(table, RUN_VACUUM, logged))
        return;
    double passes = model_memory_kb(model, table, logged->interval_s[RUN_VACUUM]) / memory_kb;
    if (ceil(passes) != round(logged->passes) && passes > 0)
        table->memory_factor = (logged->passes - 0.5) / passes;
}

static void set_cached_s(Model *model, double cached_s, double doubt)
{
    for (Guess guess = 0; guess < GUESSES; guess++)
        model->caches[guess].cached_s = cached_s * by_guess(guess, 1, doubt, 1 / doubt);
    /* A cache that is still filling has not shown how long it keeps a page. */
    BufferCache *dear = &model->caches[GUESS_DEAR];
    dear->cached_s = fmin(dear->cached_s, model->span_s / 4);
}

static double reads_per_s(const Model *model, const ModelTable *table, Guess guess,
                          const Cycle *cycle)
{
    return model_usage(model, table, guess, cycle).of[READ_BYTES_PER_S] / model->block_size;
}

/* Pages that are written again and again keep their buffers. The new ones turn over the rest. */
static double time_in_cache_s(const Model *model, double new_pages_per_s)
{
    double high_s = model->shared_buffers / fmax(new_pages_per_s, 1e-3), low_s = high_s / 100;
    for (int i = 0; i < CACHE_BISECTIONS; i++) {
        double seconds = sqrt(low_s * high_s), buffers = new_pages_per_s * seconds;
        FOR_EACH(table, model->tables)
            buffers += footprint_rewritten_pages(&table->costs[GUESS_LIKELY].footprint, seconds);
        *(buffers < model->shared_buffers ? &low_s : &high_s) = seconds;
    }
    return high_s;
}

/* A run pushes out no more pages than fill its ring. */
static double ring_pages_per_s(const Model *model, const ModelTable *table, const Cycle *cycle)
{
    double pages = 0;
    for (RunKind kind = 0; kind < RUN_KINDS; kind++)
        if (isfinite(cycle->interval_s[kind]))
            pages += fmin(model_pages(model, table, GUESS_LIKELY, kind, cycle).miss,
                          model->caches[GUESS_LIKELY].ring_pages) /
                     cycle->interval_s[kind];
    return pages;
}

static void estimate_cache(Model *model, const Cycle *present)
{
    double client_reads = model->server_reads_per_s;
    if (!is_known(client_reads + model->shared_buffers)) {
        set_cached_s(model, UNSEEN_CACHED_S, UNSEEN_CACHE_DOUBT);
        return;
    }
    for (int round = 0; round < CACHE_ROUNDS; round++) {
        double new_pages = 0, vacuum_reads = 0;
        FOR_EACH(table, model->tables)
            new_pages +=
                fmax(table->steady.rates.growth, 0) * table->row_bytes / model->block_size +
                ring_pages_per_s(model, table, &present[table - model->tables.items]);
        set_cached_s(model, time_in_cache_s(model, client_reads + new_pages), CACHE_DOUBT);
        FOR_EACH(table, model->tables)
            vacuum_reads += known_or(
                table->observed.of[READ_BYTES_PER_S] / model->block_size,
                reads_per_s(model, table, GUESS_LIKELY, &present[table - model->tables.items]));
        client_reads =
            fmax(model->server_reads_per_s - known_or(model->worker_reads_per_s, vacuum_reads),
                 LEAST_CLIENT_SHARE * model->server_reads_per_s);
    }
}

/* Pages a second, by the runs that the samples counted: those like the log's, or the others. */
static double counted_reads_per_s(const Model *model, const Cycle *present, Guess guess,
                                  bool are_logged)
{
    double reads = 0;
    FOR_EACH(table, model->tables) {
        const Observed *observed = &table->forecast->observed;
        const Cycle *cycle = &present[table - model->tables.items];
        for (RunKind kind = 0; kind < RUN_KINDS; kind++)
            if (isfinite(cycle->interval_s[kind]) &&
                are_logged == (table->evidence.logged[kind].count > 0))
                reads += model_pages(model, table, guess, kind, cycle).miss *
                         (kind == RUN_VACUUM ? observed->vacuums : observed->analyzes);
    }
    return reads / model->span_s;
}

/*
 * Where the log is silent, the server's count of reads corrects the formulas: the workers' own, or
 * else that of all sessions as a bound. The first has the catalogs and unfinished runs in it too.
 */
static void correct_by_counters(Model *model, const Cycle *present)
{
    for (Guess guess = 0; guess < GUESSES; guess++) {
        double counted = known_or(model->worker_reads_per_s, model->server_reads_per_s);
        double logged = counted_reads_per_s(model, present, guess, true);
        double formula = counted_reads_per_s(model, present, guess, false);
        if (!(formula > logged) || !is_known(counted))
            continue;
        double most = is_known(model->worker_reads_per_s) && guess != GUESS_CHEAP ? MOST_FACTOR : 1;
        double factor = fmin(fmax(counted - logged, 0) / formula, most);
        factor = by_guess(guess, factor, factor * factor, fmax(factor, sqrt(factor)));
        FOR_EACH(table, model->tables)
            for (RunKind kind = 0; kind < RUN_KINDS; kind++)
                if (table->evidence.logged[kind].count == 0)
                    table->costs[guess].corrections[kind].factor.miss = factor;
    }
}

static void set_size(const Model *model, ModelTable *table)
{
    SimulatedTable *steady = &table->steady;
    *steady = model_long_run(table);

    double live = steady->counters.live;
    steady->counters = (TableCounters){.reltuples = live, .live = live};
    steady->pages = fmax(steady->pages, 1);
    double rows = live + known_or(table->evidence.mean_dead_tuples,
                                  known_or(table->forecast->observed.peak_dead_tuples / 2, 0));
    double pages_per_row =
        fmin(steady->pages / fmax(rows, 1), fmin(MOST_BLOAT / table->evidence.tuples_per_page, 1));
    double page_bytes = model->block_size * (1 + steady->index_pages / steady->pages);
    table->row_bytes = page_bytes * pages_per_row;
    table->packed_bytes =
        page_bytes * smaller(live / table->evidence.tuples_per_page, steady->pages);
}

static void set_observed(Model *model, ModelTable *table)
{
    const LoggedRuns *logged = table->evidence.logged;
    PageCosts vacuum = logged[RUN_VACUUM].per_s, analyze = logged[RUN_ANALYZE].per_s;
    table->observed =
        (Usage){{[DEAD_BYTES] = table->evidence.mean_dead_tuples * table->row_bytes,
                 [READ_BYTES_PER_S] = (vacuum.miss + analyze.miss) * model->block_size,
                 [DIRTIED_BYTES_PER_S] = (vacuum.dirty + analyze.dirty) * model->block_size},
                (analyze.miss + analyze.dirty) * model->block_size,
                NAN};
}

/* A few small tables that the log lacks must not make the server's figure unknown. */
static void sum_observed(Model *model, const Cycle *present)
{
    double io = 0, unobserved_io = 0, logged_io = 0;
    Usage *sum = &model->observed;
    FOR_EACH(table, model->tables) {
        Usage usage =
            model_usage(model, table, GUESS_LIKELY, &present[table - model->tables.items]);
        const LoggedRuns *logged = table->evidence.logged;
        io += usage_io(&usage);
        logged_io +=
            (logged[RUN_VACUUM].count > 0) * (usage_io(&usage) - usage.analyze_bytes_per_s) +
            (logged[RUN_ANALYZE].count > 0) * usage.analyze_bytes_per_s;
        if (is_known(usage_io(&table->observed))) {
            usage_add(sum, &table->observed);
        } else {
            unobserved_io += usage_io(&usage);
            sum->of[DEAD_BYTES] += table->observed.of[DEAD_BYTES];
        }
    }
    model->logged_share = known_or(quotient(logged_io, io), 0);
    if (unobserved_io > 0.03 * io || model->logged_share == 0)
        sum->of[READ_BYTES_PER_S] = sum->of[DIRTIED_BYTES_PER_S] = sum->analyze_bytes_per_s = NAN;
}

/* Counted runs are a better guide than the formula where the workers cannot keep up. */
static Cycle present_cycle(const Model *model, const ModelTable *table, const Regime *regime)
{
    Cycle cycle = model_cycle(model, table, regime);
    const ForecastTable *forecast = table->forecast;
    double span_s = forecast->simulated.until_s - forecast->simulated.from_s;
    if (forecast->observed.vacuums > 0)
        cycle.interval_s[RUN_VACUUM] =
            fmax(cycle.interval_s[RUN_VACUUM], span_s / (forecast->observed.vacuums + 1));
    return cycle;
}

typedef struct Weighed {
    ModelTable *table;
    double weight;
} Weighed;

static int compare_weighed(const void *left, const void *right)
{
    const Weighed *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->table, b->table);
}

/* A burst gets one run however far it overshoots, so a lower trigger would add few. */
static void keep_observed_intervals(const Model *model, ModelTable *table)
{
    const ForecastTable *forecast = table->forecast;
    double span_s = forecast->simulated.until_s - forecast->simulated.from_s;
    double runs[RUN_KINDS] = {forecast->observed.vacuums, forecast->observed.analyzes};
    double due_s[RUN_KINDS] = {
        simulated_vacuum_due_s(&table->steady, &table->steady.counters, model->major),
        simulated_analyze_due_s(&table->steady, &table->steady.counters)};
    for (RunKind kind = 0; kind < RUN_KINDS; kind++)
        if (forecast->history.bursts_recur && runs[kind] >= 3 &&
            span_s / (runs[kind] + 1) > OVERSHOOT * due_s[kind])
            table->least_interval_s[kind] = span_s / runs[kind];
}

static void choose_replayed(Model *model, const Cycle *present)
{
    size_t count = model->tables.count;
    Usage *usages = xcalloc(count + 1, sizeof *usages), total = {0};
    LIST(Weighed) tables = {0};
    for (size_t i = 0; i < count; i++) {
        usages[i] = model_usage(model, &model->tables.items[i], GUESS_LIKELY, &present[i]);
        usage_add(&total, &usages[i]);
    }
    for (size_t i = 0; i < count; i++)
        LIST_ADD(tables) = (Weighed){&model->tables.items[i], usage_weight(&usages[i], &total)};
    LIST_SORT(tables, compare_weighed);
    FOR_EACH(each, tables) {
        each->table->is_replayed = each < tables.items + REPLAYED_TABLES;
        if (!each->table->is_replayed)
            keep_observed_intervals(model, each->table);
    }
    free(tables.items);
    free(usages);
}

void model_calibrate(Model *model)
{
    ChangedSettings unchanged = changed_settings_new(model->server, NULL, 0);
    Cycle *present = xcalloc(model->tables.count + 1, sizeof *present);
    set_cached_s(model, UNSEEN_CACHED_S, 1);
    FOR_EACH(table, model->tables)
        set_size(model, table);
    FOR_EACH(table, model->tables) {
        set_observed(model, table);
        table->memory_factor = 1;
        for (Guess guess = 0; guess < GUESSES; guess++)
            table->costs[guess] = (TableCost){
                footprint_fit(model, table, (Sighting){footprint_changed_pages, NAN, NAN}, guess),
                {{.factor = {1, 1, 1}}, {.factor = {1, 1, 1}}}};
        Regime regime = model_regime(model, &unchanged, table);
        Cycle *cycle = &present[table - model->tables.items];
        *cycle = present_cycle(model, table, &regime);
        for (Guess guess = 0; guess < GUESSES; guess++)
            table->costs[guess].footprint =
                footprint_fit(model, table, best_sighting(table, cycle), guess);
        Cycle logged = logged_cycle(table, cycle);
        correct_memory(model, table, &logged, regime.memory_kb);
        *cycle = present_cycle(model, table, &regime);
    }
    estimate_cache(model, present);

    FOR_EACH(table, model->tables) {
        Cycle logged = logged_cycle(table, &present[table - model->tables.items]);
        distrust_unusual_runs(table, &present[table - model->tables.items]);
        solve_index_scatter(model, table, &logged);
        correct_by_log(model, table, &logged);
    }
    correct_by_counters(model, present);
    choose_replayed(model, present);
    sum_observed(model, present);
    free(present);
    changed_settings_free(&unchanged);
}
