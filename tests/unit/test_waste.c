#include "unit.h"

#include "health/waste.h"

/* It has 1,000 pages, of which its 25,000 rows need a quarter, and has just been analyzed. */
static RelationSample table(void)
{
    return (RelationSample){.relkind = RELKIND_TABLE,
                            .relpages = 1000,
                            .reltuples = 25000,
                            .n_live_tup = 25000,
                            .last_vacuum_us = 1,
                            .last_analyze_us = 2,
                            .fillfactor = 100,
                            .tuples_per_page = 100,
                            .tuples_per_page_low = 98,
                            .tuples_per_page_high = 102,
                            .fewest_tuples_per_page = 4,
                            .most_tuples_per_page = 291};
}

static RelationSample hidden(void)
{
    RelationSample row = table();
    row.tuples_per_page = row.tuples_per_page_low = row.tuples_per_page_high = NAN;
    row.statistics_hidden = true;
    return row;
}

static Waste estimate(RelationSample row, const IndexSample *index, const Measurement *measurement)
{
    return waste_estimate((WasteInput){&row, index, 8192, NAN, 0, measurement});
}

static void assert_pages(double bytes, double least, double most)
{
    if (!(bytes >= least * 8192 && bytes <= most * 8192))
        fail_msg("%g pages are not from %g to %g", bytes / 8192, least, most);
}

static void assert_withheld(RelationSample row, Withheld reason)
{
    Waste waste = estimate(row, NULL, NULL);
    assert_int_equal(waste.withheld, reason);
    assert_true(!is_known(waste.bytes.likely) && waste.bytes.low <= waste.bytes.high);
}

static void fresh_statistics_give_a_narrow_range(void **state)
{
    (void)state;
    Waste waste = estimate(table(), NULL, NULL);
    assert_pages(waste.bytes.likely, 750, 750);
    assert_pages(waste.bytes.low, 740, 749);
    assert_pages(waste.bytes.high, 751, 760);
}

static void dead_rows_are_waste_but_not_yet_free(void **state)
{
    (void)state;
    RelationSample row = table();
    row.reltuples = 100000;
    row.n_dead_tup = row.n_mod_since_analyze = 75000;
    Waste waste = estimate(row, NULL, NULL);
    assert_pages(waste.bytes.likely, 750, 750);
    assert_pages(waste.surely_free_bytes, 0, 0);
}

static void rows_counted_twice_give_way_to_reltuples(void **state)
{
    (void)state;
    RelationSample row = table();
    row.n_tup_ins = 40000;
    row.n_tup_del = 15000;
    row.n_live_tup = 10000;
    assert_pages(estimate(row, NULL, NULL).bytes.likely, 750, 750);
}

static void each_doubt_has_its_reason(void **state)
{
    (void)state;
    assert_withheld(hidden(), WITHHELD_PRIVILEGE);
    RelationSample row = hidden();
    row.statistics_hidden = false;
    assert_withheld(row, WITHHELD_NO_STATISTICS);
    row = table();
    row.last_vacuum_us = row.last_analyze_us = NAN;
    assert_withheld(row, WITHHELD_UNCOUNTED);
    row = table();
    row.n_mod_since_analyze = row.n_tup_upd = row.n_tup_hot_upd = 5001;
    assert_withheld(row, WITHHELD_STALE_STATISTICS);
    row.n_mod_since_analyze = 5000;
    assert_int_equal(estimate(row, NULL, NULL).withheld, NOT_WITHHELD);
    row = table();
    row.n_mod_since_analyze = 60000;
    row.n_live_tup += 60000;
    assert_withheld(row, WITHHELD_WRITTEN_SINCE);
}

static void counters_show_that_a_table_of_inserts_is_full(void **state)
{
    (void)state;
    RelationSample row = hidden();
    row.n_tup_ins = 25000;
    assert_pages(estimate(row, NULL, NULL).bytes.high, 0, 31);
    row.shrinks_in_rewrite = true;
    assert_withheld(row, WITHHELD_PRIVILEGE);
}

static void a_measurement_needs_no_statistics(void **state)
{
    (void)state;
    Measurement found = {2000, 25000, 0, 25000 * 74, NAN, 500, 490, 18};
    Waste waste = estimate(hidden(), NULL, &found);
    assert_pages(waste.size_bytes, 2000, 2000);
    assert_pages(waste.bytes.likely, 1745, 1755);
    IndexSample index = {.amname = "btree",
                         .relpages = 100,
                         .fillfactor = 90,
                         .tuples_per_page = NAN,
                         .tuples_per_page_low = NAN,
                         .tuples_per_page_high = NAN,
                         .fewest_tuples_per_page = 2,
                         .most_tuples_per_page = 600};
    assert_pages(estimate(hidden(), &index, &found).bytes.likely, 395, 405);
}

static void gin_is_bounded_only_by_its_table(void **state)
{
    (void)state;
    IndexSample index = {.amname = "gin",
                         .relpages = 10000,
                         .tuples_per_page = NAN,
                         .tuples_per_page_low = NAN,
                         .fewest_tuples_per_page = NAN,
                         .most_tuples_per_page = NAN};
    Waste waste = estimate(table(), &index, NULL);
    assert_int_equal(waste.withheld, WITHHELD_ACCESS_METHOD);
    assert_true(waste.is_unbounded);
    assert_pages(waste.bytes.low, 4800, 5000); /* the rows need 250 pages */
}

static void gist_is_bounded_by_its_widths_and_its_toast_table(void **state)
{
    (void)state;
    IndexSample index = {.amname = "gist",
                         .relpages = 10000,
                         .fillfactor = 90,
                         .tuples_per_page = NAN,
                         .tuples_per_page_low = 5,
                         .tuples_per_page_high = NAN,
                         .fewest_tuples_per_page = 0.5,
                         .most_tuples_per_page = 400};
    RelationSample row = table();
    Waste waste = estimate(row, &index, NULL);
    assert_pages(waste.bytes.low, 4900, 5000);
    assert_false(waste.is_unbounded);
    waste = waste_estimate((WasteInput){&row, &index, 8192, NAN, 1000, NULL});
    assert_pages(waste.bytes.low, 0, 0);
    assert_true(waste.is_unbounded);
}

static void writes_lower_the_all_visible_share(void **state)
{
    (void)state;
    RelationSample row = table();
    row.relallvisible = 900;
    row.n_dead_tup = 100;
    Range share = all_visible_share(&row, 1000);
    assert_true(fabs(share.low - 0.7) <= 1e-6);
    assert_true(fabs(share.likely - 0.81) <= 0.01);
    assert_true(fabs(share.high - 0.9) <= 1e-6);
    row.relallvisible = NAN;
    assert_false(is_known(all_visible_share(&row, 1000).high));
}

static void a_rolled_back_load_has_a_size(void **state)
{
    (void)state;
    RelationSample row = hidden();
    row.relpages = row.reltuples = row.n_live_tup = 0;
    row.n_dead_tup = row.n_ins_since_vacuum = row.n_tup_ins = 291000;
    row.last_analyze_us = NAN;
    assert_pages(estimate(row, NULL, NULL).size_bytes, 1000, 1000);
    row.last_vacuum_us = NAN;
    row.reltuples = -1;
    assert_pages(estimate(row, NULL, NULL).size_bytes, 1000, 1000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fresh_statistics_give_a_narrow_range),
        cmocka_unit_test(dead_rows_are_waste_but_not_yet_free),
        cmocka_unit_test(rows_counted_twice_give_way_to_reltuples),
        cmocka_unit_test(each_doubt_has_its_reason),
        cmocka_unit_test(counters_show_that_a_table_of_inserts_is_full),
        cmocka_unit_test(a_measurement_needs_no_statistics),
        cmocka_unit_test(gin_is_bounded_only_by_its_table),
        cmocka_unit_test(gist_is_bounded_by_its_widths_and_its_toast_table),
        cmocka_unit_test(a_rolled_back_load_has_a_size),
        cmocka_unit_test(writes_lower_the_all_visible_share),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
