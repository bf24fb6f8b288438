#include "advise/policy.h"

#include <ctype.h>
#include <ini.h>
#include <stdio.h>
#include <strings.h>

#include "base/suggest.h"
#include "base/text.h"
#include "base/typed_quantity.h"
#include "model/relation_name.h"

#define NOTABLE_SHARE 0.1 /* of the dead rows of the table that a holder harms most */

static const char *const key_names[] = {"table", "role", "application", "database", NULL};
static const char *const setting_names[] = {"ignore", "min-waste", "for", NULL};

static bool find_name(const char *kind, const char *typed, const char *const *names, size_t *place,
                      Error *error)
{
    StringList known = {0};
    for (*place = 0; names[*place] && strcasecmp(names[*place], typed) != 0; ++*place)
        string_list_add(&known, names[*place]);
    if (!names[*place])
        suggest_unknown(error, kind, typed, &known);
    string_list_free(&known);
    return names[*place] != NULL;
}

static bool check_id(const char *id, Error *error)
{
    StringList ids = {0};
    bool fits = false;
    for (const Diagnosis *const *diagnosis = diagnoses; *diagnosis; diagnosis++) {
        string_list_add(&ids, (*diagnosis)->id);
        fits |= text_fits_pattern(slice_of(id), (*diagnosis)->id);
    }
    if (!fits)
        suggest_unknown(error, "finding", id, &ids);
    string_list_free(&ids);
    return fits;
}

/* Without the spaces, and the quotes that a shell would have taken off. */
static char *keep_bare(Policy *policy, Slice text)
{
    text = slice_trim(text);
    if (text.length >= 2 && strchr("'\"", text.data[0]) &&
        memchr(text.data + 1, text.data[0], text.length - 1) == text.data + text.length - 1)
        text = (Slice){text.data + 1, text.length - 2};
    return arena_adopt(&policy->arena, xstrndup(text.data, text.length));
}

/* A pattern may hold colons, so only one that a word and = follow ends it. */
static const char *end_of_pattern(const char *pattern)
{
    const char *end = pattern + strcspn(pattern, ":");
    while (*end && end[1 + strspn(end + 1, "abcdefghijklmnopqrstuvwxyz_ ")] != '=')
        end += 1 + strcspn(end + 1, ":");
    return end;
}

static bool add_ignore(Policy *policy, const char *text, Error *error)
{
    const char *end = text + strcspn(text, ":");
    Ignore ignore = {.id = keep_bare(policy, slice_between(text, end))};
    if (!check_id(ignore.id, error))
        return false;
    while (*end) {
        const char *start = end + 1, *equals = strchr(start, '=');
        size_t key;
        if (!equals)
            return FAIL_USAGE(error, "\"%s\" is not ID or ID:KEY=PATTERN", text);
        if (!find_name("key", keep_bare(policy, slice_between(start, equals)), key_names, &key,
                       error))
            return false;
        if (ignore.patterns[key])
            return FAIL_USAGE(error, "\"%s\" gives the %s twice", text, key_names[key]);
        end = end_of_pattern(equals + 1);
        ignore.patterns[key] = keep_bare(policy, slice_between(equals + 1, end));
        if (ignore.patterns[key][0] == '\0')
            return FAIL_USAGE(error, "\"%s\" lacks a pattern after the =", text);
    }
    LIST_ADD(policy->ignores) = ignore;
    return true;
}

/* Commas part them, except within quotes. */
static bool add_ignores(Policy *policy, const char *list, Error *error)
{
    size_t before = policy->ignores.count;
    for (const char *end; *list; list = end + (*end == ',')) {
        for (end = list; *end && *end != ','; end++)
            if (strchr("'\"", *end) && strchr(end + 1, *end))
                end = strchr(end + 1, *end);
        const char *item = keep_bare(policy, slice_between(list, end));
        if (*item && !add_ignore(policy, item, error))
            return false;
    }
    return policy->ignores.count > before || FAIL_USAGE(error, "it names no finding");
}

bool policy_set(Policy *policy, const char *name, const char *value, Error *error)
{
    if (strcmp(name, "ignore") == 0)
        return add_ignores(policy, value, error);
    bool is_size = strcmp(name, "min-waste") == 0;
    double quantity =
        (is_size ? typed_size_bytes : typed_duration_s)(keep_bare(policy, slice_of(value)));
    if (!isfinite(quantity))
        return FAIL_USAGE(error, "\"%s\" is not a %s", value,
                          is_size ? "size, such as 500MB or 2GB"
                                  : "duration, such as 90s, 10min or 2h");
    *(is_size ? &policy->min_waste_bytes : &policy->for_s) = quantity;
    return true;
}

typedef struct PolicyFile {
    Policy *policy;
    Slice rest;
    int line;
    bool in_list; /* bare ids may follow */
    bool failed;
    Error *error;
} PolicyFile;

static Slice without_comment(Slice line)
{
    for (size_t i = 0; i < line.length; i++)
        if (strchr("#;", line.data[i]) && (i == 0 || isspace((unsigned char)line.data[i - 1])))
            line.length = i;
    return slice_trim(line);
}

/* Any other heading may be meant as one server's, which would then hold for all. */
static void take_heading(PolicyFile *file, const char *heading)
{
    static const char *const known[] = {"[check]",  "[policy]", "[avreport]",
                                        "[alerts]", "[ignore]", NULL};
    size_t place;
    file->failed = !find_name("heading", heading, known, &place, file->error);
    file->in_list = same_text(known[place], "[ignore]");
}

/*
 * Gives inih each line as NAME = VALUE or as a heading. People also paste options as they are,
 * leave the = out, indent at will, and list ignores on the lines below.
 */
static char *next_line(char *out, int size, void *context)
{
    PolicyFile *file = context;
    Slice line;
    if (file->failed || !slice_split(&file->rest, '\n', &line))
        return NULL;
    file->line++;
    line = without_comment(line);
    if (!slice_consume(&line, SLICE("--")))
        slice_consume(&line, SLICE("- "));
    char *name = keep_bare(file->policy, line), *value = name + strcspn(name, " \t=:");
    value += strspn(value, " \t");
    value += *value == '=' || *value == ':';
    name = keep_bare(file->policy, (Slice){name, strcspn(name, " \t=:")});
    for (char *mark; (mark = strchr(name, '_'));)
        *mark = '-';
    int length =
        line.length == 0 || line.data[0] == '['
            ? snprintf(out, (size_t)size, "%.*s", SLICE_ARGS(line))
        : file->in_list &&
                check_id(keep_bare(file->policy, (Slice){name, strcspn(name, ",")}), &(Error){0})
            ? snprintf(out, (size_t)size, "ignore = %.*s", SLICE_ARGS(line))
            : snprintf(out, (size_t)size, "%s = %s", name, value);
    if (out[0] == '[')
        take_heading(file, out);
    if (length >= size)
        file->failed = !FAIL(file->error, "it is longer than %d bytes", size - 1);
    return file->failed ? NULL : out;
}

static int take_line(void *context, const char *section, const char *name, const char *value)
{
    PolicyFile *file = context;
    size_t place = 0;
    (void)section;
    file->failed = !find_name(file->in_list ? "setting or finding" : "setting", name, setting_names,
                              &place, file->error);
    file->in_list = place == 0;
    if (!file->failed && (*value || !file->in_list))
        file->failed = !policy_set(file->policy, setting_names[place], value, file->error);
    return 1;
}

bool policy_parse(Policy *policy, const char *text, Error *error)
{
    PolicyFile file = {policy, slice_of(text), .error = error};
    int bad_line = ini_parse_stream(next_line, &file, take_line, &file);
    if (bad_line != 0)
        return FAIL(error, "line %d: it is neither NAME = VALUE nor a [heading]", bad_line);
    if (file.failed)
        error_context(error, "line %d", file.line);
    return !file.failed;
}

void policy_free(Policy *policy)
{
    free(policy->ignores.items);
    arena_free(&policy->arena);
}

/* A table stands for its TOAST table and its partitions too. */
static bool table_fits(const char *pattern, const ServerState *server, const Table *table)
{
    while (table && !relation_name_fits_pattern(pattern, table->name))
        table = table_owner(server, table);
    return table != NULL;
}

/* A holder's finding names only the worst of the tables that it harms. */
static bool tables_fit(const char *pattern, const Finding *finding)
{
    if (finding->diagnosis->of_whole_server && finding->table && finding->table->sample &&
        finding->table->sample->held)
        FOR_EACH_TABLE(table, finding->server)
            if (table->sample && table->sample->held &&
                table->sample->row.n_dead_tup >=
                    NOTABLE_SHARE * finding->table->sample->row.n_dead_tup &&
                !table_fits(pattern, finding->server, table))
                return false;
    return table_fits(pattern, finding->server, finding->table);
}

static bool key_fits(const Ignore *ignore, IgnoreKey key, const Finding *cause,
                     const Finding *finding)
{
    const char *pattern = ignore->patterns[key];
    if (!pattern || key == KEY_TABLE)
        return !pattern || tables_fit(pattern, finding);
    const char *text = finding_text(cause, key_names[key]);
    if (!text && key == KEY_DATABASE && cause->table)
        text = cause->table->name.database;
    return text && text_fits_pattern(slice_of(pattern), text);
}

bool policy_ignores(const Policy *policy, const Finding *cause, const Finding *finding)
{
    FOR_EACH(ignore, policy->ignores) {
        bool fits = text_fits_pattern(slice_of(ignore->id), cause->diagnosis->id);
        for (IgnoreKey key = 0; fits && key < KEY_COUNT; key++)
            fits = key_fits(ignore, key, cause, finding);
        if (fits)
            return true;
    }
    return false;
}
