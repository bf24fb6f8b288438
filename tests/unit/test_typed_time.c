#include "unit.h"

#include <string.h>

#include "base/local_time.h"
#include "base/timestamp.h"
#include "base/typed_time.h"
#include "ingest/follow.h"

/* 2026-03-10 12:00:00 UTC */
#define NOW_US (1773144000 * US_PER_SECOND)

static void usual_spellings_are_read(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"2026-03-01", "2026-03-01 00:00:00"},
        {"2026/3/1 7:05", "2026-03-01 07:05:00"},
        {"20260301", "2026-03-01 00:00:00"},
        {"2026-03-01T14:30:15.5Z", "2026-03-01 14:30:15"},
        {"2026-03-01 00:30 +05:30", "2026-02-28 19:00:00"},
        {"2026-03-01 14:30:00-03", "2026-03-01 17:30:00"},
        {"1.3.2026", "2026-03-01 00:00:00"},
        {"13/03/2026", "2026-03-13 00:00:00"},
        {"03/13/2026 12:15 am UTC", "2026-03-13 00:15:00"},
        {"1st March 2026", "2026-03-01 00:00:00"},
        {"Mar 1, 2026 2pm", "2026-03-01 14:00:00"},
        {"01-Mar-2026", "2026-03-01 00:00:00"},
        {"yesterday 18:00", "2026-03-09 18:00:00"},
        {"90 min ago", "2026-03-10 10:30:00"},
        {"1h30m ago", "2026-03-10 10:30:00"},
        {"1 Week Ago", "2026-03-03 12:00:00"},
        {"-1.5 hours", "2026-03-10 10:30:00"},
        {"2d", "2026-03-08 12:00:00"},
        {"now", "2026-03-10 12:00:00"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TypedTime moment = {0};
        Error error = {0};
        if (!typed_time_parse(cases[i][0], NOW_US, &moment, &error))
            fail_msg("%s", error.message);
        assert_string_equal(timestamp_format(moment.us).text, cases[i][1]);
    }
}

static void doubtful_spellings_are_refused_by_name(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"01/03/2026", "ambiguous"},         {"26-03-01", "ambiguous"},
        {"2026-03-01 14:00 IST", "zone"},    {"2026-02-30", "no day"},
        {"March 1", "with its year"},        {"14:30", "with its year"},
        {"2026-03-01 25:00", "time of day"}, {"3m", "with its year"},
        {"3 M ago", "with its year"},        {"90", "with its year"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        TypedTime moment;
        Error error = {0};
        assert_false(typed_time_parse(cases[i][0], NOW_US, &moment, &error));
        assert_true(error.usage);
        assert_non_null(strstr(error.message, cases[i][0]));
        assert_non_null(strstr(error.message, cases[i][1]));
    }
}

static void following_a_log_leaves_the_chosen_zone(void **state)
{
    (void)state;
    local_time_choose("Asia/Tokyo");
    IngestSummary summary = INGEST_SUMMARY_EMPTY;
    IngestOptions options = {
        .server = "shop", .results_path = "absent.db", .timezone = "Europe/Berlin"};
    Follower *follower = follower_new(&options, &summary, &(Error){0});
    assert_non_null(follower);
    assert_string_equal(local_time_format(NOW_US).text, "2026-03-10 21:00:00 JST");
    follower_free(follower);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(usual_spellings_are_read),
        cmocka_unit_test(doubtful_spellings_are_refused_by_name),
        cmocka_unit_test(following_a_log_leaves_the_chosen_zone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
