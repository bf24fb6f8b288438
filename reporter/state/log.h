/* What a server's log comes to. An unknown number is NaN. */
#pragma once

#include <stdint.h>

#include "autovacuum/budget.h"
#include "base/list.h"
#include "model/limited_by.h"

/* One finished vacuum or analyze. The view report_times explains the members. */
typedef struct Run {
    int64_t id, server_id, relation_id, traits; /* model/run_traits.h */
    BudgetKind budget_kind;
    LimitedBy limited_by;
    bool is_vacuum, is_analyze, automatic, failsafe, wraparound, aggressive;
    bool budget_assumed, leader_only, over_budget, indexes_bypassed;
    double logged_us, major_min, block_bytes;
    double duration_ms, elapsed_s, delay_ms, sleep_ms, owed_ms, busy_ms, io_ms;
    double cost, cost_per_s, cost_ratio, budget_per_s, share;
    double index_scans, index_pages, pages_remain, workers_planned, workers_launched, wal_fpi;
    double dead_work, dead_items, dead_item_pages_pct, tuples_remain, tuples_dead, removable_cutoff,
        new_relfrozenxid;
    /* Of a run with several index passes: as logged, and the settings then, unless assumed. */
    double memory_limit_mb, autovacuum_work_mem, maintenance_work_mem;
} Run;

/* A vacuum that had to keep more dead rows than it removed. There may be millions. */
typedef struct KeepingRun {
    int64_t id, server_id, relation_id;
    double logged_us, duration_ms, tuples_dead, dead_removed, tuples;
    double removable_cutoff, cutoff_age;
} KeepingRun;

/* Those of a table's runs that are alike in operation, settings and what limited them. */
typedef struct RunSums {
    Run longest;          /* it also tells what they have in common */
    LimitedBy limited_by; /* as that run's, but judged by the inferred budget where there is one */
    bool futile, removed_little;
    double reports, total_cost, total_ms, index_scanning;
    double total_dead_work, total_dead_removed, total_tuples_remain;
    /* Of runs that removed little: the first and the last. */
    int64_t first_id, last_id;
    double first_us, last_us, first_tuples_remain, last_tuples_remain;
} RunSums;

/* An index with deleted pages, as the table's latest vacuum that lists indexes found it. */
typedef struct LoggedIndex {
    int64_t server_id, relation_id;
    const char *index_name;
    double logged_us, block_bytes, pages_total, pages_deleted, table_pages;
} LoggedIndex;

/* Attempts that locks defeated, with no finished run between them. */
typedef struct LockStreak {
    int64_t server_id, relation_id;
    double cancelled, skipped, missed;
    double length; /* NaN if the log lacks the times to tell */
    double first_us, last_us;
    bool ended; /* a run has finished since */
} LockStreak;

typedef struct TableLog {
    LIST(RunSums) sums; /* whatever --table says; all else is only for tables in view */
    LIST(Run) notable;  /* its vacuums with one of the rarer traits, in order of time */
    LIST(KeepingRun) keeping;
    LIST(LoggedIndex) indexes;
    LIST(LockStreak) lock_streaks;
    const Run *last_vacuum;       /* may be NULL */
    double vacuums;               /* VACUUM FULL too */
    double vacuum_us, analyze_us; /* when the latest of each ended */
    double peak_tuples_per_page;  /* the fullest that its pages are known to have been */
    bool just_rewritten;          /* VACUUM FULL came after its last vacuum */
} TableLog;

typedef enum ComplaintKind {
    COMPLAINT_WRAPAROUND,
    COMPLAINT_OLD_CUTOFF,
    COMPLAINT_FAILED,
    COMPLAINT_TERMINATED,
    COMPLAINT_WORKER_FAILED,
    COMPLAINT_TRUNCATE_BLOCKED,
    COMPLAINT_WARNING,
    COMPLAINT_FAILSAFE,
    COMPLAINT_KINDS,
} ComplaintKind;

/* A warning or an error of the server. docs/views.md says what each kind has in its members. */
typedef struct Complaint {
    int64_t id, server_id, relation_id, pid;
    ComplaintKind kind;
    double logged_us, amount;
    const char *name, *value, *severity, *database_name, *message;
} Complaint;

typedef LIST(Complaint) Complaints;

/* What autovacuum's budget rests on. From BUDGET_FLOOR on, the log disproves the assumed one. */
typedef enum BudgetSource {
    BUDGET_GIVEN,
    BUDGET_ASSUMED,
    BUDGET_FLOOR,       /* it is at least this */
    BUDGET_DELAY_TIME,  /* from logged sleep */
    BUDGET_OLD_DEFAULT, /* the runs keep to the 20 ms delay of 11 and older */
    BUDGET_STEADY_RATE, /* they keep to some other pace */
} BudgetSource;

const char *budget_source_name(BudgetSource source);
const char *budget_kind_name(BudgetKind kind);

#define SATURATED_SHARE 0.5 /* of the time with no worker free: more is saturation */

/* Autovacuum over the period, on all tables. schemas/scope/load.sql explains the members. */
typedef struct Load {
    BudgetSource budget_source;
    double budget_per_s, assumed_per_s;
    double auto_limit, auto_delay_ms, max_workers;
    bool budget_assumed, manual_assumed, workers_assumed, workers_disproved;
    double min_duration_ms; /* log_autovacuum_min_duration, unless it is only assumed */
    double first_us, last_us, span_s;
    double worker_s, peak_workers, active_s, active_ratio;
    double changed_us; /* the last change of the cost settings or the workers */
    double recent_s, recent_worker_s, recent_saturated_s, recent_budget_s; /* since then */

    /* Set by load_judge. */
    bool saturated; /* since that change, the workers were used up */
    bool behind;    /* the workers or the budget were */
    bool overspent; /* the workers spent more than the budget can explain */
} Load;
