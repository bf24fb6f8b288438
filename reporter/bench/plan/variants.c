#include "bench/plan/variants.h"

#include <ctype.h>

#include "base/file.h"
#include "base/suggest.h"
#include "bench/plan/named_option.h"
#include "bench/plan/variant_file.h"
#include "bench/plan/workload.h"

bool variants_take_option(BenchRequest *request, Pairs *given, const char *text, Error *error)
{
    if (!named_option_add(given, "variant", text, ':', error))
        return false;
    const char *name = given->names.items[pairs_count(given) - 1], *rest = pairs_get(given, name);
    char *path = rest[0] == '@' ? realpath(rest + 1, NULL) : NULL;
    if (rest[0] == '@' && !path) {
        file_error(error, "open", rest + 1);
        return false;
    }
    char *kept = path ? xasprintf("%s:@%s", name, path) : xstrdup(text);
    pairs_add(&request->options, "variant", kept);
    free(kept);
    free(path);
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
    return ok || FAIL_USAGE(
                     error,
                     "--variant takes NAME, NAME:SETTING=VALUE[,...] or NAME:@FILE, not \"%s%s%s\"",
                     name, text[0] ? ":" : "", text);
}

static bool read_file(const BenchRequest *request, const char *path, Variant *variant, Error *error)
{
    Buffer sql = {0};
    if (!file_read(path, &sql, error))
        return false;
    bool ok = variant_file_parse(buffer_slice(&sql), variant, error);
    buffer_free(&sql);
    if (ok && request->db && pairs_count(&variant->table_changes) > 0) {
        error_set_usage(error, "it alters tables, and bench leaves those of your server alone");
        error_hint(error, "Leave out --db.");
        ok = false;
    }
    if (!ok)
        error_context(error, "%s", path);
    return ok;
}

size_t variants_find_build(const BenchRequest *request, const char *text, const char **rest)
{
    size_t found = request->build_count;
    *rest = text;
    for (size_t i = 0; i < request->build_count; i++) {
        Slice after = slice_of(text);
        if (slice_consume(&after, slice_of(request->builds[i].name)) &&
            slice_consume(&after, SLICE("/")) && after.length > 0 && after.data > *rest) {
            found = i;
            *rest = after.data;
        }
    }
    return found;
}

/* A name may hold a slash, as in 10MB/s, but a misspelt build must not pass for one. */
static bool check_build_name(const BenchRequest *request, const char *text, Error *error)
{
    const char *rest = NULL;
    if (!strchr(text, '/') || variants_find_build(request, text, &rest) < request->build_count)
        return true;
    StringList known = {0};
    for (size_t i = 0; i < request->build_count; i++)
        string_list_add(&known, request->builds[i].name);
    char *typed = xstrndup(text, strcspn(text, "/"));
    bool misspelt = suggest_closest(typed, &known) != NULL;
    if (misspelt)
        suggest_unknown(error, "build", typed, &known);
    free(typed);
    string_list_free(&known);
    return !misspelt;
}

/* Takes over `name`. `text` is what follows the colon. */
static bool add_variant(BenchRequest *request, size_t build, char *name, const char *given_name,
                        const char *text, Error *error)
{
    request->variants = xrealloc(request->variants, (request->variant_count + 1) * sizeof(Variant));
    Variant *variant = &request->variants[request->variant_count++];
    *variant = (Variant){.name = name, .build = build};
    for (const Variant *other = request->variants; other < variant; other++)
        if (strcmp(other->name, name) == 0)
            return FAIL_USAGE(error, "--variant names \"%s\" twice", name);
    return text[0] == '@' ? read_file(request, text + 1, variant, error)
                          : parse_settings(given_name, text, &variant->settings, error);
}

static bool add_variants_of(BenchRequest *request, size_t build, const Pairs *given, Error *error)
{
    size_t builds = request->build_count, before = request->variant_count;
    const char *build_name = builds > 0 ? request->builds[build].name : "default";
    for (size_t i = 0; i < pairs_count(given); i++) {
        const char *typed = given->names.items[i], *name = NULL;
        size_t only = variants_find_build(request, typed, &name);
        if ((only == builds || only == build) &&
            !add_variant(request, build,
                         builds > 1 ? xasprintf("%s/%s", build_name, name) : xstrdup(name), typed,
                         given->values.items[i], error))
            return false;
    }
    return request->variant_count > before ||
           add_variant(request, build, xstrdup(build_name), "", "", error);
}

bool variants_cross(BenchRequest *request, const Pairs *given, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < pairs_count(given); i++)
        ok = check_build_name(request, given->names.items[i], error);
    for (size_t build = 0; ok && (build == 0 || build < request->build_count); build++)
        ok = add_variants_of(request, build, given, error);
    return ok;
}

void variant_free(Variant *variant)
{
    free(variant->name);
    pairs_free(&variant->settings);
    pairs_free(&variant->table_changes);
    string_list_free(&variant->table_databases);
}
