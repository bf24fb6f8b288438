#include "unit.h"

#include <math.h>

#include "base/buffer.h"
#include "bench/plan/pace.h"

typedef struct Planned {
    Pairs options;
    BenchRequest request;
    Plan plan;
    Error error;
} Planned;

/* `words` are option names and values in turn. */
static bool plan(Planned *planned, ServerTraits traits, const char *const *words)
{
    *planned = (Planned){0};
    for (; *words; words += 2)
        pairs_add(&planned->options, words[0], words[1]);
    return request_parse(&planned->options, &planned->request, &planned->error) &&
           plan_load(&planned->request, &planned->plan, &planned->error) &&
           plan_schedule(&planned->request, &traits, &planned->plan, &planned->error);
}

#define PLAN(planned, version, ...)                                                                \
    plan(planned, (ServerTraits){(version)*10000, 0}, (const char *[]){__VA_ARGS__, NULL})

static void forget(Planned *planned)
{
    plan_free(&planned->plan);
    request_free(&planned->request);
    pairs_free(&planned->options);
}

/* Each trial's variant if `names` is empty, or else its values of those parameters. */
static void assert_trials(const Planned *planned, const char *const *names, const char *expected)
{
    Buffer text = {0};
    for (size_t i = 0; i < planned->plan.trials.count; i++) {
        const TrialSpec *spec = planned->plan.trials.items[i].spec;
        buffer_printf(&text, "%s%s", i > 0 ? " " : "", names[0] ? "" : spec->variant->name);
        for (size_t j = 0; names[j]; j++)
            buffer_printf(&text, "%s%s", j > 0 ? "/" : "",
                          pairs_get(&spec->param_set->values, names[j]));
    }
    assert_string_equal(buffer_string(&text), expected);
    buffer_free(&text);
}

static void the_order_flips_with_each_repetition(void **state)
{
    (void)state;
    Planned planned;
    assert_true(PLAN(&planned, 15, "workload", "big-parallel", "param", "parallel=0,4", "reps", "3",
                     "variant", "a", "variant", "b", "variant", "c"));
    assert_trials(&planned, (const char *[]){NULL}, "a b c a b c c b a c b a a b c a b c");
    const PlannedTrial *trials = planned.plan.trials.items;
    assert_true(trials[0].random_fraction == trials[2].random_fraction &&
                trials[0].random_fraction != trials[6].random_fraction);
    forget(&planned);
}

static void a_case_goes_to_the_workloads_that_it_fits(void **state)
{
    (void)state;
    Planned planned;
    assert_true(PLAN(&planned, 18, "workload", "big-parallel", "workload", "cancel", "reps", "1",
                     "case", "big-parallel: parallel=4,8 cost_limit=20", "case",
                     "parallel=16 when=random", "param", "cost_limit=100"));
    assert_trials(&planned, (const char *[]){"parallel", "cost_limit", NULL}, "4/20 8/20 16/100");
    forget(&planned);
    static const char *const wrong[] = {"cancel:parallel=4", "big-parallel:paralel=4",
                                        "when=random", "parallel"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_false(PLAN(&planned, 18, "workload", "big-parallel", "case", wrong[i]));
        assert_true(planned.error.usage);
        forget(&planned);
    }
}

static void the_published_matrix_is_whole(void **state)
{
    (void)state;
    Planned planned;
    assert_true(PLAN(&planned, 19, "workload", "big-parallel", "preset", "published", "reps", "1"));
    assert_trials(&planned, (const char *[]){"cost_delay", "cost_limit", "parallel", "rows", NULL},
                  "100/200/0/20000 100/200/4/60000 100/200/8/60000 100/200/16/60000 "
                  "100/20/4/8000 100/20/16/8000 10/200/0/100000 2.5/200/0/350000 0.5/200/0/350000 "
                  "10/200/4/350000 2.5/200/4/350000 0.5/200/4/350000 "
                  "100/200/4/60000 100/200/16/60000 100/200/4/60000");
    assert_ptr_equal(planned.plan.trials.items[14].spec->driver, &autovacuum_driver);
    forget(&planned);

    assert_true(PLAN(&planned, 18, "preset", "published"));
    assert_int_equal(planned.plan.trials.count, 14 * 3 + 4 * 10 + 2 * 4);
    assert_non_null(strstr(planned.plan.notes.items[0], "mode=auto needs PostgreSQL 19"));
    forget(&planned);
}

static void given_values_replace_the_presets_and_merge_its_cases(void **state)
{
    (void)state;
    Planned planned;
    assert_true(PLAN(&planned, 15, "workload", "big-parallel", "preset", "published", "reps", "1",
                     "param", "parallel=04", "param", "cost_delay=2.50", "param", "signals=off",
                     "param", "rows=1e3"));
    assert_trials(&planned, (const char *[]){"cost_limit", NULL}, "200 20");
    assert_string_equal(
        planned.plan.trials.items[0].spec->param_set->json,
        "{\"parallel\":4,\"cost_delay\":2.5,\"cost_limit\":200,\"rows\":1000,"
        "\"indexes\":20,\"deleted_pct\":10,\"mode\":\"manual\",\"signals\":\"off\"}");
    forget(&planned);
}

static void a_variant_wins_over_the_workload(void **state)
{
    (void)state;
    Planned planned;
    assert_true(PLAN(&planned, 15, "workload", "big-parallel", "param", "cost_limit=50", "variant",
                     "v:Vacuum_Cost_Delay=7,shared_preload_libraries=a,b,work_mem=8MB"));
    const Pairs *settings = &planned.plan.trials.items[0].spec->settings;
    assert_string_equal(pairs_get(settings, "vacuum_cost_delay"), "7");
    assert_string_equal(pairs_get(settings, "vacuum_cost_limit"), "50");
    assert_string_equal(pairs_get(settings, "shared_preload_libraries"), "a,b");
    assert_string_equal(pairs_get(settings, "work_mem"), "8MB");
    forget(&planned);
}

static void a_long_naptime_lengthens_the_window_unless_it_was_given(void **state)
{
    (void)state;
    Planned planned;
    ServerTraits sleepy = {150000, 65};
    assert_true(plan(&planned, sleepy, (const char *[]){"workload", "small-churn", NULL}));
    assert_trials(&planned, (const char *[]){"duration", NULL}, "65");
    forget(&planned);
    assert_true(
        plan(&planned, sleepy,
             (const char *[]){"workload", "small-churn", "duration", "5", "reps", "2", NULL}));
    assert_trials(&planned, (const char *[]){"duration", NULL}, "5 5");
    forget(&planned);
    assert_true(plan(&planned, sleepy,
                     (const char *[]){"workload", "small-churn", "case", "duration=5", NULL}));
    assert_int_equal(planned.plan.notes.count, 0);
    forget(&planned);
}

static void bad_values_are_wrong_usage(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"param", "paralel=4", "unknown parameter \"paralel\""},
        {"param", "parallel=2.5", "parallel takes a whole number from 0 to 1024"},
        {"param", "parallel=4,", "parallel needs a value"},
        {"param", "rows=1); DROP TABLE t", "rows takes a whole number"},
        {"param", "cost_delay=nan", "cost_delay takes a number"},
        {"param", "mode=fast", "mode takes one of manual,auto"},
        {"param", "parallel", "--param takes NAME=VALUE"},
        {"duration", "0", "duration takes a whole number from 1"},
        {"reps", "0", "--reps takes a whole number"},
        {"variant", "a:work_mem", "--variant takes NAME,"},
        {"variant", "work_mem=1MB", "--variant takes NAME,"},
        {"variant", "a:x y=1", "--variant takes NAME,"},
        {"variant", ":work_mem=1MB", "--variant needs a name"},
        {"alter-system", "", "needs --db"},
        {"duet", "", "--duet needs two or more variants"},
        {"precision", "1", "--precision needs two or more variants"},
        {"precision", "0", "--precision takes a number above 0"},
        {"time-limit", "60", "--time-limit goes with --precision"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Planned planned;
        assert_false(PLAN(&planned, 15, cases[i][0], cases[i][1]));
        if (!planned.error.usage || !strstr(planned.error.message, cases[i][2]))
            fail_msg("%s: %s", cases[i][1], planned.error.message);
        forget(&planned);
    }
}

static void variables_are_replaced_as_pgbench_does(void **state)
{
    (void)state;
    Pairs variables = {0};
    pairs_set(&variables, "n", "7");
    pairs_set(&variables, "int", "no");
    char *text = workload_substitute("s:n :n::int :nn : :", &variables);
    assert_string_equal(text, "s7 7::int :nn : :");
    free(text);
    pairs_free(&variables);
}

static void a_duet_runs_the_variants_together_and_only_where_it_can_measure(void **state)
{
    (void)state;
    Planned planned;
    assert_true(PLAN(&planned, 15, "duet", "", "reps", "2", "variant", "a", "variant", "b"));
    assert_trials(&planned, (const char *[]){NULL}, "a b b a");
    assert_int_equal(planned.plan.trials.items[0].together, 2);
    assert_non_null(strstr(planned.plan.notes.items[0], "big-parallel cannot run as a duet"));
    forget(&planned);

    assert_false(
        PLAN(&planned, 15, "workload", "cancel", "duet", "", "variant", "a", "variant", "b"));
    assert_true(planned.error.usage);
    assert_non_null(strstr(planned.error.message, "would distort its cancel_ms"));
    forget(&planned);
}

static void the_time_left_follows_the_most_similar_trials(void **state)
{
    (void)state;
    Planned planned;
    assert_true(PLAN(&planned, 15, "reps", "1", "param", "parallel=0,4"));
    const PlannedTrial *trials = planned.plan.trials.items;
    assert_int_equal(planned.plan.trials.count, 3);
    double usual_s[3];
    for (size_t i = 0; i < 3; i++)
        usual_s[i] = planned_trial_expected_s(&trials[i]);
    Pace pace = {0};
    assert_true(fabs(pace_expected_s(&pace, &trials[2]) - usual_s[2]) < 1e-6);
    pace_add(&pace, &trials[0], 3 * usual_s[0]);
    assert_true(fabs(pace_expected_s(&pace, &trials[2]) - 3 * usual_s[2]) < 1e-6);
    pace_add(&pace, &trials[2], usual_s[2] / 2);
    assert_true(fabs(pace_expected_s(&pace, &trials[1]) - 3 * usual_s[1]) < 1e-6);
    assert_true(fabs(pace_expected_s(&pace, &trials[2]) - usual_s[2] / 2) < 1e-6);
    pace_free(&pace);
    forget(&planned);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_order_flips_with_each_repetition),
        cmocka_unit_test(a_case_goes_to_the_workloads_that_it_fits),
        cmocka_unit_test(the_published_matrix_is_whole),
        cmocka_unit_test(given_values_replace_the_presets_and_merge_its_cases),
        cmocka_unit_test(a_variant_wins_over_the_workload),
        cmocka_unit_test(a_long_naptime_lengthens_the_window_unless_it_was_given),
        cmocka_unit_test(bad_values_are_wrong_usage),
        cmocka_unit_test(variables_are_replaced_as_pgbench_does),
        cmocka_unit_test(a_duet_runs_the_variants_together_and_only_where_it_can_measure),
        cmocka_unit_test(the_time_left_follows_the_most_similar_trials),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
