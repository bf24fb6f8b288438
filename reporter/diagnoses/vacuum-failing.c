/*
 * Vacuums or analyzes end in an error, or workers do not start. Only failures with no finished run
 * after them are still trouble.
 */
#include "advise/finding.h"

#include "state/progress.h"

#define REPEATED 3
#define QUIET_NAPTIMES 3 /* without a failed start, to call that over */
/* A busy collector misses a request now and then. So many within that time are an outage. */
#define STALE_READS 10
#define STALE_READS_S 1800

enum {
    RUNS_FAIL,
    RUNS_ARE_ENDED,
    OUT_OF_MEMORY,
    WORKERS_FAIL,
    DAMAGED_ROWS,
    STALE_COUNTS,
    NO_PRIVILEGE,
    OTHER_WARNINGS
};

static const char *const reasons[] = {
    [RUNS_FAIL] = "runs-fail",         [RUNS_ARE_ENDED] = "runs-are-ended",
    [OUT_OF_MEMORY] = "out-of-memory", [WORKERS_FAIL] = "workers-fail",
    [DAMAGED_ROWS] = "damaged-rows",   [STALE_COUNTS] = "stale-counts",
    [NO_PRIVILEGE] = "no-privilege",   [OTHER_WARNINGS] = "other-warnings"};

/* Complaints of one kind. */
typedef struct Failures {
    double count, open; /* the second have no finished run after them */
    double first_us, last_us;
    const Complaint *last;
    bool automatic;
} Failures;

#define NO_FAILURES ((Failures){.first_us = NAN, .last_us = NAN})

static void count(Failures *all, const Complaint *complaint, double finished_us)
{
    all->count++;
    all->open += !(finished_us > complaint->logged_us);
    all->first_us = fmin(all->first_us, complaint->logged_us);
    all->last_us = fmax(all->last_us, complaint->logged_us);
    all->automatic |= same_text(complaint->value, "auto");
    if (!all->last || known_or(complaint->logged_us, (double)complaint->id) >=
                          known_or(all->last->logged_us, (double)all->last->id))
        all->last = complaint;
}

/* A translated message gets the more general advice. */
static bool says(const Complaint *complaint, const char *words)
{
    return complaint->message && strstr(complaint->message, words);
}

static int compare_moments(const void *left, const void *right)
{
    const Complaint *a = left, *b = right;
    double a_us = known_or(a->logged_us, -1), b_us = known_or(b->logged_us, -1);
    return a_us != b_us ? COMPARE(a_us, b_us) : COMPARE(a->pid, b->pid);
}

/*
 * A run that failed for want of transaction ids, at one of the `refusals`, is left to
 * wraparound-near.
 */
static void judge_runs(const Table *table, int rule, bool analyze, Complaints refusals,
                       Findings *findings)
{
    const ServerState *server = findings->server;
    Complaints complaints = server_complaints(
        server, rule == RUNS_FAIL ? COMPLAINT_FAILED : COMPLAINT_TERMINATED, table);
    Failures all = NO_FAILURES;
    FOR_EACH(complaint, complaints)
        if (same_text(complaint->name, "analyze") == analyze &&
            !(refusals.count > 0 && bsearch(complaint, refusals.items, refusals.count,
                                            sizeof *complaint, compare_moments)))
            count(&all, complaint, analyze ? table->log.analyze_us : table->log.vacuum_us);
    bool ended = all.open == 0;
    double failures = ended ? all.count : all.open;
    if (!all.last || failures < (ended || rule == RUNS_ARE_ENDED ? REPEATED : 1))
        return;
    bool quiet = all.automatic && retries_stopped(server, all.count, all.first_us, all.last_us);
    bool is_critical = all.open >= REPEATED && rule == RUNS_FAIL && !analyze && !quiet;
    bool killed = says(all.last, "terminated by signal 9");
    bool lacks_memory = killed || says(all.last, "out of memory");
    Finding *finding = finding_add(
        findings,
        (Finding){lacks_memory ? OUT_OF_MEMORY : rule,
                  is_critical ? SEVERITY_CRITICAL
                              : warning_if(!ended && (!quiet || all.open >= REPEATED)),
                  table, all.count,
                  .effect = ended || quiet ? EFFECT_OVER
                            : analyze      ? EFFECT_NONE
                                           : EFFECT_BEHIND},
        PARAMS(PARAM("cause", rule == RUNS_FAIL ? "error" : "terminated"),
               PARAM("operation", analyze ? "analyze" : "vacuum"),
               PARAM("automatic", all.automatic), PARAM("failures", failures),
               PARAM("message", all.last->message), PARAM("first_failed_at", UTC(all.first_us)),
               PARAM("last_failed_at", UTC(all.last_us)), PARAM("ended", ended),
               PARAM("retries_stopped", quiet), PARAM("killed", killed)));
    /* A run by hand could take the server down again. */
    if (lacks_memory)
        finding_sql(finding, false,
                    "SELECT name, setting, unit FROM pg_settings\n"
                    "WHERE name IN ('autovacuum_max_workers', 'autovacuum_work_mem', "
                    "'maintenance_work_mem',\n"
                    "               'default_statistics_target', 'shared_buffers');");
    else if (!ended && analyze)
        finding_command(finding, "ANALYZE (VERBOSE)", true);
    else if (!ended)
        finding_vacuum(finding, "VACUUM (VERBOSE)", true);
}

static void judge_workers(const ServerState *server, Findings *findings)
{
    static const Question last_automatic_run = {
        "last_automatic_run", "SELECT logged_us FROM report WHERE server_id = :server AND "
                              "automatic ORDER BY logged_us DESC LIMIT 1"};
    Failures all = NO_FAILURES;
    FOR_EACH(complaint, server->complaints[COMPLAINT_WORKER_FAILED])
        count(&all, complaint, NAN);
    if (!all.last)
        return;
    double later_s = (server_ask(server, &last_automatic_run, NULL).at[0] - all.last_us) / 1e6;
    bool run_since = later_s > 0,
         ended = later_s > QUIET_NAPTIMES * server_setting(server, GUC_AUTOVACUUM_NAPTIME);
    if (run_since && all.count < REPEATED)
        return;
    Finding *finding = finding_add(
        findings,
        (Finding){WORKERS_FAIL,
                  !run_since && all.count >= REPEATED ? SEVERITY_CRITICAL : warning_if(!ended),
                  NULL, all.count, .effect = ended ? EFFECT_OVER : EFFECT_BEHIND},
        PARAMS(PARAM("cause", "workers"), PARAM("failures", all.count),
               PARAM("message", all.last->message), PARAM("last_failed_at", UTC(all.last_us)),
               PARAM("ended", ended), PARAM("run_since", run_since)));
    finding_sql(
        finding, false,
        "SHOW track_counts;\nSELECT pid, backend_type, backend_start FROM pg_stat_activity\n"
        "WHERE backend_type LIKE 'autovacuum%%';");
}

/* An error among these tells of damaged transaction ids, and has no CONTEXT that names a vacuum. */
static int rule_of_warning(const Complaint *warning)
{
    if (!same_text(warning->severity, "WARNING") && !same_text(warning->severity, "LOG"))
        return DAMAGED_ROWS;
    bool is_refusal = says(warning, "permission denied to") || says(warning, "\" --- only ");
    return is_refusal                         ? NO_PRIVILEGE
           : says(warning, "stats collector") ? STALE_COUNTS
                                              : OTHER_WARNINGS;
}

static void judge_warnings(const ServerState *server, int rule, Findings *findings)
{
    Failures all = NO_FAILURES;
    bool ended_a_vacuum = false;
    FOR_EACH(complaint, server->complaints[COMPLAINT_WARNING])
        if (rule_of_warning(complaint) == rule) {
            count(&all, complaint, NAN);
            ended_a_vacuum |= same_text(complaint->value, "manual");
        }
    if (!all.last)
        return;
    double recent = 0, end_us = fmax(server->load.last_us, all.last_us);
    FOR_EACH(complaint, server->complaints[COMPLAINT_WARNING])
        recent += rule_of_warning(complaint) == rule &&
                  end_us - complaint->logged_us <= 1e6 * STALE_READS_S;
    bool harmful = rule == DAMAGED_ROWS ? all.count >= REPEATED || ended_a_vacuum
                                        : rule == STALE_COUNTS && recent >= STALE_READS;
    finding_add(findings, (Finding){rule, .severity = warning_if(harmful)},
                PARAMS(PARAM("cause", rule == DAMAGED_ROWS ? "damage" : "warning"),
                       PARAM("warnings", all.count), PARAM("message", all.last->message),
                       PARAM("last_warned_at", UTC(all.last_us))));
}

static void find(const ServerState *server, Findings *findings)
{
    Complaints refusals = {0};
    FOR_EACH(complaint, server->complaints[COMPLAINT_WRAPAROUND])
        if (same_text(complaint->value, "stopped"))
            LIST_ADD(refusals) = *complaint;
    LIST_SORT(refusals, compare_moments);
    FOR_EACH_TABLE(table, server)
        for (int rule = RUNS_FAIL; rule <= RUNS_ARE_ENDED; rule++) {
            judge_runs(table, rule, false, refusals, findings);
            judge_runs(table, rule, true, refusals, findings);
        }
    free(refusals.items);
    judge_workers(server, findings);
    for (int rule = DAMAGED_ROWS; rule <= OTHER_WARNINGS; rule++)
        judge_warnings(server, rule, findings);
}

const Diagnosis vacuum_failing_diagnosis = {"vacuum-failing",      reasons,
                                            COUNT_OF(reasons),     .precedence = 2,
                                            .duty = DUTY_PROGRESS, .find = find};
