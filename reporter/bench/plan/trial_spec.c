#include "bench/plan/trial_spec.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/suggest.h"
#include "model/metric.h"
#include "store/expression.h"

static const Driver *const drivers[] = {&window_driver, &vacuum_driver, &autovacuum_driver,
                                        &cancel_driver};

/* The length of a duet's round, for a workload that does not state round_seconds. */
static const double USUAL_ROUND_S = 2;

static const double LONGEST_S = 604800;

/* A series has about this many points, unless they would be closer than the least period. */
static const double USUAL_POINTS = 200, LEAST_USUAL_SAMPLE_S = 0.25;

static const char *key_or(const Pairs *keys, const char *name, const char *otherwise)
{
    const char *value = pairs_get(keys, name);
    return value ? value : otherwise;
}

static bool choose_driver(TrialSpec *spec, const Pairs *keys, Error *error)
{
    const char *name = key_or(keys, "driver", "window");
    StringList known = {0};
    for (size_t i = 0; i < COUNT_OF(drivers); i++) {
        string_list_add(&known, drivers[i]->name);
        if (strcmp(drivers[i]->name, name) == 0)
            spec->driver = drivers[i];
    }
    if (!spec->driver)
        suggest_unknown(error, "driver", name, &known);
    string_list_free(&known);
    return spec->driver != NULL;
}

static bool choose_main_metric(TrialSpec *spec, const Pairs *keys, Error *error)
{
    const char *name = key_or(keys, "metric", spec->driver->main_metric);
    spec->main_metric = xstrdup(spec->duet ? key_or(keys, "duet_metric", name) : name);
    StringList known = {0};
    for (const Metric *metric = bench_metrics; metric->name; metric++)
        string_list_add(&known, metric->name);
    FOR_EACH(metric, spec->own_metrics)
        string_list_add(&known, metric->name);
    bool ok = suggest_check("metric", spec->main_metric, &known, error);
    string_list_free(&known);
    return ok;
}

static bool read_script(const TrialSpec *spec, const char *name, PgbenchScript *script,
                        Error *error)
{
    const char *slash = strrchr(name, '/');
    script->name = xstrdup(slash ? slash + 1 : name);
    script->text = workload_read_file(spec->workload, name, error);
    return script->text != NULL;
}

static bool read_numbers(TrialSpec *spec, const Pairs *keys, const Pairs *variables, Error *error)
{
    double min_version = 0, needs_balance = 0;
    bool ok =
        expression_evaluate(key_or(keys, "min_version", "0"), variables, &min_version, error) &&
        expression_evaluate(key_or(keys, "needs_balance", "0"), variables, &needs_balance, error) &&
        expression_evaluate(key_or(keys, "setup_seconds", "2"), variables, &spec->setup_seconds,
                            error) &&
        expression_evaluate(key_or(keys, "round_seconds", "0"), variables, &spec->round_seconds,
                            error) &&
        expression_evaluate(spec->driver->windowed ? ":duration" : key_or(keys, "seconds", "10"),
                            variables, &spec->seconds, error);
    if (ok && (min_version < 0 || min_version > 1000))
        return FAIL(error, "min_version takes a major version, such as 19");
    spec->min_version = (int)min_version;
    spec->needs_balance = needs_balance != 0;
    return ok;
}

static bool read_vacuum_keys(TrialSpec *spec, const Pairs *keys, const Pairs *variables,
                             Error *error)
{
    const char *before = pairs_get(keys, "before");
    double vacuums = 0, cold = 0;
    if (!expression_evaluate(key_or(keys, "vacuums", "1"), variables, &vacuums, error) ||
        !expression_evaluate(key_or(keys, "cold", "0"), variables, &cold, error))
        return false;
    if (vacuums < 1 || vacuums > 10000 || vacuums != floor(vacuums))
        return FAIL(error, "vacuums takes a whole number from 1 to 10000");
    spec->vacuums = (size_t)vacuums;
    spec->cold = cold != 0;
    if (!spec->driver->verbose && (before || spec->vacuums > 1 || spec->cold))
        return FAIL(error, "before, vacuums and cold need driver = vacuum");
    return !before || read_script(spec, before, &spec->before, error);
}

/* `line` is FILE, which "every SECONDS" and then "from SECONDS" may follow. */
static bool read_session(TrialSpec *spec, const char *name, char *line, const Pairs *variables,
                         Error *error)
{
    SideSession *session = &LIST_ADD(spec->sessions);
    *session = (SideSession){.name = xstrdup(name)};
    const struct {
        const char *word;
        double *seconds;
    } clauses[] = {{" from ", &session->first_s}, {" every ", &session->every_s}};
    for (size_t i = 0; i < COUNT_OF(clauses); i++) {
        char *clause = strstr(line, clauses[i].word);
        if (!clause)
            continue;
        *clause = '\0';
        if (!expression_evaluate(clause + strlen(clauses[i].word), variables, clauses[i].seconds,
                                 error)) {
            error_hint(error, "Give plain seconds, as in: holder.sql every 20 from 5");
            return false;
        }
        if (*clauses[i].seconds < 0 || *clauses[i].seconds > LONGEST_S)
            return FAIL(error, "every and from take seconds, from 0 to %.0f", LONGEST_S);
    }
    session->text = workload_read_file(spec->workload, line, error);
    return session->text != NULL;
}

static bool read_window_keys(TrialSpec *spec, const Pairs *keys, const Pairs *variables,
                             Error *error)
{
    Pairs sessions = {0};
    bool ok = workload_section(spec->workload, "sessions", variables, &sessions, error);
    for (size_t i = 0; ok && i < pairs_count(&sessions); i++) {
        const char *name = sessions.names.items[i];
        ok = read_session(spec, name, sessions.values.items[i], variables, error);
        if (!ok)
            error_context(error, "[sessions] %s", name);
    }
    pairs_free(&sessions);
    if (!ok || !expression_evaluate(key_or(keys, "warm_up", "0"), variables, &spec->warm_up_seconds,
                                    error))
        return false;
    if (spec->warm_up_seconds < 0 || spec->warm_up_seconds > LONGEST_S)
        return FAIL(error, "warm_up takes seconds, from 0 to %.0f", LONGEST_S);
    spec->setup_seconds += spec->warm_up_seconds;
    return spec->driver->windowed || (spec->warm_up_seconds == 0 && spec->sessions.count == 0) ||
           FAIL(error, "warm_up and [sessions] need driver = window");
}

static bool read_sampling(TrialSpec *spec, const Pairs *keys, const Pairs *variables, Error *error)
{
    const char *period = pairs_get(keys, "sample_seconds");
    spec->sample_seconds = fmax(spec->seconds / USUAL_POINTS, LEAST_USUAL_SAMPLE_S);
    if (period && !expression_evaluate(period, variables, &spec->sample_seconds, error))
        return false;
    if (spec->sample_seconds < 0.05)
        return FAIL(error, "sample_seconds must be 0.05 or more");
    return !spec->driver->cancels || spec->own_metrics.count == 0 ||
           FAIL(error, "driver = cancel takes no [metrics]: queries would change its figure");
}

static bool read_variables(TrialSpec *spec, const Pairs *variables, Error *error)
{
    Pairs written = {0};
    bool ok = workload_section(spec->workload, "variables", variables, &written, error);
    for (size_t i = 0; ok && i < pairs_count(&written); i++) {
        const char *name = written.names.items[i];
        char *value = workload_substitute(written.values.items[i], variables);
        pairs_set(&spec->variables, name, value);
        if (pairs_get(&spec->param_set->values, name))
            ok = FAIL(error, "%s is in both [params] and [variables]", name);
        else if (!workload_is_variable_name(name) || !value[0])
            ok = FAIL(error, "[variables] %s needs a value, and a name without a dot", name);
        free(value);
    }
    pairs_free(&written);
    return ok;
}

static bool read_settings(TrialSpec *spec, const Pairs *variables, Error *error)
{
    Pairs written = {0};
    bool ok = workload_section(spec->workload, "settings", variables, &written, error) &&
              workload_section(spec->workload, "effects", variables, &spec->effects, error);
    if (spec->driver->automatic)
        pairs_set(&spec->settings, "log_autovacuum_min_duration", "0");
    if (spec->driver->automatic && spec->duet)
        pairs_set(&spec->settings, "autovacuum_naptime", "1s");
    /* Else whichever process begins a WAL segment would be charged for filling it. */
    if (spec->duet)
        pairs_set(&spec->settings, "wal_init_zero", "off");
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
    return !spec->driver->cancels || !function || workload_is_setting_name(function) ||
           FAIL_USAGE(error, "breakpoint takes the name of a function, not \"%s\"", function);
}

TrialSpec *trial_spec_new(const Workload *workload, const ParamSet *param_set,
                          const Variant *variant, int version, bool duet, Error *error)
{
    TrialSpec *spec = xcalloc(1, sizeof *spec);
    *spec =
        (TrialSpec){.workload = workload, .param_set = param_set, .variant = variant, .duet = duet};
    spec->label = xasprintf("%s%s%s", workload_name(workload), param_set->label[0] ? " " : "",
                            param_set->label);
    Pairs variables = {0}, keys = {0};
    char major[16];
    snprintf(major, sizeof major, "%d", version);
    pairs_set(&variables, "version", major);
    pairs_merge(&variables, &param_set->values);
    bool ok = workload_section(workload, "workload", &variables, &keys, error) &&
              workload_section(workload, "originals", NULL, &spec->originals, error) &&
              choose_driver(spec, &keys, error) &&
              own_metrics_load(workload, &variables, &spec->own_metrics, error) &&
              choose_main_metric(spec, &keys, error) && check_breakpoint(spec, error) &&
              read_script(spec, key_or(&keys, "setup", "setup.sql"), &spec->setup, error) &&
              read_script(spec, key_or(&keys, "script", "script.sql"), &spec->script, error) &&
              read_numbers(spec, &keys, &variables, error) &&
              read_vacuum_keys(spec, &keys, &variables, error) &&
              read_window_keys(spec, &keys, &variables, error) &&
              read_sampling(spec, &keys, &variables, error) &&
              read_variables(spec, &variables, error) && read_settings(spec, &variables, error);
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
    free(spec->before.name);
    free(spec->before.text);
    free(spec->script.name);
    free(spec->script.text);
    FOR_EACH(session, spec->sessions) {
        free(session->name);
        free(session->text);
    }
    free(spec->sessions.items);
    pairs_free(&spec->variables);
    own_metrics_free(&spec->own_metrics);
    free(spec->main_metric);
    free(spec->note);
    pairs_free(&spec->settings);
    pairs_free(&spec->effects);
    pairs_free(&spec->originals);
    free(spec);
}

size_t trial_spec_databases(const TrialSpec *spec)
{
    return spec->driver->windowed ? (size_t)param_set_number(spec->param_set, "databases", 1) : 1;
}

size_t trial_spec_rounds(const TrialSpec *spec)
{
    double round_s = spec->round_seconds > 0 ? spec->round_seconds : USUAL_ROUND_S;
    return (size_t)fmin(fmax(round(spec->seconds / round_s), 1), INT32_MAX);
}

bool trial_spec_suits_duet(const TrialSpec *spec)
{
    return spec->driver->duet && spec->warm_up_seconds == 0 && spec->sessions.count == 0 &&
           metric_is(spec->main_metric, METRIC_IN_DUET);
}
