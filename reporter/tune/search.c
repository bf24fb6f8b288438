#include "tune/search.h"

#include "model/statement.h"
#include "state/dead_rows.h"

const double scale_factors[] = {0.001, 0.002, 0.005, 0.01, 0.015, 0.02, 0.03, 0.04,
                                0.05,  0.07,  0.1,   0.15, 0.2,   0.3,  0.4,  0};

/*
 * Even under a generous limit, I/O has a price: doubling it must save this share of the present
 * dead bytes.
 */
#define PRICE_OF_IO 0.01

#define BYPASS_RESERVE 1.5
#define BUSY_SHARE 0.005 /* of the dead bytes and the I/O together */
#define SAME_DEAD 0.998  /* a point with more I/O and no fewer dead bytes than this is dropped */
#define SAME_IO 1.002

enum {
    MOST_CANDIDATES = 24,
    FEWEST_OPTIONS = 4,
    MOST_OPTIONS = 10,
    MOST_CHOICES = 64,

    EXACT_TABLES = 600, /* of the others, as many again stand for all */
};

typedef struct SimulatedCycle {
    Regime regime;
    Cycle cycle;
} SimulatedCycle;

typedef LIST(SimulatedCycle) SimulatedCycles;

/* A table with the TOAST table that inherits its options. */
typedef struct Unit {
    const ModelTable *table, *toast;
    double weight;
    double copies; /* how many tables it stands for */
    TableRules present;
    SimulatedCycles *simulated; /* so far; NULL for a light table */
} Unit;

struct Search {
    const Model *model;
    const bool *kept;
    const Cycle *present_cycles;
    LIST(Unit) units; /* the heaviest first */
    TradeOff present;
    size_t most_options;
    SimulatedCycles simulated[REPLAYED_TABLES];
};

static int compare_weights(const void *left, const void *right)
{
    const Unit *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->table, b->table);
}

/* NULL unless it is a TOAST table that follows the options of one which was written. */
static const ModelTable *followed_owner(const Model *model, const ModelTable *toast)
{
    const Table *owner = toast->forecast->owner;
    if (!owner || (toast->table->settings.options && !toast->table->inherits_options))
        return NULL;
    return model_find(model, owner->id);
}

Search *search_new(const Model *model, const Prediction *present, const bool *kept)
{
    Search *search = xmalloc(sizeof *search);
    *search = (Search){model, kept, present->cycles,
                       .present = {usage_io(&present->total), present->total.of[DEAD_BYTES]}};
    size_t count = model->tables.count, busy = 0;
    Unit *all = xcalloc(count + 1, sizeof *all);
    for (size_t i = 0; i < count; i++) {
        const ModelTable *table = &model->tables.items[i];
        Usage usage = model_usage(model, table, GUESS_LIKELY, &present->cycles[i]);
        const ModelTable *owner = followed_owner(model, table);
        Unit *unit = &all[(owner ? owner : table) - model->tables.items];
        unit->weight += usage_weight(&usage, &present->total);
        *(owner ? &unit->toast : &unit->table) = table;
        all[i].present = table->steady.rules;
        all[i].copies = 1;
    }
    for (size_t i = 0; i < count; i++)
        if (all[i].table) {
            LIST_ADD(search->units) = all[i];
            busy += all[i].weight >= BUSY_SHARE;
        }
    free(all);
    LIST_SORT(search->units, compare_weights);
    SimulatedCycles *simulated = search->simulated;
    FOR_EACH(unit, search->units)
        unit->simulated = unit->table->is_replayed ? simulated++ : NULL;
    if (search->units.count > EXACT_TABLES) {
        size_t light = search->units.count - EXACT_TABLES, stride = light / EXACT_TABLES + 1;
        search->units.count = EXACT_TABLES;
        for (size_t first = 0; first < light; first += stride) {
            size_t copies = light - first < stride ? light - first : stride;
            Unit *unit = &search->units.items[search->units.count++];
            *unit = search->units.items[EXACT_TABLES + first + copies / 2];
            unit->copies = (double)copies;
        }
    }
    search->most_options =
        (size_t)fmin(fmax(ceil(0.6 * (double)busy), FEWEST_OPTIONS), MOST_OPTIONS);
    return search;
}

void search_free(Search *search)
{
    if (!search)
        return;
    for (size_t i = 0; i < REPLAYED_TABLES; i++)
        free(search->simulated[i].items);
    free(search->units.items);
    free(search);
}

/* An option for one table. The first of its choices is to have none. */
typedef struct Choice {
    Guc setting;
    double value;
    bool resets_threshold; /* since that would hold the trigger up */
    TradeOff at;
} Choice;

typedef struct Candidate {
    const Unit *unit;
    bool needs_option; /* the server's values would put it out of bounds */
    Choice choices[MOST_CHOICES];
    size_t count;
} Candidate;

static void choose(TableRules *rules, const Choice *choice)
{
    if (choice->setting == GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR)
        rules->dead.scale_factor = choice->value;
    if (choice->setting == GUC_AUTOVACUUM_VACUUM_INSERT_SCALE_FACTOR)
        rules->inserted.scale_factor = choice->value;
    if (choice->resets_threshold)
        rules->dead.threshold = USUAL_THRESHOLD;
}

static double dead_trigger(const ModelTable *table, const TableRules *rules)
{
    return trigger_dead_tuples(rules->dead, rules->max_threshold, table->steady.counters.live);
}

/*
 * A trigger may rise only while its dead rows stay harmless. A queue's queries step over every dead
 * row, so it gets no more than the default. From a log alone, any table may be a queue.
 */
static bool is_within_bounds(const Unit *unit, const TableRules *rules)
{
    const ModelTable *table = unit->table;
    double trigger = dead_trigger(table, rules);
    if (trigger <= dead_trigger(table, &unit->present))
        return true;
    WriteRates rates = table->steady.rates;
    double deleted = table->evidence.deleted_per_s;
    bool is_queue =
        !is_known(deleted) || (deleted > rates.dying / 4 && rates.inserted > deleted / 2);
    return !(is_queue && rules->dead.scale_factor > USUAL_SCALE_FACTOR) &&
           !dead_rows_are_harmful(trigger, table->steady.counters.live, trigger * table->row_bytes);
}

/* Cycles vary, so one that is only just long enough would bypass the indexes now and then. */
static bool is_bypassed(const Model *model, const ModelTable *table, double interval_s)
{
    return footprint_is_bypassed(&table->costs[GUESS_LIKELY].footprint, interval_s / BYPASS_RESERVE,
                                 model->major);
}

static bool is_same_regime(const Regime *a, const Regime *b)
{
    const TableRules *x = &a->rules, *y = &b->rules;
    return x->dead.scale_factor == y->dead.scale_factor && x->dead.threshold == y->dead.threshold &&
           x->inserted.scale_factor == y->inserted.scale_factor &&
           x->analyze.scale_factor == y->analyze.scale_factor && a->naptime_s == b->naptime_s &&
           a->memory_kb == b->memory_kb &&
           known_or(x->budget_per_s, 0) == known_or(y->budget_per_s, 0);
}

/* Simulating takes a hundred times as long as the formula, so it is only for where it matters. */
static Cycle cycle_of(const Model *model, const Unit *unit, const ModelTable *table,
                      const Regime *regime)
{
    Cycle cycle = model_cycle(model, table, regime);
    if (!unit->simulated || table != unit->table ||
        !model_is_uneven(table, cycle.interval_s[RUN_VACUUM]))
        return cycle;
    FOR_EACH(former, *unit->simulated)
        if (is_same_regime(&former->regime, regime))
            return former->cycle;
    cycle = model_cycle_alone(model, table, regime);
    LIST_ADD(*unit->simulated) = (SimulatedCycle){*regime, cycle};
    return cycle;
}

typedef struct Context {
    const Search *search;
    ChangedSettings changed;
    double sharing;
} Context;

/*
 * False if the choice is not allowed. A vacuum that bypasses the indexes clears the counter and
 * leaves the items, so it would only seem to gain.
 */
static bool try_choice(const Context *context, const Unit *unit, Choice *choice)
{
    const Model *model = context->search->model;
    const ModelTable *tables[] = {unit->table, unit->toast};
    const Cycle *present = context->search->present_cycles;
    bool allowed = true;
    choice->at = (TradeOff){0};
    for (size_t i = 0; i < COUNT_OF(tables) && tables[i]; i++) {
        Regime regime = model_regime(model, &context->changed, tables[i]);
        regime.sharing = context->sharing;
        choose(&regime.rules, choice);
        Cycle cycle = cycle_of(model, unit, tables[i], &regime);
        Usage usage = model_usage(model, tables[i], GUESS_LIKELY, &cycle);
        choice->at.io += unit->copies * usage_io(&usage);
        choice->at.dead += unit->copies * usage.of[DEAD_BYTES];
        allowed &= (i > 0 || is_within_bounds(unit, &regime.rules)) &&
                   (choice->setting == SETTING_COUNT ||
                    !is_bypassed(model, tables[i], cycle.interval_s[RUN_VACUUM]) ||
                    is_bypassed(model, tables[i],
                                present[tables[i] - model->tables.items].interval_s[RUN_VACUUM]));
    }
    return allowed;
}

static void add_choice(const Context *context, Candidate *candidate, Choice choice)
{
    if (context->search->kept[choice.setting] || !try_choice(context, candidate->unit, &choice))
        return;
    /* Of two that come to the same, the higher value is the safer. */
    Choice *last = &candidate->choices[candidate->count - 1];
    if (candidate->count > 1 && last->at.io == choice.at.io && last->at.dead == choice.at.dead)
        *last = choice.value <= USUAL_SCALE_FACTOR ? choice : *last;
    else
        candidate->choices[candidate->count++] = choice;
}

static void add_choices(const Context *context, Candidate *candidate)
{
    const Search *search = context->search;
    const ModelTable *table = candidate->unit->table;
    double threshold = model_regime(search->model, &context->changed, table).rules.dead.threshold;
    for (const double *value = scale_factors; *value > 0; value++)
        add_choice(context, candidate,
                   (Choice){GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR, .value = *value});
    for (const double *value = scale_factors; *value > 0; value++)
        if (threshold > fmax(USUAL_THRESHOLD, *value * table->steady.counters.live) &&
            !search->kept[GUC_AUTOVACUUM_VACUUM_THRESHOLD])
            add_choice(
                context, candidate,
                (Choice){GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR, *value, .resets_threshold = true});
    for (const double *value = scale_factors; *value > 0 && *value <= USUAL_SCALE_FACTOR; value++)
        if (table->steady.rates.inserted > table->steady.rates.dying)
            add_choice(context, candidate,
                       (Choice){GUC_AUTOVACUUM_VACUUM_INSERT_SCALE_FACTOR, .value = *value});
}

static bool takes_options(const Unit *unit)
{
    const ModelTable *table = unit->table;
    return !table->steady.is_toast && statement_takes_options(&table->table->name) &&
           unit->copies == 1 && !same_text(table->doubt, doubt_name(DOUBT_FEW)) &&
           !same_text(table->doubt, doubt_name(DOUBT_BRIEF));
}

/* A point's `choices` are in step with the candidates. */
typedef struct Point {
    TradeOff at;
    unsigned char choices[MOST_CANDIDATES];
} Point;

/* Ordered as TradeOffs are. */
typedef LIST(Point) Front;

static bool adds_to_front(const TradeOff *last, TradeOff next)
{
    return !last || next.dead < SAME_DEAD * last->dead;
}

static void front_add(Front *front, Point point)
{
    Point *last = front->count > 0 ? &front->items[front->count - 1] : NULL;
    if (!adds_to_front(last ? &last->at : NULL, point.at))
        return;
    if (last && point.at.io <= last->at.io)
        *last = point;
    else
        LIST_ADD(*front) = point;
}

/* Merges into `front` the points of `fewer`, each with that choice for that candidate. */
static void front_merge(Front *front, Front *spare, Front fewer, const Candidate *candidate,
                        size_t place, size_t choice)
{
    TradeOff from = candidate->choices[0].at, to = candidate->choices[choice].at;
    size_t next = 0;
    spare->count = 0;
    FOR_EACH(each, fewer) {
        Point point = *each;
        point.at = (TradeOff){point.at.io + to.io - from.io, point.at.dead + to.dead - from.dead};
        point.choices[place] = (unsigned char)choice;
        for (; next < front->count && front->items[next].at.io <= point.at.io; next++)
            front_add(spare, front->items[next]);
        front_add(spare, point);
    }
    for (; next < front->count; next++)
        front_add(spare, front->items[next]);
    Front merged = *spare;
    *spare = *front;
    *front = merged;
}

static int compare_io(const void *left, const void *right)
{
    const TradeOff *a = left, *b = right;
    return a->io != b->io ? COMPARE(a->io, b->io) : COMPARE(a->dead, b->dead);
}

static void curve_merge(TradeOffs *curve, Front front)
{
    FOR_EACH(point, front)
        LIST_ADD(*curve) = point->at;
    LIST_SORT(*curve, compare_io);
    size_t kept = 0;
    FOR_EACH(each, *curve)
        if (adds_to_front(kept > 0 ? &curve->items[kept - 1] : NULL, *each))
            curve->items[kept++] = *each;
    curve->count = kept;
}

bool found_beats(const Found *a, const Found *b)
{
    if (a->meets_limit != b->meets_limit)
        return a->meets_limit;
    return a->meets_limit ? a->score < b->score : a->at.io * SAME_IO < b->at.io;
}

/* Those that need an option come first. Returns the sum without any, or NaN if too many do. */
static TradeOff gather_candidates(const Context *context, Candidate *candidates, size_t *count)
{
    const Search *search = context->search;
    const Unit *others[MOST_CANDIDATES];
    size_t other_count = 0;
    TradeOff sum = {0};
    FOR_EACH(unit, search->units) {
        Choice none = {.setting = SETTING_COUNT};
        bool needs_option = !try_choice(context, unit, &none) && takes_options(unit);
        sum = (TradeOff){sum.io + none.at.io, sum.dead + none.at.dead};
        if (needs_option && *count == search->most_options)
            return (TradeOff){NAN, NAN};
        if (needs_option)
            candidates[(*count)++] = (Candidate){unit, .needs_option = true};
        else if (other_count < MOST_CANDIDATES && takes_options(unit))
            others[other_count++] = unit;
    }
    for (size_t i = 0; i < other_count && *count < MOST_CANDIDATES; i++)
        candidates[(*count)++] = (Candidate){others[i], .needs_option = false};
    for (Candidate *candidate = candidates; candidate < candidates + *count; candidate++) {
        candidate->choices[candidate->count++] = (Choice){.setting = SETTING_COUNT};
        try_choice(context, candidate->unit, candidate->choices);
        add_choices(context, candidate);
    }
    return sum;
}

static void add_changes(ChangeList *changes, const Candidate *candidate, const Choice *choice)
{
    const Table *table = candidate->unit->table->table;
    LIST_ADD(*changes) = (Change){choice->setting, table, .value = choice->value};
    if (choice->resets_threshold)
        LIST_ADD(*changes) =
            (Change){GUC_AUTOVACUUM_VACUUM_THRESHOLD, table, .value = USUAL_THRESHOLD};
}

/* The tables are added one by one to a Pareto front for each number of options. */
Found search_options(const Search *search, ChangeList given, double io_limit, double sharing,
                     TradeOffs *curve)
{
    Context context = {
        search, changed_settings_new(search->model->server, given.items, given.count), sharing};
    Candidate *candidates = xcalloc(MOST_CANDIDATES, sizeof *candidates);
    Front fronts[MOST_OPTIONS + 1] = {0}, spare = {0};
    size_t count = 0;
    TradeOff sum = gather_candidates(&context, candidates, &count);
    if (is_known(sum.io))
        LIST_ADD(fronts[0]) = (Point){.at = sum};
    for (size_t i = 0; i < count; i++)
        for (size_t options = search->most_options + 1; options-- > 0;) {
            if (candidates[i].needs_option)
                fronts[options].count = 0;
            for (size_t choice = 1;
                 options > 0 && fronts[options - 1].count > 0 && choice < candidates[i].count;
                 choice++)
                front_merge(&fronts[options], &spare, fronts[options - 1], &candidates[i], i,
                            choice);
        }
    Found best = {.at = {INFINITY, INFINITY}, .score = INFINITY, .price = 1};
    Point chosen = {.at = best.at};
    double io_price =
        PRICE_OF_IO * search->present.dead / fmax(fmax(search->present.io, io_limit / 10), 1);
    for (size_t options = 0; options <= search->most_options; options++) {
        double price = pow(PRICE_OF_OPTION, (double)options);
        FOR_EACH(point, fronts[options]) {
            Found found = {point->at.io <= io_limit, point->at,
                           .score = (point->at.dead + io_price * point->at.io) * price,
                           .price = price};
            if (found_beats(&found, &best)) {
                best = found;
                chosen = *point;
            }
        }
        if (curve)
            curve_merge(curve, fronts[options]);
        free(fronts[options].items);
    }
    FOR_EACH(change, given)
        LIST_ADD(best.changes) = *change;
    for (size_t i = 0; i < count; i++)
        if (chosen.choices[i] > 0)
            add_changes(&best.changes, &candidates[i], &candidates[i].choices[chosen.choices[i]]);
    free(spare.items);
    free(candidates);
    changed_settings_free(&context.changed);
    return best;
}
