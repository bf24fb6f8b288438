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

static bool choose_driver(Job *job, const Pairs *keys, Error *error)
{
    StringList known = {0};
    size_t index = 0;
    for (size_t i = 0; i < COUNT_OF(drivers); i++)
        string_list_add(&known, drivers[i].name);
    if (!find_name("driver", key_or(keys, "driver", "window"), &known, &index, error))
        return false;
    job->driver = (Driver)index;
    job->main_metric = xstrdup(key_or(keys, "metric", drivers[index].main_metric));
    for (const char *const *metric = trial_metric_names; *metric; metric++)
        string_list_add(&known, *metric);
    return find_name("metric", job->main_metric, &known, &index, error);
}

static bool read_script(const Job *job, const char *name, Script *script, Error *error)
{
    const char *slash = strrchr(name, '/');
    script->name = xstrdup(slash ? slash + 1 : name);
    script->text = workload_read_file(job->workload, name, error);
    return script->text != NULL;
}

static bool read_numbers(Job *job, const Pairs *keys, const Pairs *variables, Error *error)
{
    double min_version = 0;
    bool ok =
        expression_evaluate(key_or(keys, "min_version", "0"), variables, &min_version, error) &&
        expression_evaluate(key_or(keys, "setup_seconds", "2"), variables, &job->setup_seconds,
                            error) &&
        expression_evaluate(key_or(keys, "round_seconds", "0"), variables, &job->round_seconds,
                            error) &&
        expression_evaluate(job->driver == DRIVER_WINDOW ? ":duration"
                                                         : key_or(keys, "seconds", "10"),
                            variables, &job->seconds, error);
    if (ok && (min_version < 0 || min_version > 1000))
        return FAIL(error, "min_version takes a major version, such as 19");
    job->min_version = (int)min_version;
    return ok;
}

static bool read_settings(Job *job, const Pairs *variables, Error *error)
{
    Pairs written = {0};
    bool ok = workload_section(job->workload, "settings", variables, &written, error) &&
              workload_section(job->workload, "effects", variables, &job->effects, error);
    if (job_runs_autovacuum(job))
        pairs_set(&job->settings, "log_autovacuum_min_duration", "0");
    for (size_t i = 0; i < pairs_count(&written); i++) {
        char *value = workload_substitute(written.values.items[i], variables);
        pairs_set(&job->settings, written.names.items[i], value);
        free(value);
    }
    pairs_merge(&job->settings, &job->variant->settings);
    pairs_free(&written);
    return ok;
}

/* It goes into a script for gdb. */
static bool check_breakpoint(const Job *job, Error *error)
{
    const char *function = pairs_get(&job->point->values, "breakpoint");
    return job->driver != DRIVER_CANCEL || !function || workload_is_setting_name(function) ||
           FAIL_USAGE(error, "breakpoint takes the name of a function, not \"%s\"", function);
}

Job *job_new(const Workload *workload, const Point *point, const Variant *variant, int version,
             Error *error)
{
    Job *job = xcalloc(1, sizeof *job);
    *job = (Job){.workload = workload, .point = point, .variant = variant};
    job->label =
        xasprintf("%s%s%s", workload_name(workload), point->label[0] ? " " : "", point->label);
    Pairs variables = {0}, keys = {0};
    char major[16];
    snprintf(major, sizeof major, "%d", version);
    pairs_set(&variables, "version", major);
    pairs_merge(&variables, &point->values);
    bool ok = workload_section(workload, "workload", &variables, &keys, error) &&
              choose_driver(job, &keys, error) && check_breakpoint(job, error) &&
              read_script(job, key_or(&keys, "setup", "setup.sql"), &job->setup, error) &&
              read_script(job, key_or(&keys, "script", "script.sql"), &job->script, error) &&
              read_numbers(job, &keys, &variables, error) && read_settings(job, &variables, error);
    job->note = xstrdup(pairs_get(&keys, "note"));
    pairs_free(&variables);
    pairs_free(&keys);
    if (ok)
        return job;
    error_context(error, "%s", workload_name(workload));
    job_free(job);
    return NULL;
}

void job_free(Job *job)
{
    if (!job)
        return;
    free(job->label);
    free(job->setup.name);
    free(job->setup.text);
    free(job->script.name);
    free(job->script.text);
    free(job->main_metric);
    free(job->note);
    pairs_free(&job->settings);
    pairs_free(&job->effects);
    free(job);
}

size_t job_databases(const Job *job)
{
    return job->driver == DRIVER_WINDOW ? (size_t)point_number(job->point, "databases", 1) : 1;
}

bool job_runs_autovacuum(const Job *job)
{
    return job->driver == DRIVER_WINDOW || job->driver == DRIVER_AUTOVACUUM;
}
