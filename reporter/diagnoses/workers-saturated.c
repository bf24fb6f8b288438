/* Every worker is busy for much of the time. More workers alone would split the same budget. */
#include "advise/planner.h"

#define GROWTH 2
/* For a naptime, but within these. */
#define LEAST_S 3
#define ENOUGH_S 60

enum {
    BUSY_IN_LOG,
    BUSY_IN_POLLS,
    ALL_IN_LONG_RUNS
};

static const char *const reasons[] = {[BUSY_IN_LOG] = "busy-in-log",
                                      [BUSY_IN_POLLS] = "busy-in-polls",
                                      [ALL_IN_LONG_RUNS] = "all-in-long-runs"};

static void add(Findings *findings, int rule, double saturated_s, double span_s,
                double busy_workers, double waiting)
{
    const ServerState *server = findings->server;
    const Load *load = &server->load;
    bool needs_restart =
        server->oldest_major < FIRST_MAX_WORKERS_RELOADS ||
        GROWTH * load->max_workers > server_setting(server, GUC_AUTOVACUUM_WORKER_SLOTS);
    Finding *finding = finding_add(
        findings,
        (Finding){rule, SEVERITY_WARNING, NULL, saturated_s, EFFECT_BEHIND,
                  .from_samples = rule != BUSY_IN_LOG},
        PARAMS(PARAM("max_workers", load->max_workers),
               PARAM("workers_assumed", load->workers_assumed), PARAM("saturated_s", saturated_s),
               PARAM("span_s", span_s), PARAM("saturated_pct", quotient(100 * saturated_s, span_s)),
               PARAM("busy_workers", round(10 * busy_workers) / 10),
               PARAM("waiting_tables", waiting), PARAM("budget_assumed", load->budget_assumed),
               PARAM("budget_per_s", load->budget_per_s), PARAM("new_max_workers", NAN),
               PARAM("new_worker_slots", NAN), PARAM("new_cost_limit", NAN),
               PARAM("new_cost_delay_ms", NAN), PARAM("needs_restart", needs_restart)));
    if (rule == BUSY_IN_LOG)
        finding_add_figures(finding, PARAMS(PARAM("seen_in", "log")));
}

/* A few seconds of polls prove it only if every worker has been at its table for long. */
static void judge_samples(const ServerState *server, Findings *findings)
{
    const Samples *samples = server->samples;
    double waiting = 0, long_runs = 0;
    double least_s = fmax(fmin(ENOUGH_S, server_setting(server, GUC_AUTOVACUUM_NAPTIME)), LEAST_S);
    FOR_EACH_TABLE(table, server) {
        const SampledTable *sample = table->sample;
        waiting += sample && sample->due_by != NOT_DUE && sample->rules.enabled &&
                   !sample->row.locked_by && !sample->in_use;
    }
    FOR_EACH(run, samples->runs)
        long_runs += run->is_running && run->automatic > 0 && least_duration_s(run) >= least_s;
    double saturated_s = samples->saturated_share * samples->window_polled_s;
    if (workers_were_saturated(samples) && waiting > 0 &&
        !(server->load.changed_us > samples->first_us) &&
        (saturated_s >= least_s || long_runs >= server->load.max_workers))
        add(findings, saturated_s >= least_s ? BUSY_IN_POLLS : ALL_IN_LONG_RUNS, saturated_s,
            samples->window_polled_s, samples->busy_workers, waiting);
}

static void find(const ServerState *server, Findings *findings)
{
    const Load *load = &server->load;
    if (load->saturated)
        add(findings, BUSY_IN_LOG, fmin(load->recent_saturated_s, load->recent_s), load->recent_s,
            quotient(load->recent_worker_s, load->recent_s), NAN);
    if (server->samples)
        judge_samples(server, findings);
}

static void propose(const Planner *planner, FindingList findings)
{
    FOR_EACH(finding, findings) {
        const Load *load = &(*finding)->server->load;
        CostSettings budget = planner_budget(planner);
        if (!planner_raises_shared_budget(planner) && is_known(load->budget_per_s) &&
            load->budget_source != BUDGET_FLOOR && load->auto_limit < COST_LIMIT_MAX)
            budget.limit = fmin(GROWTH * load->auto_limit, COST_LIMIT_MAX);
        finding_propose_workers(*finding, GROWTH * load->max_workers);
        finding_propose_budget(*finding, NULL, budget);
    }
}

const Diagnosis workers_saturated_diagnosis = {
    "workers-saturated",   reasons,      COUNT_OF(reasons), .precedence = 7,
    .duty = DUTY_PROGRESS, .find = find, .propose = propose};
