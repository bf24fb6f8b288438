/*
 * Settings whose harm is sure to come, though all may be quiet now. Each rule works out what the
 * settings will do to the sampled tables, or to any server, and proposes the defaults.
 */
#include "advise/finding.h"

#include "autovacuum/defaults.h"
#include "autovacuum/memory.h"
#include "base/buffer.h"
#include "model/setting.h"

#define TIMES_SLOWER 10 /* than the default. Up to 11, the default itself was that slow */
#define SHARED_PASS_S 300
#define OWN_PASS_S 1800   /* someone has chosen that budget for this table */
#define LONGEST_SLEEP 4   /* cost delays, however much a page costs (vacuum_delay_point) */
#define HIGHEST_AGE 1.6e9 /* by default, the server calls that an emergency */
#define LONGEST_NAPTIME_S 3600
#define MANY_ROWS 100000
#define DEAD_PER_LIVE 1
#define CHANGES_PER_ROW 10
#define MOST_INDEX_PASSES 10
#define LEAST_BYTES_PER_PAGE 8 /* from 17, a page with dead rows takes at least a pointer */

static const char *const reasons[] = {"shared-budget",   "own-budget", "freeze-age",
                                      "multixact-age",   "naptime",    "vacuum-trigger",
                                      "analyze-trigger", "memory"};

/* `table` may be NULL. */
static SettingValue in_force(const ServerState *server, const Table *table, Guc setting)
{
    return table_setting(table ? table->settings : (SettingLayers){.server = &server->settings},
                         setting);
}

static double usual(const ServerState *server, Guc setting)
{
    double value = setting_default(guc_name(setting), server->major);
    return value < 0 ? usual(server, table_setting_fallback(setting)) : value;
}

/* To read and dirty one page. */
static double page_s(double limit, double delay_ms, double miss, double dirty)
{
    return fmin((miss + dirty) / limit, LONGEST_SLEEP) * delay_ms / 1000;
}

static double slow_pass_s(const ServerState *server, const Table *table, bool shared)
{
    if (table->sample->rules.balanced != shared)
        return NAN;
    double now_s = page_s(in_force(server, table, GUC_AUTOVACUUM_VACUUM_COST_LIMIT).value,
                          in_force(server, table, GUC_AUTOVACUUM_VACUUM_COST_DELAY).value,
                          in_force(server, table, GUC_VACUUM_COST_PAGE_MISS).value,
                          in_force(server, table, GUC_VACUUM_COST_PAGE_DIRTY).value);
    double usual_s =
        page_s(usual(server, GUC_AUTOVACUUM_VACUUM_COST_LIMIT),
               usual(server, GUC_AUTOVACUUM_VACUUM_COST_DELAY),
               usual(server, GUC_VACUUM_COST_PAGE_MISS), usual(server, GUC_VACUUM_COST_PAGE_DIRTY));
    return known_if(round(now_s / usual_s) > TIMES_SLOWER, now_s * table->sample->row.relpages);
}

static double shared_pass_s(const ServerState *server, const Table *table)
{
    return slow_pass_s(server, table, true);
}

static double own_pass_s(const ServerState *server, const Table *table)
{
    return slow_pass_s(server, table, false);
}

/* A table that is large, or that is written enough to become so. */
static double trigger_per_row(const SampledTable *sample, double trigger)
{
    double rows = fmax(sample->row.reltuples, sample->row.n_live_tup);
    double written = sample->row.n_tup_upd + sample->row.n_tup_del;
    return known_if(trigger >= MANY_ROWS && fmax(rows, written) >= MANY_ROWS,
                    trigger / fmax(rows, 1));
}

/* A table's own trigger may suit the way that it is used, which only its dead rows can show. */
static bool is_servers(const ServerState *server, const Table *table, Guc threshold, Guc factor)
{
    return in_force(server, table, threshold).set_for != SET_FOR_TABLE &&
           in_force(server, table, factor).set_for != SET_FOR_TABLE;
}

static double dead_per_live(const ServerState *server, const Table *table)
{
    return known_if(is_servers(server, table, GUC_AUTOVACUUM_VACUUM_THRESHOLD,
                               GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR),
                    trigger_per_row(table->sample, table->sample->dead_threshold));
}

static double changes_per_row(const ServerState *server, const Table *table)
{
    return known_if(is_servers(server, table, GUC_AUTOVACUUM_ANALYZE_THRESHOLD,
                               GUC_AUTOVACUUM_ANALYZE_SCALE_FACTOR),
                    trigger_per_row(table->sample, table->sample->analyze_threshold));
}

static double index_passes(const ServerState *server, const Table *table)
{
    const RelationSample *row = &table->sample->row;
    double dead = table->sample->dead_threshold;
    double needed_kb = known_or(memory_for_dead_items_kb(dead, server->major),
                                smaller(dead, row->relpages) * LEAST_BYTES_PER_PAGE / 1024);
    double memory_kb = in_force(server, table, GUC_AUTOVACUUM_WORK_MEM).value;
    return known_if(memory_kb < usual(server, GUC_AUTOVACUUM_WORK_MEM) && row->index_pages > 0 &&
                        row->n_tup_upd + row->n_tup_del > 0,
                    ceil(needed_kb / memory_kb));
}

#define CULPRITS(...) ((const Guc[]){__VA_ARGS__, SETTING_COUNT})
#define BUDGET                                                                                     \
    CULPRITS(GUC_AUTOVACUUM_VACUUM_COST_LIMIT, GUC_AUTOVACUUM_VACUUM_COST_DELAY,                   \
             GUC_VACUUM_COST_PAGE_MISS, GUC_VACUUM_COST_PAGE_DIRTY)

typedef struct Rule {
    const Guc *culprits;
    /* NaN where the settings are not to blame. Without it, the harm is the setting's value. */
    double (*harm_to)(const ServerState *server, const Table *table);
    const char *figure; /* the harm, which may be up to `most` */
    double most;
    Duty duty;
    bool adds_up; /* over the tables; else the worst one counts */
} Rule;

/* In the order of `reasons`. */
static const Rule rules[COUNT_OF(reasons)] = {
    {BUDGET, shared_pass_s, "pass_s", SHARED_PASS_S, DUTY_PROGRESS, .adds_up = true},
    {BUDGET, own_pass_s, "pass_s", OWN_PASS_S, .duty = DUTY_PROGRESS},
    {CULPRITS(GUC_AUTOVACUUM_FREEZE_MAX_AGE), NULL, "max_age", HIGHEST_AGE,
     .duty = DUTY_WRAPAROUND},
    {CULPRITS(GUC_AUTOVACUUM_MULTIXACT_FREEZE_MAX_AGE), NULL, "max_age", HIGHEST_AGE,
     .duty = DUTY_WRAPAROUND},
    {CULPRITS(GUC_AUTOVACUUM_NAPTIME), NULL, "naptime_s", LONGEST_NAPTIME_S, .duty = DUTY_PROGRESS},
    {CULPRITS(GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR, GUC_AUTOVACUUM_VACUUM_THRESHOLD), dead_per_live,
     "trigger_ratio", DEAD_PER_LIVE, .duty = DUTY_SPACE},
    {CULPRITS(GUC_AUTOVACUUM_ANALYZE_SCALE_FACTOR, GUC_AUTOVACUUM_ANALYZE_THRESHOLD),
     changes_per_row, "trigger_ratio", CHANGES_PER_ROW, .duty = DUTY_STATISTICS},
    {CULPRITS(GUC_AUTOVACUUM_WORK_MEM), index_passes, "index_scans", MOST_INDEX_PASSES,
     .duty = DUTY_PROGRESS},
};

typedef struct Harm {
    double size;
    const Table *worst;
} Harm;

static Harm measure(const ServerState *server, const Rule *rule)
{
    if (!rule->harm_to)
        return (Harm){server_setting(server, rule->culprits[0]), NULL};
    Harm harm = {0};
    double worst = 0;
    FOR_EACH_TABLE(table, server) {
        /* The catalogs alone are no reason: an unused server does nobody harm. */
        if (!table->sample || !table->sample->rules.enabled ||
            table->sample->row.oid < FIRST_USER_OID ||
            table->sample->row.relkind == RELKIND_PARTITIONED)
            continue;
        double size = known_or(rule->harm_to(server, table), 0);
        harm = (Harm){rule->adds_up ? harm.size + size : fmax(harm.size, size),
                      size > worst ? table : harm.worst};
        worst = fmax(worst, size);
    }
    return harm;
}

/* Whether a warning of the harm itself already changes one of these settings. */
static bool has_come(const Findings *findings, const Rule *rule, const Table *table)
{
    FOR_EACH(other, findings->earlier)
        FOR_EACH(proposal, (*other)->proposals)
            for (const Guc *culprit = rule->culprits; *culprit != SETTING_COUNT; culprit++)
                if (proposal->change.setting == *culprit && proposal->change.table == table &&
                    finding_alarms(*other))
                    return true;
    return false;
}

/* Proposes the default for each setting that is worse than that, and names it. */
static void blame(Finding *finding, const Rule *rule, const Table *worst)
{
    const ServerState *server = finding->server;
    Buffer named = {0};
    for (const Guc *culprit = rule->culprits; *culprit != SETTING_COUNT; culprit++) {
        SettingValue now = in_force(server, worst, *culprit);
        double value = usual(server, *culprit);
        bool more_is_better =
            *culprit == GUC_AUTOVACUUM_VACUUM_COST_LIMIT || *culprit == GUC_AUTOVACUUM_WORK_MEM;
        if (more_is_better ? now.value >= value : now.value <= value)
            continue;
        finding_propose(finding, more_is_better ? RAISE : LOWER, *culprit,
                        now.set_for == SET_FOR_TABLE ? worst : NULL, value, NULL);
        bool falls_back = now.set_for != SET_FOR_TABLE && server_setting(server, *culprit) < 0;
        Guc source = falls_back ? table_setting_fallback(*culprit) : *culprit;
        char *text = setting_format(setting_at(*culprit), now.value);
        buffer_printf(&named, "%s%s = %s", named.length > 0 ? " and " : "", guc_name(source), text);
        free(text);
    }
    finding_add_figures(finding, PARAMS(PARAM("settings", buffer_string(&named))));
    buffer_free(&named);
}

static void find(const ServerState *server, Findings *findings)
{
    if (server->is_trial || (server->samples && server->samples->latest.in_recovery))
        return;
    for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        Harm harm = measure(server, rule);
        const Table *table = rule->harm_to == own_pass_s ? harm.worst : NULL;
        if (!(harm.size > rule->most) || has_come(findings, rule, table))
            continue;
        Finding *finding = finding_add(
            findings,
            (Finding){(int)(rule - rules), SEVERITY_WARNING, table,
                      .weight = harm.size / rule->most, .duty = rule->duty},
            PARAMS(PARAM(rule->figure, harm.size),
                   PARAM("worst_relation", harm.worst ? harm.worst->name.shown : NULL)));
        blame(finding, rule, harm.worst);
    }
}

const Diagnosis harmful_settings_diagnosis = {"harmful-settings", reasons, COUNT_OF(reasons),
                                              .runs_last = true, .find = find};
