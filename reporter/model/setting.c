#include "model/setting.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <strings.h>

#include "autovacuum/version.h"
#include "base/slice.h"

enum {
    SERVER = SETTING_OF_SERVER,
    TABLE = SETTING_OF_TABLE,
    MINORS = 10000
};

static const SettingKind kinds[] = {
#define SETTING(id, name, type, levels, least, most) {name, SETTING_##type, levels, least, most},
#include "autovacuum/settings.def"
#undef SETTING
};

/* Largest first, and ended by a NULL name. */
typedef struct UnitSize {
    const char *name;
    double size;
} UnitSize;

static const UnitSize time_units[] = {{"d", 864e8}, {"h", 36e8}, {"min", 6e7}, {"s", 1e6},
                                      {"ms", 1e3},  {"us", 1},   {NULL, 0}};
static const UnitSize memory_units[] = {{"TB", 0x1p40}, {"GB", 0x1p30}, {"MB", 0x1p20},
                                        {"kB", 0x1p10}, {"B", 1},       {NULL, 0}};

static const struct {
    const UnitSize *units;
    double own_size;
    const char *form;
} types[] = {
    [SETTING_INTEGER] = {NULL, 1, "a whole number"},
    [SETTING_REAL] = {NULL, 1, "a number"},
    [SETTING_BOOLEAN] = {NULL, 1, "on or off"},
    [SETTING_WHOLE_MS] = {time_units, 1e3, "milliseconds, or a time in us, ms, s, min, h or d"},
    [SETTING_REAL_MS] = {time_units, 1e3, "milliseconds, or a time in us, ms or s"},
    [SETTING_SECONDS] = {time_units, 1e6, "seconds, or a time in ms, s, min, h or d"},
    [SETTING_KB] = {memory_units, 0x1p10, "kilobytes, or a size in B, kB, MB, GB or TB"},
    [SETTING_VERSION] = {NULL, 1, "a version such as 16.2, 17 or 19rc1"},
};

const SettingKind *setting_kind(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcasecmp(kinds[i].name, name) == 0)
            return &kinds[i];
    return NULL;
}

const SettingKind *setting_at(size_t index)
{
    return &kinds[index];
}

size_t setting_index(const SettingKind *kind)
{
    return (size_t)(kind - kinds);
}

void setting_names(SettingLevel level, StringList *names)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (kinds[i].levels & (int)level)
            string_list_add(names, kinds[i].name);
}

/* PostgreSQL takes any start of these words that is not ambiguous. */
static double parse_boolean(Slice text)
{
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on", "0", "1"};
    double value = NAN;
    size_t matches = 0;
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strncasecmp(words[i], text.data, text.length) == 0) {
            value = (double)(i % 2);
            matches++;
        }
    return matches == 1 ? value : NAN;
}

/* 16, 16.2, 9.6.24, 19rc1, 15.18 (Debian ...), or 160002 as server_version_num has it. */
static double parse_version(const char *text)
{
    char *end;
    double major = (double)strtol(text, &end, 10);
    double minor = MINOR_UNKNOWN;
    if (major >= MINORS && *end == '\0')
        return major < 10 * MINORS ? floor(major / MINORS) * MINORS + fmod(floor(major / 100), 100)
                                   : major;
    if (end[0] == '.' && isdigit((unsigned char)end[1]))
        minor = (double)strtol(end + 1, &end, 10);
    else if (strncmp(end, "rc", 2) == 0 || strncmp(end, "beta", 4) == 0 ||
             strncmp(end, "devel", 5) == 0 || strncmp(end, "alpha", 5) == 0)
        minor = 0;
    else if (*end != '\0' && *end != ' ')
        return NAN;
    return minor < MINORS ? major * MINORS + minor : NAN;
}

static double parse_quantity(SettingType type, const char *text)
{
    bool whole = type != SETTING_REAL && type != SETTING_REAL_MS;
    char *end;
    /* Base 0, since the server too reads 0200 as octal. */
    double value = (double)strtol(text, &end, 0);
    if (!whole || *end == '.' || *end == 'e' || *end == 'E')
        value = strtod(text, &end);
    if (end == text)
        return NAN;
    Slice name = slice_trim(slice_of(end));
    if (name.length > 0) {
        const UnitSize *unit = types[type].units;
        while (unit && unit->name && !slice_equals(name, slice_of(unit->name)))
            unit++;
        value = unit && unit->name ? value * unit->size / types[type].own_size : NAN;
    }
    return whole ? rint(value) : value;
}

bool setting_parse(const SettingKind *kind, const char *text, double *value, Error *error)
{
    *value = kind->type == SETTING_BOOLEAN   ? parse_boolean(slice_trim(slice_of(text)))
             : kind->type == SETTING_VERSION ? parse_version(text)
                                             : parse_quantity(kind->type, text);
    if (*value >= kind->least && *value <= kind->most)
        return true;
    error_set(error, "invalid value for %s: \"%s\"", kind->name, text);
    if (kind->type == SETTING_BOOLEAN || kind->type == SETTING_VERSION) {
        error_hint(error, "Give %s.", types[kind->type].form);
    } else {
        char *least = setting_format(kind, kind->least), *most = setting_format(kind, kind->most);
        error_hint(error, "Give %s, from %s to %s.", types[kind->type].form, least, most);
        free(least);
        free(most);
    }
    return false;
}

char *setting_format(const SettingKind *kind, double value)
{
    if (kind->type == SETTING_BOOLEAN)
        return xstrdup(value != 0 ? "on" : "off");
    if (kind->type == SETTING_VERSION)
        return fmod(value, MINORS) == MINOR_UNKNOWN
                   ? xasprintf("%.0f", floor(value / MINORS))
                   : xasprintf("%.0f.%.0f", floor(value / MINORS), fmod(value, MINORS));
    const UnitSize *unit = types[kind->type].units;
    if (!unit || value <= 0)
        return xasprintf("%.15g", value);
    double own_size = types[kind->type].own_size;
    while (unit->size > own_size && fmod(value * own_size, unit->size) != 0)
        unit++;
    return xasprintf("%.15g%s", value * own_size / unit->size, unit->name);
}

static const char *const origin_names[] = {
    [SETTING_FROM_SET] = "set",     [SETTING_FROM_CONF] = "conf", [SETTING_FROM_DB] = "db",
    [SETTING_FROM_BENCH] = "bench", [SETTING_FROM_LOG] = "log",   [SETTING_ASSUMED] = "assumed"};

const char *setting_origin_name(SettingOrigin origin)
{
    return origin_names[origin];
}

SettingOrigin setting_origin_named(const char *name)
{
    size_t origin = 0;
    while (origin < SETTING_ASSUMED && strcmp(origin_names[origin], name) != 0)
        origin++;
    return (SettingOrigin)origin;
}

bool setting_list_is_empty(const SettingList *list)
{
    return list->count == 0 && !list->whole_conf;
}

bool setting_list_add(SettingList *list, const char *relation, const char *name, const char *text,
                      SettingOrigin origin, const char *place, Error *error)
{
    const SettingKind *kind = setting_kind(name);
    double value;
    if (!kind || !(kind->levels & (relation ? TABLE : SERVER)))
        return true;
    if (!setting_parse(kind, text, &value, error))
        return false;
    LIST_ADD(*list) = (Setting){kind, xstrdup(relation), value, origin, .place = xstrdup(place)};
    return true;
}

void setting_free(Setting *setting)
{
    free(setting->relation);
    free(setting->place);
    free(setting->database);
    free(setting->role);
    free(setting->table_database);
    free(setting->schema);
    free(setting->table);
}

void setting_list_free(SettingList *list)
{
    for (size_t i = 0; i < list->count; i++)
        setting_free(&list->items[i]);
    free(list->items);
    free(list->log_timezone);
    free(list->encoding);
    arena_free(&list->hosting_texts);
    string_list_free(&list->databases);
    *list = (SettingList){0};
}
