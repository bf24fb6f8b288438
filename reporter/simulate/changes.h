/* A server's settings as they would be after some changes. */
#pragma once

#include "simulate/simulate.h"

typedef struct ChangedSettings {
    const ServerState *server;
    int major;         /* 0 if it stays */
    double write_rate; /* 1 if it stays */
    Settings settings;
    Settings session;     /* of whoever runs a manual VACUUM */
    ChangeList *of_table; /* in step with the server's tables */
} ChangedSettings;

ChangedSettings changed_settings_new(const ServerState *server, const Change *changes,
                                     size_t count);
void changed_settings_free(ChangedSettings *changed);

static inline int changed_major(const ChangedSettings *changed, int present)
{
    return changed->major > 0 ? changed->major : present;
}

/* `owner` is that of a TOAST table, and else NULL. */
TableRules changed_rules(const ChangedSettings *changed, const Table *table, const Table *owner,
                         int major);

typedef struct ChangedBudget {
    CostSettings cost;
    BudgetKind kind;
    bool own_limit, own_delay; /* they are the table's options */
} ChangedBudget;

/* Autovacuum's for that table, or the shared one for NULL. */
ChangedBudget changed_budget(const ChangedSettings *changed, const Table *table);
ChangedBudget changed_manual_budget(const ChangedSettings *changed);

/* Its index among the server's tables. */
size_t table_place(const ServerState *server, const Table *table);

/*
 * The limits, delays, page costs, memory and number of workers: they decide how long a run takes.
 */
bool is_cost_setting(Guc setting);

/* The thresholds, the scale factors and the naptime, which decide when one starts. */
bool is_trigger_setting(Guc setting);

/* The ages at which rows are frozen, and vacuums turn aggressive or are forced. */
bool is_freeze_setting(Guc setting);
