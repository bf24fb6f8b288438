#include "advise/what_if.h"

#include "advise/remedy.h"
#include "advise/what_if_server.h"
#include "base/number.h"
#include "base/row_set.h"
#include "output/records.h"
#include "simulate/changes.h"
#include "simulate/describe.h"

#define SLOW_FORCED_S 1.0 /* a shorter one is told only if a freeze age changes */
#define MOVED 0.01

enum {
    MOST_REPEATED_CHANGES = 100 /* a longer remedy is given only in the first record */
};

static double highest_peak(const PredictedTable *each)
{
    return known_or(fmax(each->changed.observed_peak,
                         fmax(each->changed.peak_dead_tuples.likely, each->present_peak)),
                    0);
}

static void weigh_tables(WhatIf *what_if)
{
    double writes_per_s = 0, peaks = 0;
    FOR_EACH(each, what_if->tables) {
        writes_per_s += each->changed.writes_per_s;
        peaks += highest_peak(each);
    }
    FOR_EACH(each, what_if->tables)
        each->weight = known_or(
            fmax(each->changed.writes_per_s / writes_per_s, highest_peak(each) / peaks), 0);
}

static bool is_moved(double present, double changed)
{
    return is_known(present) != is_known(changed) || fabs(changed - present) > MOVED * present;
}

static double longer_s(const PredictedForced *each)
{
    return fmax(each->present->alone_s, each->changed->alone_s);
}

static int compare_forced(const void *left, const void *right)
{
    const PredictedForced *a = left, *b = right;
    return longer_s(a) != longer_s(b) ? COMPARE(longer_s(b), longer_s(a))
                                      : COMPARE(a->present, b->present);
}

static void predict_forced(WhatIf *what_if)
{
    const ForcedVacuums *present = simulation_of_forced_vacuums(what_if->unchanged);
    const ForcedVacuums *changed = simulation_of_forced_vacuums(what_if->simulation);
    for (size_t i = 0; i < present->tables.count && i < changed->tables.count; i++) {
        PredictedForced each = {&present->tables.items[i], &changed->tables.items[i]};
        what_if->has_forced_dates |= each.changed->cause != FORCED_UNKNOWN;
        if (each.changed->table->in_view &&
            (what_if->changes_ages || longer_s(&each) >= SLOW_FORCED_S) &&
            is_moved(each.present->due_in_s.likely, each.changed->due_in_s.likely))
            LIST_ADD(what_if->forced) = each;
    }
    LIST_SORT(what_if->forced, compare_forced);
}

static void predict_tables(WhatIf *what_if)
{
    FOR_EACH(table, what_if->server->tables) {
        const TablePrediction *changed =
            (*table)->in_view ? simulation_of_table(what_if->simulation, *table) : NULL;
        if (!changed)
            continue;
        const TablePrediction *present =
            changed->withheld ? changed : simulation_of_table(what_if->unchanged, *table);
        LIST_ADD(what_if->tables) =
            (PredictedTable){*table, *changed, present->vacuums_per_hour.likely,
                             .present_peak = present->peak_dead_tuples.likely};
        what_if->predicted_tables += !changed->withheld;
    }
    weigh_tables(what_if);
}

/*
 * The logged runs show all the work, freezing and backlogs too, but not what other triggers would
 * make of it. So they give the figure unless a trigger changes and the samples bear that out.
 */
static void choose_workers(WhatIf *what_if)
{
    const WorkersPrediction *simulated =
        what_if->predicted_tables > 0 ? simulation_of_workers(what_if->simulation) : NULL;
    if (simulated && is_known(simulated->busy.observed))
        what_if->workers = simulated;
    what_if->workers_from_runs = what_if->runs && what_if->runs->has_workers &&
                                 !(what_if->changes_triggers && what_if->workers);
    if (what_if->workers_from_runs)
        what_if->workers = &what_if->runs->workers;
}

static void predict(Store *store, WhatIf *what_if)
{
    what_if->simulator = simulator_new(store, what_if->server, NULL, 0);
    what_if->simulation =
        simulate(what_if->simulator, what_if->changes.items, what_if->changes.count);
    what_if->unchanged = simulate(what_if->simulator, NULL, 0);
    /* Other writes would not bring the same runs. */
    what_if->runs = what_if->changes_costs && !what_if->changes_writes
                        ? simulation_of_runs(what_if->simulation)
                        : NULL;
    if (what_if->runs)
        FOR_EACH(run, what_if->runs->slow)
            LIST_ADD(what_if->slow) = *run;
    what_if->simulates_triggers = what_if->changes_triggers ||
                                  (what_if->changes_costs && server_was_sampled(what_if->server));
    if (what_if->simulates_triggers)
        predict_tables(what_if);
    if (what_if->changes_ages || what_if->changes_writes)
        predict_forced(what_if);
    choose_workers(what_if);
}

/* The texts are those of the next record. */
typedef struct Records {
    RowSet *rows;
    const WhatIf *what_if;
    Buffer evidence, remedy, assumes;
} Records;

/* `more` is NULL, or has the last three figures. */
static void add_record(Records *records, const Table *table, const char *quantity,
                       PredictedFigure figure, const Value *more)
{
    static const char *const names[] = {"observed", "predicted", "low",     "high",
                                        "replayed", "present",   "withheld"};
    Value values[COUNT_OF(names)] = {
        value_real(figure.observed), value_real(figure.predicted.likely),
        value_real(figure.predicted.low), value_real(figure.predicted.high)};
    if (more)
        memcpy(&values[4], more, 3 * sizeof *more);
    Buffer figures = {0};
    records_append_json_object(
        &figures, &(Rows){.column_count = more ? 7 : 4, .names = names, .values = values});
    row_set_add(records->rows,
                (Value[]){value_text("what-if"), value_text("info"),
                          value_text(records->what_if->server->name),
                          value_text(table ? table->name.shown : NULL),
                          value_text(records->evidence.data), value_text(records->remedy.data),
                          value_text(quantity), values[0], values[1], values[2], values[3],
                          value_text(records->assumes.data), value_json(figures.data)});
    buffer_free(&figures);
    buffer_resize(&records->evidence, 0);
    if (records->what_if->changes.count > MOST_REPEATED_CHANGES) {
        buffer_resize(&records->remedy, 0);
        buffer_append_string(&records->remedy, "/* what-if: as in the first row */\n");
    }
}

static void add_workers_record(Records *records)
{
    describe_workers(records->what_if->simulator, &records->evidence, records->what_if->workers);
    add_record(records, NULL, "busy_workers", records->what_if->workers->busy, NULL);
}

static int compare_observed_durations(const void *left, const void *right)
{
    const SlowRun *a = left, *b = right;
    int order = COMPARE(b->duration_s.observed, a->duration_s.observed);
    return order != 0 ? order : COMPARE(a->table->id, b->table->id);
}

static void add_run_records(Records *records, const RunsPrediction *runs)
{
    Simulator *simulator = records->what_if->simulator;
    describe_run_assumptions(simulator, &records->assumes, runs);
    FOR_EACH(run, records->what_if->slow) {
        describe_slow_run(simulator, &records->evidence, run);
        add_record(records, run->table, "duration_s", run->duration_s, NULL);
    }
    if (records->what_if->workers_from_runs)
        add_workers_record(records);
    describe_peak_io(simulator, &records->evidence, runs);
    add_record(records, NULL, "peak_io_bytes_per_s", runs->peak_io_bytes_per_s, NULL);
    buffer_free(&records->assumes);
}

static int compare_observed_peaks(const void *left, const void *right)
{
    const PredictedTable *a = left, *b = right;
    int order =
        COMPARE(known_or(b->changed.observed_peak, -1), known_or(a->changed.observed_peak, -1));
    return order != 0 ? order : COMPARE(a->table->id, b->table->id);
}

static void add_table_records(Records *records)
{
    const WhatIf *what_if = records->what_if;
    describe_rate_assumptions(what_if->simulator, &records->assumes);
    if (what_if->workers && !what_if->workers_from_runs)
        add_workers_record(records);
    FOR_EACH(each, what_if->tables) {
        const TablePrediction *changed = &each->changed;
        describe_table(what_if->simulator, &records->evidence, changed);
        add_record(records, each->table, "peak_dead_tuples",
                   (PredictedFigure){changed->observed_peak, changed->peak_dead_tuples},
                   (Value[]){value_real(changed->replayed_peak), value_real(each->present_peak),
                             value_text(changed->withheld)});
        describe_table(what_if->simulator, &records->evidence, changed);
        add_record(records, each->table, "vacuums_per_hour",
                   (PredictedFigure){changed->observed_per_hour, changed->vacuums_per_hour},
                   (Value[]){value_real(changed->replayed_per_hour),
                             value_real(each->present_per_hour), value_text(changed->withheld)});
    }
    buffer_free(&records->assumes);
}

static void add_forced_records(Records *records)
{
    const WhatIf *what_if = records->what_if;
    describe(what_if->simulator, &records->assumes, "forced-assumes", NULL);
    FOR_EACH(each, what_if->forced) {
        const ForcedVacuum *present = each->present, *changed = each->changed;
        Estimate due_in_s = changed->due_in_s;
        due_in_s.high = known_if(isfinite(due_in_s.high), due_in_s.high);
        Value withheld = value_text(is_known(due_in_s.likely) ? NULL : "not due");
        describe_forced(what_if->simulator, &records->evidence, present, changed);
        add_record(records, changed->table, "forced_in_s", (PredictedFigure){NAN, due_in_s},
                   (Value[]){value_real(NAN), value_real(present->due_in_s.likely), withheld});
        describe_forced(what_if->simulator, &records->evidence, present, changed);
        add_record(records, changed->table, "forced_duration_s",
                   (PredictedFigure){NAN, changed->duration_s},
                   (Value[]){value_real(NAN), value_real(present->duration_s.likely), withheld});
    }
    buffer_free(&records->assumes);
}

static void write_records(WhatIfs servers, Document *document)
{
    static const char *const names[] = {"id",     "severity", "server",   "relation",  "evidence",
                                        "remedy", "quantity", "observed", "predicted", "low",
                                        "high",   "assumes",  "figures"};
    RowSet *rows = row_set_new(names, COUNT_OF(names));
    FOR_EACH(what_if, servers) {
        LIST_SORT(what_if->slow, compare_observed_durations);
        LIST_SORT(what_if->tables, compare_observed_peaks);
        Records records = {.rows = rows, .what_if = what_if};
        buffer_append_string(&records.remedy, "/* what-if */\n");
        remedy_write_changes(&records.remedy, what_if->server, what_if->changes.items,
                             what_if->changes.count);
        if (what_if->runs)
            add_run_records(&records, what_if->runs);
        if (what_if->tables.count > 0)
            add_table_records(&records);
        add_forced_records(&records);
        buffer_free(&records.evidence);
        buffer_free(&records.remedy);
    }
    document_table(document, &rows->rows);
    rows_close(&rows->rows, NULL);
}

static bool check_simulators(WhatIfs servers, Error *error)
{
    FOR_EACH(what_if, servers)
        if (!simulator_check(what_if->simulator, error))
            return false;
    return true;
}

bool what_if_write(Store *store, const WhatIfRequest *request, Document *document, Error *error)
{
    const ServerStates *states;
    if (!server_states_load(store, STATE_ALL, &states, error))
        return false;
    WhatIfs servers = {0};
    FOR_EACH(state, *states)
        LIST_ADD(servers) = (WhatIf){.server = state};
    bool ok = true;
    FOR_EACH(setting, request->settings)
        ok = ok && what_if_add_setting(servers, setting, error);
    FOR_EACH(change, request->others)
        what_if_add_other(servers, *change);
    for (size_t i = 0; ok && i < servers.count; i++)
        predict(store, &servers.items[i]);
    ok = ok && server_states_check(store, error) && check_simulators(servers, error);
    if (ok)
        (document_is_for_people(document) ? what_if_write_text : write_records)(servers, document);
    ok = ok && check_simulators(servers, error);
    FOR_EACH(what_if, servers) {
        simulation_free(what_if->simulation);
        simulation_free(what_if->unchanged);
        simulator_free(what_if->simulator);
        free(what_if->asked.items);
        free(what_if->forced.items);
        free(what_if->changes.items);
        free(what_if->slow.items);
        free(what_if->tables.items);
    }
    free(servers.items);
    return ok;
}
