/* A large table is not vacuumed until much of it is dead. */
#include "advise/planner.h"

#include "model/run_traits.h"

#define TUNED_FACTOR 0.05 /* at or under this scale factor, someone has seen to it */
#define BULK_FACTOR                                                                                \
    1.6 /* times that factor: a lone run that removed more followed a bulk change                  \
         */
#define HUGE_TUPLES 1e8
#define LEAST_FACTOR 0.02        /* and half of that for a huge table */
#define MOST_VACUUMED_SHARE 0.25 /* of the time, under the new scale factor */

/* In the samples. */
#define MANY_DEAD 50000
#define HINT_SHARE 0.5 /* of the live rows are dead, which the default trigger never allows */
/* A threshold above both of these is lowered too. */
#define USUAL_THRESHOLD 1000
#define THRESHOLD_SHARE 0.15

enum {
    MUCH_DEAD_AT_VACUUM,
    MUCH_DEAD_AND_NOT_DUE
};

static const char *const reasons[] = {[MUCH_DEAD_AT_VACUUM] = "much-dead-at-vacuum",
                                      [MUCH_DEAD_AND_NOT_DUE] = "much-dead-and-not-due"};

/* The means of a table's vacuums that removed much. */
typedef struct LateRuns {
    double runs, removed, remain, run_ms, gap_ms;
} LateRuns;

static LateRuns late_runs_of(const Table *table)
{
    LateRuns late = {0};
    double timed = 0, first_us = NAN, last_us = NAN;
    FOR_EACH(run, table->log.notable)
        if (run->traits & TRAIT_REMOVED_MUCH) {
            late.runs++;
            late.removed += run->dead_work;
            late.remain += run->tuples_remain;
            late.run_ms += known_or(run->duration_ms, 0);
            timed += is_known(run->duration_ms);
            first_us = fmin(first_us, run->logged_us);
            last_us = fmax(last_us, run->logged_us);
        }
    return (LateRuns){late.runs, late.removed / late.runs, late.remain / late.runs,
                      late.run_ms / timed, quotient((last_us - first_us) / 1e3, late.runs - 1)};
}

static bool waits_for_its_trigger(const LateRuns *late, double vacuums, double scale_factor)
{
    return late->runs > 0 && 2 * late->runs >= vacuums && scale_factor > TUNED_FACTOR &&
           !(late->run_ms > late->gap_ms / 2) &&
           (late->runs > 1 || late->removed / late->remain <= BULK_FACTOR * scale_factor);
}

static void judge_log(const Table *table, Findings *findings)
{
    static const double factors[] = {0.1, 0.05, LEAST_FACTOR, LEAST_FACTOR / 2};
    const ServerState *server = findings->server;
    SettingValue factor = table_setting(table->settings, GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR);
    LateRuns late = late_runs_of(table);
    if (!waits_for_its_trigger(&late, table->log.vacuums, factor.value))
        return;
    Finding *finding = finding_add(
        findings,
        (Finding){MUCH_DEAD_AT_VACUUM, warning_if(server->load.behind && late.runs > 1), table,
                  late.removed, .predicts_table = true},
        PARAMS(PARAM("runs", late.runs), PARAM("averaged", late.runs > 1),
               PARAM("gap_ms", late.gap_ms), PARAM("dead_tuples", round(late.removed)),
               PARAM("remaining_tuples", round(late.remain)),
               PARAM("dead_pct", 100 * late.removed / late.remain),
               PARAM("scale_factor", factor.value), PARAM("scale_factor_assumed", factor.assumed),
               PARAM("new_scale_factor", NAN), PARAM("new_dead_tuples", NAN),
               PARAM("has_max_threshold", server->oldest_major >= FIRST_MAX_THRESHOLD),
               PARAM("predicted_vacuums_per_hour", NAN), PARAM("predicted_peak_dead_tuples", NAN)));
    finding_keep(finding, &late, sizeof late);
    for (size_t i = 0; i < COUNT_OF(factors); i++)
        if (factors[i] < factor.value && (factors[i] >= LEAST_FACTOR || late.remain >= HUGE_TUPLES))
            LIST_ADD(finding->candidates) = (Candidate){.value = factors[i]};
}

static void judge_sample(const Table *table, Findings *findings)
{
    const SampledTable *sample = table->sample;
    TriggerSettings now = sample->rules.dead;
    double dead = sample->row.n_dead_tup;
    double live = larger(larger(sample->row.reltuples, sample->row.n_live_tup), 0);
    double new_factor = known_if(now.scale_factor > TUNED_FACTOR, TUNED_FACTOR);
    double new_threshold =
        known_if(now.threshold > fmax(USUAL_THRESHOLD, THRESHOLD_SHARE * live), USUAL_THRESHOLD);
    if (!sample->rules.enabled || sample->due_by != NOT_DUE ||
        !(dead >= MANY_DEAD && dead > HINT_SHARE * live) ||
        !(is_known(new_factor) || is_known(new_threshold)))
        return;
    bool harmful = sample->dead_rows_harm;
    TriggerSettings then = {known_or(new_threshold, now.threshold),
                            known_or(new_factor, now.scale_factor)};
    Finding *finding = finding_add(
        findings,
        (Finding){MUCH_DEAD_AND_NOT_DUE, warning_if(harmful), table, dead,
                  harmful ? EFFECT_BEHIND : EFFECT_NONE, .from_samples = true,
                  .waste_bytes = sample->dead_bytes},
        PARAMS(PARAM("dead_tuples", dead), PARAM("remaining_tuples", round(live)),
               PARAM("dead_threshold", round(sample->dead_threshold)),
               PARAM("scale_factor", now.scale_factor), PARAM("threshold", now.threshold),
               PARAM("new_scale_factor", NAN), PARAM("new_threshold", NAN),
               PARAM("new_dead_tuples",
                     round(trigger_dead_tuples(then, sample->rules.max_threshold, live)))));
    finding_propose(finding, LOWER, GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR, table, new_factor,
                    "new_scale_factor");
    finding_propose(finding, LOWER, GUC_AUTOVACUUM_VACUUM_THRESHOLD, table, new_threshold,
                    "new_threshold");
}

static void find(const ServerState *server, Findings *findings)
{
    FOR_EACH_TABLE(table, server) {
        if (table->log.notable.count > 0)
            judge_log(table, findings);
        if (table->sample)
            judge_sample(table, findings);
    }
}

static double peak_of(const Candidate *candidate)
{
    return known_if(candidate->simulated, candidate->prediction.peak_dead_tuples.likely);
}

static bool is_affordable(const Candidate *candidate)
{
    return candidate->simulated && candidate->prediction.vacuumed_share <= MOST_VACUUMED_SHARE;
}

/* The largest factor that is about as good as the best; without a prediction, the least. */
static double choose_factor(const Finding *finding)
{
    double lowest_peak = NAN, good = NAN, predicted = NAN, least = NAN;
    FOR_EACH(candidate, finding->candidates)
        lowest_peak = fmin(lowest_peak, known_if(is_affordable(candidate), peak_of(candidate)));
    FOR_EACH(candidate, finding->candidates) {
        if (is_affordable(candidate) && peak_of(candidate) <= NEAR_LOWEST * lowest_peak)
            good = fmax(good, candidate->value);
        if (is_known(peak_of(candidate)))
            predicted = fmax(predicted, candidate->value);
        least = fmin(least, candidate->value);
    }
    return known_or(good, known_or(predicted, least));
}

static void propose(const Planner *planner, FindingList findings)
{
    planner_try_candidates(planner, findings, GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR);
    FOR_EACH(at, findings) {
        Finding *finding = *at;
        const LateRuns *late = finding->facts;
        if (!late)
            continue;
        TriggerSettings then = {
            table_setting(finding->table->settings, GUC_AUTOVACUUM_VACUUM_THRESHOLD).value,
            choose_factor(finding)};
        finding_propose(finding, LOWER, GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR, finding->table,
                        then.scale_factor, "new_scale_factor");
        finding_set(finding, "new_dead_tuples",
                    round(trigger_dead_tuples(then, NAN, late->remain)));
    }
}

const Diagnosis late_trigger_diagnosis = {"late-trigger",     reasons,      COUNT_OF(reasons),
                                          .duty = DUTY_SPACE, .find = find, .propose = propose};
