#include "unit.h"

#include "autovacuum/wraparound.h"
#include "simulate/coincide.h"
#include "simulate/id_pace.h"

static void check_near(double value, double expected, double share, int line)
{
    if (!(fabs(value - expected) <= share * expected))
        fail_msg("line %d: %g is not %g", line, value, expected);
}

#define assert_near(value, expected, share) check_near(value, expected, share, __LINE__)

#define DAY_S 86400.0

/* Two days of hourly samples: 100 ids a second, but 300 in the last hour. Multixacts wrap. */
static void the_pace_is_that_at_which_as_many_ids_were_last_used(void **state)
{
    (void)state;
    SampleTime samples[49];
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        double ids = 360000.0 * (double)i + (i == 48 ? 720000 : 0);
        samples[i] = (SampleTime){.sampled_us = 3600e6 * (double)i,
                                  .next_xid = ids,
                                  .next_multixact = fmod(4294e6 + ids, 0x1p32)};
    }
    for (IdKind kind = 0; kind < ID_KINDS; kind++) {
        IdPace pace = id_pace_of((SampleTimes){samples, .count = COUNT_OF(samples)}, kind, 1);
        Estimate soon = id_pace_for(&pace, 1e5), late = id_pace_for(&pace, 2e8);
        assert_near(soon.likely, 300, 1e-6);
        assert_true(soon.low < 100 && soon.high > 300);
        assert_near(late.likely, 104.17, 0.001);
        assert_true(late.low < 100 && late.low > 70 && late.high < 140);
    }
    IdPace one = id_pace_of((SampleTimes){samples, .count = 1}, ID_TRANSACTION, 1);
    assert_true(isnan(id_pace_for(&one, 1e5).likely));
}

/* 100,000 pages, half way to the default limit, at 1,000 ids a second. */
static AgingTable table_at_rest(void)
{
    return (AgingTable){{.pages = 1e5,
                         .unfrozen_share = 1,
                         .rules = {.enabled = true,
                                   .dead = {50, 0.2},
                                   .inserted = {1000, 0.2},
                                   .analyze = {50, 0.1},
                                   .max_threshold = NAN,
                                   .freeze = {{5e7, 1.5e8, 2e8, 2e8}, {5e6, 1.5e8, 4e8, 4e8}},
                                   .charges = {1, 2, 20}},
                         .counters = {.reltuples = 1e7, .live = 1e7, .age = {1e8}}},
                        18,
                        {{1000, 800, 1250}},
                        {1e5, 1e5, 1e5},
                        {4e4, 4e4, 4e4},
                        .cost = {200, 2}};
}

static void a_table_at_rest_is_forced_at_its_limit(void **state)
{
    (void)state;
    AgingTable table = table_at_rest();
    AgingDue due = aging_due(&table);
    assert_true(due.is_forced && due.is_aggressive && due.kind == ID_TRANSACTION);
    assert_near(due.in_s.likely, 1e5, 1e-6);
    assert_near(due.in_s.low, 8e4, 1e-6);
    assert_near(due.in_s.high, 1.25e5, 1e-6);
    AgingWork work = aging_work(&table, &due);
    assert_near(work.read_pages.likely, 4e4, 1e-6);
    assert_near(work.sleep_s.likely, 4e4 * 22 / 1e5, 0.06);
    assert_true(work.sleep_s.low < 8.8 && work.sleep_s.high > 8.8 && work.sleep_s.low > 5);

    table.ids_per_s[ID_MULTIXACT] = (Estimate){8000, 8000, 8000};
    due = aging_due(&table);
    assert_int_equal(due.kind, ID_MULTIXACT);
    assert_near(due.in_s.likely, 5e4, 1e-6);
}

static void only_what_fits_in_shared_buffers_may_be_dirty_already(void **state)
{
    (void)state;
    AgingTable table = table_at_rest();
    table.now.rates.dying = 0.01;
    AgingDue due = aging_due(&table);
    table.shared_buffers = 1e6;
    assert_true(aging_work(&table, &due).sleep_s.low < 0.5);
    table.shared_buffers = 1e4;
    assert_near(aging_work(&table, &due).sleep_s.low, (1e4 + 3e4 * 2 + 0.75 * 3e4 * 20) / 1e5,
                0.01);
}

static void a_limit_under_the_table_age_forces_a_vacuum_that_skips_pages(void **state)
{
    (void)state;
    AgingTable table = table_at_rest();
    table.now.rules.freeze[ID_TRANSACTION].max_age = 1.2e8;
    table.invisible_pages = 500;
    AgingDue due = aging_due(&table);
    assert_true(due.is_forced && !due.is_aggressive);
    assert_near(aging_work(&table, &due).read_pages.likely, 500, 1e-6);
}

static void ordinary_vacuums_turn_aggressive_or_keep_the_table_young(void **state)
{
    (void)state;
    AgingTable table = table_at_rest();
    table.now.rates.dying = 100; /* a vacuum each 20,000 s */
    AgingDue due = aging_due(&table);
    assert_true(!due.is_forced && due.is_aggressive);
    assert_near(due.in_s.likely, 6e4, 0.001);
    table.now.rates.dying = 1e5; /* more than are followed one by one */
    assert_near(aging_due(&table).in_s.likely, 5e4, 0.001);
    table.now.vacuums_advance_age = true;
    assert_true(isinf(aging_due(&table).in_s.likely));
    table.now.rates.dying = 10; /* too late */
    assert_true(aging_due(&table).is_forced);
}

static void members_lower_the_limit_for_multixacts(void **state)
{
    (void)state;
    assert_near(wraparound_members_force_age(1e9, 1e7, 18), 21474836, 1e-9);
    FreezeAges ages = freeze_ages_within((FreezeAges){5e6, 1.5e8, 4e8, 4e8}, 2e7);
    assert_true(ages.max_age == 2e7 && ages.table_age == 1.9e7 && ages.min_age == 5e6);
    assert_true(isnan(wraparound_members_force_age(NAN, 1e7, 18)));
}

/* Three of 100 s each are due together with two workers, and a fourth a day later. */
static void vacuums_that_coincide_share_the_budget_and_the_workers(void **state)
{
    (void)state;
    ForcedVacuum vacuums[4];
    PlannedVacuum planned[4];
    for (size_t i = 0; i < 4; i++) {
        double due_s = i < 3 ? DAY_S : 2 * DAY_S;
        vacuums[i] = (ForcedVacuum){
            .due_in_s = {due_s, 0.9 * due_s, 1.1 * due_s}, .alone_s = 100, .vacuum_in_s = NAN};
        planned[i] = (PlannedVacuum){&vacuums[i], .work.sleep_s = {100, 90, 110}, .balanced = true};
    }
    coincide(planned, 4, (SimulatedServer){18, 2, 1, .databases = 1}, 0);
    assert_true(vacuums[0].group == 1 && vacuums[2].group == 1 && vacuums[3].group == 2);
    assert_near(vacuums[0].duration_s.likely, 200, 0.01);
    assert_near(vacuums[2].starts_in_s.likely - DAY_S, 200, 0.01);
    assert_near(vacuums[3].duration_s.likely, 100, 0.01);
    assert_true(vacuums[2].duration_s.high == 220 && vacuums[3].duration_s.high == 110);
    assert_near(vacuums[2].vacuum_in_s, 0.6 * DAY_S, 1e-9);
    assert_true(vacuums[0].vacuum_in_s == 0 && isnan(vacuums[3].vacuum_in_s));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_pace_is_that_at_which_as_many_ids_were_last_used),
        cmocka_unit_test(a_table_at_rest_is_forced_at_its_limit),
        cmocka_unit_test(only_what_fits_in_shared_buffers_may_be_dirty_already),
        cmocka_unit_test(a_limit_under_the_table_age_forces_a_vacuum_that_skips_pages),
        cmocka_unit_test(ordinary_vacuums_turn_aggressive_or_keep_the_table_young),
        cmocka_unit_test(members_lower_the_limit_for_multixacts),
        cmocka_unit_test(vacuums_that_coincide_share_the_budget_and_the_workers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
