/*
 * The outcome of the duty `space`, whatever its cause: a table has many dead rows, and they are not
 * going away. It is raised only where no other finding explains that. A table's partitions also
 * count together.
 */
#include "advise/finding.h"

#include "state/dead_rows.h"
#include "state/progress.h"

/* Fewer rows are enough if they outlast two vacuums with no holder in sight. */
#define KEPT_TUPLES 10000
/* Autovacuum analyzes a table right after it has vacuumed it. */
#define SAME_VISIT_S 5
/* One vacuum may have been cancelled by chance, or have ended just after its table was read. */
#define UNFINISHED_VACUUMS 2

enum {
    SURVIVE_VACUUMS,
    NO_VACUUM_WILL_COME,
    NO_VACUUM_CAME,
    VACUUMS_END_EARLY,
    TEMPORARY,
    GOING_AWAY
};

static const char *const reasons[] = {[SURVIVE_VACUUMS] = "survive-vacuums",
                                      [NO_VACUUM_WILL_COME] = "no-vacuum-will-come",
                                      [NO_VACUUM_CAME] = "no-vacuum-came",
                                      [VACUUMS_END_EARLY] = "vacuums-end-early",
                                      [TEMPORARY] = "temporary"};

/* Of a table, or of all partitions of one. */
typedef struct DeadRows {
    const Table *table;
    const Table *worst; /* the table itself, or its partition with the most */
    int rule;           /* for that one */
    double dead, live, bytes;
    double tables; /* that add to `dead` */
} DeadRows;

static bool survived_a_vacuum(const ServerState *server, const RelationSample *row)
{
    bool may_be_one_visit = row->autovacuum_count > 0 && row->autoanalyze_count > 0;
    return dead_rows_outlasted_visit(row, may_be_one_visit ? SAME_VISIT_S : 0) ||
           dead_rows_before_vacuums(server, row, 1) > row->n_dead_tup / 2;
}

static bool has_waited_too_long(const ServerState *server, const SampledTable *table)
{
    const RelationSample *row = &table->row;
    double usual_s = usual_wait_s(server);
    double analyzed_s = (server->samples->latest.sampled_us - row->last_analyze_us) / 1e6;
    return (table->observed_s >= usual_s && written_in_window(table) < row->n_dead_tup / 2) ||
           (analyzed_s >= usual_s && dead_rows_before_analyze(row) > row->n_dead_tup / 2);
}

static int rule_of(const ServerState *server, const SampledTable *table)
{
    if (table->row.is_temporary)
        return table->in_use ? GOING_AWAY : TEMPORARY;
    if (table->vacuum_attempts >= UNFINISHED_VACUUMS + table->being_vacuumed)
        return VACUUMS_END_EARLY;
    /* The vacuum that runs now may be the first since a holder has gone. */
    if (survived_a_vacuum(server, &table->row) &&
        (!table->being_vacuumed || dead_rows_before_vacuums(server, &table->row, 1) > 0))
        return SURVIVE_VACUUMS;
    return table->in_use                        ? GOING_AWAY
           : !vacuum_is_coming(table)           ? NO_VACUUM_WILL_COME
           : has_waited_too_long(server, table) ? NO_VACUUM_CAME
                                                : GOING_AWAY;
}

static bool is_kept_by_nobody_in_sight(const ServerState *server, const SampledTable *table)
{
    double least = larger(KEPT_TUPLES, table->dead_threshold);
    return table->row.n_dead_tup > least && !table->in_reach &&
           dead_rows_before_vacuums(server, &table->row, 2) > least;
}

static bool explains_dead_rows(const Finding *finding)
{
    return finding_alarms(finding) &&
           (finding->effect == EFFECT_BEHIND || finding_is_of(finding, "autovacuum-off"));
}

static void add(const DeadRows *rows, Findings *findings)
{
    const ServerState *server = findings->server;
    const SampledTable *worst = rows->worst->sample;
    bool is_off = !worst->rules.enabled;
    Finding *finding = finding_add(
        findings,
        (Finding){rows->rule, SEVERITY_WARNING, rows->table, rows->bytes, EFFECT_BEHIND,
                  .from_samples = true, .waste_bytes = rows->bytes},
        PARAMS(
            PARAM("dead_tuples", rows->dead), PARAM("live_tuples", rows->live),
            PARAM("dead_bytes", round(rows->bytes)),
            PARAM("partitions", known_if(rows->table != rows->worst, rows->tables)),
            PARAM("worst_partition", rows->table != rows->worst ? rows->worst->name.shown : NULL),
            PARAM("last_vacuum_at", UTC(worst->row.last_vacuum_us)),
            PARAM("dead_threshold", round(worst->dead_threshold)), PARAM("autovacuum_off", is_off),
            PARAM("holder_in_sight", worst->in_reach), PARAM("locked_by", worst->row.locked_by),
            PARAM("attempts", worst->vacuum_attempts),
            PARAM("busy_workers", round(10 * server->samples->busy_workers) / 10)));
    if (rows->rule == TEMPORARY)
        return;
    if (rows->rule == SURVIVE_VACUUMS)
        finding_query(finding, "find-horizon");
    finding_vacuum(finding, "VACUUM (VERBOSE)",
                   worst->row.locked_by || rows->rule == SURVIVE_VACUUMS);
    /* Before 18, VACUUM of a parent by inheritance leaves its children alone. */
    if (rows->table->sample->row.relkind != RELKIND_PARTITIONED)
        finding->steps.items[finding->steps.count - 1].table = rows->worst;
}

static int compare_roots(const void *left, const void *right)
{
    return COMPARE(((const DeadRows *)left)->table->id, ((const DeadRows *)right)->table->id);
}

typedef LIST(DeadRows) DeadRowsList;

/* The dead rows of a partition count only if they are not going away; its live ones always do. */
static void judge_partitions(DeadRowsList partitions, Findings *findings)
{
    LIST_SORT(partitions, compare_roots);
    for (size_t first = 0, end = 0; first < partitions.count; first = end) {
        DeadRows all = {.table = partitions.items[first].table};
        double most_dead = 0;
        for (; end < partitions.count && partitions.items[end].table == all.table; end++) {
            most_dead += partitions.items[end].dead;
            all.live += partitions.items[end].live;
        }
        for (DeadRows *part = &partitions.items[first];
             most_dead > all.live && part < &partitions.items[end]; part++) {
            int rule = part->dead > 0 ? rule_of(findings->server, part->worst->sample) : GOING_AWAY;
            if (rule == GOING_AWAY)
                continue;
            if (!all.worst || part->dead > all.worst->sample->row.n_dead_tup) {
                all.worst = part->worst;
                all.rule = rule;
            }
            all.dead += part->dead;
            all.bytes += part->bytes;
            all.tables++;
        }
        if (all.worst && dead_rows_are_harmful(all.dead, all.live, all.bytes))
            add(&all, findings);
    }
}

static void find(const ServerState *server, Findings *findings)
{
    FindingsByTable explained = findings_by_table(findings->earlier, explains_dead_rows);
    DeadRowsList partitions = {0};
    FOR_EACH_TABLE(table, server) {
        const SampledTable *sample = table->sample;
        if (!sample || sample->row.relkind == RELKIND_PARTITIONED)
            continue;
        DeadRows rows = {table,
                         table,
                         GOING_AWAY,
                         sample->row.n_dead_tup,
                         sample->live_tuples,
                         sample->dead_bytes,
                         1};
        bool is_explained = sample->held || finding_about(explained, table);
        if (!is_explained && sample->dead_rows_harm)
            rows.rule = rule_of(server, sample);
        if (!is_explained && rows.rule == GOING_AWAY && is_kept_by_nobody_in_sight(server, sample))
            rows.rule = SURVIVE_VACUUMS;
        if (rows.rule != GOING_AWAY)
            add(&rows, findings);
        rows.table = partition_root(server, table);
        if (rows.table && !is_explained && rows.rule == GOING_AWAY)
            LIST_ADD(partitions) = rows;
    }
    judge_partitions(partitions, findings);
    free(partitions.items);
    free(explained.items);
}

const Diagnosis dead_rows_diagnosis = {
    "dead-rows",        reasons,           COUNT_OF(reasons), .precedence = 9,
    .duty = DUTY_SPACE, .runs_last = true, .find = find};
