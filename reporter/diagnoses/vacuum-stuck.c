/* A vacuum or an analyze that neither advances nor sleeps for its cost delay. */
#include "advise/finding.h"

#include "state/progress.h"

/* It must stand still for this share of a sample's polls, within these bounds. */
#define STILL_SHARE 0.75
#define LEAST_STILL_S 2 /* no sleep is longer than four times a delay of 100 ms */
#define ENOUGH_STILL_S 30
#define LEAST_LOCK_WAIT_S 3
#define STORAGE_STALL_S 10 /* a healthy disk may keep a writer waiting for seconds */
#define AT_WORK_S 120      /* a statement may keep a vacuum waiting for so long */
#define BETWEEN_TABLES_S 60
/* For the longest that a whole vacuum can take. */
#define SLOWEST_PAGE_S 0.005
#define INDEX_GROWTH 4   /* times the larger of the heap and the indexes as last measured */
#define STATISTICS_S 300 /* computing them takes a time that the table's size does not bound */

enum {
    PIN,
    LOCK,
    OTHER_WAIT,
    STANDS_STILL,
    NOT_TRACKED,
    NO_RULE
};

static const char *const reasons[] = {[PIN] = "waits-for-pin",
                                      [LOCK] = "waits-for-lock",
                                      [OTHER_WAIT] = "other-wait",
                                      [STANDS_STILL] = "stands-still",
                                      [NOT_TRACKED] = "not-tracked"};

static bool is_one_of(const char *text, const char *const *texts)
{
    while (*texts && !same_text(text, *texts))
        texts++;
    return *texts != NULL;
}

#define IS_ONE_OF(text, ...) is_one_of(text, (const char *const[]){__VA_ARGS__, NULL})

static bool waits_for_pin(const char *event)
{
    return IS_ONE_OF(event, "BufferPin", "BufferCleanup");
}

static bool waits_for_storage(const PolledRun *run)
{
    return IS_ONE_OF(run->wait_type, "IO", "LWLock", "Buffer");
}

/* A vacuum at work may be found in one of these at every poll. */
static bool wait_is_part_of_work(const PolledRun *run)
{
    return !run->wait_event || waits_for_storage(run) ||
           IS_ONE_OF(run->wait_event, "VacuumDelay", "VacuumTruncate", "ParallelFinish", "BufferIO",
                     "BufferIo");
}

/* If it dirtied every page of the table and its indexes, on a slow disk, with all workers busy. */
static double longest_run_s(const ServerState *server, const SampledTable *table,
                            const PolledRun *run)
{
    double index_pages = INDEX_GROWTH * fmax(table->row.index_pages, run->heap_blks_total);
    double pages = run->is_analyze
                       ? run->heap_blks_total
                       : 2 * run->heap_blks_total + (run->index_vacuum_count + 1) * index_pages;
    double cost = server_setting(server, GUC_VACUUM_COST_PAGE_MISS) +
                  server_setting(server, GUC_VACUUM_COST_PAGE_DIRTY);
    double sharers = table->rules.balanced ? server_setting(server, GUC_AUTOVACUUM_MAX_WORKERS) : 1;
    return (run->is_analyze ? STATISTICS_S : STORAGE_STALL_S) +
           pages * (SLOWEST_PAGE_S + known_or(cost * sharers / table->rules.budget_per_s, 0));
}

/*
 * Only some phases count each page. In the others nothing tells work from a stopped process, until
 * the run has taken longer than it possibly could. A manual one's budget is unknown, and its start
 * may be that of an earlier table.
 */
static bool stands_still(const ServerState *server, const Table *table, const PolledRun *run)
{
    if (IS_ONE_OF(run->phase, "scanning heap", "vacuuming heap", "acquiring sample rows"))
        return !waits_for_storage(run) || run->still_s >= STORAGE_STALL_S;
    bool is_automatic = run->automatic > 0;
    return table && table->sample &&
           (is_automatic || !IS_ONE_OF(run->wait_event, "VacuumDelay", "ParallelFinish")) &&
           (is_automatic ? run->elapsed_s : run->still_s) >
               longest_run_s(server, table->sample, run);
}

static int rule_of(const ServerState *server, const Party *vacuum, const PolledRun *run)
{
    const WaitSample *row = &vacuum->row;
    if (same_text(row->wait_type, "Lock"))
        return vacuum->waited_s >= LEAST_LOCK_WAIT_S &&
                       parties_of(server, vacuum, PART_HOLDER).first
                   ? LOCK
                   : NO_RULE;
    if (same_text(row->state, "disabled"))
        return waits_for_pin(row->wait_event) ? PIN : NOT_TRACKED;
    if (!run)
        return IS_ONE_OF(row->command, "autovacuum", "forced autovacuum") && !row->lock_mode &&
                       vacuum->transaction_s >= BETWEEN_TABLES_S
                   ? STANDS_STILL
                   : NO_RULE;
    double least_s =
        fmax(LEAST_STILL_S, fmin(STILL_SHARE * server->samples->latest.polled_s, ENOUGH_STILL_S));
    if (!run->phase || !(run->still_s >= least_s))
        return NO_RULE;
    return waits_for_pin(run->wait_event)                                      ? PIN
           : !wait_is_part_of_work(run)                                        ? OTHER_WAIT
           : stands_still(server, server_table(server, row->relation_id), run) ? STANDS_STILL
                                                                               : NO_RULE;
}

static void judge(const ServerState *server, const Party *vacuum, Findings *findings)
{
    static const Party nobody = {.row.pid = NAN, .transaction_s = NAN};
    const PolledRun *run = run_of(server, vacuum);
    int rule = rule_of(server, vacuum, run);
    if (rule == NO_RULE || (rule == NOT_TRACKED && findings->list.count > 0))
        return;
    Parties others = parties_of(server, vacuum, rule == PIN ? PART_READER : PART_HOLDER);
    const Party *other = others.first ? others.first : &nobody;
    bool passes = same_text(other->row.state, "active") && other->transaction_s < AT_WORK_S;
    double still_s = rule == LOCK ? vacuum->waited_s : run ? run->still_s : vacuum->transaction_s;
    Finding *finding = finding_add(
        findings,
        (Finding){rule, warning_if(rule != NOT_TRACKED && !passes),
                  server_table(server, vacuum->row.relation_id), still_s,
                  rule == NOT_TRACKED ? EFFECT_NOT_JUDGED : EFFECT_NONE, .from_samples = true,
                  .table_is_locked = rule != NOT_TRACKED,
                  .lasted_s = known_if(rule == LOCK, still_s)},
        PARAMS(PARAM("vacuum_pid", vacuum->row.pid), PARAM("command", vacuum->row.command),
               PARAM("database", vacuum->row.database_name),
               PARAM("phase", run ? run->phase : NULL), PARAM("elapsed_s", vacuum->transaction_s),
               PARAM("still_s", still_s),
               PARAM("wait_event", run ? run->wait_event : vacuum->row.wait_event),
               PARAM("lock_mode", vacuum->row.lock_mode), PARAM("prepared", other->row.pid == 0),
               PARAM("pid", other->row.pid), PARAM("role", other->row.role_name),
               PARAM("application", other->row.application_name), PARAM("state", other->row.state),
               PARAM("transaction_s", other->transaction_s),
               PARAM("pids", others.count > 1 ? others.pids : NULL)));
    if (other->row.pid == 0) {
        finding_sql(finding, false, "SELECT * FROM pg_prepared_xacts;");
    } else if (others.first) {
        finding_sql(finding, false,
                    "SELECT pid, state, xact_start, query FROM pg_stat_activity WHERE pid IN (%s);",
                    others.pids);
        finding_sql(finding, true, "SELECT pg_terminate_backend(%.0f);", other->row.pid);
    } else if (rule != NOT_TRACKED) {
        finding_sql(finding, true, "SELECT pg_cancel_backend(%.0f);", vacuum->row.pid);
    }
}

static void find(const ServerState *server, Findings *findings)
{
    if (server->samples)
        FOR_EACH(party, server->samples->parties)
            if (party->part == PART_VACUUM)
                judge(server, party, findings);
}

const Diagnosis vacuum_stuck_diagnosis = {"vacuum-stuck",        reasons,
                                          COUNT_OF(reasons),     .precedence = 1,
                                          .duty = DUTY_PROGRESS, .leaves_work_undone = true,
                                          .find = find};
