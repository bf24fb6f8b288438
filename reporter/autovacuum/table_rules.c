#include "autovacuum/table_rules.h"

#include <math.h>
#include <string.h>

#include "autovacuum/budget.h"
#include "autovacuum/defaults.h"

/* An option under `least` is not set (relation_needs_vacanalyze in the server's autovacuum.c). */
static const struct {
    const char *name;
    double least;
} settings_by_rule[RULE_SETTINGS] = {
    [RULE_AUTOVACUUM] = {"autovacuum", 0},
    [RULE_ENABLED] = {"autovacuum_enabled", 0},
    [RULE_NAPTIME] = {"autovacuum_naptime", 0},
    [RULE_MAX_WORKERS] = {"autovacuum_max_workers", 0},
    [RULE_WORKER_SLOTS] = {"autovacuum_worker_slots", 0},
    [RULE_THRESHOLD] = {"autovacuum_vacuum_threshold", 0},
    [RULE_SCALE_FACTOR] = {"autovacuum_vacuum_scale_factor", 0},
    [RULE_MAX_THRESHOLD] = {"autovacuum_vacuum_max_threshold", -1},
    [RULE_INSERT_THRESHOLD] = {"autovacuum_vacuum_insert_threshold", -1},
    [RULE_INSERT_SCALE_FACTOR] = {"autovacuum_vacuum_insert_scale_factor", 0},
    [RULE_ANALYZE_THRESHOLD] = {"autovacuum_analyze_threshold", 0},
    [RULE_ANALYZE_SCALE_FACTOR] = {"autovacuum_analyze_scale_factor", 0},
    [RULE_COST_LIMIT] = {"autovacuum_vacuum_cost_limit", 1},
    [RULE_COST_DELAY] = {"autovacuum_vacuum_cost_delay", 0},
    [RULE_MANUAL_COST_LIMIT] = {"vacuum_cost_limit", 1},
    [RULE_MANUAL_COST_DELAY] = {"vacuum_cost_delay", 0},
};

RuleSettings rule_settings_none(void)
{
    RuleSettings settings;
    for (RuleSetting i = 0; i < RULE_SETTINGS; i++)
        settings.of[i] = NAN;
    return settings;
}

void rule_settings_set(RuleSettings *settings, const char *name, double value)
{
    for (RuleSetting i = 0; i < RULE_SETTINGS; i++)
        if (strcmp(settings_by_rule[i].name, name) == 0)
            settings->of[i] = value;
}

static bool is_set(const RuleSettings *settings, RuleSetting setting)
{
    return settings->of[setting] >= settings_by_rule[setting].least;
}

TableRules table_rules(const RuleSettings *server, const RuleSettings *options, int major)
{
    double of[RULE_SETTINGS];
    for (RuleSetting i = 0; i < RULE_SETTINGS; i++)
        of[i] = is_set(options, i) ? options->of[i] : server->of[i];
    bool has_cap = !isnan(setting_default(settings_by_rule[RULE_MAX_THRESHOLD].name, major));
    return (TableRules){
        .enabled = of[RULE_AUTOVACUUM] != 0 && of[RULE_ENABLED] != 0,
        .dead = {of[RULE_THRESHOLD], of[RULE_SCALE_FACTOR]},
        .inserted = {of[RULE_INSERT_THRESHOLD], of[RULE_INSERT_SCALE_FACTOR]},
        .analyze = {of[RULE_ANALYZE_THRESHOLD], of[RULE_ANALYZE_SCALE_FACTOR]},
        .max_threshold = has_cap ? of[RULE_MAX_THRESHOLD] : NAN,
        .budget_per_s =
            budget_per_s(budget_inherit_limit(of[RULE_COST_LIMIT], of[RULE_MANUAL_COST_LIMIT]),
                         budget_inherit_delay(of[RULE_COST_DELAY], of[RULE_MANUAL_COST_DELAY])),
        .balanced = !is_set(options, RULE_COST_LIMIT) && !is_set(options, RULE_COST_DELAY),
    };
}
