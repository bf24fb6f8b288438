/*
 * A table has been past a trigger for longer than autovacuum should take to come. Being due is
 * normal for a naptime. A table that the horizon holds, or that is switched off, has its own
 * diagnosis.
 */
#include "advise/planner.h"

#include "state/progress.h"

#define LOCKED_S 10
/* At such a naptime, a table that is twice past its trigger need not be waited for. */
#define LONG_NAPTIME_S 600
#define JOB_VACUUMS 3 /* so many manual ones are taken for a job */
/*
 * A table so many times past its trigger, with so many rows, leaves the verdict open once so many
 * naptimes have passed without a vacuum.
 */
#define FAR_PAST 6
#define MANY_TUPLES 10000
#define MISSED_NAPTIMES 2
#define IDLE_WORKERS 0.5  /* busy on average */
#define SURE_ROUNDS 4     /* of the launcher through the databases */
#define LAUNCH_GAP_S 0.11 /* its least, between two of them */
#define WATCH_MARGIN_S 5
#define EXPLAINED_TABLES 100 /* each takes a pass over all tables */
#define SMALL_FACTOR 0.025   /* a scale factor that may itself keep the workers busy */
#define FACTOR_GROWTH 4

enum {
    LOCKED,
    LONG_NAPTIME,
    NO_FREE_WORKER,
    NOT_VISITED,
    NOT_WATCHED,
    NO_RULE
};

static const char *const reasons[] = {[LOCKED] = "locked",
                                      [LONG_NAPTIME] = "long-naptime",
                                      [NO_FREE_WORKER] = "no-free-worker",
                                      [NOT_VISITED] = "not-visited",
                                      [NOT_WATCHED] = "not-watched"};

typedef struct Wait {
    const Samples *samples;
    const SampledTable *table;
    double due_s, locked_s;
    double naptime_s, usual_s; /* how long autovacuum may take to come */
} Wait;

/* A load that builds its indexes has a lock too, so inserts get the usual time. */
static bool lock_keeps_vacuum_out(const Wait *wait)
{
    return wait->table->row.locked_by &&
           (wait->due_s >= wait->usual_s ||
            (wait->table->due_by != DUE_BY_INSERTS &&
             (wait->due_s >= LOCKED_S || !(wait->locked_s < LOCKED_S))));
}

/* Then the naptime does not matter to it, for as long as its dead rows do no harm. */
static bool is_vacuumed_by_a_job(const Wait *wait)
{
    const RelationSample *row = &wait->table->row;
    return row->vacuum_count >= JOB_VACUUMS && row->vacuum_count > row->autovacuum_count &&
           wait->samples->latest.sampled_us - row->last_vacuum_us < 1e6 * LONG_NAPTIME_S &&
           !wait->table->dead_rows_harm;
}

static bool naptime_is_too_long(const Wait *wait)
{
    return wait->naptime_s >= LONG_NAPTIME_S && wait->table->due_by == DUE_BY_DEAD_ROWS &&
           wait->table->row.n_dead_tup >= 2 * wait->table->dead_threshold &&
           !is_vacuumed_by_a_job(wait);
}

static bool is_far_past_its_trigger(const Wait *wait)
{
    const SampledTable *table = wait->table;
    double recent = wait->usual_s * known_or(table->dead_per_s + table->hot_per_s, 0);
    return table->due_by == DUE_BY_DEAD_ROWS && wait->samples->latest.sees_all_sessions &&
           wait->due_s >= MISSED_NAPTIMES * wait->naptime_s &&
           table->row.n_dead_tup - recent >= fmax(FAR_PAST * table->dead_threshold, MANY_TUPLES);
}

/*
 * The usual wait has a floor for busy workers, which an idle server with a short naptime does not
 * need.
 */
static bool idle_workers_missed_it(const Wait *wait)
{
    const Samples *samples = wait->samples;
    double round_s = fmax(wait->naptime_s, LAUNCH_GAP_S * (double)samples->databases.count);
    return samples->busy_workers < IDLE_WORKERS && !wait->table->row.locked_by &&
           wait->table->due_by == DUE_BY_DEAD_ROWS && wait->table->row.n_dead_tup >= MANY_TUPLES &&
           wait->due_s >= SURE_ROUNDS * round_s;
}

static int rule_of(const Wait *wait)
{
    bool waited_too_long = wait->due_s >= wait->usual_s || idle_workers_missed_it(wait);
    return lock_keeps_vacuum_out(wait)                                ? LOCKED
           : naptime_is_too_long(wait)                                ? LONG_NAPTIME
           : waited_too_long && workers_were_saturated(wait->samples) ? NO_FREE_WORKER
           : waited_too_long                                          ? NOT_VISITED
           : is_far_past_its_trigger(wait)                            ? NOT_WATCHED
                                                                      : NO_RULE;
}

static void add_vacuum(Finding *finding)
{
    bool is_old = is_due_by_age(finding->table->sample);
    finding_vacuum(finding, is_old ? vacuum_without_ids(finding->server) : "VACUUM", false);
}

/* The latest vacuum or analyze of any table shows where workers still get to. */
static const char *workers_reach(const ServerState *server, const Table *waiting, double due_s)
{
    double since_us =
        server->samples->latest.sampled_us - 1e6 * fmin(due_s, usual_wait_s(server)) / 2;
    bool elsewhere = false;
    FOR_EACH_TABLE(table, server) {
        const SampledTable *sample = table->sample;
        if (!sample || !(sample->in_use ||
                         fmax(sample->row.last_vacuum_us, sample->row.last_analyze_us) > since_us))
            continue;
        if (same_text(table->name.database, waiting->name.database))
            return "this database";
        elsewhere = true;
    }
    return elsewhere ? "other databases" : "nothing";
}

/* The database that gets all workers, if the launcher's finding says so already. */
static const SampledDatabase *named_by_launcher(const Findings *findings)
{
    FOR_EACH(finding, findings->earlier)
        if (finding_is_of(*finding, "launcher"))
            return preferred_database(findings->server);
    return NULL;
}

static void judge(const ServerState *server, const Table *table, const SampledDatabase *preferred,
                  Findings *findings)
{
    static const char *const causes[] = {"locked", "naptime", "workers", "unknown", "not watched"};
    const SampledTable *sample = table->sample;
    const RelationSample *row = &sample->row;
    double naptime_s = server_setting(server, GUC_AUTOVACUUM_NAPTIME);
    Wait wait = {server->samples,
                 sample,
                 table_due_s(server, table),
                 (server->samples->latest.sampled_us - row->locked_since_us) / 1e6,
                 naptime_s,
                 usual_wait_s(server)};
    int rule = rule_of(&wait);
    bool is_starved = preferred && !same_text(preferred->row.database_name, table->name.database);
    if (rule == NO_RULE || (rule != LOCKED && is_starved))
        return;
    IdKind kind = sample->due_by == DUE_BY_AGE ? ID_TRANSACTION : ID_MULTIXACT;
    Finding *finding = finding_add(
        findings,
        (Finding){rule, warning_if(rule != NOT_WATCHED), table, row->n_dead_tup,
                  rule == NOT_WATCHED ? EFFECT_UNDECIDED : EFFECT_BEHIND, .from_samples = true,
                  .table_is_locked = rule == LOCKED,
                  .waste_bytes = known_if(sample->due_by == DUE_BY_DEAD_ROWS, sample->dead_bytes),
                  .lasted_s = known_if(rule == LOCKED, wait.locked_s),
                  .predicts_table = rule == LONG_NAPTIME || rule == NO_FREE_WORKER},
        PARAMS(PARAM("cause", causes[rule]), PARAM("due_by", due_by_name(sample->due_by)),
               PARAM("due_s", known_if(wait.due_s >= 1, wait.due_s)),
               PARAM("dead_tuples", row->n_dead_tup),
               PARAM("dead_threshold", round(sample->dead_threshold)),
               PARAM("inserted_tuples", row->n_ins_since_vacuum),
               PARAM("insert_threshold", round(sample->insert_threshold)),
               PARAM("age", table_age(sample, kind)),
               PARAM("freeze_max_age", sample->rules.freeze[kind].max_age),
               PARAM("last_vacuum_at", UTC(row->last_vacuum_us)),
               PARAM("locked_by", row->locked_by), PARAM("locked_s", wait.locked_s),
               PARAM("workers_reach", rule == NOT_VISITED && findings->list.count < EXPLAINED_TABLES
                                          ? workers_reach(server, table, wait.due_s)
                                          : NULL),
               PARAM("launcher_pid", known_if(wait.samples->latest.launcher_pid > 0,
                                              wait.samples->latest.launcher_pid)),
               PARAM("naptime_s", naptime_s), PARAM("watch_s", ceil(wait.usual_s) + WATCH_MARGIN_S),
               PARAM("new_naptime_s", NAN), PARAM("new_scale_factor", NAN),
               PARAM("new_cost_limit", NAN), PARAM("new_cost_delay_ms", NAN),
               PARAM("new_max_workers", NAN), PARAM("new_worker_slots", NAN),
               PARAM("workers_need_restart", server->major < FIRST_MAX_WORKERS_RELOADS),
               PARAM("simulated", false), PARAM("predicted_vacuums_per_hour", NAN),
               PARAM("predicted_peak_dead_tuples", NAN)));
    if (rule == LOCKED && same_text(row->locked_by, "prepared"))
        finding_sql(finding, false, "SELECT * FROM pg_prepared_xacts;");
    else if (rule == LOCKED)
        finding_sql(finding, false,
                    "SELECT state, xact_start, query FROM pg_stat_activity WHERE pid = %lld;",
                    strtoll(row->locked_by, NULL, 10));
    else if (rule == NOT_VISITED)
        add_vacuum(finding);
}

static void find(const ServerState *server, Findings *findings)
{
    const SampledDatabase *preferred = named_by_launcher(findings);
    FOR_EACH_TABLE(table, server)
        if (table->sample && table_awaits_vacuum(table->sample))
            judge(server, table, preferred, findings);
}

/*
 * Settings for the whole server, and what the simulator makes of them for the waiting tables. NaN
 * stays as it is.
 */
typedef struct Option {
    double naptime_s, scale_factor;
    CostSettings budget;
    double workers;
    double tables, peak, triggers; /* those with a prediction, and their sums */
} Option;

typedef LIST(Option) Options;

static void propose_option(Finding *finding, const Option *option)
{
    finding_propose(finding, LOWER, GUC_AUTOVACUUM_NAPTIME, NULL, option->naptime_s,
                    "new_naptime_s");
    finding_propose(finding, RAISE, GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR, NULL, option->scale_factor,
                    "new_scale_factor");
    finding_propose_budget(finding, NULL, option->budget);
    finding_propose_workers(finding, option->workers);
}

/*
 * From the smallest change to the largest. Each has what the plan already does about workers and
 * budget.
 */
static Options list_options(const Planner *planner, const ServerState *server, int rule)
{
    const Load *load = &server->load;
    Options options = {0};
    if (rule == LONG_NAPTIME) {
        for (int naptime_s = 60; naptime_s >= 15; naptime_s /= 2)
            LIST_ADD(options) = (Option){naptime_s, NAN, {NAN, NAN}, .workers = NAN};
        return options;
    }
    CostSettings planned = planner_budget(planner), now = {load->auto_limit, load->auto_delay_ms};
    CostSettings raised = budget_changes(now, budget_raise(now, server->major));
    bool may_raise_budget =
        load->auto_delay_ms > 0 && (raised.limit > known_or(planned.limit, 0) ||
                                    raised.delay_ms < known_or(planned.delay_ms, INFINITY));
    raised =
        (CostSettings){fmax(raised.limit, planned.limit), fmin(raised.delay_ms, planned.delay_ms)};
    double workers = planner_value(planner, GUC_AUTOVACUUM_MAX_WORKERS),
           factor = server_setting(server, GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR);
    LIST_ADD(options) = (Option){NAN, NAN, planned, .workers = workers};
    if (factor > 0 && factor <= SMALL_FACTOR)
        LIST_ADD(options) = (Option){NAN, FACTOR_GROWTH * factor, planned, .workers = workers};
    if (may_raise_budget)
        LIST_ADD(options) = (Option){NAN, NAN, raised, .workers = workers};
    if (!is_known(workers))
        LIST_ADD(options) = (Option){NAN, NAN, planned, .workers = 2 * load->max_workers};
    if (!is_known(workers) && may_raise_budget)
        LIST_ADD(options) = (Option){NAN, NAN, raised, .workers = 2 * load->max_workers};
    return options;
}

static void simulate_option(const Planner *planner, FindingList findings, int rule, Option *option)
{
    Finding trial = {.server = findings.items[0]->server};
    ChangeList changes = {0};
    propose_option(&trial, option);
    FOR_EACH(proposal, trial.proposals)
        LIST_ADD(changes) = proposal->change;
    Simulation *simulation = planner_try(planner, changes.items, changes.count);
    FOR_EACH(finding, findings) {
        const TablePrediction *prediction =
            (*finding)->rule == rule ? simulation_of_table(simulation, (*finding)->table) : NULL;
        if (prediction && is_known(prediction->peak_dead_tuples.likely)) {
            option->tables++;
            option->peak += prediction->peak_dead_tuples.likely;
            option->triggers += (*finding)->table->sample->dead_threshold;
        }
    }
    simulation_free(simulation);
    free(changes.items);
    free(trial.proposals.items);
}

/*
 * The smallest change that is about as good as the best, among those with predictions for the most
 * tables.
 */
static const Option *choose_option(Options options, int rule)
{
    const Option *best = options.items;
    FOR_EACH(option, options)
        if (option->tables > best->tables ||
            (option->tables == best->tables && option->peak < best->peak))
            best = option;
    FOR_EACH(option, options)
        if (option->tables == best->tables &&
            option->peak <=
                fmax(NEAR_LOWEST * best->peak, rule == LONG_NAPTIME ? 2 * option->triggers : 0))
            return option;
    return best;
}

/* A server gets one remedy for each cause. */
static void propose_for_rule(const Planner *planner, FindingList findings, int rule)
{
    bool any = false;
    FOR_EACH(finding, findings)
        any |= (*finding)->rule == rule;
    if (!any)
        return;
    Options options = list_options(planner, findings.items[0]->server, rule);
    FOR_EACH(option, options)
        simulate_option(planner, findings, rule, option);
    const Option *chosen = choose_option(options, rule);
    FOR_EACH(finding, findings)
        if ((*finding)->rule == rule) {
            finding_set(*finding, "simulated", chosen->tables > 0);
            propose_option(*finding, chosen);
            if ((*finding)->proposals.count == 0)
                add_vacuum(*finding);
        }
    free(options.items);
}

static void propose(const Planner *planner, FindingList findings)
{
    propose_for_rule(planner, findings, LONG_NAPTIME);
    propose_for_rule(planner, findings, NO_FREE_WORKER);
}

const Diagnosis overdue_diagnosis = {
    "overdue",    reasons,           COUNT_OF(reasons), .precedence = 8, .duty = DUTY_PROGRESS,
    .find = find, .propose = propose};
