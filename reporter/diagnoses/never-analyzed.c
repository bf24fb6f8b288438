/*
 * The planner has no statistics of a table, and autovacuum is not about to make them. It never
 * analyzes a parent for the changes of its partitions or children. A crash, a failover or a reset
 * empties the counters, and autovacuum then knows nothing of the dead rows until the next analyze.
 */
#include "advise/finding.h"

#define FIRST_NEGATIVE_RELTUPLES 14
#define LEAST_TUPLES 1000
#define LARGE_TUPLES 10000
#define LARGE_BYTES (32 * 1048576.0)

enum {
    PARTITIONED,
    AUTOVACUUM_OFF,
    TRIGGER_NOT_REACHED,
    INHERITANCE_PARENT,
    COUNTERS_LOST
};

static const char *const reasons[] = {[PARTITIONED] = "partitioned",
                                      [AUTOVACUUM_OFF] = "autovacuum-off",
                                      [TRIGGER_NOT_REACHED] = "trigger-not-reached",
                                      [INHERITANCE_PARENT] = "inheritance-parent",
                                      [COUNTERS_LOST] = "counters-lost"};

static bool is_unanalyzed(const Table *table)
{
    const SampledTable *sample = table->sample;
    return sample && !is_known(sample->row.last_analyze_us) &&
           sample->row.relkind != RELKIND_TOAST && sample->row.oid >= FIRST_USER_OID &&
           !sample->row.is_temporary;
}

static void add(Findings *findings, int rule, const Table *table, double tuples, double partitions)
{
    if (!(tuples >= LEAST_TUPLES))
        return;
    Finding *finding = finding_add(
        findings,
        (Finding){rule, warning_if(tuples >= LARGE_TUPLES), table, tuples, .from_samples = true},
        PARAMS(PARAM("cause", ((const char *const[]){"partitioned", "disabled", "trigger",
                                                     "inheritance"})[rule]),
               PARAM("tuples", round(tuples)), PARAM("partitions", partitions),
               PARAM("analyze_threshold", round(table->sample->analyze_threshold))));
    finding_command(finding, "ANALYZE", false);
}

/* All of its rows were counted as they came, so the counters are whole. */
static bool will_not_be_analyzed(const SampledTable *sample)
{
    return !(sample->rules.enabled && sample->analyze_due) &&
           sample->row.n_tup_ins >= sample->row.n_live_tup &&
           sample->row.n_tup_ins >= sample->row.reltuples;
}

/* An analyze whose counters are lost shows in reltuples, which from 14 on is -1 until then. */
static bool parent_was_never_analyzed(const ServerState *server, const SampledTable *sample)
{
    const RelationSample *row = &sample->row;
    if (row->relkind == RELKIND_PARTITIONED)
        return row->reltuples <= 0;
    return !(sample->rules.enabled && sample->analyze_due) && !sample->in_use &&
           (row->reltuples < 0 || is_known(row->last_vacuum_us) ||
            (row->reltuples == 0 && server->major < FIRST_NEGATIVE_RELTUPLES));
}

/* Each page took at least one insert or update. */
static bool has_lost_counters(const RelationSample *row)
{
    return !is_known(row->last_vacuum_us) && (row->n_tup_ins < row->reltuples / 2 ||
                                              row->n_tup_ins + row->n_tup_upd < row->relpages / 2);
}

static bool is_large(const ServerState *server, const RelationSample *row)
{
    return row->reltuples >= LARGE_TUPLES ||
           row->relpages * server_setting(server, GUC_BLOCK_SIZE) >= LARGE_BYTES;
}

/* The owner of a large TOAST table, unless that is large by itself. */
static const Table *large_by_toast(const ServerState *server, const Table *toast)
{
    const Table *owner = toast_owner(server, toast);
    if (!owner || !is_large(server, &toast->sample->row))
        return NULL;
    return is_unanalyzed(owner) && !is_large(server, &owner->sample->row) ? owner : NULL;
}

typedef struct Loss {
    const Table *largest; /* of one database */
    double tables;
} Loss;

typedef LIST(Loss) Losses;

static void count_loss(Losses *losses, const Table *table)
{
    FOR_EACH(loss, *losses)
        if (same_text(loss->largest->name.database, table->name.database)) {
            loss->tables++;
            if (table->sample->row.reltuples > loss->largest->sample->row.reltuples)
                loss->largest = table;
            return;
        }
    LIST_ADD(*losses) = (Loss){table, 1};
}

static void find(const ServerState *server, Findings *findings)
{
    Losses losses = {0};
    FOR_EACH_TABLE(table, server) {
        const Table *owner = large_by_toast(server, table);
        if (owner && has_lost_counters(&table->sample->row))
            count_loss(&losses, owner);
        if (!is_unanalyzed(table))
            continue;
        const SampledTable *sample = table->sample;
        bool is_partitioned = sample->row.relkind == RELKIND_PARTITIONED;
        bool lacks_inherited =
            sample->partition_tuples >= LEAST_TUPLES && parent_was_never_analyzed(server, sample);
        if (lacks_inherited)
            add(findings, is_partitioned ? PARTITIONED : INHERITANCE_PARENT, table,
                sample->partition_tuples, sample->partitions);
        if (is_partitioned)
            continue;
        if (!lacks_inherited && will_not_be_analyzed(sample))
            add(findings, sample->rules.enabled ? TRIGGER_NOT_REACHED : AUTOVACUUM_OFF, table,
                sample->row.n_live_tup, NAN);
        if (is_large(server, &sample->row) && has_lost_counters(&sample->row))
            count_loss(&losses, table);
    }
    FOR_EACH(loss, losses) {
        double tuples = fmax(loss->largest->sample->row.reltuples, 0);
        Finding *finding = finding_add(
            findings,
            (Finding){COUNTERS_LOST, SEVERITY_INFO, loss->largest, tuples, EFFECT_UNDECIDED,
                      .duty = DUTY_SPACE, .from_samples = true},
            PARAMS(PARAM("cause", "counters lost"), PARAM("database", loss->largest->name.database),
                   PARAM("tables", loss->tables), PARAM("tuples", round(tuples))));
        finding_sql_in_database(finding, "ANALYZE (SKIP_LOCKED);");
    }
    free(losses.items);
}

const Diagnosis never_analyzed_diagnosis = {"never-analyzed", reasons, COUNT_OF(reasons),
                                            .duty = DUTY_STATISTICS, .find = find};
