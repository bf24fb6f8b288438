#include "unit.h"

#include "twin/history.h"
#include "twin/rehearsal.h"
#include "twin/scale.h"

enum {
    SAMPLES = 41,
    PAGES = 2000,
    ROWS_PER_PAGE = 20,
};

#define INTERVAL_S 10.0
#define PERIOD_S ((SAMPLES - 1) * INTERVAL_S)

#define assert_near(actual, expected, share)                                                       \
    do {                                                                                           \
        if (!(fabs((actual) - (expected)) <= (share)*fabs((double)(expected))))                    \
            fail_msg("%s is %g, not %g", #actual, (double)(actual), (double)(expected));           \
    } while (0)

typedef struct Made {
    RelationSample rows[SAMPLES];
    double at_s[SAMPLES];
} Made;

/* A table that was vacuumed at 0 s, and has had these writes a second since. */
static void make_steady(Made *made, double inserted, double updated, double deleted)
{
    for (size_t i = 0; i < SAMPLES; i++) {
        double at_s = made->at_s[i] = (double)i * INTERVAL_S;
        made->rows[i] =
            (RelationSample){.oid = FIRST_USER_OID,
                             .reltuples = PAGES * ROWS_PER_PAGE,
                             .n_live_tup = PAGES * ROWS_PER_PAGE + (inserted - deleted) * at_s,
                             .relpages = PAGES,
                             .relallvisible = PAGES,
                             .fillfactor = 100,
                             .tuples_per_page = ROWS_PER_PAGE,
                             .tuples_per_page_low = ROWS_PER_PAGE - 1,
                             .tuples_per_page_high = ROWS_PER_PAGE + 1,
                             .n_tup_ins = inserted * at_s,
                             .n_ins_since_vacuum = inserted * at_s,
                             .n_tup_upd = updated * at_s,
                             .n_tup_del = deleted * at_s,
                             .n_dead_tup = (updated + deleted) * at_s,
                             .heap_blks_read = NAN,
                             .n_tup_newpage_upd = NAN,
                             .last_analyze_us = NAN};
    }
}

static TwinTable shape_of(const Made *made, const Made *toast)
{
    TableHistory history = table_history_new(made->rows, made->at_s, SAMPLES, 0);
    TableHistory its =
        toast ? table_history_new(toast->rows, toast->at_s, SAMPLES, 0) : (TableHistory){0};
    TwinTable table = {0};
    shape_table(&table, &history, toast ? &its : NULL, PERIOD_S, 0.5);
    table_history_free(&history);
    table_history_free(&its);
    return table;
}

static void free_table(TwinTable *table)
{
    free(table->pace.items);
    free(table->truncated_s.items);
    free(table->indexes.items);
}

static void a_burst_is_kept_and_chance_is_not(void **state)
{
    (void)state;
    Made made;
    make_steady(&made, 0, 50, 0);
    for (size_t i = 1; i < SAMPLES - 1; i++)
        made.rows[i].n_tup_upd += i % 2 ? 60 : -60;
    TwinTable table = shape_of(&made, NULL);
    assert_int_equal(table.pace.count, 2);
    assert_near(twin_writes(&table).updated, 50 * PERIOD_S, 0);
    free_table(&table);

    for (size_t i = 20; i < SAMPLES; i++) {
        made.rows[i].n_tup_del = 9000;
        made.rows[i].n_live_tup -= 9000;
    }
    table = shape_of(&made, NULL);
    assert_int_equal(table.pace.count, 4);
    assert_near(table.pace.items[1].at_s, 190, 0);
    assert_near(table.pace.items[2].deleted - table.pace.items[1].deleted, 9000, 0);
    free_table(&table);
}

static void the_pauses_of_a_frequent_job_are_kept(void **state)
{
    (void)state;
    Made made;
    make_steady(&made, 0, 10, 0);
    for (size_t i = 1; i < SAMPLES; i += 2)
        made.rows[i].n_tup_upd = made.rows[i - 1].n_tup_upd;
    TwinTable table = shape_of(&made, NULL);
    assert_int_equal(table.pace.count, SAMPLES);
    assert_near(table.pace.items[3].updated - table.pace.items[1].updated, 200, 0);
    assert_true(table.pace.items[3].updated == table.pace.items[2].updated);
    free_table(&table);
}

static void indexes_start_at_their_first_size_and_one_of_like_size_finds_rows(void **state)
{
    (void)state;
    Made made;
    make_steady(&made, 0, 10, 0);
    TwinTable table = shape_of(&made, NULL);
    IndexSample indexes[] = {
        {.amname = "btree", .relpages = 90, .tuples_per_page = 1000, .key_groups = 1},
        {.amname = "btree", .relpages = 400, .tuples_per_page = 365, .key_groups = 40000},
    };
    indexes[0].fillfactor = indexes[1].fillfactor = 90;
    SampledTable sample = {.row = made.rows[0], .indexes = {indexes, 2}};
    sample.row.index_count = 2;
    indexes_shape(&table, &sample, (double[]){NAN, 120});
    assert_int_equal(table.indexes.count, 2);
    assert_true(table.indexes.items[0].pages == 120 && table.indexes.items[1].pages == 90);
    free_table(&table);
}

static void the_warm_up_ends_where_the_samples_began(void **state)
{
    (void)state;
    Writes pace[] = {{0, 0, .updated = 500}, {100, 0, .updated = 1500}};
    TwinTable table = {.pace = {pace, 2, 0}, .cycle_s = 80};
    assert_true(pace_lead_in(&table, 30).updated == 0);
    /* A vacuum must fall into a longer one, when the 800 rows of a cycle have died. */
    assert_near(pace_lead_in(&table, 70).updated, 800, 1e-9);
    assert_near(pace_lead_in(&table, 200).updated, 1600, 1e-9);
    table.cycle_s = 8000;
    assert_near(pace_lead_in(&table, 70).updated, 200, 1e-9);
}

static void resets_rollbacks_and_truncations_are_told_apart(void **state)
{
    (void)state;
    Made made;
    make_steady(&made, 10, 0, 0);
    for (size_t i = 30; i < SAMPLES; i++) {
        made.rows[i].unbroken_since_id = 30;
        made.rows[i].n_tup_ins = made.rows[i].n_live_tup = made.rows[i].n_ins_since_vacuum =
            100 * (double)(i - 29);
    }
    TwinTable table = shape_of(&made, NULL);
    assert_near(twin_writes(&table).inserted, 10 * PERIOD_S, 0);
    assert_true(twin_writes(&table).deleted == 0 && table.truncated_s.count == 0);
    assert_true(table.kept_rows == 0);
    free_table(&table);

    make_steady(&made, 10, 0, 0);
    for (size_t i = 0; i < SAMPLES; i++)
        made.rows[i].n_live_tup -= made.rows[i].n_tup_ins / 4;
    table = shape_of(&made, NULL);
    assert_near(twin_writes(&table).deleted, 10 * PERIOD_S / 4, 0.01);
    assert_near(table.kept_rows, PAGES * ROWS_PER_PAGE, 0.01);
    free_table(&table);

    make_steady(&made, 10, 0, 9);
    for (size_t i = 0; i < SAMPLES; i++) {
        made.rows[i].last_vacuum_us = 1e6 * made.at_s[i];
        made.rows[i].n_live_tup = made.rows[i].reltuples = 5;
    }
    table = shape_of(&made, NULL);
    assert_near(twin_writes(&table).deleted, 10 * PERIOD_S, 0.01);
    free_table(&table);

    make_steady(&made, 10, 0, 0);
    for (size_t i = 30; i < SAMPLES; i++) {
        made.rows[i].was_rewritten = true;
        made.rows[i].n_live_tup = made.rows[i].n_ins_since_vacuum = 100 * (double)(i - 30) + 20;
    }
    table = shape_of(&made, NULL);
    assert_true(twin_writes(&table).deleted == 0 && table.truncated_s.count == 1);
    assert_near(table.truncated_s.items[0], 298, 1e-9);
    free_table(&table);
}

/* Writes really fall on pages here, and ANALYZE counts those every 50 s. */
static Locality locality_of(bool deletes, int (*pick_page)(unsigned short *seed, int count))
{
    Made made;
    make_steady(&made, 0, deletes ? 0 : 10, deletes ? 10 : 0);
    unsigned short seed[3] = {7, 8, 9};
    bool touched[PAGES] = {0};
    int pages = 0, count = 0;
    for (size_t i = 1; i < SAMPLES; i++) {
        for (; count < 10 * made.at_s[i]; count++) {
            int page = pick_page(seed, count);
            pages += !touched[page];
            touched[page] = true;
        }
        made.rows[i].last_analyze_us =
            i % 5 == 0 ? 1e6 * made.at_s[i] : made.rows[i - 1].last_analyze_us;
        made.rows[i].relallvisible = i % 5 == 0 ? PAGES - pages : made.rows[i - 1].relallvisible;
    }
    TwinTable table = shape_of(&made, NULL);
    free_table(&table);
    assert_false(table.locality.is_assumed);
    return table.locality;
}

static int anywhere(unsigned short *seed, int count)
{
    (void)count;
    return (int)(erand48(seed) * PAGES);
}

static int among_sixty(unsigned short *seed, int count)
{
    return anywhere(seed, count) % 60;
}

static int a_third_anywhere(unsigned short *seed, int count)
{
    return anywhere(seed, count) % (count % 3 == 0 ? PAGES : PAGES / 20);
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it is one of those above */
static int in_order(unsigned short *seed, int count)
{
    (void)seed;
    return count / ROWS_PER_PAGE;
}

static void locality_is_found_from_the_visibility_map(void **state)
{
    (void)state;
    Locality found = locality_of(false, anywhere);
    assert_true(found.uniform_share == 1 && found.run_rows == 1);
    found = locality_of(false, among_sixty);
    assert_true(found.uniform_share == 0);
    assert_near(found.hot_pages, 60, 0.1);
    assert_near(locality_of(false, a_third_anywhere).uniform_share, 1 / 3.0, 0.15);
    assert_true(locality_of(false, in_order).run_rows > ROWS_PER_PAGE);
    assert_false(locality_of(true, in_order).deletes_are_scattered);
    assert_true(locality_of(true, anywhere).deletes_are_scattered);

    Made made;
    make_steady(&made, 0, 10, 0);
    TwinTable table = shape_of(&made, NULL);
    assert_true(table.locality.is_assumed && table.locality.uniform_share == 1);
    free_table(&table);
}

static void an_analyze_from_before_the_writes_shows_nothing(void **state)
{
    (void)state;
    Made made;
    make_steady(&made, 0, 10, 0);
    for (RelationSample *row = made.rows; row < made.rows + SAMPLES; row++) {
        row->last_vacuum_us = -60e6;
        row->last_analyze_us = -50e6;
        row->n_mod_since_analyze = row->n_dead_tup = row->n_tup_upd += 3000;
    }
    TwinTable table = shape_of(&made, NULL);
    assert_true(table.locality.is_assumed && table.locality.uniform_share == 1);
    free_table(&table);
}

static void without_an_analyze_few_reads_or_moves_show_locality(void **state)
{
    (void)state;
    static const struct {
        double reads, moves, uniform_share; /* for each update; half of the table would be cached */
    } cases[] = {{0.5, NAN, 1}, {3, 0.6, 1}, {0.05, NAN, 0.1}, {NAN, 0.043, 0.1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Made made;
        make_steady(&made, 0, 10, 0);
        for (RelationSample *row = made.rows; row < made.rows + SAMPLES; row++) {
            row->heap_blks_read = cases[i].reads * row->n_tup_upd;
            row->n_tup_newpage_upd = cases[i].moves * row->n_tup_upd;
        }
        TwinTable table = shape_of(&made, NULL);
        assert_near(table.locality.uniform_share, cases[i].uniform_share, 0.05);
        assert_true(table.locality.is_assumed);
        free_table(&table);
    }
}

static void without_an_analyze_updates_that_all_move_are_of_neighbours(void **state)
{
    (void)state;
    static const struct {
        double per_s, moves, vacuums, run_rows;
    } cases[] = {
        {50, 0.95, 2, 4 * ROWS_PER_PAGE}, {50, 0.5, 2, 1}, {50, 0.95, 20, 1}, {2, 1, 0, 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Made made;
        make_steady(&made, 0, cases[i].per_s, 0);
        for (RelationSample *row = made.rows; row < made.rows + SAMPLES; row++)
            row->n_tup_newpage_upd = cases[i].moves * row->n_tup_upd;
        made.rows[SAMPLES - 1].autovacuum_count = cases[i].vacuums;
        TwinTable table = shape_of(&made, NULL);
        assert_near(table.locality.run_rows, cases[i].run_rows, 0.05);
        assert_true(table.free_is_spread == (cases[i].run_rows == 1));
        free_table(&table);
    }
}

static void one_row_on_a_page_is_not_taken_for_a_wide_one(void **state)
{
    (void)state;
    Made made;
    make_steady(&made, 0, 100, 0);
    for (size_t i = 0; i < SAMPLES; i++) {
        RelationSample *row = &made.rows[i];
        row->reltuples = row->n_live_tup = row->relpages = row->relallvisible = 1;
        row->tuples_per_page = row->fewest_tuples_per_page = row->most_tuples_per_page = NAN;
        row->n_tup_hot_upd = row->n_tup_upd;
        row->n_dead_tup = (double)(i * 37 % 100);
    }
    TwinTable table = shape_of(&made, NULL);
    assert_near(table.rows_per_page, 100, 0.1);
    assert_true(table.rows == 1 && table.counter_share == 1);
    free_table(&table);
}

static void toast_is_rewritten_as_often_as_the_originals(void **state)
{
    (void)state;
    static const double chunks_per_s[] = {2, 10, 80};
    for (size_t i = 0; i < COUNT_OF(chunks_per_s); i++) {
        Made made, toast;
        make_steady(&made, 0, 10, 0);
        make_steady(&toast, chunks_per_s[i], 0, chunks_per_s[i]);
        TwinTable table = shape_of(&made, &toast);
        double chunks = ceil(table.toast_bytes / 1996);
        assert_near(10 * table.toast_share * chunks, chunks_per_s[i], 0.01);
        assert_near(table.rows / table.toast_every * chunks, PAGES * ROWS_PER_PAGE, 0.01);
        free_table(&table);
    }
}

static double number(const Pairs *settings, const char *name)
{
    const char *text = pairs_get(settings, name);
    return text ? strtod(text, NULL) : NAN;
}

static void any_scale_keeps_the_budget_in_proportion(void **state)
{
    (void)state;
    Samples samples = {.latest = {.shared_buffers = 1 << 20, .statistics_target = 100}};
    ServerState server = {.major = 17, .settings = settings_none(), .samples = &samples};
    server.settings.of[GUC_VACUUM_COST_LIMIT].value = 400;
    server.settings.of[GUC_AUTOVACUUM_VACUUM_COST_LIMIT].value = -1;
    server.settings.of[GUC_AUTOVACUUM_VACUUM_COST_DELAY].value = 4;
    server.settings.of[GUC_AUTOVACUUM_NAPTIME].value = 120;
    server.settings.of[GUC_AUTOVACUUM_VACUUM_THRESHOLD].value = 3000;
    Made made;
    make_steady(&made, 0, 10, 0);
    TwinTable table = shape_of(&made, NULL);
    table.table = &(Table){.sample = &(SampledTable){.row.oid = FIRST_USER_OID}};
    Change changes[] = {{GUC_AUTOVACUUM_VACUUM_COST_LIMIT, .value = 2000},
                        {GUC_AUTOVACUUM_VACUUM_THRESHOLD, table.table, .value = 9000}};
    Twin twin = {&server, .tables = {&table, 1, 0}, .period_s = PERIOD_S, .checkpoint_s = 300,
                 .planned = {changes, 2, 0}};
    static const TwinScale scales[] = {{1, 10}, {1, 120}, {10, 4}, {1000, 3}};
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        twin.scale = scales[i];
        double factor = twin.scale.speed_up / twin.scale.shrink;
        Pairs settings = {0};
        pairs_set(&settings, "autovacuum_vacuum_cost_delay", "2");
        twin_settings(&twin, &settings);
        assert_near(number(&settings, "autovacuum_naptime"), 120 / twin.scale.speed_up, 0);
        assert_near(number(&settings, "autovacuum_vacuum_threshold"), 3000 / twin.scale.shrink, 0);
        for (int planned = 0; planned <= 1; planned++) {
            if (planned)
                twin_planned_settings(&twin, &settings);
            double delay = number(&settings, "autovacuum_vacuum_cost_delay");
            assert_near(number(&settings, "autovacuum_vacuum_cost_limit") / delay,
                        (planned ? 500 : 100) * factor, 0.01);
        }
        StringList options = {0};
        twin_table_options(&twin, &table, false, &options);
        twin_table_options(&twin, &table, true, &options);
        assert_int_equal(options.count, 1);
        assert_near(strtod(strchr(options.items[0], '=') + 1, NULL), 9000 / twin.scale.shrink, 0);
        string_list_free(&options);
        pairs_free(&settings);
    }
    free_table(&table);
}

static void a_rehearsal_speeds_up_before_it_shrinks(void **state)
{
    (void)state;
    const RehearsalRequest open = {{NAN, NAN}, .duration_s = NAN};
    TwinTotals totals = {.bytes = 1e8, .rows_per_s = 200, .cycle_s = 900};
    RehearsalRequest fit = rehearsal_fit(open, totals, 3600, 60, 1e12);
    assert_true(fit.scale.shrink == 1 && fit.scale.speed_up == 12 && fit.duration_s == 300);
    totals.rows_per_s = 3000;
    fit = rehearsal_fit(open, totals, 3600, 60, 1e12);
    assert_true(fit.scale.shrink == 1 && fit.scale.speed_up == 3 && fit.duration_s == 1200);
    totals = (TwinTotals){.bytes = 5e11, .rows_per_s = 5000, .cycle_s = 86400};
    fit = rehearsal_fit(open, totals, 86400, 60, 1e9);
    assert_true(fit.scale.shrink == 500 && fit.scale.speed_up == 60 && fit.duration_s == 1800);
    totals = (TwinTotals){.bytes = 1e6, .rows_per_s = 1, .cycle_s = NAN};
    fit = rehearsal_fit((RehearsalRequest){{3, 7}, .duration_s = 40}, totals, 60, 1, 1e9);
    assert_true(fit.scale.shrink == 3 && fit.scale.speed_up == 7 && fit.duration_s == 40);
}

static void a_rehearsal_states_only_what_can_be_trusted(void **state)
{
    (void)state;
    const Rehearsal sound = {.scale = {1, 5},
                             .dead_tuples = 9000,
                             .present = {100, 0, 40, 10000, 4e6, 0.2, 8000, 500, 20, 0},
                             .planned = {100, 0, 60, 8000, 2e6, 0.3, 10000, 500, 30, 0}};
    Effect effect = rehearsal_effect(&sound, EFFECT_DEAD_BYTES);
    assert_true(!effect.withheld && effect.ratio.likely == 0.5 && effect.ratio.low < 0.5 &&
                effect.ratio.high > 0.5);
    assert_near(rehearsal_effect(&sound, EFFECT_COST).ratio.likely, 1.25, 0);

    Rehearsal other = sound;
    other.planned.running_s = 6;
    assert_near(rehearsal_effect(&other, EFFECT_COST).ratio.likely, 1.5, 1e-9);
    other.present.busy_workers = 1;
    assert_true(rehearsal_effect(&other, EFFECT_DEAD_BYTES).ratio.high > 1.3 * effect.ratio.high);
    other = sound;
    other.scale.shrink = 10;
    other.dead_tuples *= 10;
    assert_string_equal(rehearsal_effect(&other, EFFECT_COST).withheld, "shrunk");
    assert_true(isnan(rehearsal_effect(&other, EFFECT_COST).ratio.likely));
    assert_null(rehearsal_effect(&other, EFFECT_DEAD_TUPLES).withheld);
    other = sound;
    other.planned.costliest = 4000;
    assert_string_equal(rehearsal_effect(&other, EFFECT_COST).withheld, "few");
    other = sound;
    other.planned.behind_s = 20;
    assert_string_equal(rehearsal_effect(&other, EFFECT_DEAD_BYTES).withheld, "behind");
    other = sound;
    other.dead_tuples = 30000;
    assert_string_equal(rehearsal_effect(&other, EFFECT_DEAD_BYTES).withheld, "unlike");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_burst_is_kept_and_chance_is_not),
        cmocka_unit_test(the_pauses_of_a_frequent_job_are_kept),
        cmocka_unit_test(indexes_start_at_their_first_size_and_one_of_like_size_finds_rows),
        cmocka_unit_test(the_warm_up_ends_where_the_samples_began),
        cmocka_unit_test(resets_rollbacks_and_truncations_are_told_apart),
        cmocka_unit_test(locality_is_found_from_the_visibility_map),
        cmocka_unit_test(an_analyze_from_before_the_writes_shows_nothing),
        cmocka_unit_test(without_an_analyze_few_reads_or_moves_show_locality),
        cmocka_unit_test(without_an_analyze_updates_that_all_move_are_of_neighbours),
        cmocka_unit_test(one_row_on_a_page_is_not_taken_for_a_wide_one),
        cmocka_unit_test(toast_is_rewritten_as_often_as_the_originals),
        cmocka_unit_test(any_scale_keeps_the_budget_in_proportion),
        cmocka_unit_test(a_rehearsal_speeds_up_before_it_shrinks),
        cmocka_unit_test(a_rehearsal_states_only_what_can_be_trusted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
