#include <math.h>

#include "unit.h"

#include "base/memory.h"
#include "stats/paired.h"
#include "stats/profile_share.h"
#include "stats/sample.h"
#include "stats/student.h"

/* cmocka's own comparison is in single precision and lets NAN pass. */
#define assert_near(actual, expected, tolerance)                                                   \
    do {                                                                                           \
        if (!(fabs((actual) - (expected)) <= (tolerance)))                                         \
            fail_msg("%s is %.9g, not %.9g", #actual, (double)(actual), (double)(expected));       \
    } while (0)

/* server_cpu_s at 3 databases, from a comparison of two builds posted to pgsql-hackers. */
static const Pair POSTED[] = {{25.20, 28.43}, {25.22, 25.67}, {25.80, 25.69}, {25.70, 25.99},
                              {25.33, 25.67}, {25.90, 25.50}, {26.26, 25.81}, {26.63, 26.39}};

static Paired paired_of(const Pair *pairs, size_t count)
{
    Paired paired = {0};

    for (size_t i = 0; i < count; i++)
        paired_add(&paired, pairs[i]);
    return paired;
}

static Estimate estimate_of(const Pair *pairs, size_t count)
{
    Paired paired = paired_of(pairs, count);

    return paired_estimate(&paired);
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

/* Runs with 3% of noise each, on a machine whose speed drifts from pair to pair. */
static void simulate(Pair *pairs, size_t count, double change_pct, double drift, uint64_t *seed)
{
    for (size_t i = 0; i < count; i++) {
        double level = 100 * exp(drift * normal(seed));

        pairs[i].baseline = level * exp(0.03 * normal(seed));
        pairs[i].variant = level * (1 + change_pct / 100) * exp(0.03 * normal(seed));
    }
}

static void t_quantiles_match_the_tables(void **state)
{
    (void)state;
    assert_near(student_quantile(0.975, 1), 12.7062, 1e-4);
    assert_near(student_quantile(0.975, 2), 4.3027, 1e-4);
    assert_near(student_quantile(0.975, 3), 3.1824, 1e-4);
    assert_near(student_quantile(0.975, 7), 2.3646, 1e-4);
    assert_near(student_quantile(0.975, 30), 2.0423, 1e-4);
    assert_near(student_quantile(0.975, 1000), 1.9623, 1e-4);
    assert_near(student_quantile(0.8, 10), 0.8791, 1e-4);
    assert_near(student_quantile(0.9995, 5), 6.8688, 1e-4);
}

static void quantiles_interpolate(void **state)
{
    double values[] = {40, 10, 30, 20};

    (void)state;
    assert_near(sample_quantile(values, 4, 0), 10, 0);
    assert_near(sample_quantile(values, 4, 0.5), 25, 0);
    assert_near(sample_quantile(values, 4, 1), 40, 0);
    assert_true(isnan(sample_quantile(values, 0, 0.5)));
    assert_true(isnan(sample_quantile(values, 4, 1.5)));
}

static void quantiles_ignore_the_order_and_survive_ties(void **state)
{
    uint64_t seed = 4;

    (void)state;
    for (size_t count = 2; count <= 200; count++) {
        double values[200];
        size_t rank = (size_t)(uniform(&seed) * (double)count);

        for (size_t i = 0; i < count; i++) {
            size_t place = (size_t)(uniform(&seed) * (double)(i + 1));

            values[i] = place < i ? values[place] : 0;
            values[place] = floor((double)i / 3);
        }
        assert_near(sample_quantile(values, count, (double)rank / (double)(count - 1)),
                    floor((double)rank / 3), 1e-9);
    }
}

static void posted_runs_give_the_known_interval(void **state)
{
    Paired paired = paired_of(POSTED, 8);
    Estimate estimate = paired_estimate(&paired);

    (void)state;
    assert_near(paired.baseline.mean, 25.755, 0.001);
    assert_near(sample_sd(&paired.variant), 0.96, 0.005);
    assert_near(estimate.change_pct, 1.47, 0.005);
    assert_near(estimate.low_pct, -2.27, 0.005);
    assert_near(estimate.high_pct, 5.35, 0.005);
    assert_int_equal(estimate.verdict, VERDICT_NO_DIFFERENCE);
}

static void one_pair_is_too_few(void **state)
{
    Estimate estimate = estimate_of((Pair[]){{10, 20}}, 1);

    (void)state;
    assert_near(estimate.change_pct, 100, 1e-9);
    assert_true(isnan(estimate.low_pct));
    assert_int_equal(estimate.verdict, VERDICT_TOO_FEW_RUNS);
}

static void identical_values_do_not_differ(void **state)
{
    (void)state;
    assert_int_equal(estimate_of((Pair[]){{0.1, 0.1}, {0.7, 0.7}}, 2).verdict,
                     VERDICT_NO_DIFFERENCE);
    assert_int_equal(estimate_of((Pair[]){{0, 0}, {0, 0}}, 2).verdict, VERDICT_NO_DIFFERENCE);
}

static void a_zero_gives_a_verdict_but_no_percentage(void **state)
{
    Estimate estimate = estimate_of((Pair[]){{20, 0}, {21, 1}, {22, 1}}, 3);

    (void)state;
    assert_true(isnan(estimate.change_pct) && isnan(estimate.low_pct) && isnan(estimate.high_pct));
    assert_int_equal(estimate.verdict, VERDICT_LOWER);
}

static void the_interval_covers_the_true_change_95_times_in_100(void **state)
{
    enum {
        EXPERIMENTS = 10000
    };
    static const size_t COUNTS[] = {2, 3, 4, 8, 20};
    uint64_t seed = 1;

    (void)state;
    for (size_t c = 0; c < sizeof COUNTS / sizeof *COUNTS; c++) {
        int covered = 0;

        for (int i = 0; i < EXPERIMENTS; i++) {
            Pair pairs[20];
            double truth_pct = -50 + 150 * uniform(&seed);

            simulate(pairs, COUNTS[c], truth_pct, 0.1, &seed);

            Estimate estimate = estimate_of(pairs, COUNTS[c]);

            covered += estimate.low_pct <= truth_pct && truth_pct <= estimate.high_pct;
        }
        print_message("%zu pairs: %.2f%% covered\n", COUNTS[c], 100.0 * covered / EXPERIMENTS);
        assert_in_range(covered, EXPERIMENTS * 94 / 100, EXPERIMENTS * 96 / 100);
    }
}

static void the_pairs_needed_detect_the_change_four_times_in_five(void **state)
{
    enum {
        PILOT = 2000,
        EXPERIMENTS = 2000
    };
    static Pair pairs[PILOT];
    uint64_t seed = 2;
    int detected = 0;

    (void)state;
    simulate(pairs, PILOT, 0, 0.1, &seed);

    Paired pilot = paired_of(pairs, PILOT);
    size_t needed = paired_pairs_needed(&pilot, 3);

    for (int i = 0; i < EXPERIMENTS; i++) {
        simulate(pairs, needed, 3, 0.1, &seed);
        detected += estimate_of(pairs, needed).verdict == VERDICT_HIGHER;
    }
    assert_in_range(detected, EXPERIMENTS * 76 / 100, EXPERIMENTS * 86 / 100);
    assert_int_equal(paired_pairs_needed(&pilot, paired_detectable_pct(&pilot)), PILOT);
    assert_int_equal(paired_pairs_needed(&pilot, 0.001), 0);
}

static void the_slow_run_stands_out_among_four_pairs_and_eight(void **state)
{
    (void)state;
    for (size_t count = 4; count <= 8; count += 4) {
        Outlier outlier;

        assert_true(paired_find_outlier(POSTED, count, &outlier));
        assert_int_equal(outlier.pair, 0);
        assert_true(outlier.in_variant);
    }
    assert_false(paired_find_outlier(POSTED + 1, 7, &(Outlier){0}));
}

static void noise_alone_seldom_makes_an_outlier(void **state)
{
    enum {
        EXPERIMENTS = 4000
    };
    uint64_t seed = 3;
    int alarms = 0;

    (void)state;
    for (int i = 0; i < EXPERIMENTS; i++) {
        Pair pairs[4];

        simulate(pairs, 4, 0, 0, &seed);
        alarms += paired_find_outlier(pairs, 4, &(Outlier){0});
    }
    assert_in_range(alarms, 1, EXPERIMENTS * 15 / 1000);
}

/* The targets make a run need from the least number of pairs to about twenty. */
static void stopping_on_the_width_keeps_the_interval_nearly_honest(void **state)
{
    (void)state;
    static const double targets_pct[] = {8, 4, 3, 2};
    enum {
        RUNS = 2000,
        LEAST = 6
    };
    uint64_t seed = 7;

    for (size_t i = 0; i < COUNT_OF(targets_pct); i++) {
        int covered = 0;

        for (int run = 0; run < RUNS; run++) {
            Paired paired = {0}, shifted = {0};
            size_t needed = 0;

            for (size_t count = 1; count != needed + 1 || count == 1; count++) {
                Pair pair;

                simulate(&pair, 1, 0, 0.1, &seed);
                paired_add(&paired, pair);
                paired_add(&shifted, (Pair){pair.baseline, 2 * pair.variant});
                if (count >= LEAST && count % 2 == 0 &&
                    paired_margin_pct(&paired) <= targets_pct[i])
                    needed = count;
            }
            assert_int_equal(paired_pairs_for_margin(&paired, LEAST, targets_pct[i]), needed);
            assert_near(paired_margin_pct(&shifted), paired_margin_pct(&paired), 1e-9);
            covered += paired_estimate(&paired).verdict == VERDICT_NO_DIFFERENCE;
        }
        assert_in_range(covered, 0.91 * RUNS, 0.97 * RUNS);
    }

    Paired posted = paired_of(POSTED, COUNT_OF(POSTED));

    assert_int_equal(paired_pairs_for_margin(&posted, LEAST, 5), 8);
    assert_int_equal(paired_pairs_for_margin(&posted, 9, 5), 10);
    assert_int_equal(paired_pairs_for_margin(&posted, LEAST, 2), 24);
}

/* Log ratios of 0 and 0.02 with the baseline first, and of 0.04, 0.05 and 0.06 otherwise. */
static void a_crossover_weighs_both_orders_alike(void **state)
{
    (void)state;
    static const double log_ratios[] = {0.04, 0, 0.05, 0.02, 0.06};
    Paired paired = {0};

    for (size_t i = 0; i < COUNT_OF(log_ratios); i++) {
        assert_int_equal(paired_is_crossover(&paired), i == 4);
        paired_add_in_order(&paired, (Pair){1, exp(log_ratios[i])}, pair_order(true, i % 2));
    }

    double margin = 3.182446 * sqrt(0.0004 / 3 * (1.0 / 2 + 1.0 / 3) / 4);

    assert_near(paired_estimate(&paired).change_pct, 100 * expm1(0.03), 1e-9);
    assert_near(paired_estimate(&paired).low_pct, 100 * expm1(0.03 - margin), 1e-4);
    assert_near(paired_margin_pct(&paired), 100 * expm1(margin), 1e-4);
    paired_add(&paired, (Pair){1, 1});
    assert_false(paired_is_crossover(&paired));
}

/* The side that is first takes 20% longer, which would make a plain interval five times as wide. */
static void an_order_effect_neither_shifts_nor_widens_a_crossover(void **state)
{
    (void)state;
    static const double targets_pct[] = {8, 4, 3, 2};
    enum {
        RUNS = 2000,
        LEAST = 6
    };
    uint64_t seed = 11;

    for (size_t i = 0; i < COUNT_OF(targets_pct); i++) {
        int covered = 0;

        for (int run = 0; run < RUNS; run++) {
            Paired paired = {0};
            size_t count = 0;

            do {
                Pair pair;
                bool baseline_first = count++ % 2 == 0;

                simulate(&pair, 1, 2, 0.1, &seed);
                *(baseline_first ? &pair.baseline : &pair.variant) *= 1.2;
                paired_add_in_order(&paired, pair, pair_order(true, baseline_first));
            } while (count < LEAST || count % 2 == 1 ||
                     paired_margin_pct(&paired) > targets_pct[i]);
            assert_int_equal(paired_pairs_for_margin(&paired, LEAST, targets_pct[i]), count);
            assert_in_range(count, LEAST, 50);

            Estimate estimate = paired_estimate(&paired);

            covered += estimate.low_pct <= 2 && estimate.high_pct >= 2;
        }
        assert_in_range(covered, 0.91 * RUNS, 0.97 * RUNS);
    }
}

/* Log ratios of 0.4% and 0.6% in turn. */
static void no_number_of_pairs_takes_out_a_bias(void **state)
{
    (void)state;
    Paired paired = {0};

    for (int i = 0; i < 6; i++)
        paired_add(&paired, (Pair){1, exp(i % 2 ? 0.004 : 0.006)});

    double noise = log1p(paired_margin_pct(&paired) / 100);

    assert_int_equal(paired_estimate(&paired).verdict, VERDICT_HIGHER);
    paired.bias_pct = 0.5;
    assert_near(paired_margin_pct(&paired), 100 * expm1(hypot(noise, log(1.005))), 1e-9);
    assert_int_equal(paired_estimate(&paired).verdict, VERDICT_NO_DIFFERENCE);
    assert_int_equal(paired_pairs_needed(&paired, 0.4), 0);
    assert_int_equal(paired_pairs_for_margin(&paired, 6, 0.5), 6);
    assert_in_range(paired_pairs_for_margin(&paired, 6, 0.05), 18, 24);
}

static void a_profiles_share_must_pass_both_sampling_and_the_pairs_spread(void **state)
{
    (void)state;
    assert_true(profile_share_differs(6, -4.6, 4.6 * 4.6, 1));
    assert_false(profile_share_differs(6, 4.4, 4.4 * 4.4, 1));
    assert_false(profile_share_differs(1, 100, 100 * 100, 1));
    /* A standard error of 1, where Student's t is 6.87. */
    assert_true(profile_share_differs(6, 6.9, 6.9 * 6.9 + 5, 0));
    assert_false(profile_share_differs(6, 6.8, 6.8 * 6.8 + 5, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(t_quantiles_match_the_tables),
        cmocka_unit_test(quantiles_interpolate),
        cmocka_unit_test(quantiles_ignore_the_order_and_survive_ties),
        cmocka_unit_test(posted_runs_give_the_known_interval),
        cmocka_unit_test(one_pair_is_too_few),
        cmocka_unit_test(identical_values_do_not_differ),
        cmocka_unit_test(a_zero_gives_a_verdict_but_no_percentage),
        cmocka_unit_test(the_interval_covers_the_true_change_95_times_in_100),
        cmocka_unit_test(the_pairs_needed_detect_the_change_four_times_in_five),
        cmocka_unit_test(the_slow_run_stands_out_among_four_pairs_and_eight),
        cmocka_unit_test(noise_alone_seldom_makes_an_outlier),
        cmocka_unit_test(stopping_on_the_width_keeps_the_interval_nearly_honest),
        cmocka_unit_test(a_crossover_weighs_both_orders_alike),
        cmocka_unit_test(an_order_effect_neither_shifts_nor_widens_a_crossover),
        cmocka_unit_test(no_number_of_pairs_takes_out_a_bias),
        cmocka_unit_test(a_profiles_share_must_pass_both_sampling_and_the_pairs_spread),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
