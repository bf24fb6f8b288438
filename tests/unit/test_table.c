#include "unit.h"

#include "base/row_set.h"
#include "output/table.h"

static void check(TableStyle style, const char *name, const char *expected)
{
    RowSet *set = row_set_new((const char *const[]){"relation", "duration_ms"}, 2);
    row_set_add(set, (Value[]){value_text(name), value_real(1500.25)});
    row_set_add(set, (Value[]){value_text("b"), NULL_VALUE});
    char *written = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&written, &size);
    table_write(out, &set->rows, style);
    fclose(out);
    assert_string_equal(written, expected);
    free(written);
    rows_close(&set->rows, NULL);
}

static void text_aligns_wide_characters(void **state)
{
    (void)state;
    check(
        (TableStyle){TABLE_TEXT, true, 0}, "注文注文注",
        "relation    duration\n----------  --------\n注文注文注    1.50 s\nb                  -\n");
}

static void a_cut_list_says_how_to_see_the_rest(void **state)
{
    (void)state;
    check((TableStyle){TABLE_TEXT, true, 1}, "a",
          "relation  duration\n--------  --------\na           1.50 s\n"
          "... and 1 more; --limit 0 shows all.\n");
}

static void markdown_keeps_markup_literal(void **state)
{
    (void)state;
    check((TableStyle){TABLE_MARKDOWN, true, 0}, "<|`\n",
          "| relation    | duration |\n|-------------|---------:|\n"
          "| &lt;\\|\\`\\\\n |   1.50 s |\n| b           |        - |\n");
}

static void csv_defuses_formulas_and_escapes(void **state)
{
    (void)state;
    check((TableStyle){.format = TABLE_CSV}, "=A1,\"x\"\n\033",
          "relation,duration_ms\n\"'=A1,\"\"x\"\"\n\\x1b\",1500.25\nb,\n");
    check((TableStyle){.format = TABLE_CSV}, "-1", "relation,duration_ms\n-1,1500.25\nb,\n");
}

static void json_is_valid_whatever_the_bytes(void **state)
{
    (void)state;
    check((TableStyle){.format = TABLE_JSON}, "\"\033\xc2\x9b\xff",
          "[\n  {\"relation\": \"\\\"\\u001b\\u009b\xef\xbf\xbd\", \"duration_ms\": 1500.25},\n"
          "  {\"relation\": \"b\", \"duration_ms\": null}\n]\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_aligns_wide_characters),
        cmocka_unit_test(a_cut_list_says_how_to_see_the_rest),
        cmocka_unit_test(markdown_keeps_markup_literal),
        cmocka_unit_test(csv_defuses_formulas_and_escapes),
        cmocka_unit_test(json_is_valid_whatever_the_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
