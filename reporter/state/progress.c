#include "state/progress.h"

#include "autovacuum/defaults.h"
#include "base/buffer.h"
#include "state/dead_rows.h"

#define NAPTIMES 3
#define LEAST_WAIT_S 10
#define MISSED_RETRIES 10
#define LONG_S 3600
#define LONG_SHARE 0.2 /* of the period, if that is less */
#define STEADY 2       /* a rate within this factor of its mean is taken to have lasted */

Parties parties_of(const ServerState *server, const Party *vacuum, WaitPart part)
{
    Parties parties = {0};
    Buffer pids = {0};
    FOR_EACH(party, server->samples->parties) {
        if (party->row.vacuum_pid != vacuum->row.pid || party->part != part || party->row.command)
            continue;
        buffer_printf(&pids, "%s%.0f", parties.first ? ", " : "", party->row.pid);
        parties.first = parties.first ? parties.first : party;
        parties.count++;
    }
    parties.pids = arena_adopt(server->arena, pids.data);
    return parties;
}

const PolledRun *run_of(const ServerState *server, const Party *vacuum)
{
    FOR_EACH(run, server->samples->runs)
        if (run->is_running && run->pid == (int64_t)vacuum->row.pid)
            return run;
    return NULL;
}

double usual_wait_s(const ServerState *server)
{
    return fmax(NAPTIMES * server_setting(server, GUC_AUTOVACUUM_NAPTIME), LEAST_WAIT_S);
}

bool table_awaits_vacuum(const SampledTable *table)
{
    /* A lock is a nearer cause than a held horizon. */
    if (table->due_by == NOT_DUE || table->in_use || (table->held && !table->row.locked_by))
        return false;
    if (table->due_by == DUE_BY_DEAD_ROWS)
        return table->rules.enabled && table->row.n_dead_tup >= FEW_DEAD_ROWS;
    return table->due_by == DUE_BY_INSERTS ? table->rules.enabled : !table->row.is_temporary;
}

/* When a setting that decides whether the table is due last changed; NaN if that is unknown. */
static double trigger_changed_us(const Table *table)
{
    static const Guc triggers[][3] = {
        [DUE_BY_AGE] = {GUC_AUTOVACUUM_FREEZE_MAX_AGE, SETTING_COUNT},
        [DUE_BY_MULTIXACT_AGE] = {GUC_AUTOVACUUM_MULTIXACT_FREEZE_MAX_AGE, SETTING_COUNT},
        [DUE_BY_DEAD_ROWS] = {GUC_AUTOVACUUM_VACUUM_THRESHOLD, GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR,
                              GUC_AUTOVACUUM_VACUUM_MAX_THRESHOLD},
        [DUE_BY_INSERTS] = {GUC_AUTOVACUUM_VACUUM_INSERT_THRESHOLD,
                            GUC_AUTOVACUUM_VACUUM_INSERT_SCALE_FACTOR, SETTING_COUNT}};
    const Guc *trigger = triggers[table->sample->due_by];
    /* A shorter naptime shortens the usual wait, which only then begins. */
    double changed_us = fmax(table_setting(table->settings, GUC_AUTOVACUUM_ENABLED).since_us,
                             table->settings.server->of[GUC_AUTOVACUUM_NAPTIME].since_us);
    for (size_t i = 0; i < COUNT_OF(triggers[0]) && trigger[i] != SETTING_COUNT; i++)
        changed_us = fmax(changed_us, table_setting(table->settings, trigger[i]).since_us);
    return changed_us;
}

static double due_by_samples_us(const ServerState *server, const SampledTable *table)
{
    /* The sample after the last at which it was not due, or had not had its last vacuum. */
    static const Question due_since = {
        "due_since", "SELECT sampled_us FROM server_sample WHERE id = max(:start, coalesce("
                     " (SELECT min(sample_id) FROM relation_sample"
                     "  WHERE server_id = :server AND relation_id = :relation AND sample_id >"
                     "  (SELECT max(sample_id) FROM relation_sample"
                     "   WHERE server_id = :server AND relation_id = :relation"
                     "   AND sample_id BETWEEN :start_row AND :sample"
                     "   AND (last_vacuum_us IS NOT :last_vacuum_us OR reltuples IS NOT :reltuples"
                     "        OR n_dead_tup <= :dead OR n_ins_since_vacuum <= :inserted))), 0))"};
    return server_ask(
               server, &due_since,
               PARAMS(PARAM("relation", table->row.relation_id), PARAM("start", table->start_id),
                      PARAM("start_row",
                            table->start_row_id ? value_integer(table->start_row_id) : NULL_VALUE),
                      PARAM("sample", table->row.sample_id),
                      PARAM("last_vacuum_us", table->row.last_vacuum_us),
                      PARAM("reltuples", table->row.reltuples),
                      PARAM("dead",
                            known_if(table->due_by == DUE_BY_DEAD_ROWS, table->dead_threshold)),
                      PARAM("inserted",
                            known_if(table->due_by == DUE_BY_INSERTS, table->insert_threshold))))
        .at[0];
}

/*
 * A time by which the counters had surely passed the trigger, or NaN. A low trigger may have been
 * set a moment ago, so the default one counts then.
 */
static double due_by_counters_us(const SampledTable *table, double now_us)
{
    const RelationSample *row = &table->row;
    bool by_dead = table->due_by == DUE_BY_DEAD_ROWS;
    Guc threshold =
        by_dead ? GUC_AUTOVACUUM_VACUUM_THRESHOLD : GUC_AUTOVACUUM_VACUUM_INSERT_THRESHOLD;
    Guc factor =
        by_dead ? GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR : GUC_AUTOVACUUM_VACUUM_INSERT_SCALE_FACTOR;
    TriggerSettings usual = {setting_default(guc_name(threshold), table->rules.major),
                             setting_default(guc_name(factor), table->rules.major)};
    double trigger = fmax(by_dead ? table->dead_threshold : table->insert_threshold,
                          trigger_dead_tuples(usual, NAN, row->reltuples));
    double rows =
        by_dead ? dead_rows_committed(row) : row->n_ins_since_vacuum - inserts_rolled_back(row);
    double due_us = known_if(rows - row->n_mod_since_analyze > trigger, row->last_analyze_us);
    /* Every update and delete scans the table or an index, which is timed at its commit. */
    due_us = fmin(due_us, known_if(by_dead && rows > trigger, row->last_scan_us));
    double per_us = (by_dead ? table->dead_per_s : table->inserts_per_s) / 1e6;
    double at_this_rate = per_us * (now_us - row->last_vacuum_us);
    if (at_this_rate <= STEADY * rows && rows <= STEADY * at_this_rate)
        due_us = fmin(due_us, now_us - (fmin(rows, at_this_rate) - trigger) / per_us);
    return larger(due_us, known_or(row->last_vacuum_us, 0));
}

double table_due_s(const ServerState *server, const Table *table)
{
    const Samples *samples = server->samples;
    const SampledTable *sample = table->sample;
    double now_us = samples->latest.sampled_us, due_us = due_by_samples_us(server, sample);
    if (is_due_by_age(sample)) {
        IdKind kind = sample->due_by == DUE_BY_AGE ? ID_TRANSACTION : ID_MULTIXACT;
        double ids_past = table_age(sample, kind) - sample->rules.freeze[kind].max_age;
        double per_s = kind == ID_TRANSACTION ? samples->xids_per_s : samples->multixacts_per_s;
        due_us = fmax(due_us, now_us - 1e6 * quotient(ids_past, per_s));
    } else {
        due_us = fmin(due_us, due_by_counters_us(sample, now_us));
    }
    return (now_us -
            fmax(due_us, fmax(trigger_changed_us(table), samples->latest.postmaster_start_us))) /
           1e6;
}

const SampledDatabase *preferred_database(const ServerState *server)
{
    const SampledDatabase *by_xids = NULL, *by_multixacts = NULL;
    if (!server->samples || server->samples->latest.in_recovery)
        return NULL;
    FOR_EACH(database, server->samples->databases) {
        if (database->xid_age >
            (by_xids ? by_xids->xid_age : server_setting(server, GUC_AUTOVACUUM_FREEZE_MAX_AGE)))
            by_xids = database;
        if (database->multixact_age >
            (by_multixacts ? by_multixacts->multixact_age
                           : server_setting(server, GUC_AUTOVACUUM_MULTIXACT_FREEZE_MAX_AGE)))
            by_multixacts = database;
    }
    return by_xids ? by_xids : by_multixacts;
}

bool retries_stopped(const ServerState *server, double attempts, double first_us, double last_us)
{
    double pause_us = fmax(1e6 * server_setting(server, GUC_AUTOVACUUM_NAPTIME),
                           quotient(last_us - first_us, attempts - 1));
    return server->load.last_us - last_us > MISSED_RETRIES * pause_us;
}

bool lasted_long(const ServerState *server, double lasted_s)
{
    return lasted_s >= smaller(LONG_S, LONG_SHARE * server->load.span_s);
}
