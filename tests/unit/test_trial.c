/* The judgements about one trial. */
#include "unit.h"

#include <math.h>
#include <string.h>

#include "model/trial.h"

static void a_budget_has_some_slack(void **state)
{
    (void)state;
    assert_false(trial_overran_budget(1.1, false));
    assert_true(trial_overran_budget(1.11, false));
    assert_false(trial_overran_budget(1.25, true));
    assert_true(trial_overran_budget(1.26, true));
}

static void windows_are_doubted(void **state)
{
    (void)state;
    static const struct {
        double timed_pct;
        bool duet, needs_balance;
        WindowLog log;
        const char *topic; /* of the one warning, or NULL */
        const char *words;
    } cases[] = {
        {80, false, true, {2, true}, NULL, NULL},
        {80, false, true, {1, true}, "balance", "never rose above one"},
        {80, false, true, {NAN, true}, NULL, NULL},
        {80, false, false, {1, true}, NULL, NULL},
        {79, false, true, {2, true}, "timed", "under 80%"},
        {79, false, true, {2, false}, "timed", "needs %m and %p"},
        {79, true, true, {2, true}, NULL, NULL},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Trial trial = {.duet = cases[i].duet};
        trial_measure(&trial, "timed_pct", cases[i].timed_pct);
        trial_doubt_window(&trial, cases[i].log, cases[i].needs_balance);
        const Pairs *warnings = &trial.facts[TRIAL_FACT_WARNING];
        assert_int_equal(pairs_count(warnings), cases[i].topic != NULL);
        if (cases[i].topic)
            assert_non_null(strstr(pairs_get(warnings, cases[i].topic), cases[i].words));
        trial_free(&trial);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_budget_has_some_slack),
        cmocka_unit_test(windows_are_doubted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
