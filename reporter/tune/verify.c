/* `tune --verify`. */
#include "tune/wording.h"

#define OTHER_WRITES 1.2 /* times those that the plan was made for, either way */
#define OVER_LIMIT 1.15  /* two runs of one load differ by nearly this much */

/* How far a plan's changes are in effect. */
typedef struct Applied {
    size_t in_effect, missing;
    double since_us;
    const PlanChange *first_missing;
    double its_value;
} Applied;

static Applied applied_of(const ServerState *server, const TunePlan *plan)
{
    Applied applied = {.since_us = plan->changes.count > 0 ? NAN : plan->made_us};
    FOR_EACH(change, plan->changes) {
        const Table *table = server_table(server, change->relation_id);
        Guc setting = guc_named(change->setting);
        if ((change->relation && !table) || setting == SETTING_COUNT)
            continue;
        SettingValue now = table_setting(
            table ? table->settings : (SettingLayers){.server = &server->settings}, setting);
        if (now.value == change->value) {
            applied.in_effect += change->value != change->former;
            applied.since_us = fmax(applied.since_us, now.since_us);
        } else if (applied.missing++ == 0) {
            applied.first_missing = change;
            applied.its_value = now.value;
        }
    }
    applied.since_us = known_or(applied.since_us, plan->made_us);
    return applied;
}

/*
 * How likely it is the plan that was applied, which need not be the newest: 3 if all its changes
 * are in effect, 2 if some are, 1 if none is, and 0 if it cannot be verified.
 */
static int fitness(const ServerState *server, const TunePlan *plan)
{
    Applied applied = applied_of(server, plan);
    if (plan->is_what_if || plan->outcome > OUTCOME_LITTLE_GAIN)
        return 0;
    return applied.in_effect == 0 ? 1 : applied.missing > 0 ? 2 : 3;
}

static bool choose_plan(Store *store, const ServerState *server, TunePlan *chosen, Error *error)
{
    bool ok = true;
    int best = 0;
    for (int64_t before_id = INT64_MAX; ok && before_id > 0 && best < 3;) {
        TunePlan plan;
        ok = tune_plan_load(store, server->id, before_id, &plan, error);
        before_id = plan.id;
        int own = ok && plan.id != 0 ? fitness(server, &plan) : 0;
        tune_plan_free(own > best ? chosen : &plan);
        if (own > best) {
            *chosen = plan;
            best = own;
        }
    }
    if (ok && best == 0) {
        error_set(error, "no plan for \"%s\" is stored in \"%s\"", server->name, store_path(store));
        error_hint(
            error,
            "Make one with `avreport tune`, apply it, and verify it with the same results file.");
    }
    return ok && best > 0;
}

typedef struct Verifier {
    TunePlan plan;
    Applied applied;
    Words words;
    const char *made;
} Verifier;

static void say_missing(Verifier *verifier, const char *key)
{
    Arena *arena = &verifier->plan.arena;
    const PlanChange *change = verifier->applied.first_missing;
    double more = (double)verifier->applied.missing - 1;
    words_say(
        &verifier->words, key,
        PARAMS(PARAM("made", verifier->made), PARAM("setting", change->setting),
               PARAM("table", change->relation),
               PARAM("actual", setting_text(arena, change->setting, verifier->applied.its_value)),
               PARAM("planned", setting_text(arena, change->setting, change->value)),
               PARAM("more", known_if(more > 0, more))));
}

static const char *take(Verifier *verifier)
{
    return words_take(&verifier->words, &verifier->plan.arena);
}

static bool check_applied(Verifier *verifier, Error *error)
{
    if (verifier->applied.in_effect > 0 || verifier->applied.missing == 0)
        return true;
    say_missing(verifier, "not-applied");
    error_set(error, "%s", take(verifier));
    words_say(&verifier->words, "apply-first", NULL);
    error_hint(error, "%s", take(verifier));
    return false;
}

/* The first vacuum of each table only clears what the former settings left. */
static bool check_long_enough(Verifier *verifier, const Model *model, Error *error)
{
    Prediction prediction = model_predict(model, NULL, 0);
    Watching watching = time_to_watch(model, &prediction);
    prediction_free(&prediction);
    double least_s = fmax(watching.least_s, watching.ample_s / 2);
    if (model->tables.count > 0 && model->span_s >= least_s)
        return true;
    const Param *figures =
        PARAMS(PARAM("made", verifier->made), PARAM("least_s", least_s),
               PARAM("ample_s", watching.ample_s),
               PARAM("span_s", known_if(model->tables.count > 0, model->span_s)));
    words_say(&verifier->words, "too-early", figures);
    error_set(error, "%s", take(verifier));
    words_say(&verifier->words, "watch-on", figures);
    error_hint(error, "%s", take(verifier));
    return false;
}

static double measured(const Model *model, const PlanFigure *figure)
{
    const ModelTable *table = model_find(model, figure->relation_id);
    return round(!figure->relation ? model->observed.of[figure->quantity]
                 : table           ? table->observed.of[figure->quantity]
                                   : NAN);
}

static const char *placement(double value, const PlanFigure *figure)
{
    return !is_known(value)       ? NULL
           : value < figure->low  ? "below"
           : value > figure->high ? "above"
                                  : "within";
}

/* For people: the server's rows, or else those of the tables. */
static void write_rows(const TunePlan *plan, const Model *model, bool of_server, Document *document)
{
    static const char *const for_programs[] = {"quantity", "relation", "observed", "predicted",
                                               "low",      "high",     "before",   "range"};
    static const char *const for_people[] = {"autovacuum",      "table",          "measured_bytes",
                                             "predicted_bytes", "at_least_bytes", "at_most_bytes",
                                             "before_bytes",    "range"};
    bool is_text = document_is_for_people(document);
    RowSet *rows = row_set_new(is_text ? for_people : for_programs, COUNT_OF(for_people));
    FOR_EACH(figure, plan->figures) {
        double value = measured(model, figure);
        const char *range = placement(value, figure);
        if (is_text && (of_server ? figure->relation != NULL
                                  : !figure->relation || !range || same_text(range, "within")))
            continue;
        row_set_add(rows, (Value[]){value_text(is_text ? quantity_label(figure->quantity)
                                                       : quantity_names[figure->quantity]),
                                    value_text(figure->relation), value_real(value),
                                    value_real(figure->predicted), value_real(figure->low),
                                    value_real(figure->high), value_real(figure->observed),
                                    value_text(range)});
    }
    if (is_text)
        row_set_drop_empty_columns(rows);
    if (is_text && !of_server && rows->count > 0)
        document_heading(document, "Tables outside their ranges");
    if (rows->count > 0)
        document_table(document, &rows->rows);
    rows_close(&rows->rows, NULL);
}

static void write_summary(Verifier *verifier, const Model *model, Document *document)
{
    TunePlan *plan = &verifier->plan;
    Words *words = &verifier->words;
    const PlanFigure *dead = &plan->figures.items[DEAD_BYTES];
    double judged = 0, outside = 0, io = usage_io(&model->observed),
           written = written_rows_per_s(model);
    for (Quantity quantity = 0; quantity < QUANTITIES; quantity++) {
        const char *range = placement(measured(model, &plan->figures.items[quantity]),
                                      &plan->figures.items[quantity]);
        judged += range != NULL;
        outside += range && !same_text(range, "within");
    }
    words_say(words, "verified",
              PARAMS(PARAM("made", verifier->made), PARAM("changes", (double)plan->changes.count),
                     PARAM("since", utc_text(&plan->arena, verifier->applied.since_us)),
                     PARAM("span_s", model->span_s),
                     PARAM("from_log", model->simulator->source == RATES_FROM_LOG),
                     PARAM("judged", judged), PARAM("outside", outside)));
    words_say(words, "verified-dead",
              PARAMS(PARAM("observed_bytes", measured(model, dead)),
                     PARAM("predicted_bytes", dead->predicted),
                     PARAM("before_bytes", known_or(dead->observed, dead->present))));
    words_say(words, "verified-io",
              PARAMS(PARAM("io_bytes", io), PARAM("limit_bytes", plan->max_io_bytes_per_s),
                     PARAM("against", (const char *)(io <= plan->max_io_bytes_per_s ? "within"
                                                     : io <= OVER_LIMIT * plan->max_io_bytes_per_s
                                                         ? "near"
                                                         : "over"))));
    if (fabs(log(written / plan->written_rows_per_s)) > log(OTHER_WRITES))
        words_say(words, "other-writes",
                  PARAMS(PARAM("now", written), PARAM("then", plan->written_rows_per_s)));
    if (verifier->applied.missing > 0)
        say_missing(verifier, "partly-applied");
    document_paragraph(document, take(verifier));
}

bool tune_plan_verify(Store *store, Document *document, Error *error)
{
    const ServerState *server;
    ServerState since_applied;
    Verifier verifier = {0};
    Model *model = NULL;
    bool ok =
        only_server(store, &server, error) && choose_plan(store, server, &verifier.plan, error);
    if (ok) {
        verifier.applied = applied_of(server, &verifier.plan);
        verifier.made = utc_text(&verifier.plan.arena, verifier.plan.made_us);
        ok = check_applied(&verifier, error);
    }
    if (ok) {
        since_applied = *server;
        since_applied.filter.since_us = fmax(verifier.applied.since_us, server->filter.since_us);
        server = &since_applied;
        model = model_new(store, server);
        ok = simulator_check(model->simulator, error) && check_long_enough(&verifier, model, error);
    }
    if (ok && document_is_for_people(document)) {
        write_summary(&verifier, model, document);
        write_rows(&verifier.plan, model, true, document);
    }
    if (ok)
        write_rows(&verifier.plan, model, false, document);
    if (verifier.words.failed)
        *error = verifier.words.error;
    model_free(model);
    tune_plan_free(&verifier.plan);
    return ok && !verifier.words.failed;
}
