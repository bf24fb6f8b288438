#include "autovacuum/table_rules.h"

#include <math.h>

#include "autovacuum/budget.h"
#include "autovacuum/memory.h"
#include "autovacuum/version.h"

/* A lower value stands for "not set". */
static double least_value(Guc option)
{
    switch (option) {
    case GUC_AUTOVACUUM_VACUUM_COST_LIMIT:
    case GUC_AUTOVACUUM_WORK_MEM:
        return 1;
    case GUC_AUTOVACUUM_VACUUM_INSERT_THRESHOLD:
    case GUC_AUTOVACUUM_VACUUM_MAX_THRESHOLD:
        return -1;
    default:
        return 0;
    }
}

Guc table_setting_fallback(Guc option)
{
    return option == GUC_AUTOVACUUM_VACUUM_COST_LIMIT   ? GUC_VACUUM_COST_LIMIT
           : option == GUC_AUTOVACUUM_VACUUM_COST_DELAY ? GUC_VACUUM_COST_DELAY
           : option == GUC_AUTOVACUUM_WORK_MEM          ? GUC_MAINTENANCE_WORK_MEM
                                                        : option;
}

static SettingValue worker_setting(SettingLayers layers, Guc guc)
{
    return layers.worker ? setting_override(layers.server->of[guc], layers.worker->of[guc])
                         : layers.server->of[guc];
}

static Guc setting_of_option(Guc option)
{
    switch (option) {
    case GUC_AUTOVACUUM_ENABLED:
        return GUC_AUTOVACUUM;
    case GUC_AUTOVACUUM_FREEZE_MIN_AGE:
        return GUC_VACUUM_FREEZE_MIN_AGE;
    case GUC_AUTOVACUUM_FREEZE_TABLE_AGE:
        return GUC_VACUUM_FREEZE_TABLE_AGE;
    case GUC_AUTOVACUUM_MULTIXACT_FREEZE_MIN_AGE:
        return GUC_VACUUM_MULTIXACT_FREEZE_MIN_AGE;
    case GUC_AUTOVACUUM_MULTIXACT_FREEZE_TABLE_AGE:
        return GUC_VACUUM_MULTIXACT_FREEZE_TABLE_AGE;
    default:
        return option;
    }
}

/* For a table without the option. */
static SettingValue inherited_setting(SettingLayers layers, Guc option)
{
    SettingValue own = worker_setting(layers, setting_of_option(option));
    if (!(own.value < least_value(option)) || table_setting_fallback(option) == option)
        return own;
    /* The result rests on the -1 as much as on the value itself. */
    SettingValue fallback = worker_setting(layers, table_setting_fallback(option));
    fallback.assumed |= own.assumed;
    fallback.since_us = fmax(fallback.since_us, own.since_us);
    return fallback;
}

SettingValue table_setting(SettingLayers layers, Guc option)
{
    SettingValue inherited = inherited_setting(layers, option);
    if (!layers.options)
        return inherited;
    SettingValue own = layers.options->of[option];
    own.set_for = SET_FOR_TABLE;
    if (own.value < least_value(option) ||
        (option == GUC_AUTOVACUUM_ENABLED && inherited.value == 0))
        own.value = NAN;
    return setting_override(inherited, own);
}

static TriggerSettings trigger_of(SettingLayers layers, Guc threshold, Guc scale_factor)
{
    return (TriggerSettings){table_setting(layers, threshold).value,
                             table_setting(layers, scale_factor).value};
}

/* A table's option can only lower the server's limit, which alone bounds the other two. */
FreezeAges freeze_ages_within(FreezeAges ages, double limit)
{
    return (FreezeAges){fmin(ages.min_age, limit / 2), fmin(ages.table_age, 0.95 * limit),
                        fmin(ages.max_age, limit), fmin(ages.database_age, limit)};
}

static FreezeAges freeze_ages(SettingLayers layers, Guc min_age, Guc table_age, Guc max_age)
{
    FreezeAges own = {table_setting(layers, min_age).value, table_setting(layers, table_age).value,
                      table_setting(layers, max_age).value, NAN};
    return freeze_ages_within(own, layers.server->of[max_age].value);
}

TableRules table_rules(SettingLayers layers, int major)
{
    SettingValue limit = table_setting(layers, GUC_AUTOVACUUM_VACUUM_COST_LIMIT);
    SettingValue delay = table_setting(layers, GUC_AUTOVACUUM_VACUUM_COST_DELAY);
    double max_threshold = table_setting(layers, GUC_AUTOVACUUM_VACUUM_MAX_THRESHOLD).value;
    return (TableRules){
        .enabled = table_setting(layers, GUC_AUTOVACUUM_ENABLED).value != 0,
        .dead =
            trigger_of(layers, GUC_AUTOVACUUM_VACUUM_THRESHOLD, GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR),
        .inserted = trigger_of(layers, GUC_AUTOVACUUM_VACUUM_INSERT_THRESHOLD,
                               GUC_AUTOVACUUM_VACUUM_INSERT_SCALE_FACTOR),
        .analyze = trigger_of(layers, GUC_AUTOVACUUM_ANALYZE_THRESHOLD,
                              GUC_AUTOVACUUM_ANALYZE_SCALE_FACTOR),
        .max_threshold = major >= FIRST_MAX_THRESHOLD ? max_threshold : NAN,
        .freeze = {freeze_ages(layers, GUC_AUTOVACUUM_FREEZE_MIN_AGE,
                               GUC_AUTOVACUUM_FREEZE_TABLE_AGE, GUC_AUTOVACUUM_FREEZE_MAX_AGE),
                   freeze_ages(layers, GUC_AUTOVACUUM_MULTIXACT_FREEZE_MIN_AGE,
                               GUC_AUTOVACUUM_MULTIXACT_FREEZE_TABLE_AGE,
                               GUC_AUTOVACUUM_MULTIXACT_FREEZE_MAX_AGE)},
        .budget_per_s = budget_per_s(limit.value, delay.value),
        .balanced = limit.set_for != SET_FOR_TABLE && delay.set_for != SET_FOR_TABLE,
        .charges = {table_setting(layers, GUC_VACUUM_COST_PAGE_HIT).value,
                    table_setting(layers, GUC_VACUUM_COST_PAGE_MISS).value,
                    table_setting(layers, GUC_VACUUM_COST_PAGE_DIRTY).value},
        .work_mem_kb =
            fmin(table_setting(layers, GUC_AUTOVACUUM_WORK_MEM).value, memory_useful_kb(major)),
        .major = major,
    };
}
