#include "unit.h"

#include "base/buffer.h"
#include "base/embedded.h"
#include "model/samples.h"
#include "store/store.h"
#include "store/trial_reports.h"

static int64_t count(Store *store, const char *sql, const Param *params)
{
    Error error = {0};
    Value number;
    if (!store_query_number(store, sql, params, &number, &error))
        fail_msg("%s", error.message);
    return number.integer;
}

static void declared_columns_are_those_of_the_migrated_tables(void **state)
{
    (void)state;
    Store *store;
    assert_true(store_open_temporary(NULL, &store, &(Error){0}));
    int64_t declared = 0;
    for (const SampleColumn *column = declared_sample_columns; column->name; column++, declared++)
        if (count(store,
                  "SELECT count(*) FROM pragma_table_info(:table) WHERE (name, type) = (:name, "
                  ":type)",
                  PARAMS(PARAM("table", column->table), PARAM("name", column->name),
                         PARAM("type", column->sql_type))) != 1)
            fail_msg("no migration adds %s %s to %s", column->name, column->sql_type,
                     column->table);
    assert_int_equal(count(store,
                           "SELECT count(*) FROM sqlite_schema s, pragma_table_info(s.name)"
                           " WHERE s.type = 'table' AND s.name GLOB '*_sample'",
                           NULL),
                     declared);
    store_close(store);
}

static void each_column_is_named_by_its_source(void **state)
{
    (void)state;
    for (const SampleColumn *column = declared_sample_columns; column->name; column++) {
        char *path = strcmp(column->source, "derived") == 0
                         ? xstrdup("schemas/store/sample.sql")
                         : xasprintf("schemas/live/%s", column->source);
        const EmbeddedFile *file = embedded_next(path, NULL);
        while (file && !strstr(file->text, column->name))
            file = embedded_next(path, file);
        if (!file)
            fail_msg("%s does not give %s", path, column->name);
        free(path);
    }
}

static void a_trial_drops_only_the_names_that_its_log_brought(void **state)
{
    (void)state;
    Store *store;
    Value last_name;
    Error error = {0};
    assert_true(store_open_temporary(NULL, &store, &error));
    assert_true(store_run(store, "INSERT INTO relation (name) VALUES ('shop.public.sampled')", NULL,
                          &error));
    assert_true(trial_reports_last_name(store, &last_name, &error));
    assert_true(
        store_run(store,
                  "INSERT INTO relation (name) VALUES ('shop.public.other'), ('shop.bench.t');"
                  "INSERT INTO event (server_id, source_id, relation_id, kind, identity)"
                  " SELECT 1, 1, id, 'cancelled', id FROM relation",
                  NULL, &error));
    assert_true(trial_reports_narrow(store, 1, last_name, "shop.bench.*", "log", &error));
    assert_int_equal(
        count(store, "SELECT group_concat(id) = '1,3' FROM relation NOT INDEXED", NULL), 1);
    assert_int_equal(count(store, "SELECT group_concat(relation_id) = '3' FROM event", NULL), 1);
    store_close(store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(declared_columns_are_those_of_the_migrated_tables),
        cmocka_unit_test(each_column_is_named_by_its_source),
        cmocka_unit_test(a_trial_drops_only_the_names_that_its_log_brought),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
