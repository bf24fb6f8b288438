#include "unit.h"

#include "base/buffer.h"
#include "bench/plan/variant_file.h"
#include "bench/plan/variants.h"

/* Each variant of the builds base and patched as NAME[SETTINGS], or else the error. */
static void assert_variants(const char *const *texts, const char *expected)
{
    BenchRequest request = {.builds = xcalloc(2, sizeof(Build)), .build_count = 2};
    request.builds[0].name = xstrdup("base");
    request.builds[1].name = xstrdup("patched");
    Pairs given = {0};
    Error error = {0};
    bool ok = true;
    for (; ok && *texts; texts++)
        ok = variants_take_option(&request, &given, *texts, &error);
    ok = ok && variants_cross(&request, &given, &error);
    Buffer found = {0};
    for (size_t i = 0; i < request.variant_count; i++) {
        char *settings = pairs_join(&request.variants[i].settings, ",");
        buffer_printf(&found, "%s[%s]", request.variants[i].name, settings);
        free(settings);
    }
    assert_string_equal(ok ? buffer_string(&found) : error.message, expected);
    buffer_free(&found);
    pairs_free(&given);
    request_free(&request);
}

#define VARIANTS(expected, ...) assert_variants((const char *[]){__VA_ARGS__, NULL}, expected)

static void a_variant_is_for_all_builds_or_for_one(void **state)
{
    (void)state;
    VARIANTS("base[]patched/off[x=off]patched/on[x=on]", "patched/off:x=off", "patched/on:x=on");
    VARIANTS("base/a[y=1]patched/a[y=1]patched/on[x=on]", "a:y=1", "patched/on:x=on");
    VARIANTS("base/10MB/s[]patched/10MB/s[]", "10MB/s");
    VARIANTS("unknown build \"pached\"", "pached/on:x=on");
    VARIANTS("--variant names \"patched/a\" twice", "a", "patched/a:x=on");
}

static void a_plan_gives_settings_and_table_options(void **state)
{
    (void)state;
    Variant variant = {0};
    Error error;
    assert_true(variant_file_parse(
        SLICE("-- it's a plan; really\r\nSET lock_timeout = '2s';\r\n"
              "alter system set Autovacuum_Naptime TO '1''s' ; /* ; */\n"
              "ALTER SYSTEM SET a=-1;ALTER SYSTEM SET b = x, 'y';SELECT pg_reload_conf();\n"
              "\\connect \"my db\"\n"
              "ALTER TABLE public.\"A; \"\"b\" SET (fillfactor = 90, -- why\n toast.x='0.5');\n"
              "\\connect -reuse-previous=on postgresql:///a%3Db\r\n"
              "ALTER TABLE IF EXISTS ONLY t RESET (a, b)"),
        &variant, &error));
    char *settings = pairs_join(&variant.settings, "|");
    char *tables = pairs_join(&variant.table_changes, "|");
    assert_string_equal(settings, "autovacuum_naptime=1's|a=-1|b=x,y");
    assert_string_equal(tables, "public.\"A; \"\"b\"=SET (fillfactor = '90', toast.x = '0.5')|"
                                "t=RESET (a, b)");
    assert_string_equal(variant.table_databases.items[0], "my%20db");
    assert_string_equal(variant.table_databases.items[1], "a%3Db");
    free(settings);
    free(tables);
    variant_free(&variant);
}

static void any_other_statement_is_refused_by_its_line(void **state)
{
    (void)state;
    static const char *const refused[] = {"VACUUM t;",
                                          "ALTER SYSTEM RESET a;",
                                          "ALTER SYSTEM SET a = DEFAULT;",
                                          "ALTER SYSTEM SET a = 1\nALTER SYSTEM SET b = 2;",
                                          "ALTER SYSTEM SET a = 'open;",
                                          "ALTER TABLE t SET (a = 1), DROP COLUMN c;",
                                          "ALTER TABLE t SET (a = 1",
                                          "SELECT 1 \\gexec",
                                          "work_mem = 4MB"};
    for (size_t i = 0; i < COUNT_OF(refused); i++) {
        Variant variant = {0};
        Error error = {0};
        char *sql = xasprintf("-- a\n\n%s", refused[i]);
        assert_false(variant_file_parse(slice_of(sql), &variant, &error));
        assert_non_null(strstr(error.message, "line 3"));
        free(sql);
        variant_free(&variant);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_variant_is_for_all_builds_or_for_one),
        cmocka_unit_test(a_plan_gives_settings_and_table_options),
        cmocka_unit_test(any_other_statement_is_refused_by_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
