#include "advise/verdict.h"

#include "advise/diagnose.h"
#include "model/statement.h"

#define LEAST_VACUUMS 3  /* automatic ones, and not of system catalogs */
#define LEAST_NAPTIMES 2 /* of log, unless some table was vacuumed twice */

typedef struct Evidence {
    const ServerState *server;
    const Verdict *verdict;
    double autovacuums, most_of_one_table;
} Evidence;

static bool is_stale(const Evidence *evidence)
{
    return evidence->verdict->freshness.is_stale;
}

static bool has_critical(const Evidence *evidence)
{
    return evidence->verdict->counts[SEVERITY_CRITICAL] > 0;
}

static bool has_warning(const Evidence *evidence)
{
    return evidence->verdict->counts[SEVERITY_WARNING] > 0;
}

static bool falls_behind(const Evidence *evidence)
{
    return evidence->verdict->is_behind;
}

static bool samples_cannot_tell(const Evidence *evidence)
{
    return evidence->verdict->effects[EFFECT_UNDECIDED] > 0;
}

static bool is_sampled(const Evidence *evidence)
{
    return evidence->server->samples != NULL;
}

static bool has_no_reports(const Evidence *evidence)
{
    return evidence->server->reports == 0;
}

static bool period_is_empty(const Evidence *evidence)
{
    static const Question samples_elsewhere = {
        "samples_elsewhere",
        "SELECT EXISTS (SELECT * FROM server_sample WHERE server_id = :server)"
        " AND NOT EXISTS (SELECT * FROM scope_server_samples WHERE server_id = :server)"};
    return has_no_reports(evidence) &&
           server_ask(evidence->server, &samples_elsewhere, NULL).at[0] > 0;
}

static bool log_leaves_runs_out(const Evidence *evidence)
{
    return evidence->verdict->effects[EFFECT_MISSING_VACUUMS] > 0;
}

static bool time_is_unexplained(const Evidence *evidence)
{
    return evidence->verdict->effects[EFFECT_UNEXPLAINED] > 0;
}

static bool has_no_autovacuums(const Evidence *evidence)
{
    return evidence->autovacuums == 0;
}

static bool has_no_times(const Evidence *evidence)
{
    return !is_known(evidence->server->load.last_us);
}

static bool log_is_too_short(const Evidence *evidence)
{
    double naptime_s = server_setting(evidence->server, GUC_AUTOVACUUM_NAPTIME);
    return evidence->autovacuums < LEAST_VACUUMS ||
           (evidence->most_of_one_table < 2 &&
            known_or(evidence->server->load.span_s, 0) < LEAST_NAPTIMES * naptime_s);
}

/* Trouble from before a change is not held against the server, so its absence proves nothing. */
static bool has_no_run_since_change(const Evidence *evidence)
{
    return evidence->verdict->changed_us >= evidence->server->load.last_us;
}

/* Format 1 kept no warnings or errors. */
static bool complaints_were_not_stored(const Evidence *evidence)
{
    static const Question newest_is_unchecked = {
        "newest_is_unchecked",
        "SELECT r.id <= (SELECT last_unchecked_id FROM source WHERE id = r.source_id) FROM report r"
        " WHERE r.server_id = :server AND r.logged_us <= :last_us AND r.automatic"
        " ORDER BY r.logged_us DESC, r.id DESC LIMIT 1"};
    return server_ask(evidence->server, &newest_is_unchecked,
                      PARAMS(PARAM("last_us", evidence->server->load.last_us)))
               .at[0] > 0;
}

/* The first that holds. The last always does. */
static const struct {
    const char *reason;
    Status status;
    bool (*holds)(const Evidence *evidence);
} rules[] = {
    {"stale-data", STATUS_UNKNOWN, is_stale},
    {"critical-finding", STATUS_CRITICAL, has_critical},
    {"falling-behind", STATUS_WARNING, falls_behind},
    {"warning-finding", STATUS_WARNING, has_warning},
    {"samples-cannot-tell", STATUS_UNKNOWN, samples_cannot_tell},
    {"healthy-samples", STATUS_OK, is_sampled},
    {"empty-period", STATUS_UNKNOWN, period_is_empty},
    {"no-reports", STATUS_UNKNOWN, has_no_reports},
    {"runs-left-out", STATUS_UNKNOWN, log_leaves_runs_out},
    {"unexplained-time", STATUS_UNKNOWN, time_is_unexplained},
    {"no-autovacuums", STATUS_UNKNOWN, has_no_autovacuums},
    {"no-times", STATUS_UNKNOWN, has_no_times},
    {"short-log", STATUS_UNKNOWN, log_is_too_short},
    {"no-run-since-change", STATUS_UNKNOWN, has_no_run_since_change},
    {"complaints-not-stored", STATUS_UNKNOWN, complaints_were_not_stored},
    {"healthy-log", STATUS_OK, NULL},
};

const char *verdict_reason(size_t place)
{
    return place < COUNT_OF(rules) ? rules[place].reason : NULL;
}

/* For the present, trouble that is over is only a hint. */
static Severity severity_for_verdict(const Finding *finding)
{
    return finding->server->filter.present && finding->effect == EFFECT_OVER ? SEVERITY_INFO
                                                                             : finding->severity;
}

static void count_findings(const Load *load, FindingList findings, Verdict *verdict)
{
    FOR_EACH(at, findings) {
        const Finding *finding = *at;
        Severity severity = severity_for_verdict(finding);
        verdict->counts[severity]++;
        verdict->effects[finding->effect]++;
        if (!verdict->foremost &&
            (severity != SEVERITY_INFO || finding->effect == EFFECT_UNDECIDED))
            verdict->foremost = finding;
        if (!verdict->undecided && finding->effect == EFFECT_UNDECIDED)
            verdict->undecided = finding;
        verdict->is_behind |= finding_alarms(finding) &&
                              (finding->diagnosis->leaves_work_undone ||
                               (severity == SEVERITY_CRITICAL && finding->duty == DUTY_WRAPAROUND));
    }
    if (verdict->foremost &&
        verdict->counts[SEVERITY_CRITICAL] + verdict->counts[SEVERITY_WARNING] > 0)
        verdict->is_behind |= verdict->effects[EFFECT_BEHIND] > 0 ||
                              (load->behind && verdict->foremost->effect != EFFECT_OVER);
}

static double last_change_us(const ServerState *server)
{
    double changed_us = NAN;
    for (Guc guc = 0; guc < SETTING_COUNT; guc++) {
        Slice name = slice_of(guc_name(guc));
        if (!slice_starts_with(name, SLICE("autovacuum")) &&
            !slice_starts_with(name, SLICE("vacuum_")) && guc != GUC_MAINTENANCE_WORK_MEM)
            continue;
        changed_us = fmax(changed_us, server->settings.of[guc].since_us);
        FOR_EACH_TABLE(table, server)
            if (table->settings.options && table->in_view && table->log.sums.count > 0)
                changed_us = fmax(changed_us, table->settings.options->of[guc].since_us);
    }
    return changed_us;
}

static bool leaves_open(const Finding *finding, Duty duty)
{
    /* The ages of all databases can always be read. */
    return (finding->effect == EFFECT_UNDECIDED || finding->effect == EFFECT_NOT_JUDGED) &&
           (finding->duty == duty || (finding->also_open & 1U << duty) ||
            (finding->duty == NO_DUTY && duty != DUTY_WRAPAROUND));
}

/* `evidence_is_enough` is whether the rules would give `ok` if there were no finding. */
static DutyVerdict judge_duty(const ServerState *server, const Verdict *verdict,
                              FindingList findings, Duty duty, bool evidence_is_enough)
{
    if (verdict->freshness.is_stale)
        return (DutyVerdict){STATUS_UNKNOWN, "stale-data", NULL};
    FOR_EACH(finding, findings)
        if ((*finding)->duty == duty && severity_for_verdict(*finding) != SEVERITY_INFO)
            return (DutyVerdict){(*finding)->severity == SEVERITY_CRITICAL ? STATUS_CRITICAL
                                                                           : STATUS_WARNING,
                                 "failed", *finding};
    FOR_EACH(finding, findings)
        if (leaves_open(*finding, duty))
            return (DutyVerdict){STATUS_UNKNOWN, "left-open", *finding};
    /* The plain words for these two would deny their hints. */
    FOR_EACH(finding, findings)
        if (server->samples && (*finding)->duty == duty &&
            (duty == DUTY_STATISTICS || duty == DUTY_VISIBILITY))
            return (DutyVerdict){STATUS_OK, "hinted", *finding};
    if (server->samples)
        return (DutyVerdict){STATUS_OK, duty_name(duty), NULL};
    if (duty != DUTY_SPACE && duty != DUTY_PROGRESS)
        return (DutyVerdict){STATUS_UNKNOWN, "not-in-a-log", NULL};
    return evidence_is_enough
               ? (DutyVerdict){STATUS_OK, duty == DUTY_SPACE ? "space-in-log" : "progress-in-log",
                               NULL}
               : (DutyVerdict){STATUS_UNKNOWN, "too-little-log", NULL};
}

static size_t first_rule(const Evidence *evidence, bool of_findings_too)
{
    size_t rule = 0;
    while (rules[rule].holds && ((!of_findings_too && rules[rule].status < STATUS_UNKNOWN) ||
                                 !rules[rule].holds(evidence)))
        rule++;
    return rule;
}

Verdict verdict_judge(const ServerState *server, FindingList findings)
{
    Verdict verdict = {.freshness = freshness_of(server), .changed_us = last_change_us(server)};
    count_findings(&server->load, findings, &verdict);
    Evidence evidence = {server, &verdict, 0, 0};
    FOR_EACH_TABLE(table, server) {
        double vacuums = 0;
        FOR_EACH(sums, table->log.sums)
            vacuums += sums->longest.is_vacuum && sums->longest.automatic ? sums->reports : 0;
        if (vacuums > 0 && table->in_view && statement_takes_options(&table->name)) {
            evidence.autovacuums += vacuums;
            evidence.most_of_one_table = fmax(evidence.most_of_one_table, vacuums);
        }
    }
    size_t otherwise = first_rule(&evidence, false);
    verdict.otherwise = rules[otherwise].reason;
    bool evidence_is_enough = rules[otherwise].status == STATUS_OK;
    for (Duty duty = DUTY_SPACE; duty < DUTY_COUNT; duty++)
        verdict.duties[duty] = judge_duty(server, &verdict, findings, duty, evidence_is_enough);
    size_t rule = first_rule(&evidence, true);
    verdict.status = rules[rule].status;
    verdict.reason = rules[rule].reason;
    return verdict;
}

int verdict_compare(const Verdict *a, const Verdict *b)
{
    if (a->status != b->status)
        return COMPARE(a->status, b->status);
    if (a->status >= STATUS_UNKNOWN)
        return 0;
    if (a->foremost->stops_writes != b->foremost->stops_writes)
        return COMPARE(b->foremost->stops_writes, a->foremost->stops_writes);
    return a->is_behind != b->is_behind ? COMPARE(b->is_behind, a->is_behind)
                                        : finding_compare(a->foremost, b->foremost);
}

void verdict_note_left_out(Verdict *verdict, LeftOut left_out)
{
    verdict->left_out = left_out;
    for (Duty duty = DUTY_SPACE; duty < DUTY_COUNT; duty++)
        if (left_out.would_fail[duty] && verdict->duties[duty].status == STATUS_OK)
            verdict->duties[duty].reason = "left-out";
}
