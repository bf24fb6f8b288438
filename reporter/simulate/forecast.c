#include "simulate/forecast.h"

#include "base/number.h"

/* Where no run was timed. A page costs 1 if cached and clean, and over 20 if read and dirtied. */
#define USUAL_COST_PER_PAGE 5.0
#define USUAL_WORK_S_PER_PAGE 1e-5
#define UNTIMED_SPREAD 4.0

#define TIMED_SPREAD 1.15
#define LEAST_BURST_DOUBT 0.1
#define MARGIN 1.04 /* for what the simulation leaves out */

enum {
    FITTING_ROUNDS = 3
};

typedef enum Case {
    LIKELY,
    SLOW_WRITES, /* and short runs */
    FAST_WRITES, /* and long runs */
    CASES
} Case;

static double span_s(const ForecastTable *table)
{
    return table->simulated.until_s - table->simulated.from_s;
}

/*
 * The pages that a vacuum visits at present. With under two vacuums observed, the triggers give the
 * time between them.
 */
static double usual_vacuum_pages(const Forecast *forecast, const ForecastTable *table)
{
    SimulatedTable steady = table->simulated;
    steady.bursts = (Bursts){0};
    steady.holds = (HeldTimes){0};
    const SimulatedTable *simulated = &steady;
    TableCounters counters = {.reltuples = simulated->counters.live,
                              .live = simulated->counters.live};
    double cycle_s = table->observed.vacuums >= 2
                         ? span_s(table) / table->observed.vacuums
                         : simulated_vacuum_due_s(simulated, &counters, forecast->server.major);
    simulated_write(simulated, &counters, isfinite(cycle_s) ? cycle_s : span_s(table));
    return simulated_vacuum_pages(simulated, &counters);
}

static double usual_s_per_page(const SimulatedTable *table, double sharing)
{
    return USUAL_WORK_S_PER_PAGE + known_or(USUAL_COST_PER_PAGE / table->rules.budget_per_s, 0) *
                                       (table->rules.balanced ? sharing : 1);
}

/*
 * How many times the usual the observed runs took, on the whole. Half a second on either side
 * keeps a server whose workers no poll has caught from seeming infinitely fast.
 */
static double server_slowness(const Forecast *forecast, double sharing)
{
    double usual_s = 0;
    for (const ForecastTable *t = forecast->tables; t < forecast->tables + forecast->count; t++)
        usual_s += usual_s_per_page(&t->simulated, sharing) *
                   (t->observed.vacuums * usual_vacuum_pages(forecast, t) +
                    t->observed.analyzes * simulated_analyze_pages(&t->simulated));
    return usual_s > 0 ? (forecast->worker_s + 0.5) / (usual_s + 0.5) : NAN;
}

/* The cost follows from the sleep, and so includes the time by which each sleep overruns. */
static void set_costs(const Forecast *forecast, ForecastTable *table, double sharing,
                      double slowness)
{
    SimulatedTable *simulated = &table->simulated;
    const Observed *observed = &table->observed;
    double pages = usual_vacuum_pages(forecast, table);
    double s_per_page = observed->vacuum_s / pages;
    table->cost_spread = TIMED_SPREAD;
    if (isnan(s_per_page)) {
        /* The runs of other tables are weak evidence for one that had none. */
        bool took_part = observed->vacuums > 0 && !isnan(slowness);
        s_per_page = usual_s_per_page(simulated, sharing) *
                     (took_part ? slowness : sqrt(known_or(slowness, 1)));
        table->cost_spread =
            took_part ? TIMED_SPREAD + 1 / sqrt(forecast->busy_polls + 0.2) : UNTIMED_SPREAD;
    }
    bool sleeps = !isnan(simulated->rules.budget_per_s);
    double asleep =
        sleeps ? known_or(observed->asleep, known_or(forecast->asleep, USUALLY_ASLEEP)) : 0;
    simulated->work_s_per_page = s_per_page * (1 - asleep);
    simulated->cost_per_page =
        sleeps ? s_per_page * asleep * simulated->rules.budget_per_s /
                     known_or(observed->sharing, simulated->rules.balanced ? sharing : 1)
               : known_or(observed->cost / pages, USUAL_COST_PER_PAGE);
}

/* How long a run sleeps for its cost depends on how many share the budget, which a replay shows. */
void forecast_fit(Forecast *forecast)
{
    SimulatedTable *tables = xcalloc(forecast->count, sizeof *tables);
    TableOutcome *outcomes = xcalloc(forecast->count, sizeof *outcomes);
    SimulatedServer server = forecast->server;
    server.tables = tables;
    server.table_count = forecast->count;
    /* Allow enough runs to reach the end, or the replay would miss the tables that begin late. */
    for (size_t i = 0; i < forecast->count; i++)
        server.most_runs += 4 * forecast->tables[i].history.count;
    double sharing = 1;
    for (int round = 0; round < FITTING_ROUNDS; round++) {
        double slowness = server_slowness(forecast, sharing);
        for (size_t i = 0; i < forecast->count; i++) {
            set_costs(forecast, &forecast->tables[i], sharing, slowness);
            tables[i] = forecast->tables[i].simulated;
        }
        ServerOutcome replayed = launcher_replay(&server, outcomes);
        forecast->replayed_busy_workers = replayed.busy_workers;
        if (fabs(replayed.sharing / sharing - 1) < 0.02)
            break;
        sharing = replayed.sharing;
    }
    for (size_t i = 0; i < forecast->count; i++)
        forecast->tables[i].replayed = outcomes[i];
    free(tables);
    free(outcomes);
}

static Doubt doubt_about(const ForecastTable *table, const TableRules *rules, double cycle_s)
{
    Fit fit = {&table->simulated, &table->history, table->observed.vacuums,
               table->observed.peak_dead_tuples, table->replayed};
    return rules->enabled ? doubt_about_readings(&fit, cycle_s) : DOUBT_OFF;
}

static double end_of(Bounds range, Case which)
{
    return which == SLOW_WRITES ? range.low : range.high;
}

/* Bursts that are replayed bring their own spread, so only their mean is in doubt. */
static Bounds spread_of_rate(const ForecastTable *table, WriteKind kind, double cycle_s)
{
    const WriteHistory *history = &table->history;
    if (!write_history_is_replayed(history, kind))
        return write_history_spread(history, kind, cycle_s);
    double doubt =
        fmax(history->bursts_recur ? 1 / ((double)history->burst_count + 2) : 0, LEAST_BURST_DOUBT);
    Bounds longest = write_history_spread(history, kind, INFINITY);
    return (Bounds){fmin(1 - doubt, fmax(longest.low, 1 - 2 * doubt)),
                    fmax(1 + doubt, fmin(longest.high, 1 + 2 * doubt))};
}

SimulatedTable forecast_long_run(const ForecastTable *table)
{
    SimulatedTable simulated = table->simulated;
    simulated.counters.live =
        fmax(simulated.counters.live + simulated.rates.growth * span_s(table), 0);
    simulated.bursts = table->history.bursts_recur ? table->history.whole_cycles : (Bursts){0};
    simulated.holds =
        table->lasting_hold_s > 0 ? (HeldTimes){0} : held_times_whole_cycles(simulated.holds);
    return simulated;
}

/*
 * How many times as much its pages cost under other charges. Without a log, only the cost of one
 * hints at how many are dirtied, and the range is from all being of one kind to all of another.
 */
static double cost_factor(const ForecastTable *table, PageCosts then, Case which)
{
    PageCosts now = table->simulated.rules.charges, pages = table->observed.pages;
    if (!(pages.hit + pages.miss > 0)) {
        double ratios[] = {quotient(then.hit, now.hit), quotient(then.miss, now.miss),
                           quotient(then.dirty, now.dirty)};
        if (which != LIKELY)
            return known_or(end_of((Bounds){fmin(ratios[0], fmin(ratios[1], ratios[2])),
                                            fmax(ratios[0], fmax(ratios[1], ratios[2]))},
                                   which),
                            1);
        pages = (PageCosts){0.5, 0.5, 0};
        pages.dirty = fmin(
            fmax((table->simulated.cost_per_page - cost_of_pages(pages, now)) / now.dirty, 0), 1);
    }
    return known_or(quotient(cost_of_pages(pages, then), cost_of_pages(pages, now)), 1);
}

/* A table without a prediction keeps its mean rates, as the load that it puts on the others. */
static void push_to_case(SimulatedTable *simulated, const ForecastTable *table,
                         const TableForecast *result, Case which)
{
    double slowness = end_of((Bounds){1 / table->cost_spread, table->cost_spread}, which);
    simulated->cost_per_page *= slowness;
    simulated->work_s_per_page *= slowness;
    if (result->doubt != DOUBT_NONE || simulated->only_load)
        return;
    double *rates[WRITE_KINDS] = {&simulated->rates.dying, &simulated->rates.hot,
                                  &simulated->rates.inserted};
    for (WriteKind kind = 0; kind < WRITE_KINDS; kind++)
        *rates[kind] *=
            fmax(end_of(spread_of_rate(table, kind, 1 / result->vacuums_per_s.likely), which), 0.1);
    simulated->bursts.gradual = which == FAST_WRITES;
    simulated->hot_level = end_of(table->history.hot_level, which);
}

static void widen(Estimate *estimate, Case which, double low, double high)
{
    if (which == LIKELY)
        *estimate = (Estimate){high, high, high};
    estimate->low = fmin(estimate->low, low / MARGIN);
    estimate->high = fmax(estimate->high, high * MARGIN);
}

Estimate forecast_predict(const Forecast *forecast, ForecastSettings settings,
                          TableForecast *results)
{
    SimulatedTable *tables = xcalloc(forecast->count, sizeof *tables);
    TableOutcome *outcomes = xcalloc(forecast->count, sizeof *outcomes);
    SimulatedServer server = forecast->server;
    server.major = settings.major;
    server.workers = settings.workers;
    server.naptime_s = settings.naptime_s;
    server.tables = tables;
    server.table_count = forecast->count;
    Estimate busy_workers = {0};
    for (Case which = LIKELY; which < CASES; which++) {
        for (size_t i = 0; i < forecast->count; i++) {
            const ForecastTable *table = &forecast->tables[i];
            tables[i] = forecast_long_run(table);
            tables[i].rules = settings.rules[i];
            tables[i].cost_per_page *= cost_factor(table, settings.rules[i].charges, which);
            if (which != SLOW_WRITES)
                tables[i].unfrozen_share = table->unfrozen_from_18;
            simulated_scale_writes(&tables[i], settings.write_rate);
            if (which != LIKELY)
                push_to_case(&tables[i], table, &results[i], which);
        }
        double busy = launcher_settle(&server, outcomes).busy_workers;
        widen(&busy_workers, which, busy, busy);
        for (size_t i = 0; i < forecast->count; i++) {
            const TableOutcome *outcome = &outcomes[i];
            widen(&results[i].vacuums_per_s, which, outcome->vacuums_per_s, outcome->vacuums_per_s);
            /*
             * Faster writes can lower a peak by catching an earlier naptime. That is luck, so that
             * case does not lower the range.
             */
            widen(&results[i].peak_dead_tuples, which,
                  which == FAST_WRITES ? NAN : outcome->usual_peak, outcome->highest_peak);
            if (which == CASES - 1) /* rows die at random, and not on a schedule */
                results[i].peak_dead_tuples.high += 2 * sqrt(results[i].peak_dead_tuples.high);
            if (which != LIKELY)
                continue;
            results[i].vacuum_s = outcome->vacuum_s;
            results[i].doubt =
                doubt_about(&forecast->tables[i], &settings.rules[i], 1 / outcome->vacuums_per_s);
        }
    }
    busy_workers.high = fmin(busy_workers.high, (double)settings.workers);
    free(tables);
    free(outcomes);
    return busy_workers;
}
