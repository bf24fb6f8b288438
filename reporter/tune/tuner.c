#include "tune/tuner.h"

#include "autovacuum/memory.h"

/*
 * A price is the factor by which a change must cut dead bytes to be made. It is higher for one that
 * makes statistics older or the peak I/O higher.
 */
#define PRICE_OF_HALVING 1.005 /* of the server's scale factor: less than an option's */
#define PRICE_OF_SETTING 1.02
#define PRICE_OF_ANALYZE 1.08
#define PRICE_OF_ANALYZE_ALONE 1.3
#define PRICE_OF_BUDGET 1.05
#define PRICE_OF_PLAN 1.10

#define NOTABLE_MARGIN 1.1
#define LEAST_SERVER_FACTOR 0.01
#define BUDGET_RESERVE 4.0  /* times the mean cost */
#define STRAINED_BUDGET 0.5 /* this share is spent, which calls for a change */
#define FULL_BUDGET 0.8
#define USUAL_DELAY_MS 2.0
#define SELDOM_WAITS 0.05
#define OFTEN_WAITS 0.2
#define USUAL_WORKERS 3
#define MOST_WORKERS 16
#define MEMORY_RESERVE 1.5
#define USUAL_MEMORY_KB (64.0 * 1024)
#define MOST_MEMORY_KB (1024.0 * 1024)

enum {
    FITTING_ROUNDS = 7
};

static const double cost_limits[] = {10,  15,  20,  30,  40,   50,   70,   100,  150,  200,  300,
                                     400, 500, 600, 800, 1000, 1500, 2000, 3000, 5000, 10000};

typedef struct Tuner {
    const Model *model;
    const Limits *limits;
    Tuning *tuning;
    Search *search;
    ChangeList settings; /* the server's so far, but for its scale factor */
    double price;        /* of those that are triggers */
    double target;       /* for the search, whose I/O is by formula */
    double most_factor, sharing;
    Found best;
} Tuner;

bool tuning_may_change(Guc setting)
{
    static const Guc settings[] = {GUC_AUTOVACUUM_ANALYZE_SCALE_FACTOR,
                                   GUC_AUTOVACUUM_MAX_WORKERS,
                                   GUC_AUTOVACUUM_NAPTIME,
                                   GUC_AUTOVACUUM_VACUUM_COST_DELAY,
                                   GUC_AUTOVACUUM_VACUUM_COST_LIMIT,
                                   GUC_AUTOVACUUM_VACUUM_INSERT_SCALE_FACTOR,
                                   GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR,
                                   GUC_AUTOVACUUM_VACUUM_THRESHOLD,
                                   GUC_AUTOVACUUM_WORK_MEM};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        if (settings[i] == setting)
            return true;
    return false;
}

static double present_value(const Tuner *tuner, Guc setting)
{
    return table_setting((SettingLayers){.server = &tuner->model->server->settings}, setting).value;
}

static double value_of(const Tuner *tuner, Guc setting)
{
    FOR_EACH(change, tuner->settings)
        if (change->setting == setting)
            return change->value;
    return present_value(tuner, setting);
}

static void set(Tuner *tuner, Guc setting, double value)
{
    size_t kept = 0;
    FOR_EACH(change, tuner->settings)
        if (change->setting != setting)
            tuner->settings.items[kept++] = *change;
    tuner->settings.count = kept;
    if (value != present_value(tuner, setting) && !tuner->limits->kept[setting])
        LIST_ADD(tuner->settings) = (Change){setting, .value = value};
}

/* Takes over `found`. */
static bool keep_if_better(Found *best, Found found)
{
    bool is_better = found_beats(&found, best);
    free(is_better ? best->changes.items : found.changes.items);
    if (is_better)
        *best = found;
    return is_better;
}

/*
 * The best scale factor for the server, with its options, under the other settings so far. It also
 * reaches the tables that were idle in the window, so each halving must earn its price.
 */
static Found search_factors(Tuner *tuner, TradeOffs *curve)
{
    Guc guc = GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR;
    double present = present_value(tuner, guc);
    Found best =
        search_options(tuner->search, tuner->settings, tuner->target, tuner->sharing, curve);
    for (const double *value = scale_factors; *value > 0 && !tuner->limits->kept[guc]; value++) {
        if (*value == present || *value < LEAST_SERVER_FACTOR || *value > tuner->most_factor)
            continue;
        set(tuner, guc, *value);
        Found found =
            search_options(tuner->search, tuner->settings, tuner->target, tuner->sharing, curve);
        found.score *=
            pow(PRICE_OF_HALVING, fmax(fabs(log2(*value / fmax(present, LEAST_SERVER_FACTOR))), 1));
        keep_if_better(&best, found);
    }
    set(tuner, guc, present);
    best.score *= tuner->price;
    return best;
}

static void search_anew(Tuner *tuner, TradeOffs *curve)
{
    free(tuner->best.changes.items);
    tuner->best = search_factors(tuner, curve);
}

/* Keeps the value if it earns its price. */
static bool try_setting(Tuner *tuner, Guc setting, double value, double price)
{
    double former = value_of(tuner, setting), former_price = tuner->price;
    if (tuner->limits->kept[setting] || !is_known(former) || value == former)
        return false;
    set(tuner, setting, value);
    tuner->price *= price;
    if (keep_if_better(&tuner->best, search_factors(tuner, NULL)))
        return true;
    set(tuner, setting, former);
    tuner->price = former_price;
    return false;
}

static void try_other_triggers(Tuner *tuner)
{
    static const double naptimes_s[] = {60, 30, 15, 5}, insert_factors[] = {0.2, 0.05, 0.01};
    if (value_of(tuner, GUC_AUTOVACUUM_VACUUM_THRESHOLD) > USUAL_THRESHOLD)
        try_setting(tuner, GUC_AUTOVACUUM_VACUUM_THRESHOLD, USUAL_THRESHOLD, PRICE_OF_SETTING);
    for (size_t i = 0; i < COUNT_OF(naptimes_s); i++)
        if (naptimes_s[i] < value_of(tuner, GUC_AUTOVACUUM_NAPTIME))
            try_setting(tuner, GUC_AUTOVACUUM_NAPTIME, naptimes_s[i], PRICE_OF_BUDGET);
    for (size_t i = 0; i < COUNT_OF(insert_factors); i++)
        try_setting(tuner, GUC_AUTOVACUUM_VACUUM_INSERT_SCALE_FACTOR, insert_factors[i],
                    PRICE_OF_BUDGET);
    /* Dead bytes cannot tell what older statistics cost, so they get no more than twice as old. */
    double analyze = present_value(tuner, GUC_AUTOVACUUM_ANALYZE_SCALE_FACTOR), doubled = analyze;
    for (const double *value = scale_factors; *value > 0; value++)
        if (*value > analyze && *value <= fmin(2 * analyze, USUAL_SCALE_FACTOR))
            doubled = *value;
    Found without = tuner->best;
    if (!try_setting(tuner, GUC_AUTOVACUUM_ANALYZE_SCALE_FACTOR, doubled, PRICE_OF_ANALYZE))
        return;
    tuner->tuning->analyze_factor = doubled;
    tuner->tuning->analyze_gain =
        known_if(without.meets_limit, 1 - tuner->best.at.dead / without.at.dead);
}

static double shared_budget(const Tuner *tuner)
{
    return known_or(budget_per_s(value_of(tuner, GUC_AUTOVACUUM_VACUUM_COST_LIMIT),
                                 value_of(tuner, GUC_AUTOVACUUM_VACUUM_COST_DELAY)),
                    INFINITY);
}

static bool is_within_peak(const Tuner *tuner)
{
    return !(ceiling_of(tuner->model, tuner->settings).dirtied > tuner->limits->peak);
}

/*
 * The present budget if it will do, and else the lowest round one that does or the highest allowed.
 */
static void set_budget(Tuner *tuner, double wanted)
{
    Guc limit = GUC_AUTOVACUUM_VACUUM_COST_LIMIT, delay = GUC_AUTOVACUUM_VACUUM_COST_DELAY;
    double present_ms = present_value(tuner, delay);
    set(tuner, limit, present_value(tuner, limit));
    set(tuner, delay, present_ms);
    if (shared_budget(tuner) >= wanted && is_within_peak(tuner))
        return;
    /* Short sleeps spread the I/O more evenly. A budget is cut no further than the peak asks. */
    if (present_ms == 0 || present_ms > USUAL_DELAY_MS)
        set(tuner, delay, USUAL_DELAY_MS);
    wanted = is_within_peak(tuner) || shared_budget(tuner) < wanted
                 ? fmax(wanted, budget_per_s(200, USUAL_DELAY_MS))
                 : INFINITY;
    for (size_t i = 0; i < COUNT_OF(cost_limits); i++) {
        set(tuner, limit, cost_limits[i]);
        if (i > 0 && !is_within_peak(tuner)) {
            set(tuner, limit, cost_limits[i - 1]);
            return;
        }
        if (shared_budget(tuner) >= wanted)
            return;
    }
}

static double present_workers(const Tuner *tuner)
{
    return (double)workers_allowed(&tuner->model->server->settings);
}

static double most_workers(const Tuner *tuner)
{
    return fmax(
        fmin(MOST_WORKERS, server_setting(tuner->model->server, GUC_AUTOVACUUM_WORKER_SLOTS)),
        present_workers(tuner));
}

/* Adding workers may take a restart, so add enough at once. */
static void set_workers(Tuner *tuner, double busy_workers)
{
    double workers = present_workers(tuner);
    if (chance_to_wait(busy_workers, workers) > SELDOM_WAITS ||
        chance_to_wait(tuner->tuning->present.busy_workers, workers) > OFTEN_WAITS)
        workers = fmax(workers, USUAL_WORKERS);
    /* Where --max-peak keeps the budget low and it is spent, more workers would only split it. */
    bool is_spent = shared_cost_per_s(tuner->model, &tuner->tuning->planned) >
                    STRAINED_BUDGET * shared_budget(tuner);
    while (chance_to_wait(busy_workers, workers) > SELDOM_WAITS && workers < MOST_WORKERS &&
           !is_spent)
        workers++;
    workers = fmin(workers, most_workers(tuner));
    set(tuner, GUC_AUTOVACUUM_MAX_WORKERS,
        workers > present_workers(tuner) ? workers
                                         : present_value(tuner, GUC_AUTOVACUUM_MAX_WORKERS));
}

/* The server's memory is not known. Its shared buffers give an idea of it. */
static double most_memory_kb(const Model *model)
{
    double shared_kb = model->shared_buffers * model->block_size / 1024;
    return fmin(exp2(floor(log2(fmax(shared_kb / 4, 4 * USUAL_MEMORY_KB)))), MOST_MEMORY_KB);
}

static void set_memory(Tuner *tuner, const Prediction *prediction)
{
    const Model *model = tuner->model;
    Tuning *tuning = tuner->tuning;
    tuning->needed_memory_kb = 0;
    for (size_t i = 0; i < model->tables.count; i++) {
        double kb = model_memory_kb(model, &model->tables.items[i],
                                    prediction->cycles[i].interval_s[RUN_VACUUM]);
        if (kb > tuning->needed_memory_kb) {
            tuning->needed_memory_kb = kb;
            tuning->hungriest = model->tables.items[i].table;
        }
        tuning->present_passes = fmax(tuning->present_passes, tuning->present.cycles[i].passes);
    }
    double kb = present_value(tuner, GUC_AUTOVACUUM_WORK_MEM);
    double wanted =
        exp2(ceil(log2(fmax(MEMORY_RESERVE * tuning->needed_memory_kb, USUAL_MEMORY_KB))));
    bool lacks = tuning->needed_memory_kb > memory_for_items_kb(kb, model->major) ||
                 tuning->present_passes > 1;
    set(tuner, GUC_AUTOVACUUM_WORK_MEM, lacks ? fmax(kb, fmin(wanted, most_memory_kb(model))) : kb);
}

static void predict(Tuner *tuner)
{
    prediction_free(&tuner->tuning->planned);
    tuner->tuning->planned =
        model_predict(tuner->model, tuner->best.changes.items, tuner->best.changes.count);
}

/* The triggers are chosen as if nothing else were short. Then they get what they need. */
static void choose_settings(Tuner *tuner)
{
    const Model *model = tuner->model;
    Tuning *tuning = tuner->tuning;
    double cost_per_byte =
        known_or(quotient(tuning->present.total.cost_per_s, usage_io(&tuning->present.total)), 0);
    set(tuner, GUC_AUTOVACUUM_WORK_MEM,
        fmax(most_memory_kb(model), present_value(tuner, GUC_AUTOVACUUM_WORK_MEM)));
    set(tuner, GUC_AUTOVACUUM_MAX_WORKERS,
        fmax(most_workers(tuner), present_value(tuner, GUC_AUTOVACUUM_MAX_WORKERS)));
    set_budget(tuner, BUDGET_RESERVE * cost_per_byte * tuner->target);
    search_anew(tuner, NULL);
    try_other_triggers(tuner);
    predict(tuner);
    set_memory(tuner, &tuning->planned);
    set_budget(tuner, BUDGET_RESERVE * shared_cost_per_s(model, &tuning->planned));
    search_anew(tuner, NULL);
    /* Rows go on dying while a large table is vacuumed. */
    while (isfinite(shared_budget(tuner))) {
        double budget = shared_budget(tuner);
        set_budget(tuner, 2 * budget);
        tuner->price *= PRICE_OF_BUDGET;
        if (shared_budget(tuner) > budget && tuner->best.meets_limit &&
            keep_if_better(&tuner->best, search_factors(tuner, NULL)))
            continue;
        tuner->price /= PRICE_OF_BUDGET;
        set_budget(tuner, budget);
        break;
    }
    predict(tuner);
    tuner->sharing = tuning->planned.sharing;
    set_workers(tuner, tuning->planned.busy_workers);
    if (!is_within_peak(tuner))
        set_budget(tuner, shared_budget(tuner));
}

/*
 * The I/O to hold against the limit. Without --max-io the limit is the present I/O, which is an
 * estimate too, so only the margin beyond the present one counts.
 */
static double limited_io(const Tuner *tuner, const Prediction *prediction)
{
    const Prediction *present = &tuner->tuning->present;
    double io = model_cautious_io(tuner->model, prediction);
    if (!is_known(tuner->limits->io))
        io *= quotient(usage_io(&present->total),
                       NOTABLE_MARGIN * model_cautious_io(tuner->model, present));
    return fmax(io, usage_io(&prediction->total));
}

/*
 * Lowers the search's target until the simulated plan keeps the limit. It must also leave some
 * budget unspent, or the throttle would decide the I/O instead of the triggers.
 */
static void fit_to_limit(Tuner *tuner)
{
    Tuning *tuning = tuner->tuning;
    for (int round = 0; round < FITTING_ROUNDS; round++) {
        tuning->curve.count = 0;
        search_anew(tuner, &tuning->curve);
        predict(tuner);
        tuning->limited_io = limited_io(tuner, &tuning->planned);
        tuning->margin_decides |=
            tuning->limited_io >
            fmax(tuning->io_limit, NOTABLE_MARGIN * usage_io(&tuning->planned.total));
        double excess = fmax(tuning->limited_io / tuning->io_limit,
                             shared_cost_per_s(tuner->model, &tuning->planned) /
                                 (FULL_BUDGET * shared_budget(tuner)));
        if (excess <= 1 || !tuner->best.meets_limit)
            return;
        tuner->target = fmin(tuner->target, tuner->best.at.io) / excess *
                        (1 - 0.005 * (round + 1) * (round + 1));
    }
}

static Outcome attempt(Tuner *tuner, double most_factor)
{
    Tuning *tuning = tuner->tuning;
    tuner->settings.count = 0;
    tuner->price = tuner->sharing = 1;
    tuner->target = tuning->io_limit;
    tuner->most_factor = most_factor;
    tuning->analyze_factor = tuning->analyze_gain = NAN;
    tuning->margin_decides = false;
    choose_settings(tuner);
    fit_to_limit(tuner);
    /* Under a budget that is too low, the simulated cost is only what that lets through. */
    ChangeList free_running = {0};
    FOR_EACH(change, tuner->best.changes)
        LIST_ADD(free_running) = *change;
    LIST_ADD(free_running) = (Change){GUC_AUTOVACUUM_VACUUM_COST_DELAY, .value = 0};
    Prediction needed = {0};
    if (is_known(tuner->limits->peak))
        needed = model_predict(tuner->model, free_running.items, free_running.count);
    double cost_per_s = needed.cycles ? shared_cost_per_s(tuner->model, &needed) : 0;
    double least_budget = 0;
    for (size_t i = 0; i < COUNT_OF(cost_limits) && least_budget < fmax(cost_per_s, 1); i++)
        least_budget = budget_per_s(cost_limits[i], USUAL_DELAY_MS);
    tuning->least_peak = (least_budget + budgets_of(tuner->model, tuner->settings).own) *
                         tuner->model->block_size / tuner->model->charges.dirty;
    prediction_free(&needed);
    free(free_running.items);
    if (!is_within_peak(tuner) || cost_per_s > shared_budget(tuner))
        return OUTCOME_PEAK_UNMET;
    return tuning->limited_io > tuning->io_limit ? OUTCOME_IO_UNMET : OUTCOME_PLANNED;
}

/* Analyzing less often has a cost, so a plan that gains only by that must gain far more. */
static bool is_worthwhile(const Tuner *tuner)
{
    const Tuning *tuning = tuner->tuning;
    double priced = tuning->planned.total.of[DEAD_BYTES] * tuner->best.price * tuner->price;
    if (is_known(tuning->analyze_factor))
        priced *= fmin(1 / (1 - tuning->analyze_gain), PRICE_OF_ANALYZE_ALONE) / PRICE_OF_ANALYZE;
    return priced * PRICE_OF_PLAN < tuning->present.total.of[DEAD_BYTES];
}

static bool needs_change(const Tuner *tuner)
{
    const Model *model = tuner->model;
    const Tuning *tuning = tuner->tuning;
    ChangeList none = {0};
    bool gets_memory =
        value_of(tuner, GUC_AUTOVACUUM_WORK_MEM) > present_value(tuner, GUC_AUTOVACUUM_WORK_MEM);
    bool gets_workers = value_of(tuner, GUC_AUTOVACUUM_MAX_WORKERS) > present_workers(tuner);
    double budget = budgets_of(model, none).shared;
    return limited_io(tuner, &tuning->present) > tuner->limits->io || tuning->limit_was_raised ||
           ceiling_of(model, none).dirtied > tuner->limits->peak ||
           (gets_memory && tuning->present_passes > 1) ||
           (gets_workers &&
            chance_to_wait(tuning->present.busy_workers, present_workers(tuner)) > OFTEN_WAITS) ||
           (shared_budget(tuner) > budget &&
            shared_cost_per_s(model, &tuning->present) > STRAINED_BUDGET * budget);
}

/* What the present triggers would take if their vacuums never had to wait. */
static double io_to_keep_up(const Tuner *tuner)
{
    Change ample[] = {{GUC_AUTOVACUUM_VACUUM_COST_DELAY, .value = 0},
                      {GUC_AUTOVACUUM_MAX_WORKERS, .value = most_workers(tuner)}};
    Prediction prediction = model_predict(tuner->model, ample, COUNT_OF(ample));
    double io = usage_io(&prediction.total);
    prediction_free(&prediction);
    return io;
}

/*
 * The lower of the observed and the predicted I/O. A table without a whole logged cycle counts as
 * predicted in both, unless a worker is always busy: the I/O is then steady, and the log has it.
 */
static double present_io(const Model *model, const Prediction *present)
{
    double observed = 0;
    for (size_t i = 0; i < model->tables.count; i++) {
        const ModelTable *table = &model->tables.items[i];
        Usage usage = model_usage(model, table, GUESS_LIKELY, &present->cycles[i]);
        observed +=
            known_or(known_if(table->forecast->observed.vacuums >= 2, usage_io(&table->observed)),
                     usage_io(&usage));
    }
    if (prediction_is_always_busy(present))
        observed = fmin(observed, usage_io(&model->observed));
    return fmin(observed, usage_io(&present->total));
}

static int compare_changes(const void *left, const void *right)
{
    const Change *a = left, *b = right;
    int order = a->table && b->table ? strcmp(a->table->name.shown, b->table->name.shown)
                                     : COMPARE(!b->table, !a->table);
    if (order == 0 && a->table != b->table)
        order = COMPARE(a->table->id, b->table->id);
    return order != 0 ? order : COMPARE(a->setting, b->setting);
}

Tuning tuning_new(const Model *model, const Limits *limits)
{
    Tuning tuning = {.present = model_predict(model, NULL, 0), .io_limit = limits->io};
    Tuner tuner = {model, limits, &tuning,
                   .search = search_new(model, &tuning.present, limits->kept)};
    if (!is_known(limits->io))
        tuning.io_limit = fmax(present_io(model, &tuning.present), LEAST_IO_LIMIT);
    tuning.outcome = attempt(&tuner, USUAL_SCALE_FACTOR);
    if (tuning.outcome == OUTCOME_IO_UNMET && !is_known(limits->io)) {
        double io = io_to_keep_up(&tuner);
        tuning.limit_was_raised = io > PRICE_OF_PLAN * tuning.io_limit;
        tuning.io_limit = PRICE_OF_SETTING * fmax(io, tuning.limited_io);
        tuning.outcome = attempt(&tuner, USUAL_SCALE_FACTOR);
    }
    if (tuning.outcome != OUTCOME_PLANNED)
        tuning.outcome = attempt(&tuner, INFINITY);
    double dead = tuning.present.total.of[DEAD_BYTES],
           planned = tuning.planned.total.of[DEAD_BYTES];
    tuning.best_gain = known_or(1 - quotient(planned, dead), 0);
    tuning.changes = tuner.best.changes;
    LIST_SORT(tuning.changes, compare_changes);
    if (tuning.outcome == OUTCOME_PLANNED &&
        (tuning.changes.count == 0 || (!is_worthwhile(&tuner) && !needs_change(&tuner)))) {
        tuning.outcome = OUTCOME_LITTLE_GAIN;
        tuning.changes.count = 0;
        prediction_free(&tuning.planned);
        tuning.planned = model_predict(model, NULL, 0);
    }
    search_free(tuner.search);
    free(tuner.settings.items);
    return tuning;
}

void tuning_free(Tuning *tuning)
{
    free(tuning->changes.items);
    free(tuning->curve.items);
    prediction_free(&tuning->present);
    prediction_free(&tuning->planned);
}
