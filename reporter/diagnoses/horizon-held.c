/*
 * Something keeps the xmin horizon back, so that vacuum cannot remove dead rows. The cause is the
 * server's, so of a log's holds only the worst is named. Samples name each holder.
 */
#include "advise/holder_steps.h"

#include "state/holds.h"
#include "state/progress.h"

/* Of a hold in the log. */
#define LEAST_RUNS 3
#define UNPROVEN_RUNS 5 /* if only the growing count shows that the same rows are kept */
#define GROWTH 1.1      /* over all those runs, */
#define IDLE_SHARE 0.1  /* or a count that never falls, while they remove under this much of it */
#define MANY_TUPLES 10000
#define SMALL_SHARE 0.05         /* of the table is enough at a very old cutoff */
#define VERY_MANY_TUPLES 1000000 /* and so are these, of any table */
#define MANY_TABLES 3
#define CRITICAL_S 86400
#define HUGE_TUPLES 100000 /* if these doubled a table, a hold that is over is still a warning */
#define WARNING_GAP_S 120  /* a vacuum this long after the last warning shows that they stopped */

/* Of a holder in the samples. */
#define FREEZE_SHARE 0.5 /* of autovacuum_freeze_max_age: an older one will soon stop freezing */
/* One that harms nothing yet gets a hint after this long, or when idle at this age. */
#define IDLE_HINT_S 60
#define WORKING_HINT_S 3600
#define HINT_XIDS 1000
#define WATCH_MARGIN_S 3

enum {
    SAME_ROWS_KEPT,
    HELD_FOR_LONG,
    VERY_OLD_CUTOFF,
    LARGE_SHARE_KEPT,
    MANY_TABLES_KEEP,
    SERVER_WARNED,
    HOLDER_KEEPS_ROWS,
    OLD_HOLDER,
    HOLDER_NOT_WATCHED,
    HARMLESS_HOLDER,
    NO_RULE
};

static const char *const reasons[] = {
    [SAME_ROWS_KEPT] = "same-rows-kept",          [HELD_FOR_LONG] = "held-for-long",
    [VERY_OLD_CUTOFF] = "very-old-cutoff",        [LARGE_SHARE_KEPT] = "large-share-kept",
    [MANY_TABLES_KEEP] = "many-tables-keep-rows", [SERVER_WARNED] = "server-warned",
    [HOLDER_KEEPS_ROWS] = "holder-keeps-rows",    [OLD_HOLDER] = "old-holder",
    [HOLDER_NOT_WATCHED] = "holder-not-watched",  [HARMLESS_HOLDER] = "harmless-holder"};

static bool kept_in_repeated_runs(const Hold *hold)
{
    if (!hold->proven)
        return hold->runs >= UNPROVEN_RUNS && hold->most >= HOLD_HARMFUL_TUPLES &&
               (hold->most > GROWTH * hold->first_kept ||
                (hold->never_fell && hold->later_removed < IDLE_SHARE * hold->most));
    bool goes_on = !hold->ended && (hold->most > hold->first_kept || hold->runs >= UNPROVEN_RUNS);
    return (hold->runs >= LEAST_RUNS || hold->held_s >= CRITICAL_S) &&
           (hold->most >= HOLD_HARMFUL_TUPLES || hold->held_s >= HOLD_HARMFUL_S || goes_on);
}

static bool held_for_long(const Hold *hold)
{
    return hold->proven && hold->held_s >= HOLD_HARMFUL_S && hold->removed_little &&
           hold->most >= MANY_TUPLES;
}

static bool cutoff_is_very_old(const Hold *hold)
{
    return hold->very_old && hold->removed_little && !hold->turns_over &&
           hold->most >= larger(MANY_TUPLES, smaller(SMALL_SHARE * hold->tuples, VERY_MANY_TUPLES));
}

static bool kept_a_large_share(const Hold *hold)
{
    return hold->stands_out && hold->most >= MANY_TUPLES;
}

static bool many_tables_kept_rows(const Hold *hold)
{
    return hold->like_holds >= MANY_TABLES;
}

static int rule_of_hold(const Hold *hold)
{
    return kept_in_repeated_runs(hold)   ? SAME_ROWS_KEPT
           : held_for_long(hold)         ? HELD_FOR_LONG
           : cutoff_is_very_old(hold)    ? VERY_OLD_CUTOFF
           : kept_a_large_share(hold)    ? LARGE_SHARE_KEPT
           : many_tables_kept_rows(hold) ? MANY_TABLES_KEEP
                                         : NO_RULE;
}

/* The samples have measured the table, and the hold is as short and as small as a report's. */
static bool is_passing(const Hold *hold, const ServerState *server)
{
    const SampledTable *sample = hold->table->sample;
    if (!sample)
        return false;
    if (hold->ended)
        return hold->held_s < PASSING_HOLD_S && hold->most < HUGE_TUPLES;
    double since_s = (server->samples->latest.sampled_us - hold->last->logged_us) / 1e6;
    /* If the holder is in sight, its own finding has the severity. */
    return hold->held_s + since_s < PASSING_HOLD_S &&
           (sample->held || fmax(hold->most, sample->row.n_dead_tup) < MANY_TUPLES);
}

static Severity severity_of_hold(const Hold *hold, const ServerState *server)
{
    if (is_passing(hold, server))
        return SEVERITY_INFO;
    if (!hold->ended)
        return hold->held_s >= CRITICAL_S ? SEVERITY_CRITICAL : SEVERITY_WARNING;
    return warning_if(
        (hold->runs > 1 && lasted_long(server, hold->held_s)) ||
        (hold->runs >= LEAST_RUNS && hold->most >= HUGE_TUPLES && hold->most > hold->tuples / 2));
}

static bool is_worse(const Hold *hold, const Hold *other, const ServerState *server)
{
    Severity severity = severity_of_hold(hold, server), others = severity_of_hold(other, server);
    return severity != others            ? severity < others
           : hold->ended != other->ended ? other->ended
                                         : hold->most > other->most;
}

/* The server's warnings that a cutoff is far in the past. */
typedef struct Warnings {
    double count, of_multixacts, last_us;
    bool ended;
} Warnings;

static Warnings sum_warnings(const ServerState *server)
{
    Warnings warnings = {.last_us = NAN};
    FOR_EACH(complaint, server->complaints[COMPLAINT_OLD_CUTOFF]) {
        warnings.count++;
        warnings.of_multixacts += same_text(complaint->name, "multixact");
        warnings.last_us = fmax(warnings.last_us, complaint->logged_us);
    }
    /*
     * The server warns of a cutoff past that age, and no cutoff is older than the oldest database.
     */
    warnings.ended =
        warnings.count > 0 && warnings.of_multixacts == 0 && server->samples &&
        warnings.last_us < server->samples->latest.sampled_us &&
        samples_total(server).xid_age < server_setting(server, GUC_AUTOVACUUM_FREEZE_MAX_AGE);
    FOR_EACH_TABLE(table, server) {
        const Run *last = table->log.last_vacuum;
        warnings.ended |=
            last && last->logged_us - 1e6 * (last->elapsed_s + WARNING_GAP_S) > warnings.last_us;
    }
    return warnings;
}

/* A hold and the warnings have the same figures, of which each knows its own. */
static void add_logged(Findings *findings, Finding head, const Hold *hold, double other_tables,
                       const Warnings *warnings)
{
    bool ended = warnings ? warnings->ended : hold->ended;
    double last_us = warnings ? warnings->last_us : hold->last->logged_us;
    head.duty = warnings ? DUTY_WRAPAROUND : DUTY_SPACE;
    head.effect = ended                            ? EFFECT_OVER
                  : head.severity == SEVERITY_INFO ? EFFECT_NONE
                                                   : EFFECT_BEHIND;
    Finding *finding = finding_add(
        findings, head,
        PARAMS(
            PARAM("cause", warnings ? "warnings" : "dead rows"), PARAM("cutoff_xid", hold->cutoff),
            PARAM("cutoff_crept", known_if(!warnings, hold->cutoff_crept)),
            PARAM("cutoff_age", hold->cutoff_age), PARAM("runs", hold->runs),
            PARAM("held_s", known_if(hold->held_s != 0, hold->held_s)),
            PARAM("first_kept_tuples", known_if(hold->most > hold->first_kept, hold->first_kept)),
            PARAM("kept_tuples", hold->most),
            PARAM("kept_pct", smaller(quotient(100 * hold->most, hold->tuples), 100)),
            PARAM("other_tables", other_tables),
            PARAM("warnings", warnings ? warnings->count : NAN),
            PARAM("of_multixacts",
                  warnings ? (double)(warnings->of_multixacts == warnings->count) : NAN),
            PARAM("ended", ended), PARAM("last_held_at", UTC(last_us))));
    finding_query(finding, "find-horizon");
}

static void judge_log(const ServerState *server, Findings *findings)
{
    Holds holds = holds_find(server);
    const Hold *worst = NULL, *previous = NULL;
    double tables = 0;
    FOR_EACH(hold, holds) {
        if (rule_of_hold(hold) == NO_RULE)
            continue;
        tables += !previous || previous->table != hold->table;
        previous = hold;
        if (!worst || is_worse(hold, worst, server))
            worst = hold;
    }
    Warnings warnings = sum_warnings(server);
    if (worst && worst->ended && warnings.count > 0 && !warnings.ended)
        worst = NULL;
    Severity severity = worst ? severity_of_hold(worst, server) : SEVERITY_INFO;
    if (worst)
        add_logged(findings,
                   (Finding){rule_of_hold(worst), severity, worst->table, .weight = worst->most,
                             .waste_bytes = tables == 1 && worst->table->sample
                                                ? worst->table->sample->dead_bytes
                                                : NAN},
                   worst, tables - 1, NULL);
    if (warnings.count > 0 && severity == SEVERITY_INFO)
        add_logged(
            findings, (Finding){SERVER_WARNED, SEVERITY_WARNING, .weight = warnings.count},
            &(Hold){.runs = NAN, .most = NAN, .held_s = NAN, .cutoff = NAN, .cutoff_age = NAN}, NAN,
            &warnings);
    free(holds.items);
}

static bool deserves_a_hint(const Holder *holder)
{
    if (holder->kind == HOLDER_SLOT && holder->idle)
        return !holder->catalogs_only || holder->held_s >= IDLE_HINT_S ||
               holder->held_age >= HINT_XIDS;
    return (holder->held_tables > 0 && (holder->idle || holder->kept_tuples >= MANY_TUPLES)) ||
           (holder->held_age > holder->row.is_own_xid &&
            (holder->held_s >= (holder->idle ? IDLE_HINT_S : WORKING_HINT_S) ||
             (holder->idle && holder->held_age >= HINT_XIDS)));
}

static int rule_of_holder(const ServerState *server, const Holder *holder)
{
    double max_age = server_setting(server, GUC_AUTOVACUUM_FREEZE_MAX_AGE);
    return !holder->lasting                            ? NO_RULE
           : holder->harms && holder->held_tables > 0  ? HOLDER_KEEPS_ROWS
           : holder->held_age > FREEZE_SHARE * max_age ? OLD_HOLDER
           : holder->harms                             ? HOLDER_NOT_WATCHED
           : deserves_a_hint(holder)                   ? HARMLESS_HOLDER
                                                       : NO_RULE;
}

/* The name of the template that says what to do about it. */
static const char *way_out(const ServerState *server, const Holder *holder)
{
    const char *state = holder->row.state;
    return holder->kind == HOLDER_SETTING                          ? "reset-setting"
           : same_text(state, "autoanalyze")                       ? "await-analyze"
           : holder_builds_index(holder)                           ? "await-index"
           : same_text(state, "waiting for a synchronous standby") ? "restore-standby"
           : holder_must_stay(server, holder)                      ? "keep-session"
           : holder->kind == HOLDER_SESSION
               ? (same_text(state, "active") ? "end-statement" : "end-transaction")
           : holder->kind == HOLDER_PREPARED  ? "finish-prepared"
           : holder->kind == HOLDER_READER    ? "end-reader-transaction"
           : holder_detects_conflicts(holder) ? "check-subscriptions"
           : same_text(state, "inactive")     ? "use-or-drop-slot"
           : !holder->catalogs_only           ? "end-standby-transaction"
           : holder->row.database_name        ? "check-subscriber"
                                              : "check-standby-slots";
}

static void judge_holder(const Holder *holder, Findings *findings)
{
    static const char *const causes[] = {[HOLDER_KEEPS_ROWS] = "dead rows",
                                         [OLD_HOLDER] = "age",
                                         [HOLDER_NOT_WATCHED] = "not watched",
                                         [HARMLESS_HOLDER] = "no harm yet"};
    int rule = rule_of_holder(findings->server, holder);
    if (rule == NO_RULE)
        return;
    const HorizonSample *row = &holder->row;
    const SampledTable *worst = holder->worst ? holder->worst->sample : NULL;
    bool certain = rule == HOLDER_KEEPS_ROWS;
    bool has_pid = holder->kind == HOLDER_SESSION || holder->kind == HOLDER_STANDBY;
    int64_t pid = strtoll(row->holder, NULL, 10);
    double began_before = floor(row->since_us / 1e6) + 1;
    Finding *finding = finding_add(
        findings,
        (Finding){rule,
                  certain && holder->held_s >= CRITICAL_S
                      ? SEVERITY_CRITICAL
                      : warning_if(certain || rule == OLD_HOLDER),
                  holder->worst, holder->held_age,
                  certain         ? EFFECT_BEHIND
                  : holder->harms ? EFFECT_UNDECIDED
                                  : EFFECT_NONE,
                  .duty = rule == OLD_HOLDER ? DUTY_WRAPAROUND : DUTY_SPACE, .from_samples = true},
        PARAMS(PARAM("watch_s", ceil(holder->usual_s) + WATCH_MARGIN_S),
               PARAM("cause", causes[rule]), PARAM("holder_kind", row->holder_kind),
               PARAM("holder", has_pid ? value_integer(pid) : value_text(row->holder)),
               PARAM("holder_name", row->holder), PARAM("database", row->database_name),
               PARAM("role", row->role_name), PARAM("application", row->application_name),
               PARAM("state", row->state), PARAM("cutoff_age", holder->held_age),
               PARAM("catalogs_only", holder->catalogs_only),
               PARAM("held_s", known_if(holder->held_s >= 1, holder->held_s)),
               PARAM("held_s_is_floor", !is_known(row->since_us)),
               PARAM("began_before_epoch", began_before), PARAM("inheritors", row->inheritors),
               PARAM("kept_tuples", worst ? worst->row.n_dead_tup : NAN),
               PARAM("all_kept_tuples", known_if(worst, holder->kept_tuples)),
               PARAM("all_kept_bytes", known_if(worst, round(holder->kept_bytes))),
               PARAM("dead_threshold", worst ? round(worst->dead_threshold) : NAN),
               PARAM("vacuumed_since", known_if(worst, holder->worst_vacuumed_since)),
               PARAM("other_tables", known_if(certain, holder->held_tables - 1)),
               PARAM("ended", false), PARAM("way_out", way_out(findings->server, holder))));
    double max_age = server_setting(findings->server, GUC_AUTOVACUUM_FREEZE_MAX_AGE);
    finding->waste_bytes = known_if(holder->held_age <= FREEZE_SHARE * max_age, holder->kept_bytes);
    finding->lasted_s = known_if(is_known(row->since_us), holder->held_s);
    holder_add_steps(finding, holder);
}

static void find(const ServerState *server, Findings *findings)
{
    judge_log(server, findings);
    if (server->samples)
        FOR_EACH(holder, server->samples->holders)
            judge_holder(holder, findings);
}

const Diagnosis horizon_held_diagnosis = {"horizon-held",          reasons,
                                          COUNT_OF(reasons),       .precedence = 4,
                                          .of_whole_server = true, .samples_name_more = true,
                                          .duty = DUTY_SPACE,      .find = find};
