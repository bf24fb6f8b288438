#include "unit.h"

#include "model/relation_name.h"
#include "model/statement.h"

/* As a log gives it. */
static const TableName *named(const char *logged)
{
    static TableName name;
    static char parts[3][64];
    RelationName split = relation_name_split(slice_of(logged));
    const Slice slices[] = {split.database, split.schema, split.table};
    for (size_t i = 0; i < COUNT_OF(slices); i++)
        snprintf(parts[i], sizeof parts[i], "%.*s", (int)slices[i].length,
                 slices[i].data ? slices[i].data : "");
    name = (TableName){logged, split.database.data ? parts[0] : NULL,
                       split.schema.data ? parts[1] : NULL, split.table.data ? parts[2] : NULL};
    return &name;
}

static void check_vacuum(const char *relation, const char *expected_part)
{
    Buffer out = {0};
    statement_on_table(&out, "VACUUM", named(relation));
    if (!strstr(buffer_string(&out), expected_part))
        fail_msg("no %s in %s", expected_part, buffer_string(&out));
    buffer_free(&out);
}

static void names_are_always_quoted(void **state)
{
    (void)state;
    check_vacuum("shop.public.Order", "-- In database \"shop\":\nVACUUM \"public\".\"Order\";");
    check_vacuum("public.t", "-- In the table's database:\nVACUUM \"public\".\"t\";");
    check_vacuum("d.s.say \"hi\" \\", "VACUUM \"s\".\"say \"\"hi\"\" \\\";");
}

static void control_characters_are_escaped_even_in_a_comment(void **state)
{
    (void)state;
    check_vacuum("d.s.a\n\\", "VACUUM \"s\".U&\"a\\+00000A\\+00005C\";");
    check_vacuum("d\rx.s.t", "-- In database U&\"d\\+00000Dx\":\n");
}

static void a_name_that_splits_several_ways_is_looked_up(void **state)
{
    (void)state;
    check_vacuum("d.s.it's.x", "WHERE 'd.s.it''s.x' IN (");
    check_vacuum("d.s.t.", "WHERE 'd.s.t.' IN (");
    check_vacuum("d..t", "WHERE 'd..t' IN (");
    check_vacuum("t", "WHERE 't' = c.relname");
}

static void parts_that_are_known_are_used_whatever_dots_they_hold(void **state)
{
    (void)state;
    Buffer out = {0};
    const TableName name = {"d.a.b.c", "d", "a", "b.c"};
    statement_on_table(&out, "VACUUM", &name);
    statement_table_oid(&out, &name);
    assert_non_null(strstr(out.data, "VACUUM \"a\".\"b.c\";"));
    assert_non_null(strstr(out.data, "(n.nspname, c.relname) = ('a', 'b.c')"));
    buffer_free(&out);
}

static void options_follow_the_kind_of_table(void **state)
{
    (void)state;
    Buffer out = {0};
    statement_set_options(&out, named("d.pg_toast.pg_toast_16390"), SLICE("a = 1, b = 2"));
    assert_non_null(strstr(out.data, "'ALTER TABLE %s SET (toast.a = 1, toast.b = 2)', owner.oid"));
    buffer_resize(&out, 0);
    statement_set_options(&out, named("d.pg_catalog.pg_class"), SLICE("a = 1"));
    assert_true(slice_starts_with(buffer_slice(&out), SLICE("-- ")));
    assert_ptr_equal(strchr(out.data, '\n'), out.data + out.length - 1);
    assert_false(statement_takes_options(named("d.pg_toast.pg_toast_2619")));
    assert_false(statement_takes_options(named("template0.public.t")));
    buffer_free(&out);
}

static void a_pattern_starts_at_one_of_the_parts(void **state)
{
    (void)state;
    TableName sampled = {"shop.public.old.orders", "shop", "public", "old.orders"};
    TableName logged = {.shown = sampled.shown};
    assert_true(relation_name_fits_pattern("old*", sampled));
    assert_true(relation_name_fits_pattern("public.o*", sampled));
    assert_false(relation_name_fits_pattern("ord*", sampled));
    assert_true(relation_name_fits_pattern("ord*", logged));
    assert_false(relation_name_fits_pattern("rd*", logged));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_pattern_starts_at_one_of_the_parts),
        cmocka_unit_test(names_are_always_quoted),
        cmocka_unit_test(control_characters_are_escaped_even_in_a_comment),
        cmocka_unit_test(a_name_that_splits_several_ways_is_looked_up),
        cmocka_unit_test(parts_that_are_known_are_used_whatever_dots_they_hold),
        cmocka_unit_test(options_follow_the_kind_of_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
