#include "bench/plan/request.h"

#include <ctype.h>
#include <math.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/shell_word.h"
#include "base/text.h"
#include "bench/plan/workload.h"
#include "bench/server/programs.h"
#include "pg/conninfo.h"
#include "store/expression.h"

enum {
    MOST_REPS = 10000
};

static bool check_name(const char *option, Slice name, const Pairs *taken, Error *error)
{
    Buffer printable = {0};
    text_append_printable(&printable, name);
    bool ok = true;
    if (name.length == 0 || !slice_equals(name, buffer_slice(&printable)))
        ok = FAIL_USAGE(error, "--%s needs a name of printable characters", option);
    else if (pairs_get(taken, printable.data))
        ok = FAIL_USAGE(error, "--%s names \"%s\" twice", option, printable.data);
    buffer_free(&printable);
    return ok;
}

/* Splits "NAME<separator>REST", checks the name and adds the pair. */
static bool add_named(Pairs *pairs, const char *option, const char *text, char separator,
                      Error *error)
{
    const char *end = strchr(text, separator);
    Slice name = end ? slice_between(text, end) : slice_of(text);
    if (!check_name(option, name, pairs, error))
        return false;
    char *copy = xstrndup(name.data, name.length);
    pairs_add(pairs, copy, end ? end + 1 : "");
    free(copy);
    return true;
}

static bool add_assignment(Pairs *pairs, const char *option, const char *form, const char *text,
                           Error *error)
{
    const char *equals = strchr(text, '=');
    if (!equals || !equals[1])
        return FAIL_USAGE(error, "--%s takes %s, not \"%s\"", option, form, text);
    return add_named(pairs, option, text, '=', error);
}

static bool add_build(BenchRequest *request, const char *text, Error *error)
{
    if (!add_assignment(&request->builds, "pg", "NAME=BINDIR", text, error))
        return false;
    size_t last = pairs_count(&request->builds) - 1;
    const char *name = request->builds.names.items[last];
    char *folder = programs_check_build(request->builds.values.items[last], error);
    if (!folder)
        return false;
    pairs_set(&request->builds, name, folder);
    char *absolute = xasprintf("%s=%s", name, folder);
    pairs_add(&request->options, "pg", absolute);
    free(absolute);
    free(folder);
    return true;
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

static bool set_reps(BenchRequest *request, const char *text, Error *error)
{
    double reps = 0;
    if (!expression_is_number(text, &reps) || reps != floor(reps) || reps < 1 || reps > MOST_REPS)
        return FAIL_USAGE(error, "--reps takes a whole number from 1 to %d, not \"%s\"", MOST_REPS,
                          text);
    request->reps = (int)reps;
    return true;
}

static bool take_option(BenchRequest *request, Pairs *variants, const char *name, const char *value,
                        Error *error)
{
    if (strcmp(name, REQUEST_OPERAND) == 0)
        return add_workload(request, value, error);
    if (strcmp(name, "pg") == 0)
        return add_build(request, value, error);
    if (strcmp(name, "db") == 0)
        return set_db(request, value, error);
    if (strcmp(name, "log") == 0) {
        request->log = value;
        return add_path(request, name, value, error);
    }
    pairs_add(&request->options, name, value);
    if (strcmp(name, "variant") == 0)
        return add_named(variants, name, value, ':', error);
    if (strcmp(name, "param") == 0)
        return add_assignment(&request->params, name, "NAME=VALUE[,...]", value, error);
    if (strcmp(name, "reps") == 0)
        return set_reps(request, value, error);
    if (strcmp(name, "duration") == 0)
        pairs_set(&request->params, name, value);
    if (strcmp(name, "preset") == 0)
        request->preset = value;
    request->alter_system |= strcmp(name, "alter-system") == 0;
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
    size_t builds = pairs_count(&request->builds), settings = pairs_count(variants);
    size_t per_build = settings > 0 ? settings : 1;
    request->variant_count = (builds > 0 ? builds : 1) * per_build;
    request->variants = xcalloc(request->variant_count, sizeof *request->variants);
    for (size_t i = 0; i < request->variant_count; i++) {
        Variant *variant = &request->variants[i];
        variant->build = i / per_build;
        const char *build = builds > 0 ? request->builds.names.items[variant->build] : "default";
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
    if (request->db && pairs_count(&request->builds) > 0)
        return FAIL_USAGE(error, "--db uses a running server, so it cannot go with --pg");
    if (!request->db && (request->alter_system || request->log))
        return FAIL_USAGE(error, "--%s is for an existing server, and needs --db",
                          request->log ? "log" : "alter-system");
    return true;
}

bool request_parse(const Pairs *options, BenchRequest *request, Error *error)
{
    *request = (BenchRequest){.preset = "quick"};
    Pairs variants = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < pairs_count(options); i++)
        ok = take_option(request, &variants, options->names.items[i], options->values.items[i],
                         error);
    ok = ok && check_combination(request, error) && cross_variants(request, &variants, error);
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
        if (strcmp(name, "alter-system") != 0)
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
    pairs_free(&request->builds);
    pairs_free(&request->params);
    *request = (BenchRequest){0};
}
