#include "state/loader.h"

#include "model/run_traits.h"

#define FITTING_SHARE 0.7 /* of its share of the inferred budget, for a run that keeps to it */
#define FAR_OVER_FLOOR 2

static const char *const budget_kinds[] = {"manual", "shared", "own", NULL};
static const char *const limits[] = {"",   "throttle", "overrun", "unexplained",
                                     "io", "cpu",      "mixed",   NULL};
static const char *const complaint_kinds[] = {"wraparound", "old-cutoff",    "failed",
                                              "terminated", "worker-failed", "truncate-blocked",
                                              "warning",    "failsafe",      NULL};

static const Column run_columns[] = {COLUMN(Run, id),
                                     COLUMN(Run, server_id),
                                     COLUMN(Run, relation_id),
                                     COLUMN(Run, traits),
                                     ENUM_COLUMN(Run, budget_kind, budget_kinds),
                                     ENUM_COLUMN(Run, limited_by, limits),
                                     COLUMN(Run, is_vacuum),
                                     COLUMN(Run, is_analyze),
                                     COLUMN(Run, automatic),
                                     COLUMN(Run, failsafe),
                                     COLUMN(Run, wraparound),
                                     COLUMN(Run, aggressive),
                                     COLUMN(Run, budget_assumed),
                                     COLUMN(Run, leader_only),
                                     COLUMN(Run, over_budget),
                                     COLUMN(Run, logged_us),
                                     COLUMN(Run, major_min),
                                     COLUMN(Run, block_bytes),
                                     COLUMN(Run, duration_ms),
                                     COLUMN(Run, elapsed_s),
                                     COLUMN(Run, delay_ms),
                                     COLUMN(Run, sleep_ms),
                                     COLUMN(Run, owed_ms),
                                     COLUMN(Run, busy_ms),
                                     COLUMN(Run, io_ms),
                                     COLUMN(Run, cost),
                                     COLUMN(Run, cost_per_s),
                                     COLUMN(Run, cost_ratio),
                                     COLUMN(Run, budget_per_s),
                                     COLUMN(Run, share),
                                     COLUMN(Run, index_scans),
                                     COLUMN(Run, index_pages),
                                     COLUMN(Run, pages_remain),
                                     COLUMN(Run, workers_planned),
                                     COLUMN(Run, workers_launched),
                                     COLUMN(Run, wal_fpi),
                                     COLUMN(Run, dead_work),
                                     COLUMN(Run, dead_items),
                                     COLUMN(Run, dead_item_pages_pct),
                                     COLUMN(Run, indexes_bypassed),
                                     COLUMN(Run, tuples_remain),
                                     COLUMN(Run, tuples_dead),
                                     COLUMN(Run, removable_cutoff),
                                     COLUMN(Run, new_relfrozenxid),
                                     COLUMN(Run, memory_limit_mb),
                                     COLUMN(Run, autovacuum_work_mem),
                                     COLUMN(Run, maintenance_work_mem),
                                     {0}};

const char *budget_kind_name(BudgetKind kind)
{
    return budget_kinds[kind];
}

static LimitedBy limited_by_inferred_budget(const Run *run, const Load *load)
{
    if (run->limited_by != LIMITED_BY_THROTTLE && run->limited_by != LIMITED_BY_OVERRUN &&
        run->limited_by != LIMITED_BY_UNEXPLAINED)
        return LIMITED_BY_NOTHING;
    if (load->budget_source < BUDGET_FLOOR || run->budget_kind != BUDGET_SHARED ||
        !run->budget_assumed || is_known(run->delay_ms))
        return run->limited_by;
    if (load->budget_source == BUDGET_FLOOR)
        return run->limited_by == LIMITED_BY_OVERRUN &&
                       run->cost_per_s > FAR_OVER_FLOOR * load->budget_per_s
                   ? LIMITED_BY_OVERRUN
                   : LIMITED_BY_NOTHING;
    return run->cost_per_s / known_or(run->share, 1) >= FITTING_SHARE * load->budget_per_s
               ? LIMITED_BY_THROTTLE
               : run->limited_by;
}

static int compare_relation_id(const void *id, const void *complaint)
{
    return COMPARE(*(const int64_t *)id, ((const Complaint *)complaint)->relation_id);
}

Complaints server_complaints(const ServerState *server, ComplaintKind kind, const Table *table)
{
    Complaints all = server->complaints[kind];
    int64_t id = table ? table->id : 0;
    Complaint *first = all.count > 0
                           ? bsearch(&id, all.items, all.count, sizeof *first, compare_relation_id)
                           : NULL;
    Complaints found = {0};
    while (first && first > all.items && first[-1].relation_id == id)
        first--;
    for (Complaint *at = first; at && at < all.items + all.count && at->relation_id == id; at++)
        LIST_EXTEND(found, at);
    return found;
}

void log_judge(ServerState *server)
{
    FOR_EACH_TABLE(table, server)
        FOR_EACH(sums, table->log.sums) {
            sums->limited_by = limited_by_inferred_budget(&sums->longest, &server->load);
            if (sums->limited_by == LIMITED_BY_THROTTLE && sums->futile)
                sums->limited_by = LIMITED_BY_HORIZON;
            table->log.vacuums += sums->longest.is_analyze ? 0 : sums->reports;
            server->reports += table->in_view ? sums->reports : 0;
        }
}

#define LOG_OF(loader, row) (loader_table(loader, (row)->server_id, (row)->relation_id)->log)

static void read_sums(Loader *loader)
{
    static const Column columns[] = {COLUMN(RunSums, futile),
                                     COLUMN(RunSums, removed_little),
                                     COLUMN(RunSums, reports),
                                     COLUMN(RunSums, total_cost),
                                     COLUMN(RunSums, total_ms),
                                     COLUMN(RunSums, index_scanning),
                                     COLUMN(RunSums, total_dead_work),
                                     COLUMN(RunSums, total_dead_removed),
                                     COLUMN(RunSums, total_tuples_remain),
                                     COLUMN(RunSums, first_id),
                                     COLUMN(RunSums, last_id),
                                     COLUMN(RunSums, first_us),
                                     COLUMN(RunSums, last_us),
                                     COLUMN(RunSums, first_tuples_remain),
                                     COLUMN(RunSums, last_tuples_remain),
                                     {0}};
    LOADER_READ(rows, RunSums, loader, "sums", NULL, {columns, 0},
                {run_columns, offsetof(RunSums, longest)});
    FOR_EACH(sums, rows)
        LIST_EXTEND(LOG_OF(loader, &sums->longest).sums, sums);
}

typedef struct LatestRow {
    int64_t server_id, relation_id;
    double vacuum_us, analyze_us, peak_tuples_per_page;
    bool just_rewritten;
} LatestRow;

static void read_latest(Loader *loader)
{
    static const Column columns[] = {COLUMN(LatestRow, server_id),
                                     COLUMN(LatestRow, relation_id),
                                     COLUMN(LatestRow, vacuum_us),
                                     COLUMN(LatestRow, analyze_us),
                                     COLUMN(LatestRow, peak_tuples_per_page),
                                     COLUMN(LatestRow, just_rewritten),
                                     {0}};
    static const Column index_columns[] = {COLUMN(LoggedIndex, server_id),
                                           COLUMN(LoggedIndex, relation_id),
                                           COLUMN(LoggedIndex, index_name),
                                           COLUMN(LoggedIndex, logged_us),
                                           COLUMN(LoggedIndex, block_bytes),
                                           COLUMN(LoggedIndex, pages_total),
                                           COLUMN(LoggedIndex, pages_deleted),
                                           COLUMN(LoggedIndex, table_pages),
                                           {0}};
    LOADER_READ(rows, LatestRow, loader, "latest", NULL, {columns, 0});
    FOR_EACH(row, rows) {
        TableLog *log = &LOG_OF(loader, row);
        log->vacuum_us = row->vacuum_us;
        log->analyze_us = row->analyze_us;
        log->peak_tuples_per_page = row->peak_tuples_per_page;
        log->just_rewritten = row->just_rewritten;
    }
    LOADER_READ(vacuums, Run, loader, "last_vacuums", NULL, {run_columns, 0});
    FOR_EACH(run, vacuums)
        LOG_OF(loader, run).last_vacuum = run;
    LOADER_READ(indexes, LoggedIndex, loader, "indexes", NULL, {index_columns, 0});
    FOR_EACH(index, indexes)
        LIST_EXTEND(LOG_OF(loader, index).indexes, index);
}

static void read_notable(Loader *loader)
{
    static const Column keeping_columns[] = {COLUMN(KeepingRun, id),
                                             COLUMN(KeepingRun, server_id),
                                             COLUMN(KeepingRun, relation_id),
                                             COLUMN(KeepingRun, logged_us),
                                             COLUMN(KeepingRun, duration_ms),
                                             COLUMN(KeepingRun, tuples_dead),
                                             COLUMN(KeepingRun, dead_removed),
                                             COLUMN(KeepingRun, tuples),
                                             COLUMN(KeepingRun, removable_cutoff),
                                             COLUMN(KeepingRun, cutoff_age),
                                             {0}};
    const Param *traits =
        PARAMS({"kept_dead", value_integer(TRAIT_KEPT_DEAD)},
               {"others", value_integer(TRAIT_FORCED | TRAIT_PARALLEL | TRAIT_SLOW_WORK |
                                        TRAIT_REMOVED_MUCH | TRAIT_INDEX_PASSES)});
    LOADER_READ(notable, Run, loader, "notable", traits, {run_columns, 0});
    FOR_EACH(run, notable)
        LIST_EXTEND(LOG_OF(loader, run).notable, run);
    LOADER_READ(keeping, KeepingRun, loader, "keeping", traits, {keeping_columns, 0});
    FOR_EACH(run, keeping)
        LIST_EXTEND(LOG_OF(loader, run).keeping, run);
}

static void read_trouble(Loader *loader)
{
    static const Column complaint_columns[] = {COLUMN(Complaint, id),
                                               COLUMN(Complaint, server_id),
                                               COLUMN(Complaint, relation_id),
                                               COLUMN(Complaint, pid),
                                               ENUM_COLUMN(Complaint, kind, complaint_kinds),
                                               COLUMN(Complaint, logged_us),
                                               COLUMN(Complaint, amount),
                                               COLUMN(Complaint, name),
                                               COLUMN(Complaint, value),
                                               COLUMN(Complaint, severity),
                                               COLUMN(Complaint, database_name),
                                               COLUMN(Complaint, message),
                                               {0}};
    static const Column streak_columns[] = {
        COLUMN(LockStreak, server_id), COLUMN(LockStreak, relation_id),
        COLUMN(LockStreak, cancelled), COLUMN(LockStreak, skipped),
        COLUMN(LockStreak, missed),    COLUMN(LockStreak, length),
        COLUMN(LockStreak, first_us),  COLUMN(LockStreak, last_us),
        COLUMN(LockStreak, ended),     {0}};
    LOADER_READ(complaints, Complaint, loader, "complaints", NULL, {complaint_columns, 0});
    FOR_EACH(complaint, complaints)
        LIST_EXTEND(loader_server(loader, complaint->server_id)->complaints[complaint->kind],
                    complaint);
    LOADER_READ(streaks, LockStreak, loader, "lock_streaks", NULL, {streak_columns, 0});
    FOR_EACH(streak, streaks)
        LIST_EXTEND(LOG_OF(loader, streak).lock_streaks, streak);
}

void log_read(Loader *loader)
{
    loader_use(loader, "schemas/state/log.sql");
    loader_add_tables(loader);
    read_sums(loader);
    read_latest(loader);
    read_notable(loader);
    read_trouble(loader);
    FOR_EACH(server, loader->servers)
        log_judge(server);
}
