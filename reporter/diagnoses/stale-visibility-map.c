/*
 * The outcome of the duty `visibility`: an index-only scan must read each page that is not marked
 * all-visible, and only a vacuum marks them. The counters cannot tell such scans from other index
 * scans, so this is a hint.
 */
#include "advise/finding.h"

#define LARGE_TUPLES 100000
#define LEAST_INDEX_SCANS 10
#define INSERTED_SHARE 0.1
#define UNMARKED_SHARE 0.5
#define NEW_INSERT_SCALE_FACTOR 0.02

enum {
    INSERTS_UNVACUUMED,
    PAGES_UNMARKED,
    NOT_SAMPLED
};

static const char *const reasons[] = {[INSERTS_UNVACUUMED] = "inserts-unvacuumed",
                                      [PAGES_UNMARKED] = "pages-unmarked",
                                      [NOT_SAMPLED] = "not-sampled"};

static void judge_table(const Table *table, Findings *findings)
{
    const SampledTable *sample = table->sample;
    const RelationSample *row = &sample->row;
    double inserted_share = quotient(row->n_ins_since_vacuum, sample->live_tuples);
    double unmarked_share = 1 - quotient(row->relallvisible, row->relpages);
    bool by_inserts = inserted_share >= INSERTED_SHARE;
    if (!(row->idx_scan >= LEAST_INDEX_SCANS) || vacuum_is_coming(sample) ||
        !(by_inserts || unmarked_share >= UNMARKED_SHARE))
        return;
    Finding *finding = finding_add(
        findings,
        (Finding){by_inserts ? INSERTS_UNVACUUMED : PAGES_UNMARKED, SEVERITY_INFO, table,
                  row->idx_scan, .from_samples = true},
        PARAMS(PARAM("live_tuples", sample->live_tuples), PARAM("index_scans", row->idx_scan),
               PARAM("inserted_tuples", row->n_ins_since_vacuum),
               PARAM("insert_threshold", round(sample->insert_threshold)),
               PARAM("unmarked_pct", 100 * unmarked_share),
               PARAM("last_vacuum_at", UTC(row->last_vacuum_us)),
               PARAM("new_insert_scale_factor", NAN)));
    finding_vacuum(finding, "VACUUM", false);
    if (by_inserts && sample->rules.enabled && is_known(sample->insert_threshold) &&
        sample->rules.inserted.scale_factor > NEW_INSERT_SCALE_FACTOR)
        finding_propose(finding, LOWER, GUC_AUTOVACUUM_VACUUM_INSERT_SCALE_FACTOR, table,
                        NEW_INSERT_SCALE_FACTOR, "new_insert_scale_factor");
}

static void find(const ServerState *server, Findings *findings)
{
    double unsampled = 0;
    FOR_EACH_TABLE(table, server) {
        const SampledTable *sample = table->sample;
        if (!sample || !(sample->live_tuples >= LARGE_TUPLES) || sample->row.is_temporary ||
            sample->row.relkind == RELKIND_TOAST || sample->row.relkind == RELKIND_PARTITIONED)
            continue;
        unsampled += !is_known(sample->row.relallvisible);
        judge_table(table, findings);
    }
    if (unsampled > 0)
        finding_add(findings,
                    (Finding){NOT_SAMPLED, SEVERITY_INFO, .effect = EFFECT_NOT_JUDGED,
                              .from_samples = true},
                    PARAMS(PARAM("tables", unsampled)));
}

const Diagnosis stale_visibility_map_diagnosis = {
    "stale-visibility-map", reasons, COUNT_OF(reasons), .duty = DUTY_VISIBILITY, .find = find};
