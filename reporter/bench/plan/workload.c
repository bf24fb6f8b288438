#include "bench/plan/workload.h"

#include <ini.h>
#include <unistd.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/list.h"
#include "base/suggest.h"
#include "store/expression.h"

#define BUILT_IN "workloads/"
#define INI_NAME "/workload.ini"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

/* inih silently cuts longer headings and lines, so we refuse them. */
enum {
    LONGEST_HEADING = 48,
    LONGEST_LINE = INI_MAX_LINE - 3,
};

typedef struct IniLine {
    char *section;
    char *condition; /* may be NULL */
    char *key;
    char *value;
} IniLine;

struct Workload {
    char *name;
    char *folder; /* an absolute path, or one among the embedded files */
    LIST(IniLine) lines;
    Workload *base; /* the built-in one that it extends */
};

/* The sections of workload.ini. `keys` lists the allowed keys; NULL allows any. */
static const struct {
    const char *name;
    const char *keys;
    bool conditional;
} sections[] = {
    {"workload",
     "summary extends presets driver setup script metric note min_version seconds setup_seconds "
     "round_seconds duet_metric before vacuums cold warm_up sample_seconds needs_balance",
     true},
    {"params", NULL, true},
    {"variables", NULL, true},
    {"sessions", NULL, true},
    {"metrics", NULL, true},
    {"choices", NULL, false},
    {"originals", NULL, false},
    {"settings", NULL, true},
    {"effects", NULL, true},
    {"quick", "reps case", false},
    {"published", "reps case", false},
    {"review", "case", false},
};

void workload_built_in_names(StringList *names)
{
    embedded_names(BUILT_IN, INI_NAME, names);
}

bool workload_is_built_in(const char *name)
{
    StringList names = {0};
    workload_built_in_names(&names);
    bool found = string_list_contains(&names, name);
    string_list_free(&names);
    return found;
}

bool workload_check_folder(const char *path, Error *error)
{
    char *ini = xasprintf("%s" INI_NAME, path);
    bool found = access(ini, F_OK) == 0;
    if (!found && (strchr(path, '/') || access(path, F_OK) == 0)) {
        file_error(error, "read", ini);
        error_hint(error, "A workload is a folder with a workload.ini, a setup.sql and a script.");
    } else if (!found) {
        StringList names = {0};
        workload_built_in_names(&names);
        suggest_unknown(error, "workload", path, &names);
        string_list_free(&names);
    }
    free(ini);
    return found;
}

bool workload_is_setting_name(const char *name)
{
    return name[0] && !name[strspn(name, NAME_CHARACTERS ".")];
}

bool workload_is_variable_name(const char *name)
{
    return name[0] && !name[strspn(name, NAME_CHARACTERS)];
}

static bool check_key(const char *keys, const char *key, Error *error)
{
    if (!keys)
        return workload_is_setting_name(key) ||
               FAIL(error, "\"%s\" is not a valid name: use letters, digits, _ and .", key);
    StringList known = {0};
    for (Slice rest = slice_of(keys), word; slice_split(&rest, ' ', &word);)
        string_list_adopt(&known, xstrndup(word.data, word.length));
    bool ok = suggest_check("key", key, &known, error);
    string_list_free(&known);
    return ok;
}

static bool check_line(const IniLine *line, Error *error)
{
    for (size_t i = 0; i < COUNT_OF(sections); i++) {
        if (strcmp(line->section, sections[i].name) != 0)
            continue;
        if (line->condition && !sections[i].conditional)
            return FAIL(error, "[%s] takes no condition", line->section);
        return check_key(sections[i].keys, line->key, error);
    }
    StringList names = {0};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        string_list_add(&names, sections[i].name);
    suggest_unknown(error, "section", line->section, &names);
    string_list_free(&names);
    return false;
}

static int take_line(void *context, const char *heading, const char *key, const char *value)
{
    Workload *workload = context;
    const char *condition = strstr(heading, " if ");
    LIST_ADD(workload->lines) = (IniLine){
        .section = xstrndup(heading, condition ? (size_t)(condition - heading) : strlen(heading)),
        .condition = condition ? xstrdup(condition + strlen(" if ")) : NULL,
        .key = xstrdup(key),
        .value = xstrdup(value ? value : ""),
    };
    return 1;
}

static bool check_lengths(const char *text, Error *error)
{
    int number = 1;
    for (Slice rest = slice_of(text), line; slice_split(&rest, '\n', &line); number++) {
        if (line.length > LONGEST_LINE)
            return FAIL(error, "line %d is longer than %d bytes", number, LONGEST_LINE);
        if (line.data[0] == '[' && strcspn(line.data + 1, "]\n") > LONGEST_HEADING)
            return FAIL(error, "line %d: a heading holds at most %d bytes", number,
                        LONGEST_HEADING);
    }
    return true;
}

static bool parse_ini(Workload *workload, const char *text, Error *error)
{
    if (!check_lengths(text, error))
        return false;
    int bad_line = ini_parse_string(text, take_line, workload);
    if (bad_line != 0)
        return FAIL(error, "line %d is neither [SECTION] nor KEY = VALUE", bad_line);
    FOR_EACH(line, workload->lines)
        if (!check_line(line, error))
            return false;
    return true;
}

static char *read_own_file(const Workload *workload, const char *name, Error *error)
{
    char *path = xasprintf("%s/%s", workload->folder, name);
    const EmbeddedFile *embedded = embedded_find(path);
    Buffer contents = {0};
    char *text = NULL;
    if (embedded)
        text = xstrdup(embedded->text);
    else if (path[0] != '/')
        error_set(error, "the workload %s has no file \"%s\"", workload->name, name);
    else if (file_read(path, &contents, error))
        text = buffer_take(&contents);
    buffer_free(&contents);
    free(path);
    return text;
}

char *workload_read_file(const Workload *workload, const char *name, Error *error)
{
    char *text = read_own_file(workload, name, error);
    Error ignored;
    for (const Workload *base = workload->base; base && !text; base = base->base)
        text = read_own_file(base, name, &ignored);
    return text;
}

static Workload *load_one(const char *name, Error *error)
{
    char *folder =
        workload_is_built_in(name) ? xasprintf(BUILT_IN "%s", name) : realpath(name, NULL);
    if (!folder) {
        file_error(error, "open", name);
        return NULL;
    }
    Workload *workload = xcalloc(1, sizeof *workload);
    workload->folder = folder;
    workload->name = xstrdup(strrchr(folder, '/') + 1);
    char *text = read_own_file(workload, &INI_NAME[1], error);
    bool ok = text && parse_ini(workload, text, error);
    if (text && !ok) {
        error_context(error, "%s" INI_NAME, folder);
        error->usage = false;
    }
    free(text);
    if (ok)
        return workload;
    workload_free(workload);
    return NULL;
}

static const char *base_name(const Workload *workload)
{
    FOR_EACH(line, workload->lines)
        if (strcmp(line->section, "workload") == 0 && strcmp(line->key, "extends") == 0)
            return line->value;
    return NULL;
}

Workload *workload_load(const char *name, Error *error)
{
    Workload *workload = load_one(name, error);
    StringList built_in = {0};
    workload_built_in_names(&built_in);
    for (Workload *last = workload; last && base_name(last); last = last->base) {
        if (suggest_check("built-in workload", base_name(last), &built_in, error))
            last->base = load_one(base_name(last), error);
        if (!last->base) {
            error_context(error, "%s" INI_NAME, last->folder);
            workload_free(workload);
            workload = NULL;
            break;
        }
    }
    string_list_free(&built_in);
    return workload;
}

void workload_free(Workload *workload)
{
    while (workload) {
        FOR_EACH(line, workload->lines) {
            free(line->section);
            free(line->condition);
            free(line->key);
            free(line->value);
        }
        Workload *base = workload->base;
        free(workload->lines.items);
        free(workload->folder);
        free(workload->name);
        free(workload);
        workload = base;
    }
}

const char *workload_name(const Workload *workload)
{
    return workload->name;
}

bool workload_section(const Workload *workload, const char *section, const Pairs *variables,
                      Pairs *pairs, Error *error)
{
    if (workload->base && !workload_section(workload->base, section, variables, pairs, error))
        return false;
    FOR_EACH(line, workload->lines) {
        if (strcmp(line->section, section) != 0 || (line->condition && !variables))
            continue;
        double holds = 1;
        if (line->condition && !expression_evaluate(line->condition, variables, &holds, error)) {
            error_context(error, "%s" INI_NAME, workload->folder);
            return false;
        }
        if (holds != 0)
            pairs_set(pairs, line->key, line->value);
    }
    return true;
}

bool workload_has_key(const Workload *workload, const char *section, const char *key)
{
    for (; workload; workload = workload->base)
        FOR_EACH(line, workload->lines)
            if (strcmp(line->section, section) == 0 && strcmp(line->key, key) == 0)
                return true;
    return false;
}

void workload_cases(const Workload *workload, const char *preset, StringList *cases)
{
    for (; workload && cases->count == 0; workload = workload->base)
        FOR_EACH(line, workload->lines)
            if (strcmp(line->section, preset) == 0 && strcmp(line->key, "case") == 0)
                string_list_add(cases, line->value);
}

char *workload_substitute(const char *text, const Pairs *variables)
{
    Buffer out = {0};
    while (*text) {
        size_t colons = strspn(text, ":");
        size_t length = colons > 0 ? colons + strspn(text + colons, NAME_CHARACTERS) : 1;
        char *name = xstrndup(text + 1, length - 1);
        const char *value = colons == 1 ? pairs_get(variables, name) : NULL;
        buffer_append(&out, value ? slice_of(value) : (Slice){text, length});
        free(name);
        text += length;
    }
    return buffer_take(&out);
}
