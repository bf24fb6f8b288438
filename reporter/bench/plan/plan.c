#include "bench/plan/plan.h"

#include <math.h>
#include <stdio.h>

#include "base/slice.h"
#include "base/suggest.h"
#include "base/timestamp.h"
#include "bench/duet/duet.h"
#include "bench/plan/cases.h"
#include "store/expression.h"

enum {
    USUAL_REPS = 3,
    USUAL_EPOCHS = 10,
    /* With fewer pairs, an interval is too often narrow by luck. */
    LEAST_REPS_FOR_PRECISION = 6,
    MOST_TRIALS = 1000000,
    ATTACHING_S = 5, /* gdb, for all the cancels of a trial */
};

static bool in_preset(const Workload *workload, const char *preset, bool *member, Error *error)
{
    Pairs keys = {0};
    bool ok = workload_section(workload, "workload", NULL, &keys, error);
    const char *presets = pairs_get(&keys, "presets");
    *member = presets && strstr(presets, preset);
    pairs_free(&keys);
    return ok;
}

/* A review takes any workload, at its quick sizes unless it has others for that. */
static const char *section_of(const BenchRequest *request, const Workload *workload)
{
    return request->review && !workload_has_key(workload, "review", "case") ? "quick"
                                                                            : request->preset;
}

static bool read_reps(const BenchRequest *request, Experiment *experiment, Error *error)
{
    Pairs keys = {0};
    bool ok = workload_section(experiment->workload, section_of(request, experiment->workload),
                               NULL, &keys, error);
    const char *text = pairs_get(&keys, "reps");
    double reps = USUAL_REPS;
    if (ok && text && (!expression_is_number(text, &reps) || reps < 1 || reps > MOST_TRIALS))
        ok = FAIL(error, "%s: reps takes a number from 1 up, not \"%s\"",
                  workload_name(experiment->workload), text);
    if (ok)
        experiment->reps = request->reps > 0            ? request->reps
                           : request->precision_pct > 0 ? LEAST_REPS_FOR_PRECISION
                           : request->duet              ? USUAL_EPOCHS
                                                        : (int)reps;
    pairs_free(&keys);
    return ok;
}

static bool add_experiment(const BenchRequest *request, const char *name, Plan *plan, Error *error)
{
    Workload *workload = workload_load(name, error);
    bool wanted = true;
    bool ok = workload && (request->workloads.count > 0 || request->review ||
                           in_preset(workload, request->preset, &wanted, error));
    for (size_t i = 0; ok && i < plan->experiment_count; i++)
        if (strcmp(workload_name(plan->experiments[i].workload), workload_name(workload)) == 0)
            ok = FAIL_USAGE(error, "two workloads are called \"%s\"", workload_name(workload));
    if (!ok || !wanted) {
        workload_free(workload);
        return ok;
    }
    Experiment *experiment = &plan->experiments[plan->experiment_count++];
    experiment->workload = workload;
    return read_reps(request, experiment, error) &&
           cases_sweep(request, workload, section_of(request, workload), &request->params,
                       &experiment->param_sets, error);
}

/* Fails for a --param that no workload has. --duration is allowed even where it has no effect. */
static bool check_param_names(const BenchRequest *request, const Plan *plan, Error *error)
{
    Pairs known = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < plan->experiment_count; i++)
        ok = params_defaults(plan->experiments[i].workload, &known, error);
    for (size_t i = 0; ok && i < pairs_count(&request->params); i++) {
        const char *name = request->params.names.items[i];
        ok = pairs_get(&known, name) || pairs_get(&request->options, name);
        if (!ok)
            suggest_unknown(error, "parameter", name, &known.names);
    }
    pairs_free(&known);
    return ok;
}

bool plan_load(const BenchRequest *request, Plan *plan, Error *error)
{
    StringList built_in = {0};
    workload_built_in_names(&built_in);
    const StringList *names = request->workloads.count > 0 ? &request->workloads : &built_in;
    *plan = (Plan){.experiments = xcalloc(names->count, sizeof(Experiment))};
    bool ok = true;
    for (size_t i = 0; ok && i < names->count; i++)
        ok = add_experiment(request, names->items[i], plan, error);
    string_list_free(&built_in);
    return ok && check_param_names(request, plan, error) && cases_check(request, plan, error);
}

/* Takes over `note`, and drops it if the plan has it already. */
static void add_note(Plan *plan, char *note)
{
    if (string_list_contains(&plan->notes, note))
        free(note);
    else
        string_list_adopt(&plan->notes, note);
}

static double window_s(const Experiment *experiment)
{
    return param_set_number(&experiment->param_sets.items[0], "duration", INFINITY);
}

/*
 * Lengthens the window to `least_s`, unless the user chose its length. To stay quick, a quick run
 * with one variant then does one repetition only.
 */
static bool lengthen_windows(const BenchRequest *request, double least_s, Experiment *experiment,
                             Plan *plan, Error *error)
{
    double usual_s = window_s(experiment);
    if (usual_s >= least_s || pairs_get(&request->params, "duration"))
        return true;
    char seconds[32];
    snprintf(seconds, sizeof seconds, "%.0f", least_s);

    Pairs given = {0};

    pairs_merge(&given, &request->params);
    pairs_set(&given, "duration", seconds);
    params_free(&experiment->param_sets);

    bool ok = cases_sweep(request, experiment->workload, section_of(request, experiment->workload),
                          &given, &experiment->param_sets, error);

    pairs_free(&given);
    if (!ok || window_s(experiment) == usual_s) /* a --case has chosen it */
        return ok;
    if (request->reps == 0 && request->variant_count == 1 && strcmp(request->preset, "quick") == 0)
        for (size_t i = 0; i < plan->experiment_count; i++)
            plan->experiments[i].reps = 1;
    add_note(plan,
             xasprintf("%s: the window lasts %s s instead of %.0f s, so that it is longer than "
                       "this server's autovacuum_naptime (--alter-system would shorten that)",
                       workload_name(experiment->workload), seconds, usual_s));
    return true;
}

/* For a workload that suits no duet: fails if the user named it, and else leaves it out. */
static bool decline_duet(const BenchRequest *request, const TrialSpec *spec, Plan *plan,
                         Error *error)
{
    bool is_paced = spec->warm_up_seconds > 0 || spec->sessions.count > 0;
    error_set_usage(error, "%s cannot run as a duet, which would distort its %s",
                    workload_name(spec->workload),
                    is_paced ? "warm-up and side sessions" : spec->main_metric);
    error_hint(error, "Leave out --duet; --precision works without it.");
    add_note(plan, xasprintf("%s, and is left out", error->message));
    if (request->workloads.count > 0)
        return false;
    *error = (Error){0};
    return true;
}

/* If the spec cannot run, as on a server that is too old, adds a note instead. */
static bool add_spec(const BenchRequest *request, const Experiment *experiment,
                     const ParamSet *param_set, const Variant *variant, int version, Plan *plan,
                     Error *error)
{
    TrialSpec *spec =
        trial_spec_new(experiment->workload, param_set, variant, version, request->duet, error);
    Error ignored;
    if (spec && request->review && !spec->duet && strstr(spec->main_metric, "cpu") &&
        trial_spec_suits_duet(spec) && duet_check(&ignored)) {
        trial_spec_free(spec);
        spec = trial_spec_new(experiment->workload, param_set, variant, version, true, error);
    }
    if (!spec)
        return false;
    spec->profiled = request->profile;
    if (request->duet && !trial_spec_suits_duet(spec)) {
        bool ok = decline_duet(request, spec, plan, error);
        trial_spec_free(spec);
        return ok;
    }
    if (version < spec->min_version) {
        add_note(plan, xasprintf("%s needs PostgreSQL %d or later, and is left out on %d",
                                 spec->label, spec->min_version, version));
        trial_spec_free(spec);
        return true;
    }
    LIST_ADD(plan->specs) = spec;
    return true;
}

size_t plan_case_size(const Plan *plan, size_t first)
{
    size_t end = first;
    while (end < plan->specs.count &&
           plan->specs.items[end]->param_set == plan->specs.items[first]->param_set)
        end++;
    return end - first;
}

void plan_repeat_case(Plan *plan, size_t first, int rep)
{
    size_t count = plan_case_size(plan, first);
    double random_fraction = erand48(plan->seed);
    for (size_t i = 0; i < count; i++) {
        const TrialSpec *spec = plan->specs.items[first + (rep % 2 == 1 ? i : count - 1 - i)];
        LIST_ADD(plan->trials) = (PlannedTrial){spec, rep, random_fraction, spec->duet ? count : 1};
    }
}

/* Adds `reps` repetitions of the cases from spec `first` on. */
static void add_repetitions(Plan *plan, size_t first, int reps)
{
    for (int rep = 1; rep <= reps; rep++)
        for (size_t i = first; i < plan->specs.count; i += plan_case_size(plan, i))
            plan_repeat_case(plan, i, rep);
}

static bool schedule_experiment(const BenchRequest *request, const ServerTraits *traits,
                                const Experiment *experiment, Plan *plan, Error *error)
{
    size_t first = plan->specs.count;
    bool ok = true;
    for (size_t i = 0; ok && i < experiment->param_sets.count; i++)
        for (size_t j = 0; ok && j < request->variant_count; j++)
            ok = add_spec(request, experiment, &experiment->param_sets.items[i],
                          &request->variants[j], traits[request->variants[j].build].version / 10000,
                          plan, error);
    if (ok && (plan->specs.count - first) * (size_t)experiment->reps > MOST_TRIALS)
        return FAIL_USAGE(error, "the run would have more than %d trials", MOST_TRIALS);
    if (ok && request->precision_pct == 0)
        add_repetitions(plan, first, experiment->reps);
    return ok;
}

bool plan_schedule(const BenchRequest *request, const ServerTraits *traits, Plan *plan,
                   Error *error)
{
    plan->time_limit_s = request->time_limit_s;
    int64_t now_us = timestamp_now_us();
    memcpy(plan->seed, &now_us, sizeof plan->seed);
    for (size_t i = 0; i < plan->experiment_count; i++)
        if (!lengthen_windows(request, traits[0].least_window_s, &plan->experiments[i], plan,
                              error))
            return false;
    for (size_t i = 0; i < plan->experiment_count; i++)
        if (!schedule_experiment(request, traits, &plan->experiments[i], plan, error))
            return false;
    /* The workloads take turns too, so that each has pairs when the time is up. */
    if (request->precision_pct > 0)
        add_repetitions(plan, 0, plan->experiments->reps);
    if (plan->trials.count > 0)
        return true;
    error_set(error, "no trial can run: %s", plan->notes.items[plan->notes.count - 1]);
    error_hint(error, "Name a newer build with --pg NAME=BINDIR.");
    return false;
}

Trial planned_trial_begin(const PlannedTrial *planned)
{
    const TrialSpec *spec = planned->spec;
    return (Trial){.workload = workload_name(spec->workload),
                   .variant = spec->variant->name,
                   .params = spec->param_set->json,
                   .rep = planned->rep,
                   .main_metric = spec->main_metric,
                   .duet = spec->duet};
}

/*
 * Between 5% and 70% of the expected length. No later, because a small parallel vacuum can be a
 * fifth shorter than expected.
 */
double planned_trial_cancel_s(const PlannedTrial *planned)
{
    if (param_set_is(planned->spec->param_set, "when", "before-sleep"))
        return planned->spec->seconds + ATTACHING_S;
    return planned->spec->seconds * (0.05 + 0.65 * planned->random_fraction);
}

/* A few pairs are enough, since the costs that only a free run shows are not sought to 1%. */
bool planned_trial_has_free_run(const PlannedTrial *planned)
{
    return planned->spec->duet && planned->rep <= FREE_RUN_EPOCHS;
}

double planned_trial_expected_s(const PlannedTrial *planned)
{
    const TrialSpec *spec = planned->spec;
    double measured_s = spec->driver->cancels ? planned_trial_cancel_s(planned) : spec->seconds;
    if (!spec->duet)
        return spec->setup_seconds + measured_s;
    double total_s = spec->setup_seconds / 2 + measured_s / (double)planned->together;
    if (planned_trial_has_free_run(planned))
        total_s += spec->driver->windowed ? measured_s / (double)planned->together : measured_s + 1;
    return total_s;
}

double plan_expected_s(const Plan *plan)
{
    double total_s = 0;
    for (size_t i = 0; i < plan->trials.count; i++)
        total_s += planned_trial_expected_s(&plan->trials.items[i]);
    return total_s;
}

void plan_free(Plan *plan)
{
    for (size_t i = 0; i < plan->specs.count; i++)
        trial_spec_free(plan->specs.items[i]);
    for (size_t i = 0; i < plan->experiment_count; i++) {
        params_free(&plan->experiments[i].param_sets);
        workload_free(plan->experiments[i].workload);
    }
    free(plan->experiments);
    free(plan->specs.items);
    free(plan->trials.items);
    string_list_free(&plan->notes);
    *plan = (Plan){0};
}
