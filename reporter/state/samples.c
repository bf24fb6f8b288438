#include "state/dead_rows.h"
#include "state/freshness.h"
#include "state/loader.h"

const char *due_by_name(DueBy due_by)
{
    return (const char *const[]){NULL, "age", "multixact age", "dead rows", "inserts"}[due_by];
}

bool table_is_pg_statistic(const Table *table)
{
    return same_text(table->name.schema, "pg_catalog") &&
           same_text(table->name.table, "pg_statistic");
}

/* Autovacuum passes over partitioned tables, and never analyzes TOAST or pg_statistic. */
static void set_triggers(SampledTable *table, bool is_pg_statistic, int major)
{
    const RelationSample *row = &table->row;
    const TableRules *rules = &table->rules;
    bool is_vacuumed = row->relkind != RELKIND_PARTITIONED;
    bool is_analyzed = is_vacuumed && row->relkind != RELKIND_TOAST && !is_pg_statistic;
    double frozen_share = quotient(smaller(row->relallfrozen, row->relpages), row->relpages);
    table->dead_threshold = known_if(
        is_vacuumed, trigger_dead_tuples(rules->dead, rules->max_threshold, row->reltuples));
    table->insert_threshold =
        known_if(is_vacuumed, trigger_inserted_tuples(rules->inserted, row->reltuples,
                                                      1 - known_or(frozen_share, 0), major));
    table->analyze_threshold =
        known_if(is_analyzed, trigger_dead_tuples(rules->analyze, NAN, row->reltuples));
    table->analyze_due = row->n_mod_since_analyze > table->analyze_threshold;
    table->due_by = table->xid_age > rules->freeze[ID_TRANSACTION].max_age ? DUE_BY_AGE
                    : table->multixact_age > rules->freeze[ID_MULTIXACT].max_age
                        ? DUE_BY_MULTIXACT_AGE
                    : row->n_dead_tup > table->dead_threshold           ? DUE_BY_DEAD_ROWS
                    : row->n_ins_since_vacuum > table->insert_threshold ? DUE_BY_INSERTS
                                                                        : NOT_DUE;
}

Table *table_owner(const ServerState *server, const Table *table)
{
    return table->sample && table->sample->row.owner_relation_id
               ? server_table(server, table->sample->row.owner_relation_id)
               : NULL;
}

const Table *toast_owner(const ServerState *server, const Table *table)
{
    return table->sample && table->sample->row.relkind == RELKIND_TOAST ? table_owner(server, table)
                                                                        : NULL;
}

Table *partition_root(const ServerState *server, const Table *table)
{
    Table *root = NULL;
    if (!toast_owner(server, table))
        for (Table *parent = table_owner(server, table); parent;
             parent = table_owner(server, parent))
            root = parent;
    return root && root->sample ? root : NULL;
}

/* Rows from different samples could form a ring, which no walk to the root would leave. */
static void leave_ring(const ServerState *server, const Table *table)
{
    const Table *above = table;
    for (size_t level = 0; above && level < server->tables.count; level++)
        above = table_owner(server, above);
    if (above)
        table->sample->row.owner_relation_id = 0;
}

/* ANALYZE of a partitioned table does all below it. A parent by inheritance needs its own. */
static void count_in_parents(const ServerState *server, const Table *table)
{
    const SampledTable *sample = table->sample;
    if (sample->row.relkind == RELKIND_TOAST)
        return;
    for (const Table *parent = table_owner(server, table); parent && parent->sample;
         parent = table_owner(server, parent)) {
        if (parent->sample->row.relkind == RELKIND_PARTITIONED && table_owner(server, parent))
            continue;
        parent->sample->partitions++;
        parent->sample->partition_tuples +=
            sample->row.relkind == RELKIND_PARTITIONED ? 0 : known_or(sample->live_tuples, 0);
    }
}

void samples_judge(ServerState *server)
{
    FOR_EACH_TABLE(table, server)
        if (table->sample) {
            table->sample->dead_counter = table->sample->row.n_dead_tup;
            table->sample->toast_pages = 0;
            leave_ring(server, table);
        }
    FOR_EACH_TABLE(table, server) {
        SampledTable *sample = table->sample;
        if (!sample)
            continue;
        sample->rules = table_rules(table->settings, server->major);
        sample->rules.enabled &= !sample->row.is_temporary;
        sample->oldest_run_us = NAN;
        sample->vacuum_attempts = 0;
        set_triggers(sample, table_is_pg_statistic(table),
                     (int)known_or(server->samples->latest.major, server->major));
        const Table *owner = toast_owner(server, table);
        /* Only a vacuum sets its relpages, and a page holds four chunks. */
        if (owner && owner->sample)
            owner->sample->toast_pages += fmax(sample->row.relpages, sample->row.n_live_tup / 4);
        dead_rows_judge(server, sample, owner);
        count_in_parents(server, table);
    }
    FOR_EACH(run, server->samples->runs) {
        const Table *table = server_table(server, run->relation_id);
        if (!table || !table->sample)
            continue;
        table->sample->vacuum_attempts +=
            !run->is_analyze && run->started_us > known_or(table->sample->row.last_vacuum_us, 0);
        if (!run->is_running)
            continue;
        table->sample->in_use = true;
        table->sample->being_vacuumed |= !run->is_analyze;
        table->sample->oldest_run_us = fmin(table->sample->oldest_run_us, run->started_us);
    }
    /* With track_activities off, only its lock shows where a worker is. */
    FOR_EACH(party, server->samples->parties) {
        const Table *table = server_table(server, party->row.relation_id);
        if (party->part == PART_VACUUM && same_text(party->row.state, "disabled") &&
            !same_text(party->row.wait_type, "Lock") && table && table->sample)
            table->sample->in_use = table->sample->being_vacuumed = true;
    }
    holders_judge(server);
}

SampleTotals samples_total(const ServerState *server)
{
    const Samples *samples = server->samples;
    double none = known_if(samples && !samples->latest.in_recovery, 0);
    SampleTotals all = {NAN, NAN, NAN, NAN, none, none, NAN, NAN, NAN};
    if (!samples)
        return all;
    FOR_EACH_TABLE(table, server) {
        const SampledTable *sample = table->sample;
        if (!sample)
            continue;
        all.user_tables = sum_known(all.user_tables, sample->row.oid >= FIRST_USER_OID &&
                                                         sample->row.relkind != RELKIND_TOAST);
        all.due_tables = sum_known(all.due_tables, sample->due_by != NOT_DUE);
        all.dead_tuples = sum_known(all.dead_tuples, sample->row.n_dead_tup);
    }
    FOR_EACH(database, samples->databases) {
        all.read_databases = sum_known(all.read_databases, !database->row.unread_cause);
        all.xid_age = fmax(all.xid_age, database->xid_age);
        all.xids_left = fmin(all.xids_left, database->xids_left);
        all.multixact_age = fmax(all.multixact_age, database->multixact_age);
    }
    FOR_EACH(run, samples->runs)
        all.running += run->is_running;
    FOR_EACH(holder, samples->holders)
        all.horizon_age = fmax(all.horizon_age, known_if(holder->lasting, holder->oldest_age));
    return all;
}

bool server_was_sampled(const ServerState *server)
{
    static const Question ever_sampled = {
        "ever_sampled", "SELECT 1 FROM server_sample WHERE server_id = :server LIMIT 1"};
    return server_ask(server, &ever_sampled, NULL).at[0] > 0;
}

bool server_refuses_writes(const ServerState *server)
{
    if (server->samples)
        FOR_EACH(database, server->samples->databases)
            if (database->xids_left == 0)
                return true;
    return false;
}

bool server_lacks_ids(const ServerState *server)
{
    return server->complaints[COMPLAINT_WRAPAROUND].count > 0 || server_refuses_writes(server);
}

/* A window without an earlier sample reaches back to the one before, however old that is. */
bool latest_samples_fill(Store *store, Error *error)
{
    static const Question latest_sample = {
        "latest_sample",
        "SELECT l.id, coalesce("
        " (SELECT id FROM scope_server_samples e WHERE e.server_id = :server AND e.id < l.id"
        "  AND e.sampled_us BETWEEN l.sampled_us - :window_us AND l.sampled_us"
        "  AND e.id >= l.unbroken_since_id ORDER BY sampled_us LIMIT 1),"
        " (SELECT iif(id >= l.unbroken_since_id, id, NULL) FROM scope_server_samples e"
        "  WHERE e.server_id = :server AND e.sampled_us < l.sampled_us AND e.id < l.id"
        "  ORDER BY sampled_us DESC LIMIT 1), l.id)"
        " FROM server_sample l"
        " WHERE id = (SELECT max(id) FROM scope_server_samples WHERE server_id = :server)"};
    Loader *loader = loader_of(store);
    loader_use(loader, "schemas/state/servers.sql");
    bool ok = true;
    FOR_EACH(server, loader->servers) {
        Answer latest =
            server_ask(server, &latest_sample, PARAMS(PARAM("window_us", 1e6 * SAMPLES_WINDOW_S)));
        if (ok && is_known(latest.at[0]) && !freshness_of(server).samples_are_outdated)
            ok = store_insert(store, "scope_latest_sample",
                              PARAMS(PARAM("server_id", server->id),
                                     PARAM("sample_id", latest.at[0]),
                                     PARAM("first_id", latest.at[1])),
                              error);
    }
    return ok && server_states_check(store, error);
}

static void read_latest_samples(Loader *loader)
{
    static const Column columns[] = {COLUMN(Samples, first_us),
                                     COLUMN(Samples, window_s),
                                     COLUMN(Samples, xids_per_s),
                                     COLUMN(Samples, multixacts_per_s),
                                     COLUMN(Samples, members_used_pct),
                                     COLUMN(Samples, window_polled_s),
                                     COLUMN(Samples, busy_workers),
                                     COLUMN(Samples, saturated_share),
                                     {0}};
    static const Column database_columns[] = {COLUMN(SampledDatabase, xid_age),
                                              COLUMN(SampledDatabase, multixact_age),
                                              COLUMN(SampledDatabase, xids_left),
                                              COLUMN(SampledDatabase, multixacts_left),
                                              COLUMN(SampledDatabase, xid_left_s),
                                              COLUMN(SampledDatabase, multixact_left_s),
                                              {0}};
    LOADER_READ(latest, Samples, loader, "samples", NULL, {columns, 0},
                {server_sample_columns, offsetof(Samples, latest)});
    FOR_EACH(samples, latest)
        loader_server(loader, samples->latest.server_id)->samples = samples;
    LOADER_READ(databases, SampledDatabase, loader, "databases", NULL, {database_columns, 0},
                {database_sample_columns, offsetof(SampledDatabase, row)});
    FOR_EACH(database, databases)
        LIST_EXTEND(loader_server(loader, database->row.server_id)->samples->databases, database);
}

static void read_tables(Loader *loader)
{
    static const Column columns[] = {COLUMN(SampledTable, start_id),
                                     COLUMN(SampledTable, start_row_id),
                                     COLUMN(SampledTable, observed_s),
                                     COLUMN(SampledTable, dead_per_s),
                                     COLUMN(SampledTable, hot_per_s),
                                     COLUMN(SampledTable, inserts_per_s),
                                     COLUMN(SampledTable, xid_age),
                                     COLUMN(SampledTable, multixact_age),
                                     {0}};
    LOADER_READ(tables, SampledTable, loader, "table_samples", NULL, {columns, 0},
                {relation_sample_columns, offsetof(SampledTable, row)});
    FOR_EACH(table, tables)
        loader_table(loader, table->row.server_id, table->row.relation_id)->sample = table;
    LOADER_READ(indexes, IndexSample, loader, "index_samples", NULL, {index_sample_columns, 0});
    FOR_EACH(index, indexes) {
        const Table *table =
            server_table(loader_server(loader, index->server_id), index->relation_id);
        if (table && table->sample)
            LIST_EXTEND(table->sample->indexes, index);
    }
}

static void read_sessions(Loader *loader)
{
    static const char *const kinds[] = {"session", "prepared", "slot", "standby",
                                        "setting", "reader",   NULL};
    static const Column run_columns[] = {COLUMN(PolledRun, server_id),
                                         COLUMN(PolledRun, relation_id),
                                         COLUMN(PolledRun, pid),
                                         COLUMN(PolledRun, is_analyze),
                                         COLUMN(PolledRun, is_running),
                                         COLUMN(PolledRun, automatic),
                                         COLUMN(PolledRun, wraparound),
                                         COLUMN(PolledRun, started_us),
                                         COLUMN(PolledRun, elapsed_s),
                                         COLUMN(PolledRun, polls),
                                         COLUMN(PolledRun, asleep_share),
                                         COLUMN(PolledRun, scan_left_s),
                                         COLUMN(PolledRun, heap_blks_total),
                                         COLUMN(PolledRun, index_vacuum_count),
                                         COLUMN(PolledRun, still_s),
                                         COLUMN(PolledRun, phase),
                                         COLUMN(PolledRun, wait_type),
                                         COLUMN(PolledRun, wait_event),
                                         {0}};
    static const Column holder_columns[] = {ENUM_COLUMN(Holder, kind, kinds),
                                            COLUMN(Holder, server_id),
                                            COLUMN(Holder, xid_age),
                                            COLUMN(Holder, catalog_xid_age),
                                            COLUMN(Holder, holds_all_databases),
                                            COLUMN(Holder, other_databases),
                                            COLUMN(Holder, catalog_seen_us),
                                            COLUMN(Holder, former_lag_s),
                                            {0}};
    LOADER_READ(runs, PolledRun, loader, "runs", NULL, {run_columns, 0});
    FOR_EACH(run, runs)
        LIST_EXTEND(loader_server(loader, run->server_id)->samples->runs, run);
    LOADER_READ(holders, Holder, loader, "holders", NULL, {holder_columns, 0},
                {horizon_sample_columns, offsetof(Holder, row)});
    FOR_EACH(holder, holders)
        LIST_EXTEND(loader_server(loader, holder->server_id)->samples->holders, holder);
}

static void read_parties(Loader *loader)
{
    static const char *const parts[] = {"vacuum", "waiter", "behind", "holder", "reader", NULL};
    static const Column columns[] = {ENUM_COLUMN(Party, part, parts),
                                     COLUMN(Party, server_id),
                                     COLUMN(Party, transaction_s),
                                     COLUMN(Party, waited_s),
                                     {0}};
    LOADER_READ(parties, Party, loader, "waits", NULL, {columns, 0},
                {wait_sample_columns, offsetof(Party, row)});
    FOR_EACH(party, parties)
        LIST_EXTEND(loader_server(loader, party->server_id)->samples->parties, party);
}

void samples_read(Loader *loader)
{
    loader_use(loader, "schemas/state/samples.sql");
    loader_add_tables(loader);
    read_latest_samples(loader);
    read_tables(loader);
    read_sessions(loader);
    read_parties(loader);
    FOR_EACH(server, loader->servers)
        if (server->samples)
            samples_judge(server);
}
