/*
 * Vacuum spends its time asleep in the cost delay. At the default budget, a few seconds of that now
 * and then are the throttle doing its job.
 */
#include "advise/finding.h"

#include "autovacuum/defaults.h"

#define LONG_RUN_S 60
#define LEAST_S 3 /* of one run in the samples, or of all in a log */
#define PERIOD_SHARE 0.2
#define UNDER_DEFAULT 0.99
/* The sleep that a run owed over what it logged. Under the first, it had another budget. */
#define LEAST_SLEEP_FIT 0.3
/* Outside these, an assumed budget is wrong. */
#define LEAST_ASSUMED_FIT 0.6
#define MOST_ASSUMED_FIT 1.6

#define LEAST_POLLS 5
#define ASLEEP_SHARE 0.5
#define FAR_UNDER_DEFAULT 0.1
#define REGAINED_SHARE 0.5 /* of its dead rows, during a vacuum that is not gaining on them */

enum {
    LONG_RUN,
    LOW_BUDGET,
    MUCH_OF_THE_PERIOD,
    ASLEEP_FOR_LONG,
    ASLEEP_AT_LOW_BUDGET,
    NO_RULE
};

static const char *const reasons[] = {[LONG_RUN] = "long-run",
                                      [LOW_BUDGET] = "low-budget",
                                      [MUCH_OF_THE_PERIOD] = "much-of-the-period",
                                      [ASLEEP_FOR_LONG] = "asleep-for-long",
                                      [ASLEEP_AT_LOW_BUDGET] = "asleep-at-low-budget"};

/* The budget that a vacuum of a table would have now. */
typedef struct PresentBudget {
    BudgetKind kind;
    SettingValue limit, delay;
    double per_s;
} PresentBudget;

static PresentBudget present_budget(const ServerState *server, const Table *table, bool automatic)
{
    SettingValue limit = automatic
                             ? table_setting(table->settings, GUC_AUTOVACUUM_VACUUM_COST_LIMIT)
                             : server->settings.of[GUC_VACUUM_COST_LIMIT];
    SettingValue delay = automatic
                             ? table_setting(table->settings, GUC_AUTOVACUUM_VACUUM_COST_DELAY)
                             : server->settings.of[GUC_VACUUM_COST_DELAY];
    bool is_own = !table_rules(table->settings, server->major).balanced;
    return (PresentBudget){!automatic ? BUDGET_MANUAL
                           : is_own   ? BUDGET_OWN
                                      : BUDGET_SHARED,
                           limit, delay, budget_per_s(limit.value, delay.value)};
}

static double default_per_s(int major)
{
    return budget_per_s(setting_default(guc_name(GUC_VACUUM_COST_LIMIT), major),
                        setting_default(guc_name(GUC_AUTOVACUUM_VACUUM_COST_DELAY), major));
}

/* The runs that one budget held back, and the longest of them. */
typedef struct Throttle {
    PresentBudget budget;
    const Table *table, *last_table;
    const Run *logged;
    const PolledRun *polled;
    double longest_s, runs, tables, duration_ms;
    bool does_harm; /* one of the polled runs */
} Throttle;

/* A table with a budget of its own has a Throttle of its own. */
typedef struct Throttles {
    Throttle of[BUDGET_KIND_COUNT];
} Throttles;

/* True if the run is the longest so far. */
static bool count_runs(Throttle *throttle, PresentBudget budget, const Table *table, double runs,
                       double longest_s)
{
    bool is_longest = throttle->runs == 0 || longest_s > throttle->longest_s;
    if (is_longest) {
        throttle->budget = budget;
        throttle->table = table;
        throttle->longest_s = longest_s;
    }
    throttle->runs += runs;
    throttle->tables += throttle->last_table != table;
    throttle->last_table = table;
    return is_longest;
}

/* `raised` is NaN if no setting is to be changed. */
static Finding *add(Findings *findings, Finding head, const Throttle *throttle, double per_s,
                    const char *inferred_from, CostSettings raised)
{
    const PresentBudget *budget = &throttle->budget;
    head.table = budget->kind == BUDGET_SHARED ? NULL : throttle->table;
    head.budget_kind = budget->kind;
    head.variant = (int)budget->kind;
    Finding *finding = finding_add(
        findings, head,
        PARAMS(PARAM("budget_kind", budget_kind_name(budget->kind)), PARAM("runs", throttle->runs),
               PARAM("slowest_relation", throttle->table->name.shown), PARAM("budget_per_s", per_s),
               PARAM("budget_inferred_from", inferred_from),
               PARAM("cost_limit", budget->limit.value),
               PARAM("cost_delay_ms", budget->delay.value),
               PARAM("limit_assumed", budget->limit.assumed),
               PARAM("delay_assumed", budget->delay.assumed), PARAM("new_cost_limit", raised.limit),
               PARAM("new_cost_delay_ms", raised.delay_ms), PARAM("new_budget_per_s", NAN)));
    /* A value that is not known may be another one, so it is set even if it seems to be right. */
    CostSettings changes =
        budget_changes((CostSettings){known_if(!inferred_from, budget->limit.value),
                                      known_if(!budget->delay.assumed, budget->delay.value)},
                       raised);
    if (budget->kind != BUDGET_MANUAL) {
        finding_propose_budget(finding, head.table, budget->kind == BUDGET_OWN ? raised : changes);
    } else if (is_known(raised.limit)) {
        if (raised.limit > budget->limit.value)
            LIST_ADD(finding->proposals) =
                (Proposal){{GUC_VACUUM_COST_LIMIT, NULL, raised.limit, .of_session = true},
                           RAISE,
                           "new_cost_limit",
                           false};
        LIST_ADD(finding->proposals) =
            (Proposal){{GUC_VACUUM_COST_DELAY, NULL, raised.delay_ms, .of_session = true},
                       LOWER,
                       "new_cost_delay_ms",
                       false};
    }
    return finding;
}

/* A logged delay time, or the log as a whole, can prove an assumed budget wrong. */
static BudgetSource source_of_budget(const Throttle *throttle, const Load *load)
{
    const PresentBudget *budget = &throttle->budget;
    const Run *run = throttle->logged;
    double fit = quotient(run->owed_ms, run->delay_ms);
    if (!(budget->limit.assumed || budget->delay.assumed) || run->budget_per_s > budget->per_s)
        return BUDGET_GIVEN;
    if (is_known(run->delay_ms))
        return fit >= LEAST_ASSUMED_FIT && fit <= MOST_ASSUMED_FIT ? BUDGET_ASSUMED
                                                                   : BUDGET_DELAY_TIME;
    return budget->kind == BUDGET_SHARED && load->budget_source > BUDGET_FLOOR ? load->budget_source
                                                                               : BUDGET_ASSUMED;
}

static int rule_of_log(const Throttle *throttle, double per_s, const ServerState *server)
{
    double least_s = fmax(LEAST_S, PERIOD_SHARE * server->load.span_s);
    return !is_known(per_s)                                              ? NO_RULE
           : throttle->longest_s >= LONG_RUN_S                           ? LONG_RUN
           : per_s < UNDER_DEFAULT * default_per_s(server->oldest_major) ? LOW_BUDGET
           : throttle->duration_ms >= 1000 * least_s                     ? MUCH_OF_THE_PERIOD
                                                                         : NO_RULE;
}

static void judge_logged(const ServerState *server, const Throttle *throttle, Findings *findings)
{
    const PresentBudget *budget = &throttle->budget;
    const Run *run = throttle->logged;
    if (!run || (!budget->limit.assumed && !budget->delay.assumed &&
                 run->owed_ms < LEAST_SLEEP_FIT * run->delay_ms))
        return;
    BudgetSource source = source_of_budget(throttle, &server->load);
    bool inferred = source > BUDGET_FLOOR, sleep_estimated = !is_known(run->delay_ms);
    double shared_cost = run->cost / known_or(run->share, 1);
    double per_s = !inferred         ? budget->per_s
                   : sleep_estimated ? server->load.budget_per_s
                                     : quotient(1000 * shared_cost, run->delay_ms);
    int rule = rule_of_log(throttle, per_s, server);
    if (rule == NO_RULE)
        return;
    double former_per_s = known_if(run->budget_per_s > budget->per_s, run->budget_per_s);
    double owed_ms = 1000 * shared_cost / known_or(former_per_s, per_s);
    double sleep_ms =
        sleep_estimated ? smaller(owed_ms, run->duration_ms - run->busy_ms) : run->sleep_ms;
    /* The simulator knows the sleep only from the log or from the stored budget. */
    Finding head = {rule, SEVERITY_WARNING, .weight = throttle->duration_ms,
                    .predicts_budget = !(sleep_estimated && inferred)};
    CostSettings raised =
        inferred ? budget_raise_from_rate(per_s, server->oldest_major)
                 : budget_raise((CostSettings){budget->limit.value, budget->delay.value},
                                server->oldest_major);
    finding_add_figures(
        add(findings, head, throttle, per_s, inferred ? budget_source_name(source) : NULL, raised),
        PARAMS(PARAM("several_runs", throttle->runs > 1), PARAM("tables", throttle->tables),
               PARAM("duration_ms", throttle->duration_ms), PARAM("longest_ms", run->duration_ms),
               PARAM("sleep_pct", 100 * sleep_ms / run->duration_ms),
               PARAM("sleep_estimated", sleep_estimated),
               PARAM("share_ratio", owed_ms / run->duration_ms),
               PARAM("former_budget_per_s", former_per_s),
               PARAM("running_vacuum_unchanged",
                     budget->kind == BUDGET_SHARED &&
                         server->oldest_major < FIRST_RUNNING_VACUUM_RELOADS)));
}

/* Only runs that had the table's present budget count, or a higher one. */
static void judge_log(const ServerState *server, Findings *findings)
{
    Throttles all = {0};
    FOR_EACH_TABLE(table, server) {
        FOR_EACH(sums, table->log.sums) {
            const Run *run = &sums->longest;
            if (sums->limited_by != LIMITED_BY_THROTTLE || !table->in_view)
                continue;
            PresentBudget now = present_budget(server, table, run->automatic);
            bool had_as_much = run->budget_per_s >= now.per_s ||
                               (!is_known(run->budget_per_s) && !is_known(now.per_s));
            if (run->budget_kind != now.kind || !had_as_much)
                continue;
            if (count_runs(&all.of[now.kind], now, table, sums->reports, run->duration_ms / 1000))
                all.of[now.kind].logged = run;
            all.of[now.kind].duration_ms += sums->total_ms;
        }
        judge_logged(server, &all.of[BUDGET_OWN], findings);
        all.of[BUDGET_OWN] = (Throttle){0};
    }
    judge_logged(server, &all.of[BUDGET_MANUAL], findings);
    judge_logged(server, &all.of[BUDGET_SHARED], findings);
}

static int rule_of_polled_run(const ServerState *server, const PolledRun *run, const Table *table,
                              const PresentBudget *budget)
{
    double least_s = least_duration_s(run);
    double changed_us = fmax(fmax(budget->limit.since_us, budget->delay.since_us), 0);
    bool counts = run->is_running || (run->automatic > 0 && run->started_us > changed_us);
    if (run->polls < LEAST_POLLS || !(run->asleep_share > ASLEEP_SHARE) || run->is_analyze ||
        !counts || (table->sample && table->sample->held_through_vacuum))
        return NO_RULE;
    return least_s >= LONG_RUN_S ? ASLEEP_FOR_LONG
           : least_s >= LEAST_S && budget->per_s < UNDER_DEFAULT * default_per_s(server->major)
               ? ASLEEP_AT_LOW_BUDGET
               : NO_RULE;
}

/* A long vacuum at a usual pace harms nobody, unless the table fills as fast as it is cleaned. */
static bool does_harm(const ServerState *server, const PolledRun *run, const Table *table,
                      const PresentBudget *budget)
{
    const SampledTable *sample = table->sample;
    double of_default = budget->per_s / default_per_s(server->major);
    double least_s = least_duration_s(run);
    if (budget->kind != BUDGET_MANUAL && of_default <= FAR_UNDER_DEFAULT && least_s >= LONG_RUN_S)
        return true;
    return sample && sample->dead_rows_harm &&
           (of_default < UNDER_DEFAULT ||
            sample->dead_per_s * least_s >= REGAINED_SHARE * sample->row.n_dead_tup);
}

static void judge_polled(const ServerState *server, const Throttle *throttle, Findings *findings)
{
    const PresentBudget *budget = &throttle->budget;
    const PolledRun *run = throttle->polled;
    if (!run)
        return;
    bool follows_reload =
        budget->kind == BUDGET_SHARED && server->major >= FIRST_RUNNING_VACUUM_RELOADS;
    /* Its settings may have been raised already, and it would not know. */
    bool may_have_former_budget = budget->kind == BUDGET_SHARED && run->is_running &&
                                  !follows_reload &&
                                  run->started_us < server->samples->latest.conf_load_us &&
                                  !(budget->per_s <= default_per_s(server->major));
    CostSettings raised = {NAN, NAN};
    if (!may_have_former_budget && is_known(budget->per_s))
        raised =
            budget_raise((CostSettings){budget->limit.value, budget->delay.value}, server->major);
    SetFor set_for =
        budget->limit.set_for == SET_FOR_ROLE || budget->delay.set_for == SET_FOR_ROLE
            ? SET_FOR_ROLE
        : budget->limit.set_for == SET_FOR_DATABASE || budget->delay.set_for == SET_FOR_DATABASE
            ? SET_FOR_DATABASE
            : SET_FOR_SERVER;
    Finding head = {rule_of_polled_run(server, run, throttle->table, budget),
                    warning_if(throttle->does_harm), .weight = throttle->longest_s,
                    .from_samples = true};
    Finding *finding = add(findings, head, throttle, budget->per_s, NULL, raised);
    /* A forced vacuum does not give way to ALTER TABLE. */
    bool option_would_wait = budget->kind == BUDGET_OWN && run->is_running && run->wraparound > 0;
    FOR_EACH(proposal, finding->proposals)
        proposal->by_hand |= option_would_wait;
    finding_add_figures(
        finding,
        PARAMS(PARAM("pid", run->pid), PARAM("is_running", run->is_running),
               PARAM("longest_ms", 1000 * run->elapsed_s), PARAM("scan_left_s", run->scan_left_s),
               PARAM("sleep_pct", 100 * run->asleep_share), PARAM("polls", run->polls),
               PARAM("set_for", set_for == SET_FOR_SERVER ? NULL : set_for_name(set_for)),
               PARAM("may_have_former_budget", may_have_former_budget),
               PARAM("option_would_wait", option_would_wait),
               PARAM("running_vacuum_unchanged", run->is_running && !follows_reload)));
}

/* Cost cannot be read live, but time asleep can. */
static void judge_samples(const ServerState *server, Findings *findings)
{
    Throttles all = {0};
    FOR_EACH(run, server->samples->runs) {
        const Table *table = server_table(server, run->relation_id);
        if (!table)
            continue;
        PresentBudget now = present_budget(server, table, run->automatic != 0);
        if (rule_of_polled_run(server, run, table, &now) == NO_RULE)
            continue;
        if (now.kind == BUDGET_OWN && all.of[BUDGET_OWN].table != table) {
            judge_polled(server, &all.of[BUDGET_OWN], findings);
            all.of[BUDGET_OWN] = (Throttle){0};
        }
        if (count_runs(&all.of[now.kind], now, table, 1, least_duration_s(run)))
            all.of[now.kind].polled = run;
        all.of[now.kind].does_harm |= does_harm(server, run, table, &now);
    }
    for (BudgetKind kind = 0; kind < BUDGET_KIND_COUNT; kind++)
        judge_polled(server, &all.of[kind], findings);
}

static void find(const ServerState *server, Findings *findings)
{
    judge_log(server, findings);
    if (server->samples)
        judge_samples(server, findings);
}

static void derive(Finding *finding)
{
    finding_set(finding, "new_budget_per_s",
                budget_per_s(finding_number(finding, "new_cost_limit"),
                             finding_number(finding, "new_cost_delay_ms")));
}

const Diagnosis throttled_diagnosis = {
    "throttled",           reasons,      COUNT_OF(reasons), .precedence = 6,
    .duty = DUTY_PROGRESS, .find = find, .derive = derive};
