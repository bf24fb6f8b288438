#include "unit.h"

#include <math.h>
#include <stdlib.h>

#include "stats/sweep.h"

enum {
    SPANS = 60,
    HORIZON_MS = 5000
};

typedef struct Heard {
    double shares[SPANS];
    double cost, worker_s;
    int64_t peak_workers;
} Heard;

static void hear_span(void *context, size_t ticket, double share)
{
    ((Heard *)context)->shares[ticket] = share;
}

static void hear_bucket(void *context, const Bucket *bucket)
{
    Heard *heard = context;
    heard->cost += bucket->cost[BUDGET_SHARED];
    heard->worker_s += bucket->worker_s;
    if (bucket->peak_workers > heard->peak_workers)
        heard->peak_workers = bucket->peak_workers;
}

static Heard sweep_all(const Span *spans, size_t count)
{
    Heard heard = {0};
    Sweep *sweep = sweep_new(250000, (SweepListener){hear_span, hear_bucket, &heard});
    for (size_t i = 0; i < count; i++) {
        Span span = spans[i];
        span.end_shift_us = sweep_fit_end(sweep, &span);
        sweep_add(sweep, &span);
    }
    sweep_finish(sweep);
    return heard;
}

static void check_against_counting(unsigned seed)
{
    Span spans[SPANS];
    int balanced_at[HORIZON_MS] = {0};
    int end_ms = HORIZON_MS;
    double cost = 0, worker_s = 0;
    for (size_t i = 0; i < SPANS; i++) {
        end_ms -= rand_r(&seed) % 60;
        int length_ms = 1 + rand_r(&seed) % (i % 7 == 0 ? 1200 : 100);
        BudgetKind kind = (BudgetKind)(rand_r(&seed) % BUDGET_KIND_COUNT);
        spans[i] = (Span){.stamp_us = end_ms * INT64_C(1000),
                          .tick_us = 1,
                          .budget_kind = kind,
                          .length_us = length_ms * INT64_C(1000),
                          .cost = (double)i,
                          .ticket = i};
        for (int ms = end_ms - length_ms; ms < end_ms; ms++)
            balanced_at[ms] += kind == BUDGET_SHARED;
        cost += kind == BUDGET_SHARED ? (double)i : 0;
        worker_s += kind == BUDGET_MANUAL ? 0 : length_ms / 1000.0;
    }

    Heard heard = sweep_all(spans, SPANS);
    assert_true(fabs(heard.cost - cost) < 1e-6 && fabs(heard.worker_s - worker_s) < 1e-6);
    for (size_t i = 0; i < SPANS; i++) {
        double share_us = 0;
        for (int64_t us = 1000; us <= spans[i].length_us; us += 1000) {
            int sharers = balanced_at[(spans[i].stamp_us - us) / 1000];
            share_us += 1000.0 / (spans[i].budget_kind == BUDGET_SHARED ? sharers : 1);
        }
        assert_true(fabs(heard.shares[i] - share_us / (double)spans[i].length_us) < 1e-9);
    }
}

static void shares_and_totals_agree_with_counting_each_millisecond(void **state)
{
    (void)state;
    for (unsigned seed = 1; seed <= 200; seed++)
        check_against_counting(seed);
}

static void one_worker_never_overlaps_itself_within_a_coarse_stamp(void **state)
{
    (void)state;
    Span spans[5];
    for (size_t i = 0; i < 5; i++)
        spans[i] = (Span){.stamp_us = 9000000,
                          .tick_us = 1000000,
                          .length_us = 150000,
                          .pid = 7,
                          .budget_kind = BUDGET_SHARED,
                          .ticket = i};
    Heard heard = sweep_all(spans, 5);
    assert_int_equal(heard.peak_workers, 1);
    assert_true(heard.shares[0] == 1 && heard.shares[4] == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_and_totals_agree_with_counting_each_millisecond),
        cmocka_unit_test(one_worker_never_overlaps_itself_within_a_coarse_stamp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
