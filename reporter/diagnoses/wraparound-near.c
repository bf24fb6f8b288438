/*
 * The server counts down to wraparound, or already refuses commands. It warns whenever it assigns
 * an id, so the danger is over once it has gone on assigning them for a while without a word.
 */
#include "advise/wraparound_script.h"

#include "autovacuum/wraparound.h"
#include "base/buffer.h"

/* The silence that ends a countdown in the log. */
#define QUIET_NAPTIMES 2  /* on top of the longest pause between two warnings, */
#define LEAST_QUIET_S 5   /* and at least this long, */
#define LONE_QUIET_S 3600 /* or this long after a single warning */
#define LATER_CUTOFFS 3   /* of vacuums in that time, which show that ids were assigned */

#define LEAST_RATE_S 60 /* of warnings or samples, to take a rate from */
#define WEEK_S 604800   /* warn if writes stop within this */
#define DAY_S 86400
#define CRITICAL_AGE 1600000000 /* where the failsafe starts */
#define WARNING_AGE 1000000000
#define WELL_PAST 1.25 /* times the age that starts a vacuum, for any rule between those */
#define SAME_AGE 1000
#define SAME_TABLE_AGE 1000000
#define UNFROZEN_IDS 50000000 /* this far past that age, a vacuum should be running */

#define STUCK_NAPTIMES 3 /* that an age must stay well past a low limit, */
#define LEAST_STUCK_S 30 /* and at least this long */
#define FALLEN 0.95      /* times its age at the window's start, an age is falling */

/* Of the space for members. From half on, the server forces vacuums; from 75%, of every table. */
#define MEMBERS_HINT_PCT 50
#define MEMBERS_WARNING_PCT 75
#define MEMBERS_CRITICAL_PCT 90
#define MEMBERS_STOPPED_PCT 99.99

enum {
    COUNTDOWN,
    COUNTDOWN_ENDED,
    VERY_OLD,
    STOPS_WITHIN_A_DAY,
    OLD,
    STOPS_WITHIN_A_WEEK,
    NOT_FREEZING,
    HIGH_LIMIT,
    MEMBERS_USED,
    NO_RULE
};

static const char *const reasons[] = {[COUNTDOWN] = "countdown",
                                      [COUNTDOWN_ENDED] = "countdown-ended",
                                      [VERY_OLD] = "very-old",
                                      [STOPS_WITHIN_A_DAY] = "stops-within-a-day",
                                      [OLD] = "old",
                                      [STOPS_WITHIN_A_WEEK] = "stops-within-a-week",
                                      [NOT_FREEZING] = "not-freezing",
                                      [HIGH_LIMIT] = "high-limit",
                                      [MEMBERS_USED] = "members-used"};

typedef enum Counter {
    XIDS,
    MULTIXACTS,
    MEMBERS
} Counter;

static const char *const counters[] = {"xid", "multixact", "members"};

static IdKind kind_of(Counter counter)
{
    return counter == XIDS ? ID_TRANSACTION : ID_MULTIXACT;
}

static double age_of(const SampledDatabase *database, Counter counter)
{
    return counter == XIDS ? database->xid_age : database->multixact_age;
}

/* The log's warnings about one counter. */
typedef struct Countdown {
    Counter counter;
    const char *database;
    double warnings, last_us, longest_pause_s, ids_left, per_s;
    bool stopped;
} Countdown;

static Countdown countdown_of(const ServerState *server, Counter counter)
{
    Countdown all = {counter, NULL, 0, NAN, NAN, NAN, NAN, false};
    double first_us = NAN, first_left = NAN, first_counted_us = NAN, last_counted_us = NAN;
    FOR_EACH(warning, server->complaints[COMPLAINT_WRAPAROUND]) {
        if (!same_text(warning->name, counters[counter]))
            continue;
        all.warnings++;
        all.stopped |= same_text(warning->value, "stopped");
        all.database = warning->database_name ? warning->database_name : all.database;
        all.longest_pause_s = fmax(all.longest_pause_s, (warning->logged_us - all.last_us) / 1e6);
        all.last_us = fmax(all.last_us, warning->logged_us);
        first_us = fmin(first_us, warning->logged_us);
        if (!is_known(warning->amount))
            continue;
        all.ids_left = warning->amount;
        first_left = known_or(first_left, warning->amount);
        first_counted_us = fmin(first_counted_us, warning->logged_us);
        last_counted_us = fmax(last_counted_us, warning->logged_us);
    }
    if (all.last_us - first_us >= 1e6 * LEAST_RATE_S && first_left > all.ids_left)
        all.per_s = quotient(1e6 * (first_left - all.ids_left), last_counted_us - first_counted_us);
    return all;
}

static bool has_ended(const ServerState *server, const Countdown *countdown)
{
    /*
     * Before 10 the log has no cutoff, and vacuums that find a table with dead rows again show the
     * same.
     */
    static const Question later_vacuums = {
        "later_vacuums", "SELECT iif(count(removable_cutoff) > 0, count(DISTINCT "
                         "removable_cutoff), total(tuples_removed > 0)"
                         "  - count(DISTINCT iif(tuples_removed > 0, relation_id, NULL))), "
                         "max(logged_us), count(new_relminmxid)"
                         " FROM report WHERE server_id = :server AND logged_us > :last_us AND "
                         "logged_us < :until_us"};
    const Samples *samples = server->samples;
    if (samples && samples->latest.sampled_us > countdown->last_us) {
        double age = NAN;
        FOR_EACH(database, samples->databases)
            age = fmax(age, age_of(database, countdown->counter));
        if (countdown->counter == MEMBERS ? samples->members_used_pct < MEMBERS_CRITICAL_PCT
                                          : age < CRITICAL_AGE)
            return true;
    }
    double naptime_s = server_setting(server, GUC_AUTOVACUUM_NAPTIME);
    double quiet_s =
        known_or(larger(countdown->longest_pause_s + QUIET_NAPTIMES * naptime_s, LEAST_QUIET_S),
                 LONE_QUIET_S);
    Answer later = server_ask(server, &later_vacuums, PARAMS(PARAM("last_us", countdown->last_us)));
    /* Before 15 the log has no relminmxid, and the work that goes on must do for multixacts too. */
    return later.at[0] >= LATER_CUTOFFS && later.at[1] >= countdown->last_us + 1e6 * quiet_s &&
           (countdown->counter == XIDS || later.at[2] > 0 ||
            server->major < FIRST_LOGGED_RELFROZENXID);
}

/* Why a table's vacuum has not finished, the likeliest to hold the age first. */
typedef enum Unfinished {
    FAILS,
    LOCKED,
    BEGAN,
    FINISHED
} Unfinished;

static bool has_open_complaint(const ServerState *server, ComplaintKind kind, const Table *table)
{
    Complaints complaints = server_complaints(server, kind, table);
    FOR_EACH(complaint, complaints)
        if ((kind == COMPLAINT_FAILSAFE || same_text(complaint->name, "vacuum")) &&
            !(table->log.vacuum_us >= complaint->logged_us))
            return true;
    return false;
}

static Unfinished why_unfinished(const ServerState *server, const Table *table)
{
    double locked_us = NAN;
    FOR_EACH(streak, table->log.lock_streaks)
        locked_us = fmax(locked_us, streak->last_us);
    return has_open_complaint(server, COMPLAINT_FAILED, table)                         ? FAILS
           : table->log.lock_streaks.count > 0 && !(table->log.vacuum_us >= locked_us) ? LOCKED
           : has_open_complaint(server, COMPLAINT_FAILSAFE, table) ||
                   has_open_complaint(server, COMPLAINT_TERMINATED, table)
               ? BEGAN
               : FINISHED;
}

/*
 * The age stays with a table whose vacuum does not finish. One of the database that was named comes
 * first.
 */
static const Table *find_unfinished(const ServerState *server, const char *database,
                                    Unfinished *why)
{
    const Table *found = NULL;
    int best = 0;
    FOR_EACH_TABLE(table, server) {
        Unfinished its_why = why_unfinished(server, table);
        int place = (int)its_why + (same_text(table->name.database, database) ? 0 : FINISHED);
        if (its_why != FINISHED &&
            (!found || place < best ||
             (place == best && strcmp(table->name.shown, found->name.shown) < 0))) {
            found = table;
            best = place;
            *why = its_why;
        }
    }
    return found;
}

static void judge_log(const ServerState *server, Counter counter, Findings *findings)
{
    static const char *const whys[] = {"fails", "locked", "unfinished", NULL};
    Countdown countdown = countdown_of(server, counter);
    if (countdown.warnings == 0)
        return;
    bool ended = has_ended(server, &countdown);
    Unfinished why = FINISHED;
    const Table *table = ended ? NULL : find_unfinished(server, countdown.database, &why);
    double margin =
        known_if(counter != MEMBERS,
                 (double)(WRAPAROUND_AGE - (counter == XIDS
                                                ? wraparound_stop_age(server->major)
                                                : wraparound_multixact_stop_age(server->major))));
    bool margin_is_certain =
        wraparound_stop_age(server->major) == wraparound_stop_age(server->oldest_major);
    double left_s = (countdown.ids_left - margin) / countdown.per_s;
    Finding *finding = finding_add(
        findings,
        (Finding){ended ? COUNTDOWN_ENDED : COUNTDOWN, ended ? SEVERITY_WARNING : SEVERITY_CRITICAL,
                  table, -known_or(countdown.ids_left, 0), ended ? EFFECT_OVER : EFFECT_BEHIND,
                  .stops_writes = countdown.stopped && !ended, .variant = (int)counter},
        PARAMS(PARAM("counter", counters[counter]), PARAM("database", countdown.database),
               PARAM("stopped", countdown.stopped), PARAM("ids_left", countdown.ids_left),
               PARAM("last_warned_at", UTC(countdown.last_us)),
               PARAM("ids_left_at_stop", known_if(margin_is_certain, margin)),
               PARAM("ids_per_s", countdown.per_s),
               PARAM("time_left_s",
                     known_if(left_s >= 0 && left_s <= WEEK_S && !countdown.stopped, left_s)),
               PARAM("holding_relation", table ? table->name.shown : NULL),
               PARAM("holding_reason", whys[why]), PARAM("ended", ended),
               PARAM("has_script", false), PARAM("vacuum_command", vacuum_without_ids(server))));
    finding_keep(finding, &whys[why], sizeof *whys);
    if (ended)
        finding_query(finding, "find-oldest-tables");
}

/*
 * Databases age together. While there is time, one whose tables can be named says more than a
 * template.
 */
static const SampledDatabase *oldest_database(const Samples *samples, Counter counter)
{
    const SampledDatabase *oldest = NULL;
    double highest = -1;
    FOR_EACH(database, samples->databases) {
        double age = age_of(database, counter);
        age += !database->row.unread_cause && age < CRITICAL_AGE - SAME_AGE ? SAME_AGE : 0;
        if (age > highest) {
            highest = age;
            oldest = database;
        }
    }
    return oldest;
}

/* A vacuum whose table cannot be seen may be freezing too. */
static bool may_be_freezing(const ServerState *server)
{
    FOR_EACH(run, server->samples->runs) {
        const Table *table = server_table(server, run->relation_id);
        if (run->is_running && !run->is_analyze &&
            (!table || !table->sample || is_due_by_age(table->sample)))
            return true;
    }
    return server->samples->latest.in_recovery || server->filter.table_filter;
}

/* What the window's samples show of a database's age. */
typedef struct AgeHistory {
    double first_age;
    double stuck_us; /* the first of them at which it was `stuck_age` old */
} AgeHistory;

static AgeHistory history_of(const ServerState *server, const SampledDatabase *database,
                             Counter counter, double stuck_age)
{
    static const Question age_history = {
        "age_history",
        "WITH e AS (SELECT id, sampled_us, iif(:of_xids, next_xid, next_multixact) AS next_id FROM "
        "server_sample\n"
        "  WHERE server_id = :server AND sampled_us BETWEEN :first_us AND :last_us)"
        " SELECT (SELECT id_age(next_id, (SELECT iif(:of_xids, datfrozenxid, datminmxid) FROM "
        "database_sample"
        "   WHERE (server_id, database_name) = (:server, :database) AND sample_id <= e.id"
        "   ORDER BY sample_id DESC LIMIT 1)) FROM e ORDER BY sampled_us LIMIT 1),"
        " (SELECT min(sampled_us) FROM e WHERE id_age(next_id, :oldest_id) > :stuck_age)"};
    const Samples *samples = server->samples;
    bool of_xids = counter == XIDS;
    Answer answer = server_ask(
        server, &age_history,
        PARAMS(PARAM("of_xids", of_xids), PARAM("first_us", samples->first_us),
               PARAM("last_us", samples->latest.sampled_us),
               PARAM("database", database->row.database_name),
               PARAM("oldest_id", of_xids ? database->row.datfrozenxid : database->row.datminmxid),
               PARAM("stuck_age", stuck_age)));
    return (AgeHistory){answer.at[0], answer.at[1]};
}

/* Then no vacuum helps, however many are at work. */
static bool cannot_fall(const ServerState *server, Counter counter, const Table *oldest,
                        double stuck_age, double stuck_us)
{
    FOR_EACH(holder, server->samples->holders)
        if (counter == XIDS && holder->oldest_age > stuck_age)
            return true;
    const SampledTable *sample = oldest ? oldest->sample : NULL;
    if (!sample || !(table_age(sample, kind_of(counter)) > stuck_age))
        return false;
    /* One vacuum may have begun before the table was old, or have been ended by hand. */
    int fruitless = 0;
    FOR_EACH(run, server->samples->runs)
        fruitless += run->relation_id == oldest->id && !run->is_analyze && !run->is_running &&
                     run->started_us > stuck_us;
    return sample->row.is_temporary || fruitless > 1 ||
           (sample->row.last_vacuum_us > stuck_us && !sample->being_vacuumed);
}

static int rule_of_age(const ServerState *server, const SampledDatabase *database, Counter counter,
                       const Table *oldest, double max_age, double left_s)
{
    const Samples *samples = server->samples;
    double age = age_of(database, counter),
           stuck_age = fmin(WELL_PAST * max_age, max_age + UNFROZEN_IDS);
    if (age >= CRITICAL_AGE)
        return VERY_OLD;
    if (!(age > stuck_age || age >= WARNING_AGE))
        return NO_RULE;
    AgeHistory history = history_of(server, database, counter, stuck_age);
    bool is_well_past = age > WELL_PAST * max_age, is_falling = age < FALLEN * history.first_age;
    bool is_unattended = !is_falling && !may_be_freezing(server);
    bool has_stood = samples->latest.sampled_us - history.stuck_us >=
                     1e6 * larger(STUCK_NAPTIMES * server_setting(server, GUC_AUTOVACUUM_NAPTIME),
                                  LEAST_STUCK_S);
    left_s = known_if(samples->window_s >= LEAST_RATE_S, left_s);
    if (is_well_past && left_s < DAY_S)
        return STOPS_WITHIN_A_DAY;
    if (is_well_past && age >= WARNING_AGE && !is_falling)
        return OLD;
    if (is_well_past && left_s < WEEK_S)
        return STOPS_WITHIN_A_WEEK;
    if (age > stuck_age && (cannot_fall(server, counter, oldest, stuck_age, history.stuck_us) ||
                            (is_unattended && (has_stood || age > max_age + UNFROZEN_IDS))))
        return NOT_FREEZING;
    return age >= WARNING_AGE && !is_falling && (age <= max_age || is_unattended) ? HIGH_LIMIT
                                                                                  : NO_RULE;
}

/*
 * Of equally old tables, a temporary one and then a user's large one is what autovacuum cannot
 * finish.
 */
static const Table *oldest_table(const ServerState *server, const SampledDatabase *database,
                                 Counter counter)
{
    const Table *oldest = NULL;
    double best_age = 0, best_kind = 0;
    FOR_EACH_TABLE(table, server) {
        const SampledTable *sample = table->sample;
        if (!sample || !same_text(table->name.database, database->row.database_name))
            continue;
        double age = table_age(sample, kind_of(counter));
        double rough_age = floor(age / SAME_TABLE_AGE),
               kind = sample->row.is_temporary + (sample->row.oid >= FIRST_USER_OID);
        if (age > age_of(database, counter) / 2 &&
            (!oldest ||
             (rough_age != best_age ? rough_age > best_age
              : kind != best_kind   ? kind > best_kind
                                    : sample->row.relpages > oldest->sample->row.relpages))) {
            oldest = table;
            best_age = rough_age;
            best_kind = kind;
        }
    }
    return oldest;
}

static const char *holding_reason(const SampledTable *table)
{
    return same_text(table->row.possible_owner_pids, "") ? "orphaned"
           : table->row.is_temporary                     ? "temporary"
           : table->being_vacuumed                       ? "running"
           : table->row.locked_by                        ? "locked"
                                                         : NULL;
}

/* "812 or 815". The caller frees it. */
static char *possible_owners(const Table *table)
{
    Buffer words = {0};
    for (const char *c = table ? table->sample->row.possible_owner_pids : NULL; c && *c; c++)
        buffer_append(&words, *c == ',' ? SLICE(" or") : (Slice){c, 1});
    return words.data;
}

static void judge_samples(const ServerState *server, Counter counter, Findings *findings)
{
    const Samples *samples = server->samples;
    const SampledDatabase *database = oldest_database(samples, counter);
    if (!database)
        return;
    bool of_xids = counter == XIDS, of_ids = counter != MEMBERS;
    double age = age_of(database, counter), used_pct = known_if(!of_ids, samples->members_used_pct);
    double usable = known_if(of_ids, of_xids ? database->xids_left : database->multixacts_left);
    double max_age = server_setting(server, of_xids ? GUC_AUTOVACUUM_FREEZE_MAX_AGE
                                                    : GUC_AUTOVACUUM_MULTIXACT_FREEZE_MAX_AGE);
    double per_s = known_if(of_ids, of_xids ? samples->xids_per_s : samples->multixacts_per_s);
    double left_s = of_xids ? database->xid_left_s : database->multixact_left_s;
    const Table *table = oldest_table(server, database, counter);
    int rule = of_ids ? rule_of_age(server, database, counter, table, max_age, left_s)
               : used_pct > MEMBERS_HINT_PCT ? MEMBERS_USED
                                             : NO_RULE;
    if (rule == NO_RULE)
        return;
    Severity severity = rule <= STOPS_WITHIN_A_DAY || used_pct >= MEMBERS_CRITICAL_PCT
                            ? SEVERITY_CRITICAL
                            : warning_if(of_ids || used_pct >= MEMBERS_WARNING_PCT);
    double ids_left =
        of_ids
            ? (double)WRAPAROUND_AGE - age
            : larger(wraparound_member_space(server->major) - samples->latest.multixact_members, 0);
    const char *why = table ? holding_reason(table->sample) : NULL;
    char *owners = possible_owners(table);
    bool stopped = usable == 0 || used_pct >= MEMBERS_STOPPED_PCT;
    Finding *finding = finding_add(
        findings,
        (Finding){rule, severity, table, age,
                  severity == SEVERITY_INFO ? EFFECT_NONE : EFFECT_BEHIND, .from_samples = true,
                  .stops_writes = stopped, .variant = (int)counter},
        PARAMS(PARAM("cause", rule == NOT_FREEZING ? "not freezing" : "near"),
               PARAM("counter", counters[counter]), PARAM("database", database->row.database_name),
               PARAM("age", age), PARAM("freeze_max_age", max_age), PARAM("stopped", stopped),
               PARAM("members_used_pct", used_pct), PARAM("is_urgent", severity != SEVERITY_INFO),
               PARAM("has_script", false), PARAM("ids_left", ids_left),
               PARAM("ids_left_to_stop", usable), PARAM("ids_per_s", known_if(per_s > 0, per_s)),
               PARAM("time_left_s", known_if(left_s <= WEEK_S && usable > 0, left_s)),
               PARAM("holding_relation", table ? table->name.shown : NULL),
               PARAM("holding_reason", why),
               PARAM("locked_by", table ? table->sample->row.locked_by : NULL),
               PARAM("is_standby", samples->latest.in_recovery), PARAM("ended", false),
               PARAM("owner_pid", table ? table->sample->row.owner_pid : NAN),
               PARAM("possible_owners", owners),
               PARAM("way_out", table && table->sample->row.is_temporary ? why : "vacuum")));
    free(owners);
    finding_keep(finding, &why, sizeof why);
}

static void find(const ServerState *server, Findings *findings)
{
    for (Counter counter = XIDS; counter <= MEMBERS; counter++) {
        judge_log(server, counter, findings);
        if (server->samples)
            judge_samples(server, counter, findings);
    }
}

/* One script serves all counters. It goes with the finding that is shown first. */
static void propose(const Planner *planner, FindingList findings)
{
    (void)planner;
    Finding *first = NULL;
    WraparoundTrouble trouble = {0};
    FOR_EACH(at, findings) {
        Finding *finding = *at;
        if (finding->effect != EFFECT_BEHIND)
            continue;
        trouble.of_multixacts |= finding->variant == MULTIXACTS;
        trouble.of_members |= finding->variant == MEMBERS;
        if (!first || (finding->severity != first->severity ? finding->severity < first->severity
                                                            : finding->weight > first->weight))
            first = finding;
    }
    if (!first)
        return;
    trouble.holding_reason = *(const char *const *)first->facts;
    finding_set(first, "has_script", true);
    wraparound_script_add(first, trouble);
}

const Diagnosis wraparound_near_diagnosis = {"wraparound-near",
                                             reasons,
                                             COUNT_OF(reasons),
                                             .precedence = 1,
                                             .of_whole_server = true,
                                             .duty = DUTY_WRAPAROUND,
                                             .find = find,
                                             .propose = propose};
