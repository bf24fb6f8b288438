#include "base/bisect.h"
#include "simulate/durations.h"
#include "simulate/simulator.h"

/* Diagnoses ask for a few tables, and run within `report` and `check`, so they get less. */
static const Effort for_all_tables = {100000, 50000, 50000, 10};
static const Effort for_some_tables = {10000, 3000, 2000, 2};

Simulator *simulator_new(Store *store, const ServerState *server, const Table *const *tables,
                         size_t table_count)
{
    Simulator *simulator = xmalloc(sizeof *simulator);
    *simulator = (Simulator){.loader.store = store,
                             .server = server,
                             .asked = xcalloc(server->tables.count + 1, sizeof(bool)),
                             .effort = tables ? for_some_tables : for_all_tables,
                             .forecast = {.server.major = server->major,
                                          .worker_s = NAN,
                                          .busy_polls = NAN,
                                          .asleep = NAN},
                             .busy_workers = NAN};
    for (size_t i = 0; i < (tables ? table_count : server->tables.count); i++)
        simulator->asked[tables ? table_place(server, tables[i]) : i] = true;
    return simulator;
}

void simulator_free(Simulator *simulator)
{
    if (!simulator)
        return;
    for (size_t i = 0; i < simulator->forecast.count; i++)
        write_history_free(&simulator->forecast.tables[i].history);
    free(simulator->forecast.tables);
    horizon_free(simulator->horizon);
    free(simulator->asked);
    script_free(&simulator->loader.queries);
    free(simulator);
}

bool simulator_check(const Simulator *simulator, Error *error)
{
    if (simulator->loader.failed)
        *error = simulator->loader.error;
    return !simulator->loader.failed;
}

ForecastTable *simulator_add_table(Simulator *simulator, const Table *table)
{
    Forecast *forecast = &simulator->forecast;
    forecast->tables = xgrow(forecast->tables, &simulator->table_capacity, forecast->count + 1,
                             sizeof *forecast->tables);
    forecast->tables[forecast->count] = (ForecastTable){
        .table = table,
        .simulated = {.only_load = !simulator->asked[table_place(simulator->server, table)],
                      .is_pg_statistic = table_is_pg_statistic(table),
                      .unfrozen_share = 1},
        .observed = {0, 0, NAN, NAN, NAN, NAN, .cost = NAN},
        .held_tuples = NAN,
        .unfrozen_from_18 = 1};
    return &forecast->tables[forecast->count++];
}

ForecastTable *simulator_find_table(const Simulator *simulator, int64_t relation_id)
{
    ForecastTable *tables = simulator->forecast.tables;
    size_t at, count = simulator->forecast.count;
    BISECT(at, count, tables[at].table->id < relation_id);
    return at < count && tables[at].table->id == relation_id ? &tables[at] : NULL;
}

double options_changed_us(const Table *table)
{
    double changed_us = NAN;
    for (Guc guc = 0; table->settings.options && guc < SETTING_COUNT; guc++)
        changed_us = fmax(changed_us, table->settings.options->of[guc].since_us);
    return changed_us;
}

size_t number_databases(const Table *const *tables, size_t count, size_t *numbers)
{
    LIST(const char *) names = {0};         /* in order */
    for (int round = 0; round < 2; round++) /* the first completes them */
        for (size_t i = 0; i < count; i++) {
            const char *name = tables[i]->name.database ? tables[i]->name.database : "";
            size_t at;
            BISECT(at, names.count, strcmp(names.items[at], name) < 0);
            if (at == names.count || strcmp(names.items[at], name) != 0) {
                LIST_ADD(names) = name;
                memmove(&names.items[at + 1], &names.items[at],
                        (names.count - 1 - at) * sizeof name);
                names.items[at] = name;
            }
            numbers[i] = at;
        }
    free(names.items);
    return names.count;
}

void json_array_add(Buffer *array, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    buffer_append_char(array, array->length == 0 ? '[' : ',');
    buffer_vprintf(array, format, arguments);
    va_end(arguments);
}

Value json_array_end(Buffer *array)
{
    buffer_append_string(array, array->length == 0 ? "[]" : "]");
    return value_text(array->data);
}

static void fit(Simulator *simulator)
{
    Forecast *forecast = &simulator->forecast;
    const ServerState *server = simulator->server;
    const Table **tables = xcalloc(forecast->count, sizeof(Table *));
    size_t *databases = xcalloc(forecast->count, sizeof *databases);
    for (size_t i = 0; i < forecast->count; i++)
        tables[i] = forecast->tables[i].table;
    forecast->server.databases = number_databases(tables, forecast->count, databases);
    for (size_t i = 0; i < forecast->count; i++) {
        forecast->tables[i].simulated.database = databases[i];
        forecast->tables[i].simulated.rules =
            table_rules(tables[i]->settings, forecast->server.major);
    }
    free(tables);
    free(databases);
    forecast->server.workers = workers_allowed(&server->settings);
    forecast->server.naptime_s = server_setting(server, GUC_AUTOVACUUM_NAPTIME);
    forecast->server.most_runs =
        simulator->effort.runs + simulator->effort.runs_per_table * forecast->count;
    forecast_fit(forecast);
}

/* Once for all simulations. False if no table was written, or after a failure. */
static bool prepare_forecast(Simulator *simulator)
{
    if (!simulator->fitted) {
        simulator->fitted = true;
        RateWindow window = rate_window_read(&simulator->loader, simulator->server);
        simulator->source = window.source;
        simulator->span = window.span;
        if (window.source != RATES_UNKNOWN)
            (window.source == RATES_FROM_SAMPLES ? observe_samples : observe_log)(simulator,
                                                                                  window);
        arena_free(&simulator->loader.arena);
        if (simulator->forecast.count > 0 && !simulator->loader.failed)
            fit(simulator);
    }
    return simulator->forecast.count > 0 && !simulator->loader.failed;
}

RateSource simulator_rate_source(Simulator *simulator)
{
    prepare_forecast(simulator);
    return simulator->source;
}

Simulation *simulate(Simulator *simulator, const Change *changes, size_t count)
{
    Simulation *simulation = xcalloc(1, sizeof *simulation);
    simulation->simulator = simulator;
    simulation->changed = changed_settings_new(simulator->server, changes, count);
    return simulation;
}

void simulation_free(Simulation *simulation)
{
    if (!simulation)
        return;
    changed_settings_free(&simulation->changed);
    free(simulation->tables);
    free(simulation->runs ? simulation->runs->slow.items : NULL);
    free(simulation->runs);
    free(simulation->forced ? simulation->forced->tables.items : NULL);
    free(simulation->forced);
    free(simulation);
}

/* Further digits are noise, and would have 60 printed as 60.0. Infinity becomes NaN. */
static double six_digits(double number)
{
    double scale = pow(10, 5 - floor(log10(number)));
    return number == 0 ? 0 : round(number * scale) / scale;
}

static double per_hour(double per_s)
{
    return six_digits(3600 * per_s);
}

static double whole_rows(double rows)
{
    return round(six_digits(rows));
}

static TablePrediction prediction_of(const Simulator *simulator, const ForecastTable *table,
                                     const TableForecast *result)
{
    Estimate rate = result->vacuums_per_s, peak = result->peak_dead_tuples;
    Doubt doubt = doubt_foremost(
        &(Doubts){table->obstacle, result->doubt, table->held_tuples, peak.likely,
                  simulator->source == RATES_FROM_LOG,
                  simulator->server->settings.of[GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR].assumed,
                  table->is_starved});
    if (doubt != DOUBT_NONE)
        rate = peak = (Estimate){NAN, NAN, NAN};
    return (TablePrediction){
        .withheld = doubt_name(doubt),
        .observed_per_hour = quotient(3600 * table->observed.vacuums,
                                      table->simulated.until_s - table->simulated.from_s),
        .vacuums_per_hour = {per_hour(rate.likely), per_hour(rate.low), per_hour(rate.high)},
        .peak_dead_tuples = {whole_rows(peak.likely), whole_rows(peak.low), whole_rows(peak.high)},
        .vacuumed_share = rate.likely * result->vacuum_s,
        .writes_per_s = table->simulated.rates.dying + table->simulated.rates.hot +
                        table->simulated.rates.inserted,
        .observed_vacuums = table->observed.vacuums,
        .observed_peak = table->observed.peak_dead_tuples,
        .replayed_per_hour = per_hour(table->replayed.vacuums_per_s),
        .replayed_peak = whole_rows(table->replayed.highest_peak)};
}

static bool predict_tables(Simulation *simulation)
{
    const Simulator *simulator = simulation->simulator;
    const Forecast *forecast = &simulator->forecast;
    const ChangedSettings *changed = &simulation->changed;
    if (!prepare_forecast(simulation->simulator))
        return false;
    if (simulation->tables)
        return true;
    TableRules *rules = xcalloc(forecast->count, sizeof *rules);
    TableForecast *results = xcalloc(forecast->count, sizeof *results);
    int major = changed_major(changed, forecast->server.major);
    for (size_t i = 0; i < forecast->count; i++)
        rules[i] =
            changed_rules(changed, forecast->tables[i].table, forecast->tables[i].owner, major);
    ForecastSettings settings = {workers_allowed(&changed->settings),
                                 changed->settings.of[GUC_AUTOVACUUM_NAPTIME].value, rules, major,
                                 changed->write_rate};
    Estimate busy = forecast_predict(forecast, settings, results);
    simulation->workers = (WorkersPrediction){{simulator->busy_workers, busy}, NAN, NAN, false};
    simulation->tables = xcalloc(forecast->count, sizeof *simulation->tables);
    for (size_t i = 0; i < forecast->count; i++)
        simulation->tables[i] = prediction_of(simulator, &forecast->tables[i], &results[i]);
    free(rules);
    free(results);
    return true;
}

const TablePrediction *simulation_of_table(Simulation *simulation, const Table *table)
{
    Simulator *simulator = simulation->simulator;
    const ForecastTable *found =
        prepare_forecast(simulator) ? simulator_find_table(simulator, table->id) : NULL;
    if (!found || found->simulated.only_load || !predict_tables(simulation))
        return NULL;
    return &simulation->tables[found - simulator->forecast.tables];
}

const WorkersPrediction *simulation_of_workers(Simulation *simulation)
{
    return predict_tables(simulation) ? &simulation->workers : NULL;
}

const RunsPrediction *simulation_of_runs(Simulation *simulation)
{
    Loader *loader = &simulation->simulator->loader;
    if (!simulation->runs) {
        RunsPrediction runs = durations_predict(loader, &simulation->changed);
        simulation->runs = xmemdup(&runs, sizeof runs);
        arena_free(&loader->arena);
    }
    return simulation->runs->count > 0 && !loader->failed ? simulation->runs : NULL;
}
