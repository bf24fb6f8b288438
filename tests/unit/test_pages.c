#include "unit.h"

#include <math.h>

#include "tune/capacity.h"
#include "tune/pages.h"

static const BufferCache no_cache = {0, 300, 32}, all_cached = {INFINITY, 300, 32};

/* A hundred rows a second die anywhere in 10,000 pages. */
static const Footprint uniform = {.pages = 10000,
                                  .index_pages = 2000,
                                  .region = 10000,
                                  .dying_rows = 100,
                                  .written_rows = 100,
                                  .dead_items = 100,
                                  .index_scatter = 1};

static void assert_near(double value, double expected)
{
    if (!(fabs(value - expected) <= 0.02 * expected + 10))
        fail_msg("%g is not about %g", value, expected);
}

static void an_uncached_vacuum_reads_the_heap_twice_and_the_indexes_in_each_pass(void **state)
{
    (void)state;
    PageCosts pages = pages_of_vacuum(&uniform, no_cache, 1e4, 1, 15);
    assert_near(pages.miss, 22000);
    assert_near(pages.dirty, 22000);
    assert_near(pages_of_vacuum(&uniform, no_cache, 1e4, 3, 15).miss, 26000);
}

static void a_cached_vacuum_dirties_only_what_a_checkpoint_has_written(void **state)
{
    (void)state;
    PageCosts pages = pages_of_vacuum(&uniform, all_cached, 1e4, 1, 15);
    assert_near(pages.miss, 0);
    /* The heap's pages stay clean for 100 s on average, and the indexes' for 20 s. */
    assert_in_range(lround(pages.dirty), 3000, 3400);
    assert_near(pages_of_vacuum(&uniform, (BufferCache){INFINITY, 1e9, 32}, 1e4, 1, 15).dirty, 0);
}

static void short_runs_of_visible_pages_are_scanned_too(void **state)
{
    (void)state;
    assert_near(footprint_changed_pages(&uniform, 22.3), 2000);
    assert_near(footprint_scanned_pages(&uniform, 22.3), 9940);
    Footprint tail = uniform;
    tail.region = 500;
    assert_near(footprint_scanned_pages(&tail, 1e4), 500);
    tail.extent = 2000;
    assert_near(footprint_scanned_pages(&tail, 1e4), 2000);
}

static void pages_that_are_changed_side_by_side_leave_longer_runs_to_skip(void **state)
{
    (void)state;
    Footprint in_pairs = uniform;
    in_pairs.adjacent = 2;
    assert_near(footprint_scanned_pages(&in_pairs, 4), footprint_scanned_pages(&uniform, 2));
}

static void dead_items_that_a_bypass_leaves_spoil_the_runs_around_them(void **state)
{
    (void)state;
    /* Each fourth vacuum reads the indexes, so the others find 1.25 s of dead items on average. */
    double indexes_and_revisits = (2000 + 200) / 4.0;
    assert_near(pages_of_vacuum(&uniform, no_cache, 0.5, 1, 15).miss,
                footprint_scanned_pages(&uniform, 1.25) + indexes_and_revisits);
}

static void only_pages_that_are_hit_again_count_as_rewritten(void **state)
{
    (void)state;
    assert_near(footprint_rewritten_pages(&uniform, 1e4), 12000);
    assert_near(footprint_rewritten_pages(&uniform, 0.1), 0);
    assert_near(footprint_rewritten_pages(&(Footprint){.pages = 1e4, .changed_pages = 10}, 100), 0);
}

static void few_dead_pages_bypass_the_indexes_from_14(void **state)
{
    (void)state;
    assert_true(footprint_is_bypassed(&uniform, 1, 14));
    assert_false(footprint_is_bypassed(&uniform, 3, 14));
    assert_false(footprint_is_bypassed(&uniform, 1, 13));
    Footprint appended = {.pages = 10000, .index_pages = 2000, .changed_pages = 1};
    assert_near(pages_of_vacuum(&appended, no_cache, 500, 1, 13).miss, 500);
}

static void an_analyze_reads_its_sample(void **state)
{
    (void)state;
    assert_near(pages_of_analyze(&uniform, no_cache, 1e4, INFINITY, 10).miss, 3000);
    assert_near(pages_of_analyze(&uniform, no_cache, 1e4, INFINITY, 100).miss, 10000);
    assert_true(pages_of_analyze(&uniform, no_cache, 100, 20, 100).dirty <
                pages_of_analyze(&uniform, no_cache, 100, 200, 100).dirty / 2);
}

static double draw(uint64_t *seed, double most)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    double share = (double)(*seed >> 11) * 0x1p-53;
    return share < 0.15 ? 0 : pow(most, share);
}

static void any_table_gets_finite_counts_that_a_larger_cache_never_raises(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 5000; i++) {
        Footprint table = {.pages = 1 + draw(&seed, 1e8), .index_scatter = i % 3 / 2.0};
        table.index_pages = draw(&seed, 1e7);
        table.region = draw(&seed, table.pages);
        table.dying_rows = draw(&seed, 1e5);
        table.written_rows = table.dying_rows + draw(&seed, 1e5);
        table.dead_pages = draw(&seed, 100);
        table.changed_pages = table.dead_pages + draw(&seed, 100);
        table.dead_items = table.dying_rows + 10 * table.dead_pages;
        double seconds = 1 + draw(&seed, 1e7);
        BufferCache cache = {draw(&seed, 1e5), 300, 32};
        PageCosts pages = pages_of_vacuum(&table, cache, seconds, 1, 13 + i % 7);
        assert_true(isfinite(pages.hit + pages.miss + pages.dirty) && pages.miss > 0 &&
                    pages.dirty > 0);
        assert_true(pages.miss <= 2 * table.pages + table.index_pages + 10);
        assert_true(pages_of_vacuum(&table, all_cached, seconds, 1, 13 + i % 7).miss <=
                    pages.miss + 1e-6);
        pages = pages_of_analyze(&table, cache, seconds, i % 2 ? INFINITY : seconds, 100);
        assert_true(pages.miss <= 30010 && pages.dirty <= 30010);
    }
}

static void the_chance_to_wait_is_erlangs(void **state)
{
    (void)state;
    assert_float_equal(chance_to_wait(0.25, 1), 0.25, 1e-6);
    assert_float_equal(chance_to_wait(2, 3), 4.0 / 9, 1e-6);
    assert_float_equal(chance_to_wait(3, 3), 1, 1e-6);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_uncached_vacuum_reads_the_heap_twice_and_the_indexes_in_each_pass),
        cmocka_unit_test(a_cached_vacuum_dirties_only_what_a_checkpoint_has_written),
        cmocka_unit_test(short_runs_of_visible_pages_are_scanned_too),
        cmocka_unit_test(pages_that_are_changed_side_by_side_leave_longer_runs_to_skip),
        cmocka_unit_test(dead_items_that_a_bypass_leaves_spoil_the_runs_around_them),
        cmocka_unit_test(only_pages_that_are_hit_again_count_as_rewritten),
        cmocka_unit_test(few_dead_pages_bypass_the_indexes_from_14),
        cmocka_unit_test(an_analyze_reads_its_sample),
        cmocka_unit_test(any_table_gets_finite_counts_that_a_larger_cache_never_raises),
        cmocka_unit_test(the_chance_to_wait_is_erlangs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
