#include "model/setting_steps.h"

#include <math.h>

#include "base/bisect.h"
#include "base/memory.h"
#include "base/number.h"

typedef struct Builder {
    const SettingSources *sources;
    SettingSteps steps;
    size_t next_line;
} Builder;

/* When a given value takes over. Between the last two times, it may or may not have yet. */
typedef struct Change {
    int64_t from_us, since_us;
    bool exact;
    int64_t doubt_after_us, doubt_until_us;
} Change;

static bool same_value(const Builder *builder, double a, double b)
{
    a = isnan(a) ? builder->sources->default_value : a;
    b = isnan(b) ? builder->sources->default_value : b;
    return a == b || (isnan(a) && isnan(b));
}

static SettingStep last_step(const Builder *builder)
{
    return builder->steps.items[builder->steps.count - 1];
}

static void add_step(Builder *builder, int64_t from_us, SettingInForce setting)
{
    SettingSteps *steps = &builder->steps;
    if (steps->count > 0)
        from_us = later_of(from_us, last_step(builder).from_us);
    LIST_ADD(*steps) = (SettingStep){from_us, setting};
}

static void take_lines_before(Builder *builder, int64_t before_us)
{
    const SettingSources *sources = builder->sources;
    for (; builder->next_line < sources->line_count; builder->next_line++) {
        const LoggedLine *line = &sources->lines[builder->next_line];
        if (later_of(line->logged_us, 0) >= before_us)
            return;
        bool reload = line->kind == LINE_SETTING;
        SettingInForce former = last_step(builder).setting;
        if (reload || former.origin != SETTING_FROM_LOG || former.value != line->value)
            add_step(builder, later_of(line->logged_us, 0),
                     (SettingInForce){line->value, SETTING_FROM_LOG,
                                      isnan(line->value) ? "reset to default" : NULL,
                                      reload ? line->logged_us : 0, reload, 0});
    }
}

static void take_value(Builder *builder, const GivenSetting *given, Change change)
{
    take_lines_before(builder, change.from_us);
    SettingInForce setting = last_step(builder).setting;
    bool differs = !same_value(builder, setting.value, given->value);
    if (differs && change.doubt_until_us > change.doubt_after_us) {
        setting.doubt_until_us = change.doubt_until_us;
        add_step(builder, earlier_of(change.doubt_after_us + 1, change.from_us), setting);
    }
    if (differs && given->kind->type != SETTING_VERSION) {
        setting.since_us = change.since_us;
        setting.exact = change.exact;
    }
    setting.value = given->value;
    setting.origin = isnan(given->value) ? SETTING_ASSUMED : given->origin;
    setting.place = isnan(given->value) ? NULL : given->place;
    add_step(builder, change.from_us, setting);
}

/* The last line after the one time and up to the other, or NULL. */
static const LoggedLine *last_line(const SettingSources *sources, int64_t after_us,
                                   int64_t until_us)
{
    size_t end = sources->line_count;
    while (end > 0 && sources->lines[end - 1].logged_us > until_us)
        end--;
    return end > 0 && sources->lines[end - 1].logged_us > after_us ? &sources->lines[end - 1]
                                                                   : NULL;
}

static size_t starts_until(const SettingSources *sources, int64_t until_us)
{
    size_t at;
    BISECT(at, sources->start_count, sources->starts_us[at] <= until_us);
    return at;
}

/*
 * A start logs no settings, so it explains a change that no reload line does. False if there is
 * none in that time. Of several, any that came before the reading may have been the one.
 */
static bool take_at_restart(Builder *builder, PlacedValue value, int64_t after_us, int64_t until_us)
{
    const int64_t *starts_us = builder->sources->starts_us;
    size_t first = starts_until(builder->sources, after_us);
    size_t end = starts_until(builder->sources, until_us);
    if (first >= end)
        return false;
    /* Format 1 has no time of the reading, which may have followed the last start. */
    if (value.given->reading_id == 0) {
        take_value(builder, value.given, (Change){.from_us = starts_us[end - 1]});
        return true;
    }
    size_t seen = starts_until(builder->sources, earlier_of(until_us, value.given->read_us));
    int64_t first_us = starts_us[first], last_us = seen > first ? starts_us[seen - 1] : first_us;
    take_value(builder, value.given,
               (Change){later_of(first_us, value.from_us), last_us, first_us == last_us, first_us,
                        later_of(last_us, value.from_us > first_us ? value.from_us : 0)});
    return true;
}

/* In format 1, a reset to the default never explained a value. */
static bool leads_to(const Builder *builder, const LoggedLine *line, const GivenSetting *given)
{
    return given->reading_id == 0 ? line->value == given->value
                                  : same_value(builder, line->value, given->value);
}

/* Whether the file already had the value that the first reload was yet to bring. */
static bool is_ahead_of_log(const Builder *builder, const GivenSetting *given, int64_t read_us)
{
    const LoggedLine *first = builder->sources->lines;
    return given->origin == SETTING_FROM_CONF && builder->sources->line_count > 0 &&
           first->logged_us > read_us && leads_to(builder, first, given);
}

/*
 * A file or a live server tells the present. If a reload led to that value, the line says when it
 * came, and the reading says nothing of the time before. If the last reload led to another value, a
 * restart or a reload that the log lacks must have followed.
 */
static void take_present_value(Builder *builder, PlacedValue value, int64_t confirmed_us)
{
    const GivenSetting *given = value.given;
    int64_t read_us = earlier_of(given->read_us, confirmed_us);
    bool live = given->origin == SETTING_FROM_DB && given->reading_id != 0;
    bool has_previous = live && given->previous_us != 0;
    int64_t after_us = value.from_us == 0 ? 0
                       : has_previous     ? given->previous_us
                                          : value.from_us - 1;
    const LoggedLine *line = last_line(builder->sources, after_us, read_us);
    bool explained = line && leads_to(builder, line, given);

    if (value.from_us == 0) {
        if (!explained && !is_ahead_of_log(builder, given, read_us))
            take_value(builder, given, (Change){0});
    } else if (line ? !explained && !live : !take_at_restart(builder, value, after_us, read_us)) {
        take_value(builder, given,
                   has_previous ? (Change){value.from_us, read_us, false, after_us, read_us}
                                : (Change){.from_us = value.from_us, .since_us = value.from_us});
    }
    if (line && !explained && !take_at_restart(builder, value, line->logged_us, read_us) && live)
        take_value(builder, given,
                   (Change){later_of(read_us, value.from_us), read_us, false, line->logged_us,
                            has_previous ? read_us : 0});

    /* Later readings that showed the same value have left no row. */
    line = last_line(builder->sources, after_us, confirmed_us);
    if (line && !leads_to(builder, line, given))
        take_at_restart(builder, value, later_of(line->logged_us, read_us), confirmed_us);
}

static void take_stated_value(Builder *builder, PlacedValue value)
{
    const GivenSetting *given = value.given;
    bool logged_anew = given->origin != SETTING_FROM_SET && value.from_us > 0 &&
                       last_line(builder->sources, value.from_us - 1, given->read_us);
    if (!logged_anew)
        take_value(builder, given, (Change){.from_us = value.from_us, .since_us = value.from_us});
    if (given->restated_us > value.from_us)
        take_value(builder, given,
                   (Change){.from_us = given->restated_us, .since_us = given->restated_us});
}

/* When the value was last seen to hold. */
static int64_t confirmed_us(const GivenSetting *given, const PlacedValue *next)
{
    int64_t last_us = next && next->given->origin == given->origin ? next->given->previous_us
                      : next ? earlier_of(given->last_read_us, next->from_us)
                             : given->last_read_us;
    return given->read_us == INT64_MAX && next ? next->from_us - 1
                                               : later_of(last_us, given->read_us);
}

SettingSteps setting_steps_of(const SettingSources *sources)
{
    Builder builder = {.sources = sources};
    add_step(&builder, 0, (SettingInForce){.value = NAN, .origin = SETTING_ASSUMED});
    for (size_t i = 0; i < sources->value_count; i++) {
        PlacedValue value = sources->values[i];
        const PlacedValue *next = i + 1 < sources->value_count ? &sources->values[i + 1] : NULL;
        SettingOrigin origin = value.given->origin;
        if ((origin == SETTING_FROM_CONF || origin == SETTING_FROM_DB) &&
            value.given->kind->type != SETTING_VERSION)
            take_present_value(&builder, value, confirmed_us(value.given, next));
        else
            take_stated_value(&builder, value);
    }
    take_lines_before(&builder, INT64_MAX);
    return builder.steps;
}
