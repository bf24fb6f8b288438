#include "bench/plan/request.h"

#include <ctype.h>
#include <math.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/shell_word.h"
#include "bench/plan/build_options.h"
#include "bench/plan/named_option.h"
#include "bench/plan/workload.h"
#include "pg/conninfo.h"
#include "store/expression.h"

enum {
    MOST_REPS = 10000,
    USUAL_TIME_LIMIT_S = 1800,
};

static bool is_flag(const char *option)
{
    return strcmp(option, "alter-system") == 0 || strcmp(option, "duet") == 0 ||
           strcmp(option, "profile") == 0;
}

static bool add_path(BenchRequest *request, const char *option, const char *path, Error *error)
{
    char *absolute = realpath(path, NULL);
    if (!absolute) {
        file_error(error, "open", path);
        return false;
    }
    pairs_add(&request->options, option, absolute);
    free(absolute);
    return true;
}

static bool add_workload(BenchRequest *request, const char *name, Error *error)
{
    string_list_add(&request->workloads, name);
    if (!workload_is_built_in(name))
        return workload_check_folder(name, error) &&
               add_path(request, REQUEST_OPERAND, name, error);
    pairs_add(&request->options, REQUEST_OPERAND, name);
    return true;
}

static bool set_db(BenchRequest *request, const char *conninfo, Error *error)
{
    Pairs keywords = {0};
    bool ok = conninfo_parse(conninfo, &keywords, error);
    pairs_free(&keywords);
    request->db = conninfo;
    char *described = conninfo_describe(conninfo);
    pairs_set(&request->options, "db", described);
    free(described);
    return ok;
}

static bool set_count(const char *option, const char *text, int *count, Error *error)
{
    double number = 0;
    if (!expression_is_number(text, &number) || number != floor(number) || number < 1 ||
        number > MOST_REPS)
        return FAIL_USAGE(error, "--%s takes a whole number from 1 to %d, not \"%s\"", option,
                          MOST_REPS, text);
    *count = (int)number;
    return true;
}

static bool set_positive(const char *option, const char *text, double *number, Error *error)
{
    return (expression_is_number(text, number) && *number > 0 && *number <= 1e9) ||
           FAIL_USAGE(error, "--%s takes a number above 0, not \"%s\"", option, text);
}

static bool take_option(BenchRequest *request, Pairs *variants, const char *name, const char *value,
                        Error *error)
{
    if (strcmp(name, REQUEST_OPERAND) == 0)
        return add_workload(request, value, error);
    if (build_options_include(name))
        return build_options_take(request, name, value, error);
    if (strcmp(name, "db") == 0)
        return set_db(request, value, error);
    if (strcmp(name, "log") == 0) {
        request->log = value;
        return add_path(request, name, value, error);
    }
    pairs_add(&request->options, name, value);
    if (strcmp(name, "variant") == 0)
        return named_option_add(variants, name, value, ':', error);
    if (strcmp(name, "param") == 0)
        return named_option_assign(&request->params, name, "NAME=VALUE[,...]", value, error);
    if (strcmp(name, "reps") == 0)
        return set_count(name, value, &request->reps, error);
    if (strcmp(name, "jobs") == 0)
        return set_count(name, value, &request->jobs, error);
    if (strcmp(name, "precision") == 0)
        return set_positive(name, value, &request->precision_pct, error);
    if (strcmp(name, "time-limit") == 0)
        return set_positive(name, value, &request->time_limit_s, error);
    if (strcmp(name, "duration") == 0)
        pairs_set(&request->params, name, value);
    if (strcmp(name, "preset") == 0)
        request->preset = value;
    request->alter_system |= strcmp(name, "alter-system") == 0;
    request->profile |= strcmp(name, "profile") == 0;
    request->duet |= strcmp(name, "duet") == 0;
    return true;
}

static bool add_setting(Pairs *settings, Slice text)
{
    Slice name = text, value = text;
    slice_split(&value, '=', &name);
    name = slice_trim(name);
    value = slice_trim(value);
    char *key = xstrndup(name.data, name.length), *copy = xstrndup(value.data, value.length);
    for (char *letter = key; *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    bool ok = workload_is_setting_name(key);
    if (ok)
        pairs_set(settings, key, copy);
    free(key);
    free(copy);
    return ok;
}

/*
 * Splits the settings of a --variant. A value may itself be a list with commas, so a comma starts a
 * new setting only if NAME= follows it.
 */
static bool parse_settings(const char *name, const char *text, Pairs *settings, Error *error)
{
    bool ok = !strchr(name, '=');
    for (const char *start = text; ok && *start;) {
        const char *end = start + strcspn(start, ",");
        ok = memchr(start, '=', (size_t)(end - start)) != NULL;
        while (*end && end[1] && end[1 + strcspn(end + 1, ",=")] != '=')
            end += 1 + strcspn(end + 1, ",");
        ok = ok && add_setting(settings, slice_between(start, end));
        start = end + (*end != '\0');
    }
    return ok ||
           FAIL_USAGE(error, "--variant takes NAME or NAME:SETTING=VALUE[,...], not \"%s%s%s\"",
                      name, text[0] ? ":" : "", text);
}

/* Makes one Variant for each combination of a --pg and a --variant. */
static bool cross_variants(BenchRequest *request, const Pairs *variants, Error *error)
{
    size_t builds = request->build_count, settings = pairs_count(variants);
    size_t per_build = settings > 0 ? settings : 1;
    request->variant_count = (builds > 0 ? builds : 1) * per_build;
    request->variants = xcalloc(request->variant_count, sizeof *request->variants);
    for (size_t i = 0; i < request->variant_count; i++) {
        Variant *variant = &request->variants[i];
        variant->build = i / per_build;
        const char *build = builds > 0 ? request->builds[variant->build].name : "default";
        if (settings == 0) {
            variant->name = xstrdup(build);
            continue;
        }
        const char *name = variants->names.items[i % per_build];
        variant->name = builds > 1 ? xasprintf("%s/%s", build, name) : xstrdup(name);
        if (!parse_settings(name, variants->values.items[i % per_build], &variant->settings, error))
            return false;
    }
    return true;
}

static bool check_combination(const BenchRequest *request, Error *error)
{
    if (request->db && request->build_count > 0)
        return FAIL_USAGE(error, "--db uses a running server, so it cannot go with --pg");
    if (!request->db && (request->alter_system || request->log))
        return FAIL_USAGE(error, "--%s is for an existing server, and needs --db",
                          request->log ? "log" : "alter-system");
    if (request->db && request->duet)
        return FAIL_USAGE(error, "--duet locks catalogs and stops processes, so it runs on "
                                 "throwaway clusters only, and cannot go with --db");
    if (request->db && request->profile)
        return FAIL_USAGE(
            error,
            "perf is never attached to an existing server, so --profile cannot go with --db");
    if (request->time_limit_s > 0 && request->precision_pct == 0)
        return FAIL_USAGE(error, "--time-limit goes with --precision");
    if (request->variant_count < 2 && (request->duet || request->precision_pct > 0)) {
        error_set_usage(error, "--%s needs two or more variants",
                        request->duet ? "duet" : "precision");
        error_hint(error, "To compare a build with itself, give --variant a --variant b.");
        return false;
    }
    return true;
}

bool request_parse(const Pairs *options, BenchRequest *request, Error *error)
{
    *request = (BenchRequest){.preset = "quick"};
    Pairs variants = {0};
    bool ok = build_options_begin(request, options, error);
    for (size_t i = 0; ok && i < pairs_count(options); i++)
        ok = take_option(request, &variants, options->names.items[i], options->values.items[i],
                         error);
    ok = ok && cross_variants(request, &variants, error) && check_combination(request, error);
    if (request->precision_pct > 0 && request->time_limit_s == 0)
        request->time_limit_s = USUAL_TIME_LIMIT_S;
    pairs_free(&variants);
    return ok;
}

char *request_command(const Pairs *options)
{
    Buffer command = {0};
    buffer_append_string(&command, "avreport bench");
    for (size_t i = 0; i < pairs_count(options); i++) {
        const char *name = options->names.items[i];
        if (strcmp(name, REQUEST_OPERAND) != 0)
            buffer_printf(&command, " --%s", name);
        if (!is_flag(name))
            shell_word_append(&command, options->values.items[i]);
    }
    return buffer_take(&command);
}

void request_free(BenchRequest *request)
{
    for (size_t i = 0; i < request->variant_count; i++) {
        free(request->variants[i].name);
        pairs_free(&request->variants[i].settings);
    }
    free(request->variants);
    pairs_free(&request->options);
    string_list_free(&request->workloads);
    for (size_t i = 0; i < request->build_count; i++) {
        free(request->builds[i].name);
        free(request->builds[i].bindir);
        free(request->builds[i].rev);
        string_list_free(&request->builds[i].patches);
    }
    free(request->builds);
    free(request->source);
    string_list_free(&request->configure);
    pairs_free(&request->params);
    *request = (BenchRequest){0};
}
