#include "unit.h"

#include <math.h>

#include "base/memory.h"
#include "simulate/forecast.h"

static void check_near(double value, double expected, double share, int line)
{
    if (!(fabs(value - expected) <= share * expected))
        fail_msg("line %d: %g is not %g", line, value, expected);
}

#define assert_near(value, expected, share) check_near(value, expected, share, __LINE__)

static const TableRules defaults = {.enabled = true,
                                    .dead = {50, 0.2},
                                    .inserted = {1000, 0.2},
                                    .analyze = {50, 0.1},
                                    .max_threshold = NAN,
                                    .budget_per_s = 1000,
                                    .balanced = true};

/* A million rows, whose runs take no time. */
static SimulatedTable updated(double per_s)
{
    return (SimulatedTable){.pages = 10000,
                            .unfrozen_share = 1,
                            .rules = defaults,
                            .rates = {.dying = per_s, .modified = per_s},
                            .counters = {.reltuples = 1e6, .live = 1e6}};
}

static SimulatedServer server_of(const SimulatedTable *tables, size_t count, double naptime_s)
{
    return (SimulatedServer){.major = 18,
                             .workers = 3,
                             .naptime_s = naptime_s,
                             .databases = 1,
                             .tables = tables,
                             .table_count = count,
                             .most_runs = 5000};
}

static TableOutcome settled(SimulatedTable table, double naptime_s)
{
    TableOutcome outcome;
    SimulatedServer server = server_of(&table, 1, naptime_s);
    launcher_settle(&server, &outcome);
    return outcome;
}

static void a_table_is_vacuumed_at_the_first_naptime_after_its_trigger(void **state)
{
    (void)state;
    TableOutcome outcome = settled(updated(1000), 60); /* due after 200.05 s */
    assert_near(outcome.vacuums_per_s, 1 / 240.0, 0.001);
    assert_near(outcome.highest_peak, 240000, 0.001);
    assert_near(settled(updated(50000), 60).vacuums_per_s, 1 / 60.0, 0.001);
}

static void a_table_that_takes_months_is_predicted_too(void **state)
{
    (void)state;
    TableOutcome outcome = settled(updated(0.01), 60);
    assert_near(outcome.vacuums_per_s, 0.01 / 200050, 0.001);
    assert_near(outcome.highest_peak, 200050, 0.001);
}

static void the_cap_and_the_switch_are_obeyed(void **state)
{
    (void)state;
    SimulatedTable table = updated(10);
    table.rules.max_threshold = 5000;
    assert_near(settled(table, 1).highest_peak, 5000, 0.01);
    table.rules.enabled = false;
    assert_true(settled(table, 1).vacuums_per_s == 0 && isinf(settled(table, 1).highest_peak));
}

static void pruning_keeps_hot_updates_under_a_trigger_above_their_level(void **state)
{
    (void)state;
    SimulatedTable table = updated(0);
    table.rates.hot = table.rates.modified = 100;
    table.hot_level = 10000;
    assert_true(settled(table, 1).vacuums_per_s == 0);
    assert_near(settled(table, 1).highest_peak, 10000, 0);
    table.rules.dead = (TriggerSettings){5000, 0};
    assert_near(1 / settled(table, 1).vacuums_per_s, 100 * log(2) + 0.5, 0.02);
}

/* The analyze at 150,000 inserts raises the trigger from 201,000 to 231,000. */
static void an_analyze_moves_the_insert_trigger(void **state)
{
    (void)state;
    SimulatedTable table = updated(0);
    table.rates = (WriteRates){.inserted = 1000, .modified = 1000, .growth = 1000};
    table.rules.analyze = (TriggerSettings){150000, 0};
    table.until_s = 225;
    TableOutcome outcome;
    SimulatedServer server = server_of(&table, 1, 1);
    launcher_replay(&server, &outcome);
    assert_true(outcome.vacuums_per_s == 0);
    table.is_pg_statistic = true;
    launcher_replay(&server, &outcome);
    assert_near(outcome.vacuums_per_s, 1 / 225.0, 0.001);
    table.is_pg_statistic = false;
    table.is_toast = true;
    launcher_replay(&server, &outcome);
    assert_near(outcome.vacuums_per_s, 1 / 225.0, 0.001);
    table.unfrozen_share = 0.1;
    assert_near(1 / settled(table, 1).vacuums_per_s, 21.5, 0.03);
}

static void a_vacuum_after_the_replay_does_not_hide_its_peak(void **state)
{
    (void)state;
    SimulatedTable tables[] = {updated(1000), updated(1)};
    tables[0].until_s = 205; /* due at 200 s, and vacuumed at 210 s */
    tables[1].until_s = 300;
    TableOutcome outcomes[2];
    SimulatedServer server = server_of(tables, 2, 20);
    launcher_replay(&server, outcomes);
    assert_true(outcomes[0].vacuums_per_s == 0);
    assert_near(outcomes[0].highest_peak, 205000, 0.001);
}

/* Always due, and 150 pages at a cost of 100 are 15 s of the whole budget. */
static SimulatedTable always_due(size_t database)
{
    SimulatedTable table = updated(1e6);
    table.database = database;
    table.pages = 0;
    table.is_toast = true;
    table.cost_per_page = 100;
    return table;
}

static void more_workers_do_not_stretch_the_budget(void **state)
{
    (void)state;
    SimulatedTable tables[6];
    TableOutcome outcomes[6];
    for (size_t i = 0; i < 6; i++)
        tables[i] = always_due(i % 2);
    SimulatedServer server = server_of(tables, 6, 2);
    server.databases = 2;
    for (server.workers = 1; server.workers <= 4; server.workers++) {
        ServerOutcome load = launcher_settle(&server, outcomes);
        double total = 0;
        for (size_t i = 0; i < 6; i++) {
            assert_true(outcomes[i].vacuums_per_s > 0);
            total += outcomes[i].vacuums_per_s;
        }
        assert_near(total, 1 / 15.0, 0.05);
        assert_near(load.busy_workers, (double)server.workers, 0.05);
    }
}

static void a_table_with_its_own_budget_is_not_slowed(void **state)
{
    (void)state;
    SimulatedTable tables[] = {always_due(0), always_due(0), always_due(0)};
    tables[0].rules.balanced = false;
    TableOutcome outcomes[3];
    SimulatedServer server = server_of(tables, 3, 1);
    launcher_settle(&server, outcomes);
    assert_near(outcomes[0].vacuum_s, 15, 0.01);
    assert_near(outcomes[1].vacuum_s, 30, 0.05);
}

/* 45 s in each 180. Its trigger of 50 rows is passed in every naptime. */
static void a_recurring_hold_raises_the_peak(void **state)
{
    (void)state;
    HeldTime times[] = {{200, 245}, {20, 65}, {30, 40}};
    SimulatedTable table = updated(100);
    table.rules.dead.scale_factor = 0;
    table.holds = held_times_whole_cycles(held_times_of(times, 3, (Bounds){0, 300}));
    assert_true(table.holds.count == 2 && simulated_period_s(&table) == 180);
    assert_near(held_times_age_s(&table.holds, 20 + 5 * 180 + 44), 44, 1e-9);
    assert_true(held_times_age_s(&table.holds, 20 - 180 + 46) == 0);
    assert_near(settled(table, 5).highest_peak, 4750, 0.06);

    /* Pruning alone keeps these under the trigger, but for the last 15 s of each hold. */
    table.rates = (WriteRates){.hot = 100, .modified = 100};
    table.hot_level = 10;
    table.rules.dead.threshold = 3000;
    assert_near(180 * settled(table, 5).vacuums_per_s, 3.5, 0.2);
}

static SimulatedTable aging(size_t database, double age)
{
    SimulatedTable table = updated(0);
    table.database = database;
    table.rules.freeze[ID_TRANSACTION] = (FreezeAges){10000, 75000, 100000, 100000};
    table.ids_per_s[ID_TRANSACTION] = 100;
    table.counters.age[ID_TRANSACTION] = age;
    table.counters.unfrozen_pages = table.pages;
    return table;
}

static void age_forces_a_vacuum_unless_an_ordinary_one_comes_first(void **state)
{
    (void)state;
    SimulatedTable table = aging(0, 0);
    table.rules.enabled = false;
    assert_near(1 / settled(table, 1).vacuums_per_s, 900, 0.01);
    table = aging(0, 0);
    table.rates.dying = 2000; /* every 100 s, and so one between the two ages */
    assert_near(1 / settled(table, 1).vacuums_per_s, 100.5, 0.01);
}

static void an_old_database_gets_every_worker(void **state)
{
    (void)state;
    SimulatedTable tables[] = {always_due(0), aging(1, 200000)};
    tables[0].cost_per_page = 0;
    tables[1].work_s_per_page = 0.01; /* 101.5 s */
    tables[0].until_s = tables[1].until_s = 100;
    TableOutcome outcomes[2];
    SimulatedServer server = server_of(tables, 2, 10);
    server.databases = 2;
    launcher_replay(&server, outcomes);
    assert_true(outcomes[0].vacuums_per_s == 0);
    tables[1].rules.freeze[ID_TRANSACTION].database_age = 1e6;
    launcher_replay(&server, outcomes);
    assert_near(outcomes[0].vacuums_per_s, 0.1, 0.01);
}

static void from_19_a_worker_begins_with_the_highest_score(void **state)
{
    (void)state;
    SimulatedTable tables[] = {aging(0, 110000), aging(0, 190000)};
    tables[0].work_s_per_page = tables[1].work_s_per_page = 0.001;
    tables[0].until_s = tables[1].until_s = 15;
    TableOutcome outcomes[2];
    SimulatedServer server = server_of(tables, 2, 1);
    server.workers = 1;
    for (server.major = 18; server.major <= 19; server.major++) {
        launcher_replay(&server, outcomes);
        assert_int_equal(outcomes[0].vacuums_per_s > 0, server.major == 18);
        assert_int_equal(outcomes[1].vacuums_per_s > 0, server.major == 19);
    }
}

static void options_override_settings_one_by_one(void **state)
{
    (void)state;
    Settings server = settings_none(), options = settings_none();
    server.of[GUC_AUTOVACUUM_VACUUM_THRESHOLD].value = 50;
    server.of[GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR].value = 0.2;
    server.of[GUC_AUTOVACUUM_VACUUM_MAX_THRESHOLD].value = 1e8;
    server.of[GUC_AUTOVACUUM_VACUUM_INSERT_THRESHOLD].value = 1000;
    server.of[GUC_AUTOVACUUM_VACUUM_COST_LIMIT].value = -1;
    server.of[GUC_AUTOVACUUM_VACUUM_COST_DELAY].value = 2;
    server.of[GUC_VACUUM_COST_LIMIT].value = 200;
    options.of[GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR].value = 0;
    options.of[GUC_AUTOVACUUM_VACUUM_INSERT_THRESHOLD].value = -1;
    options.of[GUC_AUTOVACUUM_VACUUM_MAX_THRESHOLD].value = -2;
    options.of[GUC_AUTOVACUUM_VACUUM_COST_LIMIT].value = -1;
    TableRules rules = table_rules((SettingLayers){&server, NULL, &options}, 18);
    assert_true(rules.enabled && rules.balanced && rules.budget_per_s == 100000);
    assert_true(rules.dead.threshold == 50 && rules.dead.scale_factor == 0);
    assert_true(rules.inserted.threshold == -1 && rules.max_threshold == 1e8);
    options.of[GUC_AUTOVACUUM_VACUUM_COST_DELAY].value = 10;
    rules = table_rules((SettingLayers){&server, NULL, &options}, 17);
    assert_true(!rules.balanced && rules.budget_per_s == 20000 && isnan(rules.max_threshold));
}

enum {
    READINGS = 9
};

/* Two minutes of a table that was vacuumed as they began. */
static void read_steadily(CounterReading readings[READINGS], double cold_per_s, double hot_per_s)
{
    for (size_t i = 0; i < READINGS; i++) {
        double at_s = 15 * (double)i;
        readings[i] = (CounterReading){.at_s = at_s,
                                       .reltuples = 1e6,
                                       .n_live_tup = 1e6,
                                       .n_dead_tup = cold_per_s * at_s -
                                                     3000 * expm1(-hot_per_s * at_s / 3000),
                                       .n_tup_upd = (cold_per_s + hot_per_s) * at_s,
                                       .n_tup_hot_upd = hot_per_s * at_s};
    }
}

static void readings_give_the_level_of_hot_versions(void **state)
{
    (void)state;
    CounterReading readings[READINGS];
    read_steadily(readings, 40, 60);
    SimulatedTable table = {.pages = 10000};
    WriteHistory history = write_history_new(readings, READINGS, &table);
    assert_near(table.rates.dying, 40, 1e-6);
    assert_near(table.hot_level, 3000, 0.05);
    assert_true(history.hot_level.low < 3000 && history.hot_level.high > 3000);
    write_history_free(&history);
}

static void rolled_back_inserts_are_dead_rows(void **state)
{
    (void)state;
    CounterReading readings[READINGS];
    read_steadily(readings, 0, 0);
    for (size_t i = 0; i < READINGS; i++) {
        readings[i].n_tup_ins = 100 * readings[i].at_s;
        readings[i].n_live_tup += 70 * readings[i].at_s;
    }
    SimulatedTable table = {0};
    WriteHistory history = write_history_new(readings, READINGS, &table);
    assert_near(table.rates.dying, 30, 1e-6);
    assert_near(table.rates.growth, 70, 1e-6);
    assert_near(table.rates.modified, 70, 1e-6);
    write_history_free(&history);
}

/*
 * With a scale factor of 0.02, and the number of vacuums that the readings are said to have seen.
 */
static TableForecast predicted(const CounterReading *readings, size_t count, double vacuums)
{
    ForecastTable table = {.simulated = updated(0),
                           .observed = {vacuums, 0, 0, 0.1, NAN, NAN, .cost = NAN}};
    table.history = write_history_new(readings, count, &table.simulated);
    Forecast forecast = {server_of(NULL, 0, 5), &table, 1, NAN, NAN, NAN, 0};
    forecast_fit(&forecast);
    TableRules rules = defaults;
    rules.dead.scale_factor = 0.02;
    TableForecast result;
    forecast_predict(&forecast, (ForecastSettings){3, 5, &rules, 18, 1}, &result);
    write_history_free(&table.history);
    return result;
}

static void a_steady_table_gets_a_narrow_range(void **state)
{
    (void)state;
    CounterReading readings[READINGS];
    read_steadily(readings, 100, 0);
    TableForecast result = predicted(readings, READINGS, 0);
    assert_int_equal(result.doubt, DOUBT_NONE);
    assert_near(result.vacuums_per_s.likely, 1 / 203.0, 0.02);
    assert_true(result.peak_dead_tuples.low < 20050 && result.peak_dead_tuples.high > 20550);
    assert_true(result.peak_dead_tuples.high < 1.2 * result.peak_dead_tuples.low);
}

static void what_the_readings_do_not_bear_out_is_doubted(void **state)
{
    (void)state;
    CounterReading readings[READINGS];
    read_steadily(readings, 100, 0);
    assert_int_equal(predicted(readings, 1, 0).doubt, DOUBT_BRIEF);
    assert_int_equal(predicted(readings, 2, 0).doubt, DOUBT_BRIEF);
    assert_int_equal(predicted(readings, READINGS, 5).doubt, DOUBT_MISFIT);
    for (size_t i = 4; i < READINGS; i++)
        readings[i].n_tup_upd += 20000;
    assert_int_equal(predicted(readings, READINGS, 0).doubt, DOUBT_UNEVEN);
    read_steadily(readings, 0.1, 0);
    assert_int_equal(predicted(readings, READINGS, 0).doubt, DOUBT_FEW);
}

/* Three bursts of 30,000 rows, 150 s apart, in 525 s. */
static void bursts_that_recur_are_replayed_in_whole_cycles(void **state)
{
    (void)state;
    CounterReading readings[36];
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        size_t bursts = (i + 2) / 10;
        readings[i] = (CounterReading){.at_s = 15 * (double)i,
                                       .reltuples = 1e6,
                                       .n_live_tup = 1e6,
                                       .n_tup_upd = 30000 * (double)bursts};
    }
    TableForecast result = predicted(readings, COUNT_OF(readings), 0);
    assert_int_equal(result.doubt, DOUBT_NONE);
    assert_near(result.vacuums_per_s.likely, 1 / 150.0, 0.01);
    assert_near(result.peak_dead_tuples.likely, 30000, 0.001);
    assert_int_equal(predicted(readings, 15, 0).doubt, DOUBT_UNEVEN);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_table_is_vacuumed_at_the_first_naptime_after_its_trigger),
        cmocka_unit_test(a_table_that_takes_months_is_predicted_too),
        cmocka_unit_test(the_cap_and_the_switch_are_obeyed),
        cmocka_unit_test(pruning_keeps_hot_updates_under_a_trigger_above_their_level),
        cmocka_unit_test(an_analyze_moves_the_insert_trigger),
        cmocka_unit_test(a_vacuum_after_the_replay_does_not_hide_its_peak),
        cmocka_unit_test(more_workers_do_not_stretch_the_budget),
        cmocka_unit_test(a_table_with_its_own_budget_is_not_slowed),
        cmocka_unit_test(a_recurring_hold_raises_the_peak),
        cmocka_unit_test(age_forces_a_vacuum_unless_an_ordinary_one_comes_first),
        cmocka_unit_test(an_old_database_gets_every_worker),
        cmocka_unit_test(from_19_a_worker_begins_with_the_highest_score),
        cmocka_unit_test(bursts_that_recur_are_replayed_in_whole_cycles),
        cmocka_unit_test(options_override_settings_one_by_one),
        cmocka_unit_test(readings_give_the_level_of_hot_versions),
        cmocka_unit_test(rolled_back_inserts_are_dead_rows),
        cmocka_unit_test(a_steady_table_gets_a_narrow_range),
        cmocka_unit_test(what_the_readings_do_not_bear_out_is_doubted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
