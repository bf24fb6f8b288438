/* What a server's settings and a table's options come to for that table. */
#pragma once

#include <stdbool.h>

#include "autovacuum/triggers.h"

typedef struct TableRules {
    bool enabled;
    TriggerSettings dead, inserted, analyze;
    double max_threshold; /* NaN or -1 is no cap */
    double budget_per_s;  /* NaN without a cost delay */
    bool balanced;        /* it shares that budget with the other workers */
} TableRules;

typedef enum RuleSetting {
    RULE_AUTOVACUUM,
    RULE_ENABLED,
    RULE_NAPTIME,
    RULE_MAX_WORKERS,
    RULE_WORKER_SLOTS,
    RULE_THRESHOLD,
    RULE_SCALE_FACTOR,
    RULE_MAX_THRESHOLD,
    RULE_INSERT_THRESHOLD,
    RULE_INSERT_SCALE_FACTOR,
    RULE_ANALYZE_THRESHOLD,
    RULE_ANALYZE_SCALE_FACTOR,
    RULE_COST_LIMIT,
    RULE_COST_DELAY,
    RULE_MANUAL_COST_LIMIT, /* among a table's, what its database or the worker's role sets */
    RULE_MANUAL_COST_DELAY,
    RULE_SETTINGS,
} RuleSetting;

/* A server's settings or a table's options. NaN is not set. */
typedef struct RuleSettings {
    double of[RULE_SETTINGS];
} RuleSettings;

RuleSettings rule_settings_none(void);

/* Passes over a name that has no bearing on the rules. */
void rule_settings_set(RuleSettings *settings, const char *name, double value);

TableRules table_rules(const RuleSettings *server, const RuleSettings *options, int major);
