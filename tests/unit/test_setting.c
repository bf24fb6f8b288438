#include "unit.h"

#include <string.h>

#include "model/setting.h"

static void values_are_read_as_the_server_reads_them(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"vacuum_cost_delay", "2.5", "2.5ms"},
        {"vacuum_cost_delay", "0.1 s", "100ms"},
        {"vacuum_cost_limit", "0200", "128"},
        {"vacuum_cost_limit", "1e3", "1000"},
        {"autovacuum_vacuum_cost_limit", "-1", "-1"},
        {"autovacuum_naptime", "120", "2min"},
        {"log_autovacuum_min_duration", "1.5s", "1500ms"},
        {"autovacuum_work_mem", "1048576", "1GB"},
        {"autovacuum", "T", "on"},
        {"autovacuum", "of", "off"},
        {"server_version", "15.18 (Debian 15.18-0+deb12u1)", "15.18"},
        {"server_version", "160002", "16.2"},
        {"server_version", "90624", "9.6"},
        {"server_version", "19rc1", "19.0"},
        {"server_version", "17", "17"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const SettingKind *kind = setting_kind(cases[i][0]);
        double value = 0;
        Error error = {0};
        assert_true(setting_parse(kind, cases[i][1], &value, &error));
        char *text = setting_format(kind, value);
        assert_string_equal(text, cases[i][2]);
        free(text);
    }
}

static void bad_values_are_refused_with_a_hint(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"vacuum_cost_delay", "nan"}, {"vacuum_cost_delay", "2MS"}, {"vacuum_cost_delay", "2,5"},
        {"vacuum_cost_limit", ""},    {"vacuum_cost_limit", "1s"},  {"vacuum_cost_limit", "10001"},
        {"autovacuum", "o"},          {"server_version", "16x"},    {"server_version", "new"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        double value;
        Error error = {0};
        assert_false(setting_parse(setting_kind(cases[i][0]), cases[i][1], &value, &error));
        assert_non_null(strstr(error.hint, "Give "));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_read_as_the_server_reads_them),
        cmocka_unit_test(bad_values_are_refused_with_a_hint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
