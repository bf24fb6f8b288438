/* What the log leaves out, or shows to be wrongly assumed. It limits what the rest can say. */
#include "advise/finding.h"

#define SHORT_RUN_S 0.1        /* a server that logs every run soon logs one that is shorter */
#define UNEXPLAINED_SHARE 0.25 /* of vacuum's time */

enum {
    LOGGING_OFF,
    SHORT_RUNS_HIDDEN,
    NO_SHORT_RUNS,
    NO_REPORTS,
    ANALYZES_HIDDEN,
    OTHER_BUDGET,
    UNEXPLAINED_TIME,
    MORE_WORKERS,
    NO_TIMES
};

static const char *const reasons[] = {[LOGGING_OFF] = "logging-off",
                                      [SHORT_RUNS_HIDDEN] = "short-runs-hidden",
                                      [NO_SHORT_RUNS] = "no-short-runs",
                                      [NO_REPORTS] = "no-reports",
                                      [ANALYZES_HIDDEN] = "analyzes-hidden",
                                      [OTHER_BUDGET] = "other-budget",
                                      [UNEXPLAINED_TIME] = "unexplained-time",
                                      [MORE_WORKERS] = "more-workers",
                                      [NO_TIMES] = "no-times"};

typedef struct Coverage {
    double automatic, analyzes, duration_ms;
    double unexplained, unexplained_ms, unexplained_cost;
    double shortest_s; /* of the automatic runs, if none is short */
} Coverage;

static Coverage coverage_of(const ServerState *server)
{
    static const Question shortest_run = {
        "shortest_run",
        "SELECT (SELECT min(elapsed_s) FROM report WHERE server_id = :server AND automatic)"
        " WHERE NOT EXISTS (SELECT * FROM report WHERE server_id = :server AND automatic AND "
        "elapsed_s < :short_s)"};
    Coverage all = {.unexplained_cost = NAN, .shortest_s = NAN};
    FOR_EACH_TABLE(table, server)
        FOR_EACH(sums, table->log.sums) {
            if (!table->in_view)
                break;
            all.automatic += sums->longest.automatic ? sums->reports : 0;
            all.analyzes += sums->longest.automatic && sums->longest.is_analyze ? sums->reports : 0;
            all.duration_ms += known_or(sums->total_ms, 0);
            /* A blocked truncation waits five seconds for its lock. */
            if (sums->limited_by == LIMITED_BY_UNEXPLAINED &&
                server_complaints(server, COMPLAINT_TRUNCATE_BLOCKED, table).count == 0) {
                all.unexplained += sums->reports;
                all.unexplained_ms += sums->total_ms;
                all.unexplained_cost = sum_known(all.unexplained_cost, sums->total_cost);
            }
        }
    if (!is_known(server->load.min_duration_ms) && all.automatic > 0)
        all.shortest_s =
            server_ask(server, &shortest_run, PARAMS(PARAM("short_s", SHORT_RUN_S))).at[0];
    return all;
}

static Finding *add(Findings *findings, int rule, double weight, VerdictEffect effect,
                    const Param *figures)
{
    return finding_add(findings, (Finding){rule, SEVERITY_INFO, .weight = weight, .effect = effect},
                       figures);
}

static void judge_missing_vacuums(const ServerState *server, const Coverage *all,
                                  Findings *findings)
{
    double min_duration_ms = server->load.min_duration_ms;
    int rule = !server->is_trial && min_duration_ms < 0   ? LOGGING_OFF
               : !server->is_trial && min_duration_ms > 0 ? SHORT_RUNS_HIDDEN
               : is_known(all->shortest_s)                ? NO_SHORT_RUNS
                                                          : NO_REPORTS;
    if (rule == NO_REPORTS &&
        (server->reports > 0 || is_known(min_duration_ms) || server->filter.table_filter))
        return;
    bool analyze_logged_apart = guc_exists(GUC_LOG_AUTOANALYZE_MIN_DURATION, server->oldest_major);
    Finding *finding =
        add(findings, rule, 2, EFFECT_MISSING_VACUUMS,
            PARAMS(PARAM("cause", "min_duration"), PARAM("min_duration_ms", min_duration_ms),
                   PARAM("logging_off", known_if(is_known(min_duration_ms), min_duration_ms < 0)),
                   PARAM("automatic_runs", known_if(server->reports > 0, all->automatic)),
                   PARAM("shortest_s", all->shortest_s),
                   PARAM("analyze_logged_apart", analyze_logged_apart)));
    finding_propose(finding, REPLACE, GUC_LOG_AUTOVACUUM_MIN_DURATION, NULL, 0, NULL);
    if (analyze_logged_apart)
        finding_propose(finding, REPLACE, GUC_LOG_AUTOANALYZE_MIN_DURATION, NULL, 0, NULL);
}

static void judge_missing_analyzes(const ServerState *server, const Coverage *all,
                                   Findings *findings)
{
    SettingValue setting = server->settings.of[GUC_LOG_AUTOANALYZE_MIN_DURATION];
    bool logs_all_vacuums =
        known_or(server->load.min_duration_ms, 0) == 0 && !is_known(all->shortest_s);
    if (!guc_exists(GUC_LOG_AUTOANALYZE_MIN_DURATION, server->oldest_major) || server->is_trial ||
        known_or(setting.value, 0) == 0 || (setting.assumed && all->analyzes > 0) ||
        !logs_all_vacuums || all->automatic == 0)
        return;
    Finding *finding =
        add(findings, ANALYZES_HIDDEN, 2, EFFECT_MISSING_ANALYZES,
            PARAMS(PARAM("cause", "analyze_min_duration"), PARAM("min_duration_ms", setting.value),
                   PARAM("min_duration_assumed", setting.assumed)));
    finding_propose(finding, REPLACE, GUC_LOG_AUTOANALYZE_MIN_DURATION, NULL, 0, NULL);
}

static void judge_unexplained_time(const ServerState *server, const Coverage *all,
                                   Findings *findings)
{
    if (all->unexplained_ms <= UNEXPLAINED_SHARE * all->duration_ms)
        return;
    bool can_time_sleep = guc_exists(GUC_TRACK_COST_DELAY_TIMING, server->oldest_major);
    Finding *finding =
        add(findings, UNEXPLAINED_TIME, 3, EFFECT_UNEXPLAINED,
            PARAMS(PARAM("cause", "unexplained"), PARAM("runs", all->unexplained),
                   PARAM("duration_ms", all->unexplained_ms),
                   PARAM("cost_per_s", 1000 * all->unexplained_cost / all->unexplained_ms),
                   PARAM("budget_assumed", server->load.budget_assumed),
                   PARAM("can_time_sleep", can_time_sleep)));
    finding_propose(finding, REPLACE, GUC_TRACK_IO_TIMING, NULL, 1, NULL);
    if (can_time_sleep)
        finding_propose(finding, REPLACE, GUC_TRACK_COST_DELAY_TIMING, NULL, 1, NULL);
}

static void judge_assumptions(const Load *load, Findings *findings)
{
    if (load->budget_source >= BUDGET_FLOOR)
        finding_sql(add(findings, OTHER_BUDGET, 2, EFFECT_NONE,
                        PARAMS(PARAM("cause", "budget"), PARAM("budget_per_s", load->budget_per_s),
                               PARAM("assumed_budget_per_s", load->assumed_per_s),
                               PARAM("budget_is_floor", load->budget_source == BUDGET_FLOOR))),
                    false,
                    "SELECT name, setting FROM pg_settings WHERE name LIKE '%%vacuum_cost%%';");
    if (load->workers_disproved)
        finding_sql(add(findings, MORE_WORKERS, 1, EFFECT_NONE,
                        PARAMS(PARAM("cause", "workers"), PARAM("peak_workers", load->peak_workers),
                               PARAM("max_workers", load->max_workers))),
                    false, "SHOW autovacuum_max_workers;");
}

static void judge_times(const ServerState *server, Findings *findings)
{
    /* They are over once a later report has a time. */
    static const Question untimed_runs = {
        "untimed_runs",
        "SELECT count(*) FROM report WHERE server_id = :server AND logged_us IS NULL AND automatic"
        " HAVING max(id) > coalesce((SELECT id FROM report WHERE server_id = :server"
        "  AND logged_us NOT NULL ORDER BY logged_us DESC LIMIT 1), 0)"};
    double runs = server_ask(server, &untimed_runs, NULL).at[0];
    if (!(runs > 0))
        return;
    Finding *finding = add(findings, NO_TIMES, 1, EFFECT_NONE,
                           PARAMS(PARAM("cause", "untimed"), PARAM("runs", runs)));
    finding_sql(finding, false, "SHOW log_line_prefix;");
    finding_assign(finding, "log_line_prefix", "'%m [%p] THE PRESENT VALUE'", true);
}

static void find(const ServerState *server, Findings *findings)
{
    /* Whoever only samples a server needs no log. */
    if (server->reports == 0 && server_was_sampled(server))
        return;
    Coverage all = coverage_of(server);
    judge_missing_vacuums(server, &all, findings);
    judge_missing_analyzes(server, &all, findings);
    judge_unexplained_time(server, &all, findings);
    judge_assumptions(&server->load, findings);
    judge_times(server, findings);
}

const Diagnosis incomplete_log_diagnosis = {"incomplete-log", reasons, COUNT_OF(reasons),
                                            .find = find};
