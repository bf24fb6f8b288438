#include "state/health.h"

#define NOTABLE_SHARE 0.2  /* less waste is normal, and has no onset */
#define LEAST_HISTORY_S 60 /* a shorter one says nothing of the past */
#define UPDATED_SHARE 0.2  /* of the rows: after more updates, an old width no longer counts */

/* An object's rows, the latest first. A table's and an index's have the same names. */
#define HISTORY                                                                                    \
    "WITH history AS (SELECT * FROM (SELECT sample_id, reltuples, relpages FROM relation_sample"   \
    "  WHERE :index IS NULL AND (server_id, relation_id, oid) = (:server, :relation, :oid)"        \
    "  AND sample_id <= :sample ORDER BY sample_id DESC LIMIT 20000)"                              \
    " UNION ALL SELECT sample_id, reltuples, relpages FROM index_sample"                           \
    "  WHERE (server_id, relation_id, index_name, oid) = (:server, :relation, :index, :oid)"       \
    "  AND sample_id <= :sample) "

static Answer ask_history(const ServerState *server, const Question *question, const Table *table,
                          const IndexSample *index, double least)
{
    return server_ask(server, question,
                      PARAMS(PARAM("relation", table->id),
                             PARAM("index", index ? index->index_name : NULL),
                             PARAM("oid", index ? index->oid : table->sample->row.oid),
                             PARAM("sample", server->samples->latest.id), PARAM("least", least)));
}

static double fullest(const ServerState *server, const Table *table, const IndexSample *index)
{
    static const Question question = {
        "fullest",
        HISTORY "SELECT max(reltuples / relpages) FROM history h WHERE relpages >= 32"
                " AND (SELECT n_tup_upd >= :least AND unbroken_since_id = (SELECT unbroken_since_id"
                "   FROM relation_sample WHERE (server_id, relation_id) = (:server, :relation)"
                "   AND sample_id <= :sample ORDER BY sample_id DESC LIMIT 1)"
                "  FROM relation_sample WHERE (server_id, relation_id) = (:server, :relation)"
                "  AND sample_id <= h.sample_id ORDER BY sample_id DESC LIMIT 1)"
                " AND sample_id < (SELECT max(sample_id) FROM history)"};
    const RelationSample *row = &table->sample->row;
    return ask_history(server, &question, table, index,
                       row->n_tup_upd - UPDATED_SHARE * row->n_live_tup)
        .at[0];
}

Waste health_waste(const ServerState *server, const Table *table, const IndexSample *index)
{
    const SampledTable *sample = table->sample;
    WasteInput input = {&sample->row, index, server_setting(server, GUC_BLOCK_SIZE), NAN, 0, NULL};
    if (sample->measurements)
        input.measurement = &sample->measurements[index ? 1 + index - sample->indexes.items : 0];
    Waste waste = waste_estimate(input);
    if (waste_needs_toast_pages(index) && waste.bytes.low > 0) {
        input.toast_pages = sample->toast_pages;
        waste = waste_estimate(input);
    }
    if (waste.width_is_known || waste.size_bytes < LEAST_ESTIMATED_PAGES * input.block_bytes ||
        !(waste.bytes.high - waste.bytes.low > 0.05 * waste.size_bytes))
        return waste;
    input.fullest = fullest(server, table, index);
    if (waste_needs_toast_pages(index) && waste_estimate(input).bytes.low > waste.bytes.low)
        input.toast_pages = sample->toast_pages;
    return waste_estimate(input);
}

Onset health_onset(const ServerState *server, const Table *table, const IndexSample *index,
                   const Waste *waste)
{
    static const Question question = {
        "onset", HISTORY
        "SELECT (SELECT sampled_us FROM server_sample WHERE id ="
        "  (SELECT min(sample_id) FROM history WHERE sample_id >"
        "   (SELECT max(sample_id) FROM history WHERE reltuples > :least * relpages))),"
        " (SELECT sampled_us FROM server_sample WHERE id = (SELECT min(sample_id) FROM history"
        "  HAVING total(reltuples > :least * relpages) = 0))"};
    double share = known_or(waste->bytes.likely, waste->bytes.low) / waste->size_bytes;
    if (!(share >= NOTABLE_SHARE))
        return (Onset){NAN, NAN};
    double pages = waste->size_bytes / server_setting(server, GUC_BLOCK_SIZE);
    double full = fmax(waste->tuples / (pages * (1 - share)), known_or(waste->fewest_per_page, 0));
    Answer answer = ask_history(server, &question, table, index, full * (1 - share / 2));
    return (Onset){answer.at[0], known_if(answer.at[1] < server->samples->latest.sampled_us -
                                                             1e6 * LEAST_HISTORY_S,
                                          answer.at[1])};
}

static const char *statistics_state(const SampledTable *sample)
{
    const RelationSample *row = &sample->row;
    if (!is_known(sample->analyze_threshold))
        return NULL;
    if (!is_known(row->last_analyze_us))
        return row->width_is_measured || row->statistics_hidden ? "age unknown" : "missing";
    return sample->analyze_due ? "stale" : "current";
}

static bool add_object(Store *store, const ServerState *server, const Table *table,
                       const IndexSample *index, Error *error)
{
    const SampledTable *sample = table->sample;
    const RelationSample *row = &sample->row;
    double block_bytes = server_setting(server, GUC_BLOCK_SIZE);
    Waste waste = health_waste(server, table, index);
    double pages = waste.size_bytes / block_bytes;
    if (!(pages >= LEAST_ESTIMATED_PAGES))
        return true;
    Onset onset = health_onset(server, table, index, &waste);
    Range visible = index ? UNKNOWN_RANGE : all_visible_share(row, pages);
    if (!index && sample->measurements && is_known(sample->measurements->all_visible_pages))
        visible.low = visible.likely = visible.high =
            sample->measurements->all_visible_pages / pages;
    bool is_toast = row->relkind == RELKIND_TOAST;
    const char *statistics = index ? NULL : statistics_state(sample);
    return store_insert(
        store, "scope_wastes",
        PARAMS(PARAM("server_id", server->id), PARAM("relation_id", table->id),
               PARAM("index_name", index ? index->index_name : NULL),
               PARAM("kind", index      ? index->amname
                             : is_toast ? "toast"
                                        : "table"),
               PARAM("owner_relation_id", known_if(is_toast, (double)row->owner_relation_id)),
               PARAM("size_bytes", waste.size_bytes), PARAM("wasted_bytes", waste.bytes.likely),
               PARAM("wasted_low_bytes", waste.bytes.low),
               PARAM("wasted_high_bytes", waste.bytes.high),
               PARAM("withheld", withheld_reason(waste.withheld)),
               PARAM("measured", waste.is_measured), PARAM("wasted_since_us", onset.since_us),
               PARAM("wasted_before_us", onset.before_us),
               PARAM("all_visible_pct", 100 * visible.likely),
               PARAM("all_visible_low_pct", 100 * visible.low),
               PARAM("all_visible_high_pct", 100 * visible.high), PARAM("statistics", statistics),
               PARAM("modified_pct",
                     known_if(statistics && is_known(row->last_analyze_us),
                              100 * row->n_mod_since_analyze / fmax(row->reltuples, 1))),
               PARAM("last_analyze_us", known_if(statistics, row->last_analyze_us)),
               PARAM("sampled_us", server->samples->latest.sampled_us)),
        error);
}

bool health_fill(Store *store, Error *error)
{
    const ServerStates *servers;
    if (!server_states_load(store, STATE_SAMPLES, &servers, error))
        return false;
    bool ok = true;
    FOR_EACH(server, *servers)
        FOR_EACH_TABLE(table, server) {
            if (!table->sample || table->sample->row.is_temporary)
                continue;
            ok = ok && add_object(store, server, table, NULL, error);
            FOR_EACH(index, table->sample->indexes)
                ok = ok && add_object(store, server, table, index, error);
        }
    return ok && server_states_check(store, error);
}
