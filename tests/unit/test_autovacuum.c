#include "unit.h"

#include <math.h>

#include "autovacuum/cost.h"
#include "autovacuum/defaults.h"
#include "autovacuum/memory.h"
#include "autovacuum/table_rules.h"
#include "autovacuum/triggers.h"
#include "autovacuum/wraparound.h"

static void an_inherited_value_is_assumed_if_either_setting_is(void **state)
{
    (void)state;
    const Guc limit = GUC_AUTOVACUUM_VACUUM_COST_LIMIT;
    Settings server = settings_none(), options = settings_none();
    server.of[GUC_VACUUM_COST_LIMIT] = (SettingValue){200, .since_us = 7};
    server.of[limit] = (SettingValue){-1, .assumed = true};
    SettingValue inherited = table_setting((SettingLayers){&server, .options = &options}, limit);
    assert_true(inherited.value == 200 && inherited.assumed && inherited.since_us == 7);
    options.of[limit].value = 50;
    SettingValue own = table_setting((SettingLayers){&server, .options = &options}, limit);
    assert_true(own.value == 50 && !own.assumed);
    assert_true(budget_per_s(200, 2) == 100000 && isnan(budget_per_s(200, 0)));
}

static void a_table_cannot_switch_its_logging_off(void **state)
{
    (void)state;
    const Guc logging = GUC_LOG_AUTOVACUUM_MIN_DURATION;
    Settings server = settings_none(), options = settings_none();
    server.of[logging].value = 250;
    options.of[logging].value = -1;
    assert_true(table_setting((SettingLayers){&server, .options = &options}, logging).value == 250);
    server.of[logging].value = -1;
    assert_true(table_setting((SettingLayers){.server = &server}, logging).value == -1);
}

static void a_raised_budget_is_five_to_ten_times_the_old_one_and_valid(void **state)
{
    (void)state;
    static const double delays_ms[] = {0.5, 1, 2, 3, 5, 10, 15, 20, 33, 50, 100};
    for (int limit = 1; limit <= COST_LIMIT_MAX; limit += 37)
        for (size_t i = 0; i < sizeof delays_ms / sizeof *delays_ms; i++) {
            CostSettings raised = budget_raise((CostSettings){limit, delays_ms[i]}, 18);
            double gain =
                budget_per_s(raised.limit, raised.delay_ms) / budget_per_s(limit, delays_ms[i]);
            assert_true(gain > 4.7 && gain <= 10.01);
            assert_true(raised.limit >= limit && raised.limit <= COST_LIMIT_MAX);
            assert_true(raised.delay_ms > 0 && raised.delay_ms <= delays_ms[i]);
        }
    assert_true(budget_raise((CostSettings){10000, 2}, 11).delay_ms == 1);
    assert_true(budget_raise_from_rate(100000, 18).limit == 1000);
}

static void memory_is_sized_by_the_version(void **state)
{
    (void)state;
    assert_true(memory_for_one_pass_kb(1024, 1500000, 9, 15) == 16384);
    assert_true(memory_for_one_pass_kb(65536, 11200000, 2, 15) == 131072);
    assert_true(memory_for_one_pass_kb(65536, 1e9, 90, 16) == 1048576);
    assert_true(memory_for_one_pass_kb(1048576, 1e9, 3, 17) == 4194304);
}

static void triggers_follow_the_version(void **state)
{
    (void)state;
    assert_true(trigger_dead_tuples((TriggerSettings){50, 0.2}, NAN, 10000) == 2050);
    assert_true(trigger_dead_tuples((TriggerSettings){50, 0.2}, -1, -1) == 50);
    assert_true(trigger_dead_tuples((TriggerSettings){50, 0.2}, 1e8, 1e9) == 1e8);
    assert_true(trigger_inserted_tuples((TriggerSettings){1000, 0.2}, 10000, 0.5, 17) == 3000);
    assert_true(trigger_inserted_tuples((TriggerSettings){1000, 0.2}, 10000, 0.5, 18) == 2000);
    assert_true(isnan(trigger_inserted_tuples((TriggerSettings){-1, 0.2}, 10000, 1, 18)));
}

static void defaults_and_limits_follow_the_version(void **state)
{
    (void)state;
    assert_true(setting_default("autovacuum_vacuum_cost_delay", 11) == 20);
    assert_true(setting_default("vacuum_cost_page_miss", 14) == 2);
    assert_true(isnan(setting_default("autovacuum_worker_slots", 17)));
    assert_int_equal(WRAPAROUND_AGE - wraparound_stop_age(13), 1000000);
    assert_int_equal(WRAPAROUND_AGE - wraparound_multixact_stop_age(14), 3000000);
    assert_int_equal(cost_worker_buffers((ServerVersion){15, 6}), WORKER_BUFFERS_LEFT_OUT);
    assert_int_equal(cost_worker_buffers((ServerVersion){16, 3}), WORKER_BUFFERS_COUNTED);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_inherited_value_is_assumed_if_either_setting_is),
        cmocka_unit_test(a_table_cannot_switch_its_logging_off),
        cmocka_unit_test(a_raised_budget_is_five_to_ten_times_the_old_one_and_valid),
        cmocka_unit_test(memory_is_sized_by_the_version),
        cmocka_unit_test(triggers_follow_the_version),
        cmocka_unit_test(defaults_and_limits_follow_the_version),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
