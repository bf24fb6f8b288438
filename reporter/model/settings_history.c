#include "model/settings_history.h"

#include <math.h>
#include <stdio.h>

#include "autovacuum/defaults.h"

/* What bears on one setting of one group. Each may be NULL. */
typedef struct SettingEvidence {
    const GivenSetting *given;
    const LoggedLine *line;      /* the last one up to the period at hand */
    const LoggedLine *last_line; /* the last one of all */
} SettingEvidence;

typedef struct Walk {
    SettingsGroup group;
    SettingEvidence of[SETTING_COUNT];
    int64_t last_start_us; /* or UNKNOWN */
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

static void choose_given(Walk *walk, const SettingsEvidence *evidence)
{
    const GivenSetting *configuration = NULL;
    for (size_t i = 0; i < evidence->given_count; i++)
        if (!evidence->given[i].kind)
            keep_stronger(walk, &configuration, &evidence->given[i]);
    for (size_t i = 0; i < evidence->given_count; i++) {
        const GivenSetting *given = &evidence->given[i];
        /* Only one configuration file counts: a line that it lacks must not come from another. */
        bool of_other_file = given->origin == SETTING_FROM_CONF && configuration &&
                             given->source_id != configuration->source_id;
        if (given->kind && !of_other_file)
            keep_stronger(walk, &walk->of[setting_index(given->kind)].given, given);
    }
}

static bool line_applies(const Walk *walk, const LoggedLine *line)
{
    if (line->kind == LINE_START)
        return false;
    /* A bench run knows best. Sources with a value of their own heed only their own lines. */
    const GivenSetting *given = walk->of[setting_index(line->setting)].given;
    if (given && (given->origin == SETTING_FROM_BENCH || line->logged_us == UNKNOWN ||
                  (is_own(walk, given) && line->given_to != walk->group.given_to)))
        return false;
    if (line->kind == LINE_SETTING)
        return line->logged_us != UNKNOWN;
    /* A version line does not speak for reports that are worded like another version's. */
    int major = version_of_number(line->value).major;
    return major >= walk->group.majors.min && major <= walk->group.majors.max;
}

/*
 * --set gives the value at the log's start, but a file or a live server tells the present. If a
 * reload led to that present value, the one before the first reload is unknown. If the last reload
 * led to another value, a later restart must have brought this one.
 */
static bool given_holds(const Walk *walk, const SettingEvidence *evidence, int64_t from_us)
{
    const GivenSetting *given = evidence->given;
    const LoggedLine *last = evidence->last_line;
    if (given->origin != SETTING_FROM_CONF && given->origin != SETTING_FROM_DB)
        return !evidence->line;
    bool reloaded = last && last->kind == LINE_SETTING;
    if (!evidence->line)
        return !(reloaded && last->value == given->value);
    return reloaded && last->value != given->value && walk->last_start_us > last->logged_us &&
           walk->last_start_us <= from_us;
}

static SettingInForce settle(const Walk *walk, size_t index, int64_t from_us, double fallback)
{
    const SettingEvidence *evidence = &walk->of[index];
    const GivenSetting *given = evidence->given;
    const LoggedLine *line = evidence->line;
    if (given && given_holds(walk, evidence, from_us))
        return (SettingInForce){given->value, given->origin, given->place, 0};
    if (!line)
        return (SettingInForce){fallback, SETTING_ASSUMED, NULL, 0};
    int64_t since_us = line->kind == LINE_SETTING ? line->logged_us : 0;
    if (isnan(line->value))
        return (SettingInForce){fallback, SETTING_FROM_LOG, "reset to default", since_us};
    return (SettingInForce){line->value, SETTING_FROM_LOG, NULL, since_us};
}

/* The version comes first, since the defaults depend on it. */
static void settle_all(const Walk *walk, SettingsPeriod *period)
{
    size_t version_index = setting_index(setting_kind("server_version"));
    SettingInForce version =
        settle(walk, version_index, period->from_us,
               version_number((ServerVersion){walk->group.majors.max, MINOR_UNKNOWN}));
    period->version = version_of_number(version.value);
    period->version_assumed = version.origin == SETTING_ASSUMED;
    if (period->version_assumed)
        version.place = walk->wording;
    for (size_t i = 0; i < SETTING_COUNT; i++)
        period->settings[i] =
            i == version_index
                ? version
                : settle(walk, i, period->from_us,
                         setting_default(setting_at(i)->name, period->version.major));
}

static bool is_untimed_reload(const Walk *walk, const LoggedLine *line)
{
    if (line->kind != LINE_SETTING || line->logged_us != UNKNOWN)
        return false;
    const GivenSetting *given = walk->of[setting_index(line->setting)].given;
    return line->given_to == walk->group.given_to && strstr(line->setting->name, "vacuum_cost_") &&
           !(given && given->origin == SETTING_FROM_BENCH);
}

bool settings_history_walk(const SettingsEvidence *evidence, SettingsGroup group,
                           PeriodVisitor *visit, void *context)
{
    Walk walk = {.group = group, .last_start_us = UNKNOWN};
    SettingsPeriod period = {0};
    snprintf(walk.wording, sizeof walk.wording,
             group.majors.min < group.majors.max ? "worded like %d to %d" : "worded like %d",
             group.majors.min, group.majors.max);
    choose_given(&walk, evidence);
    for (size_t i = 0; i < evidence->line_count; i++) {
        const LoggedLine *line = &evidence->lines[i];
        period.untimed_reload |= is_untimed_reload(&walk, line);
        if (line->kind == LINE_START)
            walk.last_start_us = line->logged_us;
        else if (line_applies(&walk, line))
            walk.of[setting_index(line->setting)].last_line = line;
    }
    for (size_t next = 0; period.from_us != UNKNOWN; period.from_us = period.until_us) {
        for (; next < evidence->line_count && evidence->lines[next].logged_us <= period.from_us;
             next++)
            if (line_applies(&walk, &evidence->lines[next]))
                walk.of[setting_index(evidence->lines[next].setting)].line = &evidence->lines[next];
        period.until_us = next < evidence->line_count ? evidence->lines[next].logged_us : UNKNOWN;
        settle_all(&walk, &period);
        if (!visit(context, &period))
            return false;
    }
    return true;
}

KnownValue period_value(const SettingsPeriod *period, const char *name)
{
    const SettingInForce *setting = &period->settings[setting_index(setting_kind(name))];
    return (KnownValue){setting->value, setting->origin == SETTING_ASSUMED, setting->since_us};
}

Budget period_manual_budget(const SettingsPeriod *period)
{
    return (Budget){period_value(period, "vacuum_cost_limit"),
                    period_value(period, "vacuum_cost_delay")};
}

Budget period_autovacuum_budget(const SettingsPeriod *period)
{
    return budget_of_autovacuum((Budget){period_value(period, "autovacuum_vacuum_cost_limit"),
                                         period_value(period, "autovacuum_vacuum_cost_delay")},
                                period_manual_budget(period));
}
