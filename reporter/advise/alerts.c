#include "advise/alerts.h"

#include "state/progress.h"

#define RECENT_SAMPLES 8 /* a warning that ends twice within so many comes and goes */

typedef struct Alerts {
    const Policy *policy;
    History *history;
    const ServerState *server;
} Alerts;

static bool names_holder(const Finding *finding)
{
    return finding_is_of(finding, "horizon-held") && finding_text(finding, "holder_kind");
}

/* These see the dead rows, but not who keeps them. */
static bool may_be_a_holders_harm(const Finding *finding)
{
    return finding->table && !names_holder(finding) &&
           (finding_is_of(finding, "horizon-held") ||
            (finding_is_of(finding, "overdue") && finding->effect == EFFECT_UNDECIDED) ||
            (finding_is_of(finding, "dead-rows") &&
             same_text(finding_text(finding, "reason"), "survive-vacuums")));
}

static bool may_cause(const Finding *holder, const Finding *harm)
{
    const char *database = finding_text(holder, "database");
    return names_holder(holder) && holder->table &&
           (!database || same_text(database, harm->table->name.database));
}

/* The caller frees the list. Thousands of tables may each ask for their few causes. */
static FindingList holders_among(FindingList findings)
{
    FindingList holders = {0};
    FOR_EACH(finding, findings)
        if (names_holder(*finding))
            LIST_ADD(holders) = *finding;
    return holders;
}

/* Whether some holders may keep that table's rows, and all of them are ignored. */
static bool has_ignored_cause(const Policy *policy, FindingList causes, const Finding *finding)
{
    bool any = false;
    FOR_EACH(cause, causes) {
        if (!may_cause(*cause, finding))
            continue;
        if (!policy_ignores(policy, *cause, finding))
            return false;
        any = true;
    }
    return any;
}

/* A holder's harm is no older than the holder. 0 if the server does not tell. */
static double lasted_s(FindingList holders, const Finding *finding)
{
    double longest_s = finding->lasted_s;
    if (may_be_a_holders_harm(finding))
        FOR_EACH(cause, holders)
            if (may_cause(*cause, finding))
                longest_s = larger(longest_s, (*cause)->lasted_s);
    return known_or(longest_s, 0);
}

static bool is_ignored(const Policy *policy, FindingList holders, const Finding *finding)
{
    return policy_ignores(policy, finding, finding) ||
           ((finding->severity == SEVERITY_WARNING || finding->effect == EFFECT_UNDECIDED) &&
            finding->waste_bytes > 0 && finding->waste_bytes < policy->min_waste_bytes) ||
           (policy->ignores.count > 0 && may_be_a_holders_harm(finding) &&
            has_ignored_cause(policy, holders, finding));
}

static double present_us(const ServerState *server)
{
    return server->samples ? server->samples->latest.sampled_us : server->filter.now_us;
}

static FindingList findings_at(const Alerts *alerts, double us, Look look)
{
    return alerts->history->findings_before(alerts->history, alerts->server, us + 1, look);
}

/* The rows that an ignored holder kept are still there when it has just gone. */
static void ignore_aftermath(const Alerts *alerts, FindingList findings, bool *ignored)
{
    double cleanup_s = usual_wait_s(alerts->server);
    for (int third = 1; third <= 3; third++) {
        FindingList then = {0};
        bool asked = false;
        for (size_t i = 0; i < findings.count; i++) {
            const Finding *finding = findings.items[i];
            if (ignored[i] || !may_be_a_holders_harm(finding) ||
                !(finding_alarms(finding) || finding->effect == EFFECT_UNDECIDED))
                continue;
            if (!asked)
                then = holders_among(
                    findings_at(alerts, present_us(alerts->server) - 1e6 * cleanup_s * third / 3,
                                LOOK_AT_SAMPLES));
            asked = true;
            ignored[i] = has_ignored_cause(alerts->policy, then, finding);
        }
        free(then.items);
    }
}

/* What is the same trouble at another time. A table's may be put down to another cause by then. */
typedef struct Trouble {
    const char *kind;
    int64_t table_id;
} Trouble;

typedef LIST(Trouble) Troubles;

static Trouble trouble_of(const Finding *finding)
{
    bool of_table = finding->table && !finding->diagnosis->of_whole_server;
    return (Trouble){of_table && finding->duty ? duty_name(finding->duty) : finding->diagnosis->id,
                     of_table ? finding->table->id : 0};
}

static int compare_troubles(const void *left, const void *right)
{
    const Trouble *a = left, *b = right;
    return a->table_id != b->table_id ? COMPARE(a->table_id, b->table_id)
                                      : strcmp(a->kind, b->kind);
}

static bool is_among(Trouble trouble, Troubles troubles)
{
    return troubles.count > 0 &&
           bsearch(&trouble, troubles.items, troubles.count, sizeof trouble, compare_troubles);
}

static Troubles troubles_at(const Alerts *alerts, double us, Look look)
{
    FindingList findings = findings_at(alerts, us, look), holders = holders_among(findings);
    Troubles troubles = {0};
    FOR_EACH(finding, findings)
        if (finding_alarms(*finding) && (look == LOOK_WHOLE || (*finding)->from_samples) &&
            !is_ignored(alerts->policy, holders, *finding))
            LIST_ADD(troubles) = trouble_of(*finding);
    free(holders.items);
    LIST_SORT(troubles, compare_troubles);
    return troubles;
}

/* Of the two samples of one brief run, only the last was ever judged. */
static double previous_sample_us(const ServerState *server, double sampled_us)
{
    static const Question previous_sample = {
        "previous_sample",
        "SELECT e.sampled_us FROM server_sample l JOIN server_sample e USING (server_id)"
        " WHERE server_id = :server AND l.sampled_us = :sampled_us AND e.id < l.id"
        " AND e.sampled_us BETWEEN l.sampled_us - 3600e6 AND l.sampled_us - 1"
        " AND NOT (e.interval_s IS NULL AND e.polls = 1 AND l.polls > 1"
        "  AND e.sampled_us > l.sampled_us - 1e6 * (l.polled_s + 5))"
        " ORDER BY e.sampled_us DESC LIMIT 1"};
    return server_ask(server, &previous_sample, PARAMS(PARAM("sampled_us", sampled_us))).at[0];
}

static Finding *copy_to_present(const ServerState *server, const Finding *past)
{
    Finding copy = {past->rule,
                    SEVERITY_WARNING,
                    past->table ? server_table(server, past->table->id) : NULL,
                    past->weight,
                    past->effect,
                    past->from_samples,
                    .duty = past->duty,
                    .lasted_s = past->lasted_s,
                    .diagnosis = past->diagnosis,
                    .server = server};
    finding_add_figures(&copy, past->figures.items);
    finding_add_figures(&copy, PARAMS(PARAM("comes_and_goes", true)));
    return xmemdup(&copy, sizeof copy);
}

/*
 * A warning that has just ended stays for one more sample if it had ended and come back before. So
 * a first recovery shows at once, and a healthy server costs one look at what has changed.
 */
static void add_recurring(const Alerts *alerts, FindingList *findings)
{
    double last_us = previous_sample_us(alerts->server, present_us(alerts->server)), us = last_us;
    Troubles last = is_known(us) ? troubles_at(alerts, us, LOOK_AT_CHANGES) : (Troubles){0},
             recurring = {0};
    if (last.count > 0) {
        free(last.items);
        last = troubles_at(alerts, us, LOOK_AT_SAMPLES);
    }
    bool *was_gone = xcalloc(last.count + 1, sizeof *was_gone);
    for (int age = 2; last.count > 0 && recurring.count == 0 && age < RECENT_SAMPLES &&
                      is_known(us = previous_sample_us(alerts->server, us));
         age++) {
        Troubles then = troubles_at(alerts, us, LOOK_AT_SAMPLES);
        for (size_t i = 0; i < last.count; i++)
            if (!is_among(last.items[i], then))
                was_gone[i] = true;
            else if (was_gone[i])
                LIST_ADD(recurring) = last.items[i];
        free(then.items);
    }
    FindingList then =
        recurring.count > 0 ? findings_at(alerts, last_us, LOOK_AND_PLAN) : (FindingList){0};
    FindingList holders = holders_among(then);
    FOR_EACH(finding, then)
        if (finding_alarms(*finding) && is_among(trouble_of(*finding), recurring) &&
            !is_ignored(alerts->policy, holders, *finding))
            LIST_ADD(*findings) = copy_to_present(alerts->server, *finding);
    free(holders.items);
    free(was_gone);
    free(recurring.items);
    free(last.items);
}

/*
 * It has lasted if it was there at the start, and at one of two moments since. Where neither the
 * server nor a history can tell, it counts, or it would be pending for ever.
 */
static void mark_pending(const Alerts *alerts, FindingList findings, bool *pending)
{
    double for_s = alerts->policy->for_s;
    FindingList holders = holders_among(findings);
    Troubles at[3] = {{0}};
    bool asked = false;
    for (size_t i = 0; i < findings.count; i++) {
        const Finding *finding = findings.items[i];
        if (!finding_alarms(finding) || finding->severity == SEVERITY_CRITICAL ||
            lasted_s(holders, finding) >= for_s)
            continue;
        for (int third = 0;
             alerts->history && !asked && third < 3 && (third == 0 || at[0].count > 0); third++)
            at[third] = troubles_at(
                alerts, present_us(alerts->server) - 1e6 * for_s * (3 - third) / 3, LOOK_WHOLE);
        asked = true;
        Trouble trouble = trouble_of(finding);
        pending[i] = !alerts->history ? lasted_s(holders, finding) > 0
                                      : !is_among(trouble, at[0]) ||
                                            !(is_among(trouble, at[1]) || is_among(trouble, at[2]));
    }
    for (size_t i = 0; i < COUNT_OF(at); i++)
        free(at[i].items);
    free(holders.items);
}

/* Gives their number, and frees the marks. */
static int remove_marked(FindingList *findings, bool *marks, FindingList *removed)
{
    size_t count = findings->count;
    findings->count = 0;
    for (size_t i = 0; i < count; i++)
        if (marks[i])
            LIST_ADD(*removed) = findings->items[i];
        else
            findings->items[findings->count++] = findings->items[i];
    free(marks);
    return (int)(count - findings->count);
}

LeftOut alerts_apply(const Policy *policy, History *history, const ServerState *server,
                     FindingList *findings, FindingList *removed)
{
    bool has_times = server->samples || is_known(server->load.last_us);
    Alerts alerts = {policy, has_times ? history : NULL, server};
    bool *ignored = xcalloc(findings->count + 1, sizeof *ignored);
    FindingList holders = holders_among(*findings);
    for (size_t i = 0; i < findings->count; i++)
        ignored[i] = is_ignored(policy, holders, findings->items[i]);
    free(holders.items);
    if (history && server->samples && policy->ignores.count > 0)
        ignore_aftermath(&alerts, *findings, ignored);
    LeftOut left_out = {.ignored = remove_marked(findings, ignored, removed)};

    bool any_alarms = false;
    FOR_EACH(finding, *findings)
        any_alarms |= finding_alarms(*finding);
    if (history && server->samples && !any_alarms)
        add_recurring(&alerts, findings);

    bool *pending = xcalloc(findings->count + 1, sizeof *pending);
    if (policy->for_s > 0)
        mark_pending(&alerts, *findings, pending);
    left_out.pending = remove_marked(findings, pending, removed);
    FOR_EACH(finding, *removed)
        left_out.would_fail[(*finding)->duty] |= finding_alarms(*finding);
    return left_out;
}
