#include "advise/planner.h"

#include <search.h>

#include "base/embedded.h"
#include "script/template.h"

typedef struct PlannedChange {
    Change change;
    Direction direction;
    const Finding *finding; /* the first that proposed it */
} PlannedChange;

struct Planner {
    LIST(PlannedChange *) changes;
    void *index; /* a tsearch tree of the same */
    Simulator *simulator;
    Simulation *whole;
};

static int compare_targets(const void *left, const void *right)
{
    const Change *a = left, *b = right;
    int64_t a_table = a->table ? a->table->id : 0, b_table = b->table ? b->table->id : 0;
    return a_table != b_table         ? COMPARE(a_table, b_table)
           : a->setting != b->setting ? COMPARE(a->setting, b->setting)
                                      : a->of_session - b->of_session;
}

static PlannedChange *find_change(const Planner *planner, const Change *target)
{
    PlannedChange *const *found = tfind(target, &planner->index, compare_targets);
    return found ? *found : NULL;
}

double planner_value(const Planner *planner, Guc setting)
{
    const PlannedChange *planned = find_change(planner, &(Change){.setting = setting});
    return planned ? planned->change.value : NAN;
}

CostSettings planner_budget(const Planner *planner)
{
    return (CostSettings){planner_value(planner, GUC_AUTOVACUUM_VACUUM_COST_LIMIT),
                          planner_value(planner, GUC_AUTOVACUUM_VACUUM_COST_DELAY)};
}

bool planner_raises_shared_budget(const Planner *planner)
{
    return is_known(planner_budget(planner).limit) || is_known(planner_budget(planner).delay_ms);
}

/* A server's setting that several findings move the same way goes as far as any of them asks. */
static bool can_share(const PlannedChange *planned, const Proposal *proposal)
{
    return planned->change.value == proposal->change.value ||
           (!proposal->change.table && proposal->direction != REPLACE &&
            proposal->direction == planned->direction);
}

static double further(Direction direction, double a, double b)
{
    return direction == RAISE ? fmax(a, b) : fmin(a, b);
}

/* A step up from one database's own value may be a step down for all the others. */
static void keep_from_going_back(const ServerState *server, Proposal *proposal)
{
    Change *change = &proposal->change;
    SettingValue now = table_setting((SettingLayers){.server = &server->settings}, change->setting);
    if (!change->table && !change->of_session && proposal->direction != REPLACE && !now.assumed)
        change->value = further(proposal->direction, change->value, now.value);
}

/* A remedy is taken whole or not at all: half of it may do harm. */
static void take_proposals(Planner *planner, Finding *finding)
{
    FOR_EACH(proposal, finding->proposals) {
        keep_from_going_back(finding->server, proposal);
        const PlannedChange *planned = find_change(planner, &proposal->change);
        if (planned && !can_share(planned, proposal)) {
            finding->defers_to = planned->finding;
            finding->contested = proposal->change.setting;
            finding->proposals.count = 0;
            FOR_EACH(figure, finding->figures)
                if (slice_starts_with(slice_of(figure->name), SLICE("new_")))
                    figure->value = NULL_VALUE;
            return;
        }
    }
    FOR_EACH(proposal, finding->proposals) {
        PlannedChange *planned = find_change(planner, &proposal->change);
        if (planned) {
            planned->change.value =
                further(proposal->direction, planned->change.value, proposal->change.value);
            continue;
        }
        planned = xmemdup(&(PlannedChange){proposal->change, proposal->direction, finding},
                          sizeof *planned);
        LIST_ADD(planner->changes) = planned;
        if (!tsearch(planned, &planner->index, compare_targets))
            memory_exhausted();
    }
}

static void give_planned_values(const Planner *planner, Finding *finding)
{
    FOR_EACH(proposal, finding->proposals) {
        const PlannedChange *planned = find_change(planner, &proposal->change);
        proposal->change.value = planned ? planned->change.value : NAN;
        if (proposal->figure)
            finding_set(finding, proposal->figure, proposal->change.value);
    }
    if (finding->diagnosis->derive)
        finding->diagnosis->derive(finding);
}

Simulation *planner_try(const Planner *planner, const Change *changes, size_t count)
{
    ChangeList all = {0};
    FOR_EACH(planned, planner->changes)
        LIST_ADD(all) = (*planned)->change;
    for (size_t i = 0; i < count; i++)
        LIST_ADD(all) = changes[i];
    Simulation *simulation = simulate(planner->simulator, all.items, all.count);
    free(all.items);
    return simulation;
}

/* All tables take their next candidate at once, so the number of tables adds no simulation. */
void planner_try_candidates(const Planner *planner, FindingList findings, Guc option)
{
    for (size_t place = 0;; place++) {
        ChangeList changes = {0};
        FOR_EACH(finding, findings)
            if (place < (*finding)->candidates.count)
                LIST_ADD(changes) = (Change){option, (*finding)->table,
                                             .value = (*finding)->candidates.items[place].value};
        if (changes.count == 0)
            return;
        Simulation *simulation = planner_try(planner, changes.items, changes.count);
        FOR_EACH(finding, findings) {
            const TablePrediction *prediction =
                place < (*finding)->candidates.count
                    ? simulation_of_table(simulation, (*finding)->table)
                    : NULL;
            if (prediction) {
                (*finding)->candidates.items[place].simulated = true;
                (*finding)->candidates.items[place].prediction = *prediction;
            }
        }
        simulation_free(simulation);
        free(changes.items);
    }
}

static bool proposes(const Finding *finding, Guc setting)
{
    FOR_EACH(proposal, finding->proposals)
        if (proposal->change.setting == setting && !proposal->change.table)
            return true;
    return false;
}

/* Whoever pastes only this finding's SQL must know that the prediction counts on more. */
static void set_prediction(const Planner *planner, Finding *finding, char *words, bool withheld)
{
    static const Guc shared[] = {GUC_AUTOVACUUM_VACUUM_COST_LIMIT, GUC_AUTOVACUUM_VACUUM_COST_DELAY,
                                 GUC_AUTOVACUUM_MAX_WORKERS, GUC_AUTOVACUUM_NAPTIME,
                                 GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR};
    const Finding *other = NULL;
    for (size_t i = 0; i < COUNT_OF(shared) && !withheld; i++) {
        const PlannedChange *planned = find_change(planner, &(Change){.setting = shared[i]});
        if (planned && !proposes(finding, shared[i]))
            other = planned->finding;
    }
    Buffer text = {0};
    if (words && template_fill(embedded_text("reporter/advise/planner.txt"), "prediction", "any",
                               PARAMS(PARAM("words", words),
                                      PARAM("other_id", other ? other->diagnosis->id : NULL)),
                               &text, &(Error){0}))
        finding->prediction = buffer_take(&text);
    buffer_free(&text);
    free(words);
}

static void predict_table(const Planner *planner, Finding *finding)
{
    const TablePrediction *prediction = simulation_of_table(planner->whole, finding->table);
    if (!prediction)
        return;
    finding_set(finding, "predicted_vacuums_per_hour", prediction->vacuums_per_hour.likely);
    finding_set(finding, "predicted_peak_dead_tuples", prediction->peak_dead_tuples.likely);
    set_prediction(planner, finding, simulation_describe_table(planner->whole, finding->table),
                   prediction->withheld);
}

void planner_predict_budget(Planner *planner, Finding *finding)
{
    set_prediction(planner, finding,
                   simulation_describe_budget(planner->whole, finding->budget_kind, finding->table),
                   false);
}

static bool has_locked_table(const Finding *finding)
{
    return finding->table_is_locked;
}

/* A statement reaches a TOAST table through its owner, and goes on from a parent to partitions. */
static bool would_wait(Finding *finding, const Table *table, FindingsByTable locks)
{
    const Table *owner = toast_owner(finding->server, table);
    const Finding *lock = finding_about(locks, owner ? owner : table);
    finding->waits_for = lock ? lock : finding->waits_for;
    return lock != NULL;
}

static void keep_out_of_queues(FindingList findings)
{
    FindingsByTable locks = findings_by_table_and_owners(findings, has_locked_table);
    FOR_EACH(finding, findings) {
        FOR_EACH(proposal, (*finding)->proposals)
            proposal->by_hand |=
                proposal->change.table && would_wait(*finding, proposal->change.table, locks);
        FOR_EACH(step, (*finding)->steps)
            step->by_hand |= step->command && would_wait(*finding, step->table, locks);
    }
    free(locks.items);
}

Planner *planner_new(Store *store, const ServerState *server, FindingList findings)
{
    Planner *planner = xcalloc(1, sizeof *planner);
    /* Never NULL, which the simulator would take for all tables. */
    const Table **tables = xcalloc(findings.count + 1, sizeof(Table *));
    size_t table_count = 0;
    FOR_EACH(finding, findings)
        if ((*finding)->predicts_table)
            tables[table_count++] = (*finding)->table;
    planner->simulator = simulator_new(store, server, tables, table_count);
    arena_adopt(server->arena, tables);

    for (size_t first = 0, end = 0; first < findings.count; first = end) {
        const Diagnosis *diagnosis = findings.items[first]->diagnosis;
        while (end < findings.count && findings.items[end]->diagnosis == diagnosis)
            end++;
        if (diagnosis->propose)
            diagnosis->propose(planner, (FindingList){&findings.items[first], end - first, 0});
        for (size_t i = first; i < end; i++)
            take_proposals(planner, findings.items[i]);
    }
    keep_out_of_queues(findings);
    planner->whole = planner_try(planner, NULL, 0);
    FOR_EACH(finding, findings) {
        give_planned_values(planner, *finding);
        if ((*finding)->predicts_table && !(*finding)->defers_to)
            predict_table(planner, *finding);
    }
    return planner;
}

bool planner_check(const Planner *planner, Error *error)
{
    return simulator_check(planner->simulator, error);
}

void planner_free(Planner *planner)
{
    if (!planner)
        return;
    FOR_EACH(planned, planner->changes) {
        tdelete(*planned, &planner->index, compare_targets);
        free(*planned);
    }
    free(planner->changes.items);
    simulation_free(planner->whole);
    simulator_free(planner->simulator);
    free(planner);
}
