#include "model/settings_history.h"

#include <math.h>
#include <stdio.h>

#include "autovacuum/defaults.h"

typedef struct Walk {
    const SettingsEvidence *evidence;
    SettingsGroup group;
    const GivenSetting *undated[SETTING_COUNT]; /* the values of format 1 that the group takes */
    SettingSteps steps[SETTING_COUNT][HOLDER_COUNT];
    size_t position[SETTING_COUNT][HOLDER_COUNT];
    PlacedValue *values; /* the next three are room for one setting's sources */
    LoggedLine *lines;
    int64_t *starts_us;
    size_t start_count;
    char wording[48];
} Walk;

static bool is_own(const Walk *walk, const GivenSetting *given)
{
    return given->source_id != 0 && given->source_id == walk->group.given_to;
}

/* What was given along with the group's own sources wins. Otherwise the latest does. */
static void keep_stronger(const Walk *walk, const GivenSetting **kept, const GivenSetting *later)
{
    if (!*kept || is_own(walk, later) || !is_own(walk, *kept))
        *kept = later;
}

static void choose_undated(Walk *walk)
{
    const SettingsEvidence *evidence = walk->evidence;
    const GivenSetting *configuration = NULL;
    for (size_t i = 0; i < evidence->given_count; i++)
        if (!evidence->given[i].kind)
            keep_stronger(walk, &configuration, &evidence->given[i]);
    for (size_t i = 0; i < evidence->given_count; i++) {
        const GivenSetting *given = &evidence->given[i];
        /* Only one configuration file counts: a line that it lacks must not come from another. */
        bool of_other_file = given->origin == SETTING_FROM_CONF && configuration &&
                             given->source_id != configuration->source_id;
        if (given->kind && given->reading_id == 0 && !of_other_file)
            keep_stronger(walk, &walk->undated[setting_index(given->kind)], given);
    }
}

static bool is_for_subgroup(const GivenSetting *given, SettingsSubgroup subgroup)
{
    if (given->holder >= HOLDER_ROLE && !subgroup.of_worker)
        return false;
    if (given->database && strcmp(given->database, subgroup.database) != 0)
        return false;
    return subgroup.reading_id == 0
               ? !given->of_older_log
               : given->from_us == 0 || given->reading_id <= subgroup.reading_id;
}

/* For reports that came out of order, only a live server's readings are told apart by time. */
static int64_t holds_from_us(const GivenSetting *given, SettingsSubgroup subgroup)
{
    if (subgroup.reading_id == 0 || given->from_us == 0)
        return given->from_us;
    bool by_time = given->origin == SETTING_FROM_DB && given->previous_us != 0 && !subgroup.untimed;
    return by_time ? given->previous_us + 1 : 0;
}

static size_t place_values(Walk *walk, size_t index, SettingHolder holder)
{
    size_t count = 0;
    if (holder == HOLDER_SERVER && walk->undated[index])
        walk->values[count++] = (PlacedValue){walk->undated[index], 0};
    for (size_t i = 0; i < walk->evidence->given_count; i++) {
        const GivenSetting *given = &walk->evidence->given[i];
        if (given->kind != setting_at(index) || given->holder != holder || given->reading_id == 0 ||
            !is_for_subgroup(given, walk->group.subgroup))
            continue;
        int64_t from_us = holds_from_us(given, walk->group.subgroup);
        if (from_us == 0)
            count = 0;
        walk->values[count++] = (PlacedValue){given, from_us};
    }
    return count;
}

/* `first` is the value that reaches back, if there is one. */
static bool line_applies(const Walk *walk, const LoggedLine *line, const GivenSetting *first)
{
    /* No line overrides bench's value. A log that was given a value takes only its own lines. */
    if (first && (first->origin == SETTING_FROM_BENCH || line->logged_us == UNKNOWN ||
                  (is_own(walk, first) && line->given_to != walk->group.given_to) ||
                  (first->from_us != 0 && line->event_id < first->first_event_id)))
        return false;
    if (line->kind == LINE_SETTING)
        return line->logged_us != UNKNOWN;
    /* A version line does not speak for reports that are worded like another version's. */
    int major = version_of_number(line->value).major;
    return major >= walk->group.majors.min && major <= walk->group.majors.max;
}

/* Reloads and restarts change only the server's own values. */
static SettingSteps steps_of(Walk *walk, size_t index, SettingHolder holder)
{
    const SettingKind *kind = setting_at(index);
    SettingSources sources = {walk->values, walk->lines, walk->starts_us,
                              place_values(walk, index, holder), .default_value = NAN};
    if (holder != HOLDER_SERVER)
        return sources.value_count > 0 ? setting_steps_of(&sources) : (SettingSteps){0};
    const GivenSetting *first =
        sources.value_count > 0 && walk->values[0].from_us == 0 ? walk->values[0].given : NULL;
    for (size_t i = 0; i < walk->evidence->line_count; i++) {
        const LoggedLine *line = &walk->evidence->lines[i];
        if (line->setting == kind && line_applies(walk, line, first))
            walk->lines[sources.line_count++] = *line;
    }
    sources.start_count = walk->start_count;
    sources.default_value = setting_default(kind->name, walk->group.majors.max);
    return setting_steps_of(&sources);
}

/* Moves to the period's steps, and ends the period no later than their next ones. */
static void advance(Walk *walk, SettingsPeriod *period)
{
    period->until_us = UNKNOWN;
    for (size_t i = 0; i < SETTING_COUNT; i++)
        for (size_t holder = 0; holder < HOLDER_COUNT; holder++) {
            const SettingSteps *steps = &walk->steps[i][holder];
            size_t next = walk->position[i][holder] + 1;
            while (next < steps->count && steps->items[next].from_us <= period->from_us)
                next++;
            walk->position[i][holder] = next - 1;
            if (next < steps->count &&
                (period->until_us == UNKNOWN || steps->items[next].from_us < period->until_us))
                period->until_us = steps->items[next].from_us;
        }
}

/* The strongest holder's value. A stronger one that was reset has changed the setting too. */
static SettingInForce settle(const Walk *walk, size_t index, double fallback)
{
    SettingInForce settled = {0};
    for (size_t holder = HOLDER_COUNT; holder-- > 0;) {
        const SettingSteps *steps = &walk->steps[index][holder];
        if (steps->count == 0)
            continue;
        SettingInForce own = steps->items[walk->position[index][holder]].setting;
        if (settled.since_us > own.since_us) {
            own.since_us = settled.since_us;
            own.exact = settled.exact;
        }
        if (settled.doubt_until_us > own.doubt_until_us)
            own.doubt_until_us = settled.doubt_until_us;
        settled = own;
        if (!isnan(settled.value))
            return settled;
    }
    settled.value = fallback;
    return settled;
}

/* The version comes first, since the defaults depend on it. */
static void settle_all(const Walk *walk, SettingsPeriod *period)
{
    size_t version_index = setting_index(setting_kind("server_version"));
    SettingInForce version =
        settle(walk, version_index,
               version_number((ServerVersion){walk->group.majors.max, MINOR_UNKNOWN}));
    period->version = version_of_number(version.value);
    period->version_assumed = version.origin == SETTING_ASSUMED;
    if (period->version_assumed)
        version.place = walk->wording;
    for (size_t i = 0; i < SETTING_COUNT; i++)
        period->settings[i] =
            i == version_index
                ? version
                : settle(walk, i, setting_default(setting_at(i)->name, period->version.major));
}

static bool is_untimed_reload(const Walk *walk, const LoggedLine *line)
{
    if (line->kind != LINE_SETTING || line->logged_us != UNKNOWN)
        return false;
    const SettingSteps *steps = &walk->steps[setting_index(line->setting)][HOLDER_SERVER];
    return line->given_to == walk->group.given_to && strstr(line->setting->name, "vacuum_cost_") &&
           steps->items[steps->count - 1].setting.origin != SETTING_FROM_BENCH;
}

static void find_steps(Walk *walk)
{
    const SettingsEvidence *evidence = walk->evidence;
    walk->values = xcalloc(evidence->given_count + 1, sizeof *walk->values);
    walk->lines = xcalloc(evidence->line_count + 1, sizeof *walk->lines);
    walk->starts_us = xcalloc(evidence->line_count + 1, sizeof *walk->starts_us);
    for (size_t i = 0; i < evidence->line_count; i++)
        if (evidence->lines[i].kind == LINE_START)
            walk->starts_us[walk->start_count++] = evidence->lines[i].logged_us;
    choose_undated(walk);
    for (size_t i = 0; i < SETTING_COUNT; i++)
        for (SettingHolder holder = 0; holder < HOLDER_COUNT; holder++)
            walk->steps[i][holder] = steps_of(walk, i, holder);
    free(walk->values);
    free(walk->lines);
    free(walk->starts_us);
}

bool settings_history_walk(const SettingsEvidence *evidence, SettingsGroup group,
                           PeriodVisitor *visit, void *context)
{
    Walk walk = {.evidence = evidence, .group = group};
    SettingsPeriod period = {0};
    snprintf(walk.wording, sizeof walk.wording,
             group.majors.min < group.majors.max ? "worded like %d to %d" : "worded like %d",
             group.majors.min, group.majors.max);
    find_steps(&walk);
    for (size_t i = 0; i < evidence->line_count; i++)
        period.untimed_reload |= is_untimed_reload(&walk, &evidence->lines[i]);
    bool ok = true;
    for (; ok && period.from_us != UNKNOWN; period.from_us = period.until_us) {
        advance(&walk, &period);
        settle_all(&walk, &period);
        ok = visit(context, &period);
    }
    for (size_t i = 0; i < SETTING_COUNT; i++)
        for (size_t holder = 0; holder < HOLDER_COUNT; holder++)
            free(walk.steps[i][holder].items);
    return ok;
}
