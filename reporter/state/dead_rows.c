#include "state/dead_rows.h"

/* Dead rows harm if they outnumber the live ones and are this many, or take this much room. */
#define HARMFUL_TUPLES 100000
#define HARMFUL_BYTES (64 * 1048576.0)
/* With that room, this share of the live rows is enough: three times the default trigger. */
#define HARMFUL_SHARE 0.6

/* Dead rows must exceed the room for them by this factor before their count is doubted. */
#define ROOM_SLACK 1.25
#define LEAST_TUPLE_BYTES 28 /* a header and a line pointer */

#define COUNTED_SHARE 0.9 /* of the live rows; with fewer inserts, the counters were reset */

double inserts_rolled_back(const RelationSample *row)
{
    return fmax(row->n_tup_ins - row->n_tup_del - row->n_live_tup, 0);
}

bool dead_rows_are_harmful(double dead, double live, double dead_bytes)
{
    return (dead >= HARMFUL_TUPLES && dead > live) ||
           (dead_bytes >= HARMFUL_BYTES && dead > HARMFUL_SHARE * live);
}

/*
 * VACUUM FULL and CLUSTER set relpages and reltuples, and clear relallvisible, but leave
 * n_dead_tup. That shows where the dead rows fit neither into relpages nor among the rows that can
 * have been written since it was set. Then only those that can have died since the rewrite count.
 */
static double dead_rows_left(const SampledTable *table, double block_bytes)
{
    const RelationSample *row = &table->row;
    double dead = table->dead_counter, live = row->n_live_tup;
    if (!row->was_rewritten || row->relallvisible != 0 || row->index_cleanup_off)
        return dead;
    /* ALTER TABLE's rewrite leaves the size uncounted, and any rewrite that of the TOAST table. */
    if (row->reltuples < 0 || (row->relpages == 0 && live > 0))
        return dead;
    double per_page =
        fmin(known_or(row->tuples_per_page_high, row->most_tuples_per_page) * 100 / row->fillfactor,
             block_bytes / LEAST_TUPLE_BYTES);
    double room =
        fmax(row->relpages * per_page - live, -fmax(live - row->reltuples, 0)) + row->n_tup_upd;
    double shrunk = fmax(row->reltuples - live, 0);
    if (dead > ROOM_SLACK * fmax(room + row->n_ins_since_vacuum, shrunk))
        return fmin(dead, shrunk + row->n_tup_upd + row->n_ins_since_vacuum);
    /* While a table keeps its size, each insert since the last analyze comes with a delete. */
    double rolled_back = inserts_rolled_back(row);
    if (is_known(row->last_analyze_us) && row->n_mod_since_analyze >= dead &&
        fabs(live - row->reltuples) < (ROOM_SLACK - 1) * live &&
        dead > ROOM_SLACK * (fmax(room, 0) + shrunk + row->n_mod_since_analyze / 2 + rolled_back))
        return fmin(dead, shrunk + row->n_tup_upd + rolled_back);
    return dead;
}

/* A TOAST table was rewritten with its owner, and has lost a like share of its dead rows. */
static void discount_rewrite(const ServerState *server, SampledTable *table, const Table *owner)
{
    RelationSample *row = &table->row;
    double block_bytes = server_setting(server, GUC_BLOCK_SIZE);
    if (row->relkind != RELKIND_TOAST) {
        row->n_dead_tup = dead_rows_left(table, block_bytes);
        return;
    }
    if (owner && owner->sample && owner->sample->dead_counter > 0 && row->relpages == 0)
        row->n_dead_tup = round(table->dead_counter * dead_rows_left(owner->sample, block_bytes) /
                                owner->sample->dead_counter);
}

/*
 * After a reset, n_live_tup counts only the changes since then, until a vacuum or an analyze sets
 * it.
 */
static void weigh_dead_rows(SampledTable *table, double block_bytes)
{
    const RelationSample *row = &table->row;
    bool counters_are_whole = is_known(row->last_vacuum_us) || is_known(row->last_analyze_us) ||
                              row->n_tup_ins >= row->reltuples;
    table->live_tuples = counters_are_whole
                             ? row->n_live_tup
                             : fmax(row->n_live_tup, row->reltuples - row->n_tup_del);
    /* relpages dates from the last vacuum or analyze, and may have held only the live rows then. */
    double rows_in_pages = row->n_mod_since_analyze < row->n_dead_tup
                               ? table->live_tuples + row->n_dead_tup
                               : row->reltuples;
    table->dead_bytes =
        known_or(block_bytes * row->relpages *
                     quotient(row->n_dead_tup, fmax(rows_in_pages, row->n_dead_tup)),
                 0);
    table->dead_rows_harm =
        dead_rows_are_harmful(row->n_dead_tup, table->live_tuples, table->dead_bytes);
}

void dead_rows_judge(const ServerState *server, SampledTable *table, const Table *owner)
{
    discount_rewrite(server, table, owner);
    weigh_dead_rows(table, server_setting(server, GUC_BLOCK_SIZE));
}

/*
 * Only inserts since the last vacuum count. After a reset, any of them may have been rolled back.
 */
double dead_rows_committed(const RelationSample *row)
{
    bool are_whole = row->n_tup_ins - row->n_tup_del >= COUNTED_SHARE * row->n_live_tup;
    return row->n_dead_tup -
           known_or(fmin(known_if(are_whole, inserts_rolled_back(row)), row->n_ins_since_vacuum),
                    0);
}

double dead_rows_before_analyze(const RelationSample *row)
{
    return dead_rows_committed(row) - row->n_mod_since_analyze;
}

bool dead_rows_outlasted_visit(const RelationSample *row, double slack_s)
{
    return dead_rows_before_analyze(row) > row->n_dead_tup / 2 &&
           known_or(row->last_analyze_us, 0) <= row->last_vacuum_us + 1e6 * slack_s;
}

double dead_rows_before_vacuums(const ServerState *server, const RelationSample *row,
                                double vacuums)
{
    static const Question written_before = {
        "written_before",
        "SELECT n_tup_upd + n_tup_del, n_tup_ins - n_live_tup - n_tup_del FROM relation_sample"
        " WHERE server_id = :server AND relation_id = :relation AND sample_id BETWEEN :unbroken "
        "AND :sample"
        " AND vacuum_count + autovacuum_count <= :vacuums ORDER BY sample_id DESC LIMIT 1"};
    Answer before = server_ask(
        server, &written_before,
        PARAMS(PARAM("relation", row->relation_id), PARAM("unbroken", row->unbroken_since_id),
               PARAM("sample", row->sample_id),
               PARAM("vacuums", row->vacuum_count + row->autovacuum_count - vacuums)));
    double rolled_back = fmax(row->n_tup_ins - row->n_live_tup - row->n_tup_del - before.at[1], 0);
    return row->n_dead_tup - (row->n_tup_upd + row->n_tup_del - before.at[0]) - rolled_back;
}

double dead_rows_at(const ServerState *server, const RelationSample *row, double us)
{
    static const Question dead_before = {
        "dead_before", "SELECT n_dead_tup FROM relation_sample WHERE server_id = :server AND "
                       "relation_id = :relation"
                       " AND sample_id <= (SELECT id FROM server_sample WHERE server_id = :server"
                       "                   AND sampled_us < :us ORDER BY sampled_us DESC LIMIT 1)"
                       " ORDER BY sample_id DESC LIMIT 1"};
    return server_ask(server, &dead_before,
                      PARAMS(PARAM("relation", row->relation_id), PARAM("us", us)))
        .at[0];
}
