/*
 * The launcher is missing, or sends every worker to one database that is past a freeze age. One
 * that is there and starts nothing shows only in the tables that wait: see overdue.c.
 */
#include "advise/finding.h"

#include "state/dead_rows.h"
#include "state/progress.h"
#include "state/reach.h"

enum {
    MISSING,
    OLD_DATABASE
};

static const char *const reasons[] = {[MISSING] = "missing", [OLD_DATABASE] = "old-database"};

/* What keeps the database old. */
typedef struct Cause {
    const Table *oldest, *temporary;
    const Holder *holder;
    const PolledRun *run;
} Cause;

static Cause cause_of_age(const ServerState *server, const char *database, IdKind kind,
                          double limit)
{
    Cause cause = {0};
    FOR_EACH_TABLE(table, server) {
        if (!table->sample || !same_text(table->name.database, database) ||
            !(table_age(table->sample, kind) > limit))
            continue;
        const Table **oldest = table->sample->row.is_temporary ? &cause.temporary : &cause.oldest;
        if (!*oldest || table_age(table->sample, kind) > table_age((*oldest)->sample, kind))
            *oldest = table;
    }
    FOR_EACH(holder, server->samples->holders)
        if (kind == ID_TRANSACTION &&
            holder->oldest_age > (cause.holder ? cause.holder->oldest_age : limit) &&
            holder_reaches_database(holder, database))
            cause.holder = holder;
    FOR_EACH(run, server->samples->runs) {
        const Table *table = server_table(server, run->relation_id);
        if (run->is_running && table && table->sample &&
            same_text(table->name.database, database) && table_age(table->sample, kind) > limit &&
            !(cause.run && cause.run->elapsed_s > run->elapsed_s))
            cause.run = run;
    }
    return cause;
}

static void judge_preference(const ServerState *server, const SampledDatabase *old,
                             Findings *findings)
{
    const char *database = old->row.database_name;
    const Table *worst = NULL;
    double waiting = 0, longest_s = 0;
    FOR_EACH_TABLE(table, server) {
        if (!table->sample || same_text(table->name.database, database) ||
            !table_awaits_vacuum(table->sample))
            continue;
        longest_s = fmax(longest_s, table_due_s(server, table));
        /* Old databases take turns, the oldest first, and an age can wait for that. */
        if (is_due_by_age(table->sample) &&
            !(table->sample->row.n_dead_tup > fmax(table->sample->dead_threshold, FEW_DEAD_ROWS)))
            continue;
        waiting++;
        if (!worst || table->sample->row.n_dead_tup > worst->sample->row.n_dead_tup)
            worst = table;
    }
    bool by_xids = old->xid_age > server_setting(server, GUC_AUTOVACUUM_FREEZE_MAX_AGE);
    double limit = server_setting(server, by_xids ? GUC_AUTOVACUUM_FREEZE_MAX_AGE
                                                  : GUC_AUTOVACUUM_MULTIXACT_FREEZE_MAX_AGE);
    Cause cause = cause_of_age(server, database, by_xids ? ID_TRANSACTION : ID_MULTIXACT, limit);
    double usual_s = usual_wait_s(server);
    /* Passing the age is routine, and over within moments unless something keeps it so. */
    bool stays_old = cause.temporary || cause.holder;
    bool run_is_long = cause.run && least_duration_s(cause.run) >= usual_s;
    bool harms = stays_old || (worst && (run_is_long || longest_s >= usual_s));
    if (!harms && longest_s < usual_s)
        return;
    const Table *named = cause.temporary ? cause.temporary
                         : cause.run     ? server_table(server, cause.run->relation_id)
                                         : cause.oldest;
    Finding *finding = finding_add(
        findings,
        (Finding){OLD_DATABASE, warning_if(harms), worst, waiting,
                  harms && worst ? EFFECT_BEHIND : EFFECT_NONE, .from_samples = true},
        PARAMS(PARAM("database", database), PARAM("by_xids", by_xids),
               PARAM("age", by_xids ? old->xid_age : old->multixact_age),
               PARAM("freeze_max_age", limit),
               PARAM("cause", cause.temporary ? "temporary"
                              : cause.holder  ? "holder"
                              : cause.run     ? "vacuum"
                                              : "unknown"),
               PARAM("old_table", named ? named->name.shown : NULL),
               PARAM("owner_pid", named ? named->sample->row.owner_pid : NAN),
               PARAM("holder_kind", cause.holder ? cause.holder->row.holder_kind : NULL),
               PARAM("holder", cause.holder ? cause.holder->row.holder : NULL),
               PARAM("elapsed_s", cause.run ? cause.run->elapsed_s : NAN),
               PARAM("waiting_tables", waiting),
               PARAM("due_s", known_if(longest_s >= 1, longest_s)),
               PARAM("dead_tuples", worst ? worst->sample->row.n_dead_tup : NAN)));
    finding_vacuum(finding, "VACUUM", false);
}

static void find(const ServerState *server, Findings *findings)
{
    if (!server->samples || server->samples->latest.in_recovery ||
        server_setting(server, GUC_AUTOVACUUM) == 0 ||
        server_setting(server, GUC_TRACK_COUNTS) == 0)
        return;
    const ServerSample *latest = &server->samples->latest;
    const SampledDatabase *old = preferred_database(server);
    /* The postmaster starts one just after the reload that turns autovacuum on. */
    if (latest->launcher_pid == 0 && latest->sampled_us - latest->conf_load_us >= 1e6)
        finding_add(
            findings,
            (Finding){MISSING, SEVERITY_WARNING, .effect = EFFECT_BEHIND, .from_samples = true},
            PARAMS(PARAM("launcher_pid", NAN)));
    else if (old)
        judge_preference(server, old, findings);
}

const Diagnosis launcher_diagnosis = {
    "launcher", reasons, COUNT_OF(reasons), .precedence = 4, .duty = DUTY_PROGRESS, .find = find};
