#include "unit.h"

#include "base/timestamp.h"
#include "input/formats/prefix.h"
#include "input/timezone.h"

#define AT "2026-03-01 12:00:00"

static void assert_moment(Timezone *zones, const Stamp *stamp, const char *expected)
{
    LogTime moment = timezone_resolve(zones, stamp, &(TimeAssumptions){0});
    assert_string_equal(moment.basis == LOG_TIME_UNKNOWN ? "" : timestamp_format(moment.us).text,
                        expected);
}

static void finds_the_time_and_the_pid(void **state)
{
    (void)state;
    static const struct {
        const char *prefix, *utc;
        int64_t pid;
    } cases[] = {
        {"", "", UNKNOWN},
        {AT ".123 UTC [77] ", AT, 77},
        {AT " CET [77]: [3-1] user=u1,db=7,client=10.0.0.1 ", "2026-03-01 11:00:00", 77},
        {"[3-1] " AT " UTC [77] ", AT, 77},
        {AT " -03:10.0.0.1(5432):u@d:[77]:", "2026-03-01 15:00:00", 77},
        {AT " +0545-69a42ac0.4d-", "2026-03-01 06:15:00", 77},
        {AT " UTC 10.0.0.1(5432) 4/9 77 ", AT, 77},
        {AT " UTC [4/9] [77] ", AT, 77},
        {AT " UTC [10.0.0.1] [77] ", AT, 77},
        {AT " UTC [10.0.0.1(5432)] 77 ", AT, 77},
        {AT " UTC xid=912 pid=77 ", AT, 77},
        {AT " UTC line=5 ", AT, UNKNOWN},
        {"1772366400.250 [     77] ", AT, 77},
        {"2026-03-01 09:00:00 UTC " AT " UTC app77 ", AT, UNKNOWN},
        {AT ".500 UTC 2026-03-01 09:00:00 UTC ", AT, UNKNOWN},
        {"psql:/tmp/2 [5].sql:12: ", "", UNKNOWN},
        {"2026-02-30 12:00:00 UTC [77] ", "", 77},
    };
    Timezone *zones = timezone_open(NULL);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Envelope envelope = prefix_read(&(PrefixLayout){0}, slice_of(cases[i].prefix));
        assert_moment(zones, &envelope.stamp, cases[i].utc);
        assert_int_equal(envelope.pid, cases[i].pid);
    }
    timezone_close(zones);
}

static int64_t pid_after(const char *first, const char *second, const char *prefix)
{
    PrefixLayout layout = {0};
    prefix_learn(&layout, slice_of(first), false);
    prefix_learn(&layout, slice_of(second), false);
    return prefix_read(&layout, slice_of(prefix)).pid;
}

static void learns_which_number_is_the_pid(void **state)
{
    (void)state;
    assert_int_equal(pid_after("1 70 ", "2 70 ", "9 77 "), 77);               /* %l %p */
    assert_int_equal(pid_after("[0] [70] ", "[0] [70] ", "[912] [77] "), 77); /* [%x] [%p] */
    assert_int_equal(pid_after("[70-1] ", "[70-2] ", "[77-1] "), 77);         /* [%p-%l] */
    assert_int_equal(pid_after("00000 ", "00000 ", "57014 "), UNKNOWN);       /* %e */
}

static void assert_zone(const char *zone, const char *text, const char *utc, LogTimeBasis basis)
{
    Timezone *zones;
    Stamp stamp;
    Slice rest = slice_of(text);
    zones = timezone_open(zone);
    timezone_set_log_date(zones, INT64_C(1767312000) * US_PER_SECOND); /* 2026-01-02 */
    assert_true(stamp_take_date(&rest, &stamp) || stamp_take_bsd(&rest, &stamp));
    assert_moment(zones, &stamp, utc);
    assert_int_equal(timezone_resolve(zones, &stamp, &(TimeAssumptions){0}).basis, basis);
    timezone_close(zones);
}

static void settles_zones_and_years(void **state)
{
    (void)state;
    assert_zone(NULL, AT " CST", "2026-03-01 18:00:00", LOG_TIME_ASSUMED);
    assert_zone("Asia/Shanghai", AT " CST", "2026-03-01 04:00:00", LOG_TIME_IN_GIVEN_ZONE);
    assert_zone("Asia/Shanghai", AT " JST", "2026-03-01 03:00:00", LOG_TIME_STATED);
    assert_zone("Europe/Berlin", AT " IST", "2026-03-01 06:30:00", LOG_TIME_ASSUMED);
    assert_zone("Europe/Dublin", "2026-10-25 01:30:00 IST", "2026-10-25 00:30:00",
                LOG_TIME_IN_GIVEN_ZONE);
    assert_zone("Asia/Jerusalem", "2026-10-25 01:30:00 IST", "2026-10-24 23:30:00",
                LOG_TIME_IN_GIVEN_ZONE);
    assert_zone("-03:30", AT " XYZ", "2026-03-01 15:30:00", LOG_TIME_IN_GIVEN_ZONE);
    assert_zone(NULL, "Dec 31 23:00:00", "2025-12-31 23:00:00", LOG_TIME_ASSUMED);
    assert_zone(NULL, "Jan  1 01:00:00", "2026-01-01 01:00:00", LOG_TIME_ASSUMED);
    assert_zone(NULL, "Feb 29 01:00:00", "2024-02-29 01:00:00", LOG_TIME_ASSUMED);
    assert_zone("Europe/Berlin", "Jul  1 12:00:00", "2025-07-01 10:00:00", LOG_TIME_IN_GIVEN_ZONE);
    assert_zone("Europe/Berlin", "Mar 30 01:30:00", "2025-03-30 00:30:00", LOG_TIME_IN_GIVEN_ZONE);
    assert_false(timezone_check_zone("Mars/Olympus", &(Error){0}));
    assert_false(timezone_check_zone("Europe", &(Error){0}));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_the_time_and_the_pid),
        cmocka_unit_test(learns_which_number_is_the_pid),
        cmocka_unit_test(settles_zones_and_years),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
