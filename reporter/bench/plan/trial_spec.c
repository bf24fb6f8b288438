#include "bench/plan/trial_spec.h"

#include <stdio.h>
#include <string.h>

#include "base/suggest.h"
#include "model/trial.h"
#include "store/expression.h"

static const struct {
    const char *name;
    const char *main_metric;
} drivers[] = {
    [DRIVER_WINDOW] = {"window", "autovacuum_cpu_ms_per_vacuum"},
    [DRIVER_VACUUM] = {"vacuum", "cost_ratio"},
    [DRIVER_AUTOVACUUM] = {"autovacuum", "cost_ratio"},
    [DRIVER_CANCEL] = {"cancel", "cancel_ms"},
};

static const char *key_or(const Pairs *keys, const char *name, const char *otherwise)
{
    const char *value = pairs_get(keys, name);
    return value ? value : otherwise;
}

/* Finds `name` in `known`, or fails with a suggestion. Frees `known` either way. */
static bool find_name(const char *kind, const char *name, StringList *known, size_t *index,
                      Error *error)
{
    *index = 0;
    while (*index < known->count && strcmp(known->items[*index], name) != 0)
        ++*index;
    bool found = *index < known->count;
    if (!found)
        suggest_unknown(error, kind, name, known);
    string_list_free(known);
    return found;
}

static bool choose_driver(TrialSpec *spec, const Pairs *keys, Error *error)
{
    StringList known = {0};
    size_t index = 0;
    for (size_t i = 0; i < COUNT_OF(drivers); i++)
        string_list_add(&known, drivers[i].name);
    if (!find_name("driver", key_or(keys, "driver", "window"), &known, &index, error))
        return false;
    spec->driver = (Driver)index;
    spec->main_metric = xstrdup(key_or(keys, "metric", drivers[index].main_metric));
    for (const char *const *metric = trial_metric_names; *metric; metric++)
        string_list_add(&known, *metric);
    return find_name("metric", spec->main_metric, &known, &index, error);
}

static bool read_script(const TrialSpec *spec, const char *name, Script *script, Error *error)
{
    const char *slash = strrchr(name, '/');
    script->name = xstrdup(slash ? slash + 1 : name);
    script->text = workload_read_file(spec->workload, name, error);
    return script->text != NULL;
}

static bool read_numbers(TrialSpec *spec, const Pairs *keys, const Pairs *variables, Error *error)
{
    double min_version = 0;
    bool ok =
        expression_evaluate(key_or(keys, "min_version", "0"), variables, &min_version, error) &&
        expression_evaluate(key_or(keys, "setup_seconds", "2"), variables, &spec->setup_seconds,
                            error) &&
        expression_evaluate(key_or(keys, "round_seconds", "0"), variables, &spec->round_seconds,
                            error) &&
        expression_evaluate(spec->driver == DRIVER_WINDOW ? ":duration"
                                                          : key_or(keys, "seconds", "10"),
                            variables, &spec->seconds, error);
    if (ok && (min_version < 0 || min_version > 1000))
        return FAIL(error, "min_version takes a major version, such as 19");
    spec->min_version = (int)min_version;
    return ok;
}

static bool read_settings(TrialSpec *spec, const Pairs *variables, Error *error)
{
    Pairs written = {0};
    bool ok = workload_section(spec->workload, "settings", variables, &written, error) &&
              workload_section(spec->workload, "effects", variables, &spec->effects, error);
    if (trial_spec_runs_autovacuum(spec))
        pairs_set(&spec->settings, "log_autovacuum_min_duration", "0");
    for (size_t i = 0; i < pairs_count(&written); i++) {
        char *value = workload_substitute(written.values.items[i], variables);
        pairs_set(&spec->settings, written.names.items[i], value);
        free(value);
    }
    pairs_merge(&spec->settings, &spec->variant->settings);
    pairs_free(&written);
    return ok;
}

/* The name is pasted into a gdb script, so it must be a plain identifier. */
static bool check_breakpoint(const TrialSpec *spec, Error *error)
{
    const char *function = pairs_get(&spec->param_set->values, "breakpoint");
    return spec->driver != DRIVER_CANCEL || !function || workload_is_setting_name(function) ||
           FAIL_USAGE(error, "breakpoint takes the name of a function, not \"%s\"", function);
}

TrialSpec *trial_spec_new(const Workload *workload, const ParamSet *param_set,
                          const Variant *variant, int version, Error *error)
{
    TrialSpec *spec = xcalloc(1, sizeof *spec);
    *spec = (TrialSpec){.workload = workload, .param_set = param_set, .variant = variant};
    spec->label = xasprintf("%s%s%s", workload_name(workload), param_set->label[0] ? " " : "",
                            param_set->label);
    Pairs variables = {0}, keys = {0};
    char major[16];
    snprintf(major, sizeof major, "%d", version);
    pairs_set(&variables, "version", major);
    pairs_merge(&variables, &param_set->values);
    bool ok = workload_section(workload, "workload", &variables, &keys, error) &&
              choose_driver(spec, &keys, error) && check_breakpoint(spec, error) &&
              read_script(spec, key_or(&keys, "setup", "setup.sql"), &spec->setup, error) &&
              read_script(spec, key_or(&keys, "script", "script.sql"), &spec->script, error) &&
              read_numbers(spec, &keys, &variables, error) &&
              read_settings(spec, &variables, error);
    spec->note = xstrdup(pairs_get(&keys, "note"));
    pairs_free(&variables);
    pairs_free(&keys);
    if (ok)
        return spec;
    error_context(error, "%s", workload_name(workload));
    trial_spec_free(spec);
    return NULL;
}

void trial_spec_free(TrialSpec *spec)
{
    if (!spec)
        return;
    free(spec->label);
    free(spec->setup.name);
    free(spec->setup.text);
    free(spec->script.name);
    free(spec->script.text);
    free(spec->main_metric);
    free(spec->note);
    pairs_free(&spec->settings);
    pairs_free(&spec->effects);
    free(spec);
}

size_t trial_spec_databases(const TrialSpec *spec)
{
    return spec->driver == DRIVER_WINDOW ? (size_t)param_set_number(spec->param_set, "databases", 1)
                                         : 1;
}

bool trial_spec_runs_autovacuum(const TrialSpec *spec)
{
    return spec->driver == DRIVER_WINDOW || spec->driver == DRIVER_AUTOVACUUM;
}
