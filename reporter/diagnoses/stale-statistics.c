/*
 * The outcome of the duty `statistics`: the planner's picture of a large table is far from the
 * table, and no analyze is about to mend it.
 */
#include "advise/finding.h"

#define LARGE_TUPLES 100000
#define HINT_FACTOR 3
#define WARNING_FACTOR 10
#define NAPTIMES 3 /* that autovacuum may take to come, and no less than this: */
#define LEAST_S 3
#define SAME_COMMAND_S 600

enum {
    ROW_COUNT_OFF,
    PARENT_BEHIND_PARTITIONS,
    ALL_ROWS_CHANGED,
    PARENT_BEHIND_CHILDREN,
    CHILDREN_CHANGED
};

static const char *const reasons[] = {[ROW_COUNT_OFF] = "row-count-off",
                                      [PARENT_BEHIND_PARTITIONS] = "parent-behind-partitions",
                                      [ALL_ROWS_CHANGED] = "all-rows-changed",
                                      [PARENT_BEHIND_CHILDREN] = "parent-behind-children",
                                      [CHILDREN_CHANGED] = "children-changed"};

/* How many times more or fewer rows there are; NaN for a table that is small either way. */
static double factor_off(double then, double now)
{
    return known_if(larger(then, now) >= LARGE_TUPLES, fmax(then, now) / fmax(fmin(then, now), 1));
}

/*
 * The rows that the last analyze saw. A vacuum since then has corrected reltuples, but not the
 * columns' statistics. Changes that no update or delete can account for were inserts.
 */
static double analyzed_tuples(const SampledTable *table)
{
    const RelationSample *row = &table->row;
    double inserted = row->n_mod_since_analyze - row->n_tup_upd - row->n_tup_del;
    return inserted > row->n_tup_del
               ? fmax(fmin(row->reltuples, table->live_tuples - inserted + row->n_tup_del), 0)
               : fmax(row->reltuples, 0);
}

static bool analyze_is_coming(const ServerState *server, const SampledTable *table)
{
    const RelationSample *row = &table->row;
    double usual_s = fmax(NAPTIMES * server_setting(server, GUC_AUTOVACUUM_NAPTIME), LEAST_S);
    double vacuumed_s = (server->samples->latest.sampled_us - row->last_vacuum_us) / 1e6;
    bool was_due_in_window = table->observed_s >= usual_s &&
                             written_in_window(table) < row->n_mod_since_analyze / 2 &&
                             !(row->last_analyze_us > server->samples->first_us) &&
                             !(server->samples->saturated_share > 0);
    bool was_due_at_vacuum = vacuumed_s >= usual_s &&
                             row->last_vacuum_us > known_or(row->last_analyze_us, 0) &&
                             row->n_ins_since_vacuum + row->n_dead_tup < table->analyze_threshold &&
                             row->n_tup_hot_upd < row->n_mod_since_analyze / 2;
    return table->in_use ||
           (table->rules.enabled && table->analyze_due && !was_due_in_window && !was_due_at_vacuum);
}

static void add(Findings *findings, int rule, const Table *table, double then, double now)
{
    const SampledTable *sample = table->sample;
    double factor = factor_off(then, now);
    Finding *finding =
        finding_add(findings,
                    (Finding){rule, warning_if(factor >= WARNING_FACTOR), table, fmax(then, now),
                              .from_samples = true},
                    PARAMS(PARAM("analyzed_tuples", round(then)), PARAM("live_tuples", round(now)),
                           PARAM("times_off", round(factor)),
                           PARAM("modified_tuples", sample->row.n_mod_since_analyze),
                           PARAM("analyze_threshold", round(sample->analyze_threshold)),
                           PARAM("last_analyze_at", UTC(sample->row.last_analyze_us)),
                           PARAM("cause", rule == PARENT_BEHIND_PARTITIONS ? "partitioned"
                                          : rule == PARENT_BEHIND_CHILDREN ? "inheritance"
                                          : !sample->rules.enabled         ? "disabled"
                                          : sample->analyze_due            ? "not visited"
                                                                           : "trigger")));
    finding_command(finding, "ANALYZE", false);
}

static void judge_table(const ServerState *server, const Table *table, Findings *findings)
{
    const SampledTable *sample = table->sample;
    /* Without a change on record, a difference only shows that the counters were reset. */
    if (!is_known(sample->analyze_threshold) || sample->row.is_temporary ||
        !(sample->row.n_mod_since_analyze >= LARGE_TUPLES / 2.0))
        return;
    double then = analyzed_tuples(sample), now = sample->live_tuples;
    bool is_off = factor_off(then, now) >= HINT_FACTOR;
    bool all_changed = now >= LARGE_TUPLES && sample->row.n_mod_since_analyze >= now;
    if ((is_off || all_changed) && !analyze_is_coming(server, sample))
        add(findings, is_off ? ROW_COUNT_OFF : ALL_ROWS_CHANGED, table, then, now);
}

/*
 * A parent by inheritance has statistics of all its children's rows, but its reltuples counts only
 * its own. So what its last analyze saw of them is known only within bounds.
 */
typedef struct Seen {
    const Table *parent;
    double least, most;
} Seen;

static Seen seen_of_child(const ServerState *server, const Table *parent, const SampledTable *child)
{
    /* At the last sample before that analyze, and the first after it. */
    static const Question rows_around = {
        "rows_around",
        "SELECT (SELECT n_live_tup FROM relation_sample"
        "  WHERE server_id = :server AND relation_id = :relation AND as_of = (SELECT id"
        "   FROM server_sample WHERE server_id = :server AND sampled_us < :us"
        "   ORDER BY sampled_us DESC LIMIT 1)),"
        " coalesce((SELECT n_live_tup FROM relation_sample"
        "  WHERE server_id = :server AND relation_id = :relation AND as_of = a.id), 0)"
        " FROM (SELECT id FROM server_sample WHERE server_id = :server AND sampled_us >= :us"
        "  ORDER BY sampled_us LIMIT 1) a"};
    const RelationSample *row = &child->row;
    double analyzed_us = parent->sample->row.last_analyze_us, now = known_or(child->live_tuples, 0);
    double unchanged = fmax(now - row->n_mod_since_analyze, 0);
    if (known_or(row->last_analyze_us, 0) <= known_or(analyzed_us, 0) && unchanged >= now / 2)
        return (Seen){parent, unchanged, now};
    /* ANALYZE of a database, and from 18 of a parent, does the children after the parent. */
    bool was_analyzed_apart = row->last_autoanalyze_us > known_or(analyzed_us, 0) ||
                              row->last_analyze_us > analyzed_us + 1e6 * SAME_COMMAND_S;
    Answer rows = server_ask(server, &rows_around,
                             PARAMS(PARAM("relation", row->relation_id), PARAM("us", analyzed_us)));
    double least = fmax(was_analyzed_apart ? 0 : unchanged, smaller(rows.at[0], rows.at[1]));
    double most = fmax(rows.at[0], known_or(rows.at[1], now));
    return (Seen){parent, fmin(least, most), most};
}

static int compare_parents(const void *left, const void *right)
{
    return COMPARE(((const Seen *)left)->parent->id, ((const Seen *)right)->parent->id);
}

static void judge_parent(Seen seen, Findings *findings)
{
    const SampledTable *sample = seen.parent->sample;
    double own = known_or(sample->live_tuples, 0), now = own + sample->partition_tuples;
    double least = own + seen.least, most = own + seen.most, nearest = fmin(fmax(now, least), most);
    if (factor_off(nearest, now) >= HINT_FACTOR) {
        add(findings, PARENT_BEHIND_CHILDREN, seen.parent, nearest, now);
    } else if (fmax(factor_off(least, now), factor_off(most, now)) >= HINT_FACTOR) {
        finding_command(
            finding_add(findings,
                        (Finding){CHILDREN_CHANGED, SEVERITY_INFO, seen.parent, now,
                                  EFFECT_NOT_JUDGED, .from_samples = true},
                        PARAMS(PARAM("parent", seen.parent->name.shown),
                               PARAM("live_tuples", round(now)),
                               PARAM("last_analyze_at", UTC(sample->row.last_analyze_us)))),
            "ANALYZE", false);
    }
}

static bool is_about_statistics(const Finding *finding)
{
    return finding->duty == DUTY_STATISTICS;
}

static void judge_parents(const ServerState *server, FindingsByTable raised, Findings *findings)
{
    LIST(Seen) children = {0};
    FOR_EACH_TABLE(table, server) {
        if (!table->sample || table->sample->row.relkind != RELKIND_TABLE)
            continue;
        for (const Table *parent = table_owner(server, table);
             parent && parent->sample && parent->sample->row.relkind == RELKIND_TABLE;
             parent = table_owner(server, parent))
            if (!finding_about(raised, parent) && !parent->sample->in_use &&
                !(parent->sample->rules.enabled && parent->sample->analyze_due))
                LIST_ADD(children) = seen_of_child(server, parent, table->sample);
    }
    LIST_SORT(children, compare_parents);
    for (size_t first = 0, end = 0; first < children.count; first = end) {
        Seen all = {children.items[first].parent, 0, 0};
        for (; end < children.count && children.items[end].parent == all.parent; end++) {
            all.least += children.items[end].least;
            all.most += children.items[end].most;
        }
        judge_parent(all, findings);
    }
    free(children.items);
}

static void find(const ServerState *server, Findings *findings)
{
    FindingsByTable raised = findings_by_table(findings->earlier, is_about_statistics);
    FOR_EACH_TABLE(table, server) {
        const SampledTable *sample = table->sample;
        if (!sample || finding_about(raised, table))
            continue;
        judge_table(server, table, findings);
        /* Before 14 a parent has no reltuples, and never-analyzed takes one that has none. */
        if (sample->row.relkind == RELKIND_PARTITIONED && sample->partitions > 0 &&
            !sample->in_use && sample->row.reltuples > 0 &&
            factor_off(sample->row.reltuples, sample->partition_tuples) >= HINT_FACTOR)
            add(findings, PARENT_BEHIND_PARTITIONS, table, sample->row.reltuples,
                sample->partition_tuples);
    }
    judge_parents(server, raised, findings);
    free(raised.items);
}

const Diagnosis stale_statistics_diagnosis = {"stale-statistics", reasons,
                                              COUNT_OF(reasons),  .duty = DUTY_STATISTICS,
                                              .runs_last = true,  .find = find};
