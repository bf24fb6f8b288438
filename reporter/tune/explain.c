/* A plan's summary, the reason for each change, and what the predictions rest on. */
#include "tune/wording.h"

#define NOTABLE_SHARE 0.05 /* of the dead bytes and the I/O */
#define NOTABLE_GAIN_PCT 15
#define NOTABLE_COST 1.5 /* times the present */
#define FAR_BEHIND 1.3
#define MOSTLY_LOGGED 0.8

typedef struct Explainer {
    Words *words;
    const Model *model;
    const Tuning *tuning;
    TunePlan *plan;
} Explainer;

static double percent(double part, double whole)
{
    return round(100 * quotient(part, whole));
}

static bool has_option(const Tuning *tuning, const Table *table, Guc setting)
{
    FOR_EACH(change, tuning->changes)
        if (change->table == table && change->setting == setting)
            return true;
    return table->settings.options && is_known(table->settings.options->of[setting].value);
}

/* What some tables come to now and under the plan. */
typedef struct Effect {
    Usage before, after;
    double tables;            /* but for TOAST tables */
    double before_s, after_s; /* between the vacuums of the heaviest */
    bool is_toast;            /* the heaviest is */
} Effect;

/* A server's setting reaches the tables without such an option. */
static Effect effect_of(const Explainer *explainer, const Change *change)
{
    const Model *model = explainer->model;
    const Tuning *tuning = explainer->tuning;
    Effect effect = {.before_s = NAN, .after_s = NAN};
    double heaviest = -1;
    for (size_t i = 0; i < model->tables.count; i++) {
        const ModelTable *table = &model->tables.items[i];
        const Table *owner = table->forecast->owner ? table->forecast->owner : table->table;
        if (change->table ? owner != change->table : has_option(tuning, owner, change->setting))
            continue;
        Usage before = model_usage(model, table, GUESS_LIKELY, &tuning->present.cycles[i]);
        Usage after = model_usage(model, table, GUESS_LIKELY, &tuning->planned.cycles[i]);
        usage_add(&effect.before, &before);
        usage_add(&effect.after, &after);
        effect.tables += owner == table->table;
        double weight = usage_weight(&before, &tuning->present.total);
        if (weight <= heaviest)
            continue;
        heaviest = weight;
        effect.is_toast = owner != table->table;
        effect.before_s = tuning->present.cycles[i].interval_s[RUN_VACUUM];
        effect.after_s = tuning->planned.cycles[i].interval_s[RUN_VACUUM];
    }
    return effect;
}

/* Unknown without a cost delay. */
static double shared_budget(const Model *model, ChangeList changes)
{
    double budget = budgets_of(model, changes).shared;
    return known_if(isfinite(budget), budget);
}

static void explain_change(const Explainer *explainer, const Change *change)
{
    const Model *model = explainer->model;
    const ServerState *server = model->server;
    const Tuning *tuning = explainer->tuning;
    const Table *table = change->table;
    TunePlan *plan = explainer->plan;
    const Usage *present = &tuning->present.total;
    double former =
        table_setting(table ? table->settings : (SettingLayers){.server = &server->settings},
                      change->setting)
            .value;
    double workers = (double)workers_allowed(&server->settings);
    double budget = shared_budget(model, tuning->changes),
           former_budget = shared_budget(model, (ChangeList){0});
    Effect effect = effect_of(explainer, change);
    const Param *figures = PARAMS(
        PARAM("is_lower", change->value < former), PARAM("tables", effect.tables),
        PARAM("is_partition", table && table->sample && table->sample->row.owner_relation_id != 0),
        PARAM("is_toast", effect.is_toast), PARAM("is_pinned", change->value == former),
        PARAM("dead_pct", percent(effect.before.of[DEAD_BYTES], present->of[DEAD_BYTES])),
        PARAM("io_pct", percent(usage_io(&effect.before), usage_io(present))),
        PARAM("before_s", effect.before_s), PARAM("after_s", effect.after_s),
        PARAM("dead_before_bytes", effect.before.of[DEAD_BYTES]),
        PARAM("dead_after_bytes", effect.after.of[DEAD_BYTES]),
        PARAM("io_before_bytes", usage_io(&effect.before)),
        PARAM("io_after_bytes", usage_io(&effect.after)),
        PARAM("analyze_pct", percent(present->analyze_bytes_per_s, usage_io(present))),
        PARAM("analyze_gain_pct", round(100 * tuning->analyze_gain)),
        PARAM("is_cut", !(budget >= former_budget)), PARAM("budget", budget),
        PARAM("former_budget", former_budget),
        PARAM("cost", round(tuning->planned.total.cost_per_s)),
        PARAM("waits_pct", round(100 * chance_to_wait(tuning->present.busy_workers, workers))),
        PARAM("busy", tuning->planned.busy_workers),
        PARAM("needs_restart", server->oldest_major < FIRST_MAX_WORKERS_RELOADS),
        PARAM("passes", known_if(tuning->present_passes > 1, tuning->present_passes)),
        PARAM("hungriest", tuning->hungriest ? tuning->hungriest->name.shown : NULL),
        PARAM("needed_bytes", 1024 * tuning->needed_memory_kb));
    char *key = xasprintf("%s%s", table ? "table:" : "", guc_name(change->setting));
    words_say(explainer->words, key, figures);
    free(key);
    LIST_ADD(plan->changes) =
        (PlanChange){table ? table->id : 0,
                     table ? arena_text(&plan->arena, table->name.shown) : NULL,
                     guc_name(change->setting),
                     former,
                     change->value,
                     words_take(explainer->words, &plan->arena)};
}

/* Three digits that a user can give as a limit, and that are not under the figure. */
static double megabytes_above(double bytes)
{
    double megabytes = bytes / 0x1p20, step = pow(10, floor(log10(megabytes)) - 2);
    return step * ceil(megabytes / step);
}

/* The plan's cost over the present one, where it rises much and the I/O does not show that. */
static double cached_cost_factor(const Model *model, const Usage *now, const Usage *then)
{
    PageCosts more = {0, then->of[READ_BYTES_PER_S] - now->of[READ_BYTES_PER_S],
                      then->of[DIRTIED_BYTES_PER_S] - now->of[DIRTIED_BYTES_PER_S]};
    double for_io = cost_of_pages(more, model->charges) / model->block_size;
    double factor = quotient(then->cost_per_s, now->cost_per_s);
    return known_if(factor >= NOTABLE_COST && for_io < (then->cost_per_s - now->cost_per_s) / 2,
                    factor);
}

static void summarize(const Explainer *explainer, const Limits *limits)
{
    static const char *const keys[] = {[OUTCOME_PLANNED] = "planned",
                                       [OUTCOME_LITTLE_GAIN] = "little-gain",
                                       [OUTCOME_IO_UNMET] = "unmet",
                                       [OUTCOME_PEAK_UNMET] = "unmet"};
    const Tuning *tuning = explainer->tuning;
    const Usage *now = &tuning->present.total, *then = &tuning->planned.total;
    TunePlan *plan = explainer->plan;
    Words *words = explainer->words;
    /* A server that is far behind has not settled, so what was seen there is the better start. */
    const Usage *seen = &explainer->model->observed;
    bool is_behind = seen->of[DEAD_BYTES] > FAR_BEHIND * now->of[DEAD_BYTES] &&
                     tuning->outcome != OUTCOME_LITTLE_GAIN;
    double dead_bytes = (is_behind ? seen : now)->of[DEAD_BYTES];
    double io =
        known_or(known_if(is_behind || prediction_is_always_busy(&tuning->present), usage_io(seen)),
                 usage_io(now));
    double gain_pct =
        round(100 * (is_behind ? 1 - then->of[DEAD_BYTES] / dead_bytes : tuning->best_gain));
    const Param *figures = PARAMS(
        PARAM("changes", (double)tuning->changes.count),
        PARAM("gain_pct", known_if(gain_pct > 0, gain_pct)), PARAM("dead_before_bytes", dead_bytes),
        PARAM("dead_after_bytes", then->of[DEAD_BYTES]), PARAM("io_before_bytes", io),
        PARAM("io_after_bytes", usage_io(then)), PARAM("limit_bytes", tuning->io_limit),
        PARAM("is_given", is_known(limits->io)),
        PARAM("is_least", !is_known(limits->io) && tuning->io_limit == LEAST_IO_LIMIT),
        PARAM("cost_factor", round(cached_cost_factor(explainer->model, now, then))),
        PARAM("analyze_factor", known_if(gain_pct >= NOTABLE_GAIN_PCT, tuning->analyze_factor)),
        PARAM("was_raised", tuning->limit_was_raised && usage_io(then) > io),
        PARAM("peak_bytes", limits->peak),
        PARAM("analyze_pct", percent(then->analyze_bytes_per_s, usage_io(then))),
        PARAM("least_io", megabytes_above(1.01 * tuning->limited_io)),
        PARAM("has_margin", tuning->margin_decides),
        PARAM("least_peak",
              isfinite(tuning->least_peak) ? megabytes_above(tuning->least_peak) : NAN));
    words_say(words, keys[tuning->outcome], figures);
    plan->summary = words_take(words, &plan->arena);
    if (tuning->outcome != OUTCOME_IO_UNMET && tuning->outcome != OUTCOME_PEAK_UNMET)
        return;
    bool is_io = tuning->outcome == OUTCOME_IO_UNMET;
    words_say(words, is_io ? "io-unmet" : "peak-unmet", figures);
    error_set(&plan->unmet, "%s", words_take(words, &plan->arena));
    words_say(words, is_io ? "io-unmet-hint" : "peak-unmet-hint", figures);
    error_hint(&plan->unmet, "%s", words_take(words, &plan->arena));
}

/* One sentence for each reason, with the first table that has it. */
typedef struct Named {
    const char *why, *table;
    double more;
} Named;

typedef LIST(Named) NamedList;

static void name_table(NamedList *list, const char *why, const Table *table)
{
    FOR_EACH(named, *list)
        if (strcmp(named->why, why) == 0) {
            named->more++;
            return;
        }
    LIST_ADD(*list) = (Named){why, table->name.shown, 0};
}

static void note_tables(Words *words, const char *key, NamedList *list)
{
    FOR_EACH(named, *list) {
        words_say(words, key,
                  PARAMS(PARAM("table", named->table), PARAM("why", named->why),
                         PARAM("more", known_if(named->more > 0, named->more))));
        words_end_line(words);
    }
    free(list->items);
}

static void write_notes(const Explainer *explainer)
{
    const Model *model = explainer->model;
    const ServerState *server = model->server;
    const Tuning *tuning = explainer->tuning;
    Words *words = explainer->words;
    Ceiling ceiling = ceiling_of(model, tuning->changes);
    double ample_s = time_to_watch(model, &tuning->present).ample_s;
    const Param *figures =
        PARAMS(PARAM("dirtied_bytes", ceiling.dirtied), PARAM("read_bytes", ceiling.read),
               PARAM("span_s", model->span_s),
               PARAM("from_log", model->simulator->source == RATES_FROM_LOG),
               PARAM("is_day", model->span_s >= WHOLE_DAY_S),
               PARAM("ample_s", known_if(model->span_s < 0.8 * ample_s, ample_s)),
               PARAM("tables", (double)model->tables.count),
               PARAM("is_logged", model->logged_share >= MOSTLY_LOGGED),
               PARAM("logged_pct", round(100 * model->logged_share)),
               PARAM("unread", known_if(model->simulator->unread_databases > 0,
                                        model->simulator->unread_databases)),
               PARAM("is_read", same_text(server->origins[GUC_AUTOVACUUM], "db")));
    words_say(words, "ceiling", figures);
    words_end_line(words);
    words_say(words, "sources", figures);
    words_end_line(words);
    NamedList doubted = {0}, left_out = {0};
    for (size_t i = 0; i < model->tables.count; i++) {
        const ModelTable *table = &model->tables.items[i];
        Usage usage = model_usage(model, table, GUESS_LIKELY, &tuning->planned.cycles[i]);
        if (table->doubt && usage_weight(&usage, &tuning->planned.total) >= NOTABLE_SHARE)
            name_table(&doubted, table->doubt, table->table);
    }
    FOR_EACH(each, model->left_out)
        name_table(&left_out, each->why, each->table);
    note_tables(words, "doubted", &doubted);
    note_tables(words, "left-out", &left_out);
    if (tuning->changes.count > 0 && !tuning->changes.items->table &&
        server->hosting.configured_by) {
        words_say(words, "managed", NULL);
        words_end_line(words);
    }
    words_say(words, "promise", NULL);
    explainer->plan->notes = words_take(words, &explainer->plan->arena);
}

void explain_plan(Words *words, const Model *model, const Limits *limits, const Tuning *tuning,
                  TunePlan *plan)
{
    Explainer explainer = {words, model, tuning, plan};
    FOR_EACH(change, tuning->changes)
        explain_change(&explainer, change);
    if (plan->is_what_if)
        words_say(words, "supposed",
                  PARAMS(PARAM("factor", known_if(model->write_rate != 1, model->write_rate)),
                         PARAM("major", (double)model->major)));
    summarize(&explainer, limits);
    write_notes(&explainer);
}
