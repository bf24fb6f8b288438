#include "bench/coverage/review.h"

#include <math.h>

#include "base/embedded.h"
#include "base/units.h"

enum {
    LEAST_PAIRS = 4,
    MOST_PAIRS = 8,
    LEAST_EPOCHS = 6,
    MOST_EPOCHS = 30,
};

/* A case is hot from this heat on: it runs some line about half as often as any case does. */
static const double HOT = 0.5;

typedef struct Choice {
    size_t first; /* its baseline, in the plan's specs */
    double heat;
    bool hot;
    double pair_s; /* the time of one repetition */
    int reps;
    int planned;
} Choice;

typedef LIST(Choice) Choices;

/* Keeps each case's baseline and the variants that may reach their patch, if there is any. */
static void drop_unreached(const double *heat, Plan *plan, Choices *choices)
{
    size_t kept = 0;
    for (size_t first = 0, size = 0; first < plan->specs.count; first += size) {
        size = plan_case_size(plan, first);
        Choice choice = {.first = kept};
        /* An unknown heat counts as a low one, unless all are unknown. */
        for (size_t i = first + (size > 1); i < first + size; i++)
            choice.heat = fmax(choice.heat, isnan(heat[i]) ? 0.01 : heat[i]);
        for (size_t i = first; i < first + size; i++) {
            if (choice.heat > 0 && heat[i] != 0)
                plan->specs.items[kept++] = plan->specs.items[i];
            else
                trial_spec_free(plan->specs.items[i]);
        }
        if (choice.heat > 0)
            LIST_ADD(*choices) = choice;
    }
    plan->specs.count = kept;
}

static bool is_duet(const Plan *plan, const Choice *choice)
{
    return plan->specs.items[choice->first]->duet;
}

static double repetition_s(const Plan *plan, const Choice *choice, int rep)
{
    size_t size = plan_case_size(plan, choice->first);
    double total_s = 0;
    for (size_t i = choice->first; i < choice->first + size; i++)
        total_s += planned_trial_expected_s(
            &(PlannedTrial){plan->specs.items[i], rep, 0.5, is_duet(plan, choice) ? size : 1});
    return total_s;
}

/* The hot cases by heat, and then the others by their time. */
static int by_priority(const void *one, const void *other)
{
    const Choice *a = one, *b = other;
    int order = a->hot || b->hot ? COMPARE(b->heat, a->heat) : COMPARE(a->pair_s, b->pair_s);
    return order != 0 ? order : COMPARE(a->first, b->first);
}

static void rank(const Plan *plan, Choices *choices)
{
    FOR_EACH(choice, *choices) {
        choice->hot = choice->heat >= HOT;
        choice->pair_s = repetition_s(plan, choice, 1);
    }
    LIST_SORT(*choices, by_priority);
}

/* Raises its repetitions to `reps` if they fit, or if `forced`. */
static bool raise_reps(const Plan *plan, Choice *choice, int reps, bool forced, double *left_s)
{
    double cost_s = 0;
    for (int rep = choice->reps + 1; rep <= reps; rep++)
        cost_s += repetition_s(plan, choice, rep);
    if (reps <= choice->reps || reps > (is_duet(plan, choice) ? MOST_EPOCHS : MOST_PAIRS) ||
        (!forced && cost_s > *left_s))
        return false;
    choice->reps = reps;
    *left_s -= cost_s;
    return true;
}

/* Gives the hot cases, or the others, two more repetitions in turn while they fit. */
static void raise_in_turn(const Plan *plan, Choices *choices, bool hot, double *left_s)
{
    for (bool added = true; added;) {
        added = false;
        FOR_EACH(choice, *choices)
            if (choice->hot == hot)
                added |= raise_reps(plan, choice, choice->reps + 2, false, left_s);
    }
}

/*
 * A line that runs once for each vacuum may still decide all that vacuum does, so every case that
 * reaches the patch gets a look. Repetitions go in twos: each variant is first as often as last.
 */
static void share_time(const Plan *plan, Choices *choices, double left_s)
{
    FOR_EACH(choice, *choices) {
        int reps = !choice->hot ? 2 : is_duet(plan, choice) ? LEAST_EPOCHS : LEAST_PAIRS;
        raise_reps(plan, choice, reps, choice->hot || choice == choices->items, &left_s);
    }
    raise_in_turn(plan, choices, true, &left_s);
    raise_in_turn(plan, choices, false, &left_s);
}

/*
 * The cases advance side by side, in case the time is up early. They do so by two pairs, since one
 * alone shows nothing.
 */
static void interleave(Plan *plan, Choices *choices)
{
    plan->trials.count = 0;
    for (;;) {
        Choice *next = NULL;
        FOR_EACH(choice, *choices)
            if (choice->planned < choice->reps &&
                (!next || choice->planned * next->reps < next->planned * choice->reps))
                next = choice;
        if (!next)
            return;
        for (int i = 0; i < 2 && next->planned < next->reps; i++)
            plan_repeat_case(plan, next->first, ++next->planned);
    }
}

/* Later code takes every spec for one that has trials. */
static void drop_unplanned(Plan *plan, const Choices *choices)
{
    FOR_EACH(choice, *choices)
        if (choice->reps == 0)
            string_list_add(&plan->notes, plan->specs.items[choice->first]->label);
    size_t kept = 0;
    FOR_EACH(spec, plan->specs) {
        bool planned = false;
        FOR_EACH(trial, plan->trials)
            planned |= trial->spec == *spec;
        if (planned)
            plan->specs.items[kept++] = *spec;
        else
            trial_spec_free(*spec);
    }
    plan->specs.count = kept;
}

void review_focus(const BenchRequest *request, const double *heat, double budget_s, Plan *plan)
{
    Choices choices = {0};
    drop_unreached(heat, plan, &choices);
    rank(plan, &choices);
    if (request->reps > 0 || request->precision_pct > 0) {
        FOR_EACH(choice, choices)
            choice->reps = plan->experiments->reps;
    } else {
        share_time(plan, &choices, budget_s);
    }
    interleave(plan, &choices);
    drop_unplanned(plan, &choices);
    free(choices.items);
}

static void show_choice(const Plan *plan, size_t first_note, const Notifier *notifier)
{
    for (size_t first = 0; first < plan->specs.count; first += plan_case_size(plan, first)) {
        const TrialSpec *spec = plan->specs.items[first];
        size_t reps = 0;
        FOR_EACH(trial, plan->trials)
            reps += trial->spec == spec;
        notify(notifier, NOTICE_INFO, "Chose %s: %zu pair%s%s.", spec->label, reps, PLURAL(reps),
               spec->duet ? ", as a duet" : "");
    }
    for (size_t i = first_note; i < plan->notes.count; i++)
        notify(notifier, NOTICE_WARNING, "%s is left out for lack of time; see --time-limit",
               plan->notes.items[i]);
}

bool review_plan(const BenchRequest *request, Plan *plan, Store *store, int64_t run_id,
                 const Notifier *notifier, Error *error)
{
    double *heat = xcalloc(plan->specs.count, sizeof *heat);
    Value spent = NULL_VALUE;
    bool ok = store_query_number(
        store, "SELECT total(setup_s + work_s + 1) FROM coverage_case WHERE run_id = :run_id",
        PARAMS(PARAM("run_id", run_id)), &spent, error);
    for (size_t i = 0; ok && i < plan->specs.count; i++) {
        const TrialSpec *spec = plan->specs.items[i];
        Value value = NULL_VALUE;
        ok = store_query_number(store, embedded_text("schemas/bench/heat.sql"),
                                PARAMS(PARAM("run_id", run_id),
                                       PARAM("variant", spec->variant->name),
                                       PARAM("workload", workload_name(spec->workload)),
                                       PARAM("params", spec->param_set->json)),
                                &value, error);
        heat[i] = value_number(value);
    }
    size_t notes = plan->notes.count;
    plan->time_limit_s = fmax(request->time_limit_s - spent.real, request->time_limit_s / 2);
    if (ok)
        review_focus(request, heat, 0.9 * plan->time_limit_s, plan);
    free(heat);
    show_choice(plan, notes, notifier);
    if (!ok || plan->trials.count > 0)
        return ok;
    error_set(error, "no workload runs any line that is changed, so there is nothing to measure");
    error_hint(error, "`avreport report coverage` lists the lines. Turn the new code on with "
                      "--variant BUILD/on:SETTING=VALUE, or name a workload folder of your own.");
    return false;
}
