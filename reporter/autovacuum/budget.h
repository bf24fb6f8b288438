/*
 * The cost budget: a vacuum sleeps for the cost delay each time that it has spent the cost limit
 * (vacuum_delay_point in the server's vacuum.c). docs/cost-model.md explains it for users.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum {
    COST_LIMIT_MAX = 10000 /* the highest that the server accepts */
};

/* A setting's value, with how we know it. */
typedef struct KnownValue {
    double value;
    bool assumed;           /* it is only the version's default */
    int64_t since_us;       /* when a reload or a restart set it; 0 if none did */
    int64_t doubt_until_us; /* a run that started before this may have had another value */
} KnownValue;

typedef struct Budget {
    KnownValue limit, delay_ms;
} Budget;

/* Whose budget a run draws on. These values are stored. */
typedef enum BudgetKind {
    BUDGET_MANUAL, /* a manual VACUUM or ANALYZE has its session's */
    BUDGET_SHARED, /* autovacuum's workers split one budget evenly */
    BUDGET_OWN,    /* an autovacuum worker that takes no part in that split */
    BUDGET_KIND_COUNT,
} BudgetKind;

/* Cost units a second. NaN if the delay is 0, which switches the throttle off. */
double budget_per_s(double limit, double delay_ms);

/*
 * At -1, autovacuum's limit or delay is that of a manual VACUUM, and a table's option is
 * autovacuum's (VacuumUpdateCosts in autovacuum.c). Both return `own` unless it is -1 or NaN.
 */
double budget_inherit_limit(double own, double inherited);
double budget_inherit_delay(double own, double inherited);

/* Autovacuum's budget, from its own two settings and a manual VACUUM's. */
Budget budget_of_autovacuum(Budget own, Budget manual);

/* A table's budget, from its cost options (NaN where it has none) and autovacuum's budget. */
Budget budget_of_table(double limit, double delay_ms, Budget autovacuum);

typedef struct CostSettings {
    double limit, delay_ms;
} CostSettings;

/*
 * Settings that give five to ten times the budget of `now`. The delay comes down towards 2 ms
 * before the limit goes up, since short sleeps spread the I/O more evenly.
 */
CostSettings budget_raise(CostSettings now, int major);

/* The same when only the budget is known, and not the limit and the delay that make it. */
CostSettings budget_raise_from_rate(double per_s, int major);
