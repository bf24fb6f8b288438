/* The verdict on a variant and the gate, on made-up pairs. */
#include <math.h>
#include <stdio.h>

#include "unit.h"

#include "compare/gate.h"
#include "compare/wording.h"

#define CPU "autovacuum_cpu_ms_per_vacuum"

/* A comparison of "new" with "base". Its metrics go into the last case. */
static Comparison comparison;

static Contrast *add_case(const char *label)
{
    LIST_ADD(comparison.contrasts) =
        (Contrast){.workload = "churn", .label = label, .baseline = "base", .variant = "new"};
    return &comparison.contrasts.items[comparison.contrasts.count - 1];
}

static Contrast *begin(void)
{
    comparison_free(&comparison);
    LIST_ADD(comparison.conclusions) = (Conclusion){.variant = "new", .baseline = "base"};
    return add_case("");
}

static int end(void **state)
{
    (void)state;
    comparison_free(&comparison);
    return 0;
}

/* The first metric of a case is its main one. */
static void add_pairs(const char *name, size_t count, const Pair *pairs)
{
    Contrast *contrast = &comparison.contrasts.items[comparison.contrasts.count - 1];
    MetricChange *metric = contrast_add_metric(contrast, name, contrast->metrics.count == 0);
    for (size_t i = 0; i < count; i++)
        contrast_observe(contrast, metric, (Observation){pairs[i], ORDER_IGNORED, (int64_t)i + 1});
}

/* The variant's values lie `scatter_pct` above and below `variant` in turn. */
static void add(const char *name, size_t count, double baseline, double variant, double scatter_pct)
{
    Pair pairs[20];
    for (size_t i = 0; i < count; i++)
        pairs[i] = (Pair){baseline, variant * pow(1 + scatter_pct / 100, i % 2 ? 1 : -1)};
    add_pairs(name, count, pairs);
}

/* A duet whose main metric is level, to about 0.6%. */
static Contrast *begin_level(void)
{
    Contrast *contrast = begin();
    add(CPU, 6, 0.35, 0.35, 0.5);
    return contrast;
}

static const Conclusion *draw(void)
{
    Conclusion *conclusion = comparison.conclusions.items;
    free(conclusion->text);
    conclusion_draw(conclusion, comparison.contrasts.items, comparison.contrasts.count);
    return conclusion;
}

static GateResult gate(double limit_pct)
{
    return gate_judge(&comparison, false, limit_pct, NULL);
}

/* The rule that holds, and what --fail-above 2 does. */
#define assert_verdict(rule_name, gate_result)                                                     \
    do {                                                                                           \
        assert_string_equal(draw()->rule, rule_name);                                              \
        assert_int_equal(gate(2), gate_result);                                                    \
    } while (0)

#define assert_says(words)                                                                         \
    do {                                                                                           \
        if (!strstr(draw()->text, words))                                                          \
            fail_msg("\"%s\" lacks \"%s\"", draw()->text, words);                                  \
    } while (0)

static void an_unclaimed_guard_says_whether_it_is_small_or_unsure(void **state)
{
    (void)state;
    const Contrast *contrast = begin_level();
    add("launcher_wakeups", 6, 1000, 1010, 0.1);
    add("launcher_cpu_ms_per_vacuum", 6, 1, 1.2, 12);
    draw();
    const char *const expected[] = {"higher, but too small to claim",
                                    "higher, but chance could explain it among this many metrics"};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        Buffer said = {0};
        wording_verdict(&said, contrast, &contrast->metrics.items[i + 1]);
        assert_string_equal(said.data, expected[i]);
        buffer_free(&said);
    }
}

static void a_main_metric_is_claimed_from_half_a_percent(void **state)
{
    (void)state;
    begin();
    add(CPU, 6, 1, 1.0047, 0.1);
    assert_verdict("no-difference", GATE_PASSED);
    assert_says("too small to claim");
    begin();
    add(CPU, 6, 1, 1.0053, 0.1);
    assert_verdict("worse", GATE_PASSED);
    assert_int_equal(gate(0.3), GATE_FAILED);
    begin();
    add(CPU, 6, 1, 0.99, 0.1);
    assert_verdict("main-better", GATE_PASSED);
}

static void lower_throughput_is_worse_and_a_metric_of_ones_own_only_differs(void **state)
{
    (void)state;
    begin();
    add("tps", 6, 1000, 900, 1);
    assert_verdict("worse", GATE_FAILED);
    begin();
    add("tps", 6, 1000, 1100, 1);
    assert_verdict("main-better", GATE_PASSED);
    begin();
    add("apples", 6, 10, 20.5, 1);
    assert_verdict("main-different", GATE_FAILED);
    begin_level();
    add("apples", 6, 10, 20.5, 1);
    assert_verdict("guard-different", GATE_PASSED);
}

static void an_interval_that_reaches_past_ten_percent_is_inconclusive(void **state)
{
    (void)state;
    begin();
    add(CPU, 6, 1, 1, 8.5); /* up to +9.8% */
    assert_verdict("no-difference", GATE_PASSED);
    begin();
    add(CPU, 6, 1, 1, 8.8); /* up to +10.2% */
    assert_verdict("main-too-uncertain", GATE_INCONCLUSIVE);
    assert_int_equal(gate(11), GATE_PASSED);
    begin();
    add_pairs("cancel_ms", 2, (Pair[]){{139, 0.4}, {123, 2}});
    assert_verdict("main-too-uncertain", GATE_INCONCLUSIVE);
    assert_says("131 ms to 1.20 ms");
    begin();
    add(CPU, 1, 1, 9, 0);
    assert_verdict("main-too-uncertain", GATE_INCONCLUSIVE);
}

static void a_sure_rise_of_unknown_size_does_not_pass(void **state)
{
    (void)state;
    begin();
    add(CPU, 6, 1, 1.2, 16); /* +1.2% to +42% */
    draw();
    assert_int_equal(gate(1), GATE_FAILED);
    assert_int_equal(gate(2), GATE_INCONCLUSIVE);
    assert_int_equal(gate(45), GATE_PASSED);
}

static void the_cases_share_the_risk(void **state)
{
    (void)state;
    begin();
    add(CPU, 6, 1, 1.03, 2); /* p = 0.02 */
    assert_verdict("worse", GATE_PASSED);
    add_case("big");
    add(CPU, 6, 1, 1, 1);
    assert_verdict("main-may-be-chance", GATE_PASSED);

    Contrast *contrast = begin();
    add(CPU, 6, 1, 1.024, 2); /* p = 0.044 */
    assert_verdict("main-may-be-chance", GATE_PASSED);
    contrast->metrics.items[0].paired.bias_pct = 0.5;
    assert_verdict("worse", GATE_PASSED);
}

static void a_missing_main_metric_is_never_replaced(void **state)
{
    (void)state;
    begin();
    add("cost_ratio", 4, NAN, 3.5, 1);
    add("aggressive", 4, 0, 0, 0);
    assert_verdict("main-not-measured", GATE_INCONCLUSIVE);
    assert_says("the main metric was not measured: cost_ratio (only new has it)");
    add("vacuum_cpu_ms", 4, 200, 338, 2);
    assert_verdict("worse", GATE_FAILED);
    assert_says("Main metric not measured: cost_ratio");

    begin();
    add("vacuums", 4, 9, 9, 0);
    comparison.contrasts.items[0].metrics.items[0].main = false;
    assert_verdict("no-main-metric", GATE_NOTHING_TO_JUDGE);
    comparison.conclusions.items[0].variant = "absent";
    assert_verdict("no-pairs", GATE_INCONCLUSIVE);
}

static void a_guard_fails_the_gate_when_the_main_metric_is_level(void **state)
{
    (void)state;
    begin_level()->grown_wait = "LWLock:Autovacuum";
    add("worker_ms_per_table", 6, 0.43, 3.46, 20);
    add("lock_wait_ms_per_vacuum", 6, 0, 1.5, 30);
    assert_verdict("worse", GATE_FAILED);
    assert_says("new: worse than base: lock waits per vacuum 0 to 1.55 ms; a worker's time");
    assert_says("LWLock:Autovacuum");
    assert_says("No detectable difference in autovacuum's CPU");
    assert_int_equal(gate(1e5), GATE_PASSED);
    assert_null(strstr(draw()->text, "same work"));
    add("index_scans", 6, 3, 3, 0);
    assert_says("Both did the same work.");
}

static void a_timed_guard_is_claimed_from_five_percent(void **state)
{
    (void)state;
    begin_level();
    add("worker_ms_per_table", 6, 1, 1.049, 0.2);
    assert_verdict("no-difference", GATE_PASSED);
    begin_level();
    add("worker_ms_per_table", 6, 1, 1.051, 0.2);
    assert_verdict("worse", GATE_FAILED);
    assert_int_equal(gate(5.1), GATE_INCONCLUSIVE);
    assert_int_equal(gate(6), GATE_PASSED);
    begin_level();
    add("worker_ms_per_table", 6, 1, 0.9, 0.2);
    assert_verdict("guard-better", GATE_PASSED);
}

static void a_trifle_that_grows_is_no_regression(void **state)
{
    (void)state;
    begin_level();
    add("launcher_cpu_ms_per_vacuum", 6, 0.002, 0.0029, 1);
    assert_verdict("no-difference", GATE_PASSED);
    begin_level();
    add("launcher_cpu_ms_per_vacuum", 6, 0.002, 0.0032, 1);
    assert_verdict("worse", GATE_FAILED);
}

static void work_must_be_equal_to_two_percent(void **state)
{
    (void)state;
    const struct {
        double frozen;
        const char *rule;
    } rows[] = {{98100, "no-difference"},
                {97900, "unequal-work"},
                {101900, "no-difference"},
                {102100, "unequal-work"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        begin_level();
        add("pages_frozen", 2, 100000, rows[i].frozen, 0);
        assert_string_equal(draw()->rule, rows[i].rule);
    }
}

static void skipped_work_is_no_win_unless_settings_ask_for_it(void **state)
{
    (void)state;
    Contrast *contrast = begin();
    add(CPU, 6, 0.4, 0.25, 0.5);
    add("index_scans", 6, 1800, 0, 0);
    add("worker_ms_per_table", 6, 1, 2, 1);
    assert_verdict("unequal-work", GATE_FAILED);
    assert_says("so costs are not like for like: index passes 1,800 to 0.");
    contrast->by_settings = true;
    assert_verdict("main-better", GATE_PASSED);
    assert_says("As a result: index passes 1,800 to 0");
    add("dead_tuples_mean", 6, 5000, 50000, 5);
    assert_verdict("mixed", GATE_FAILED);

    begin_level()->by_settings = true;
    add("index_scans", 6, 1800, 0, 0);
    assert_verdict("work-follows", GATE_PASSED);
}

static void one_index_pass_counts_unless_a_window_cuts_the_work_off(void **state)
{
    (void)state;
    begin();
    add("duration_ms", 2, 100, 100, 0.1);
    add("vacuums", 2, 3, 3, 0);
    add("index_scans", 2, 3, 2, 0);
    assert_verdict("unequal-work", GATE_FAILED);
    add("window_s", 2, 15, 15, 0);
    assert_verdict("no-difference", GATE_PASSED);
}

static void work_may_follow_the_clients_and_time_the_budget(void **state)
{
    (void)state;
    for (int beyond = 0; beyond <= 1; beyond++) {
        begin_level();
        add("rounds", 6, 10000, 11000, 0.1);
        add("tuples_removed", 6, 1e6, beyond ? 1.16e6 : 1.15e6, 0.1);
        assert_string_equal(draw()->rule, beyond ? "unequal-work" : "work-follows");
        begin();
        add("cost_ratio", 4, 4, 1, 1);
        add("duration_ms", 4, 10000, beyond ? 81000 : 79000, 1);
        assert_string_equal(draw()->rule, beyond ? "mixed" : "main-better");
    }
}

static void a_guard_that_looks_bad_but_is_not_proven_is_inconclusive(void **state)
{
    (void)state;
    begin_level();
    add("worker_ms_per_table", 1, 1.5, 3.1, 0);
    assert_verdict("no-difference", GATE_PASSED);
    begin_level();
    add("worker_ms_per_table", 1, 1.5, 3.25, 0);
    assert_verdict("suspect-guard", GATE_INCONCLUSIVE);
    begin_level();
    add("worker_ms_per_table", 1, 3.25, 1.5, 0);
    assert_verdict("no-difference", GATE_PASSED);

    for (int beyond = 0; beyond <= 1; beyond++) {
        begin_level();
        add("worker_ms_per_table", 6, 1, beyond ? 1.64 : 1.6, 30);
        for (int i = 0; i < 20; i++)
            add("launcher_wakeups", 6, 100, 100, 0);
        assert_string_equal(draw()->rule, beyond ? "suspect-guard" : "no-difference");
    }
}

static void designs_that_disagree_are_inconclusive(void **state)
{
    (void)state;
    begin_level();
    add("free_" CPU, 6, 0.4, 0.624, 5);
    assert_verdict("designs-disagree", GATE_INCONCLUSIVE);
    assert_int_equal(comparison.contrasts.items[0].metrics.items[0].estimate.verdict,
                     VERDICT_INCONCLUSIVE);
    add("launcher_cpu_ms_per_vacuum", 6, 0.002, 0.192, 10);
    assert_verdict("worse", GATE_FAILED);

    const struct {
        double duet, free_run, scatter_pct;
        const char *rule;
    } rows[] = {{0.96, 1, 0.2, "main-better"},
                {0.94, 1, 0.2, "designs-disagree"},
                {0.94, 1, 10, "main-better"},
                {1.1, 1.6, 1, "worse"}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        begin();
        add(CPU, 6, 1, rows[i].duet, 0.2);
        add("free_" CPU, 6, 1, rows[i].free_run, rows[i].scatter_pct);
        assert_string_equal(draw()->rule, rows[i].rule);
    }
}

static void an_all_clear_says_how_far_it_reaches(void **state)
{
    (void)state;
    begin_level();
    add("index_scans", 6, 1800, 1800, 0);
    add("tuples_removed", 6, 9000, 9000, 0);
    add("pages_frozen", 6, NAN, 5, 0);
    add("worker_ms_per_table", 6, 1, 1, 20);
    assert_verdict("no-difference", GATE_PASSED);
    assert_says("A loss of over 10% is ruled out for: the work done.");
    assert_says("Noise could hide up to: vacuum's time +28%.");
    assert_says("Not measured: pages frozen; pages made all-visible; waits; other processes' CPU");
    add_case("big");
    add(CPU, 6, 1, 1, 1);
    assert_says("the work done in 1 of 2 cases");
    comparison.conclusions.items[0].unreached = true;
    assert_verdict("patch-not-reached", GATE_INCONCLUSIVE);
}

static double uniform(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return ((double)(*seed >> 11) + 0.5) / 0x1p53;
}

static double normal(uint64_t *seed)
{
    double radius = sqrt(-2 * log(uniform(seed)));
    return radius * cos(2 * acos(-1) * uniform(seed));
}

/* Student's t on 3 degrees of freedom, whose tails are heavy. */
static double heavy(uint64_t *seed)
{
    double squares = 0;
    for (int i = 0; i < 3; i++)
        squares += pow(normal(seed), 2);
    return normal(seed) / sqrt(squares / 3);
}

static double poisson(double mean, uint64_t *seed)
{
    int count = 0;
    double time = -log(uniform(seed));
    for (; time < mean && count < 1000; count++)
        time -= log(uniform(seed));
    return count;
}

/* A trial's value is `level` with noise; or with a `unit`, that many units of a count. */
static const struct {
    const char *name;
    double level, noise, unit;
} BILL[] = {
    {CPU, 0.35, 0.005, 0},
    {"free_" CPU, 0.4, 0.15, 0},
    {"worker_ms_per_table", 0.43, 0.15, 0},
    {"lock_wait_ms_per_vacuum", 0.3, 1, 0.01},
    {"io_wait_ms_per_vacuum", 2, 1, 0.01},
    {"other_wait_ms_per_vacuum", 0, 0, 0.01},
    {"client_lock_wait_ms_per_round", 0.1, 1, 1},
    {"launcher_cpu_ms_per_vacuum", 0.002, 0.4, 0},
    {"background_cpu_ms_per_vacuum", 0.05, 0.3, 0},
    {"client_cpu_ms_per_round", 60, 0.15, 0},
    {"launcher_wakeups", 100, 0.1, 1},
    {"background_wakeups", 200, 0.2, 1},
    {"vacuums", 1800, 0, 0},
    {"index_scans", 1800, 0, 0},
    {"pages_scanned", 60000, 0.002, 0},
    {"tuples_removed", 100000, 0.002, 0},
    {"pages_frozen", 1, 1, 1},
    {"pages_set_all_visible", 3000, 0.01, 0},
    {"wal_bytes", 1e7, 0.01, 0},
    {"peak_memory_kb", 2000, 0.05, 0},
    {"dead_tuples_mean", 20000, 0.1, 0},
    {"size_bytes", 1e8, 0.001, 0},
    {"apples", 0.5, 0.5, 1},
};

/* One case, in which the variant's `changed` is `factor` times the baseline's. */
static void simulate_case(size_t count, double (*noise)(uint64_t *), const char *changed,
                          double factor, uint64_t *seed)
{
    for (size_t m = 0; m < COUNT_OF(BILL); m++) {
        double values[2][20];
        Pair pairs[20];
        for (size_t i = 0; i < count; i++) {
            for (int side = 0; side < 2; side++) {
                double value = BILL[m].level * exp(BILL[m].noise * noise(seed)) *
                               (side && strcmp(BILL[m].name, changed) == 0 ? factor : 1);
                values[side][i] = BILL[m].unit > 0 ? BILL[m].unit * poisson(value, seed) : value;
            }
            pairs[i] = (Pair){values[0][i], values[1][i]};
        }
        add_pairs(BILL[m].name, count, pairs);
    }
}

static void a_build_against_itself_gets_a_claim_about_once_in_twenty(void **state)
{
    (void)state;
    enum {
        RUNS = 1000
    };
    const struct {
        size_t pairs, cases;
        double (*noise)(uint64_t *);
    } rows[] = {{2, 1, heavy},  {3, 1, heavy},  {6, 1, heavy},
                {6, 1, normal}, {12, 1, heavy}, {4, 4, heavy}};
    uint64_t seed = 20;
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        int claims = 0, failures = 0, doubts = 0;
        for (int run = 0; run < RUNS; run++) {
            begin();
            for (size_t i = 0; i < rows[row].cases; i++) {
                if (i > 0)
                    add_case("another");
                simulate_case(rows[row].pairs, rows[row].noise, "", 1, &seed);
            }
            const char *verdict = draw()->verdict;
            claims += strcmp(verdict, "inconclusive") != 0 && strncmp(verdict, "no ", 3) != 0;
            failures += gate(2) == GATE_FAILED;
            doubts += gate(2) == GATE_INCONCLUSIVE;
        }
        print_message("%zu pairs, %zu cases: of %d, %d claims, %d failures, %d doubts\n",
                      rows[row].pairs, rows[row].cases, RUNS, claims, failures, doubts);
        assert_in_range(claims, RUNS / 100, RUNS * 6 / 100);
        assert_in_range(failures, 0, RUNS * 2 / 100);
        if (rows[row].pairs >= 6)
            assert_in_range(doubts, 0, RUNS * 2 / 100);
    }
}

static void a_large_regression_of_one_guard_is_found_among_them_all(void **state)
{
    (void)state;
    enum {
        RUNS = 200
    };
    const struct {
        const char *metric;
        double factor;
    } rows[] = {{"worker_ms_per_table", 8},
                {"launcher_cpu_ms_per_vacuum", 96},
                {"launcher_wakeups", 4.5},
                {"index_scans", 0},
                {"pages_set_all_visible", 0.8}};
    uint64_t seed = 21;
    for (size_t row = 0; row < COUNT_OF(rows); row++) {
        int failures = 0, passes = 0;
        for (int run = 0; run < RUNS; run++) {
            begin();
            simulate_case(6, heavy, rows[row].metric, rows[row].factor, &seed);
            draw();
            failures += gate(2) == GATE_FAILED;
            passes += gate(2) == GATE_PASSED;
        }
        print_message("%s: of %d, %d failures, %d passes\n", rows[row].metric, RUNS, failures,
                      passes);
        assert_in_range(failures, RUNS * 90 / 100, RUNS);
        assert_in_range(passes, 0, RUNS * 3 / 100);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_unclaimed_guard_says_whether_it_is_small_or_unsure),
        cmocka_unit_test(a_main_metric_is_claimed_from_half_a_percent),
        cmocka_unit_test(lower_throughput_is_worse_and_a_metric_of_ones_own_only_differs),
        cmocka_unit_test(an_interval_that_reaches_past_ten_percent_is_inconclusive),
        cmocka_unit_test(a_sure_rise_of_unknown_size_does_not_pass),
        cmocka_unit_test(the_cases_share_the_risk),
        cmocka_unit_test(a_missing_main_metric_is_never_replaced),
        cmocka_unit_test(a_guard_fails_the_gate_when_the_main_metric_is_level),
        cmocka_unit_test(a_timed_guard_is_claimed_from_five_percent),
        cmocka_unit_test(a_trifle_that_grows_is_no_regression),
        cmocka_unit_test(work_must_be_equal_to_two_percent),
        cmocka_unit_test(skipped_work_is_no_win_unless_settings_ask_for_it),
        cmocka_unit_test(one_index_pass_counts_unless_a_window_cuts_the_work_off),
        cmocka_unit_test(work_may_follow_the_clients_and_time_the_budget),
        cmocka_unit_test(a_guard_that_looks_bad_but_is_not_proven_is_inconclusive),
        cmocka_unit_test(designs_that_disagree_are_inconclusive),
        cmocka_unit_test(an_all_clear_says_how_far_it_reaches),
        cmocka_unit_test(a_build_against_itself_gets_a_claim_about_once_in_twenty),
        cmocka_unit_test(a_large_regression_of_one_guard_is_found_among_them_all),
    };
    return cmocka_run_group_tests(tests, NULL, end);
}
