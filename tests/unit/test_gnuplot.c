#include "unit.h"

#include "base/row_set.h"
#include "base/text.h"
#include "output/gnuplot.h"

/* Real gnuplot must print back whatever text it was given. */
static void awkward_text_comes_back_unchanged(void **state)
{
    static const char *const PARTS[] = {"\"", "'", "`",  "@",    "\\",   "\n",  "\r",     "#",
                                        ";",  "$", "%s", "{",    "}",    "1",   "n",      " ",
                                        "x",  "é", "表", "\x1b", "\xff", "END", "U+0041", "\\\n"};
    Buffer script = {0};
    Buffer expected = {0};
    uint32_t seed = 1;
    (void)state;
    buffer_append_string(&script, "set encoding utf8\nset print '-'\n");
    for (int i = 0; i < 5000; i++) {
        Buffer text = {0};
        for (int part = 0; part <= i % 6; part++) {
            seed = seed * 1664525 + 1013904223;
            buffer_append_string(&text, PARTS[(seed >> 16) % COUNT_OF(PARTS)]);
        }
        buffer_append_char(&text, '.');
        buffer_append_string(&script, "print ");
        gnuplot_append_text(&script, text.data);
        buffer_append_char(&script, '\n');
        text_append_printable(&expected, buffer_slice(&text));
        buffer_append_char(&expected, '\n');
        buffer_free(&text);
    }

    Buffer printed = {0};
    Error error;
    assert_true(gnuplot_run(buffer_slice(&script), &printed, &error));
    gnuplot_mend_text(&printed);
    assert_string_equal(printed.data, expected.data);
    buffer_free(&printed);
    buffer_free(&expected);
    buffer_free(&script);
}

static void a_datablock_holds_numbers_only(void **state)
{
    RowSet *set = row_set_new((const char *[]){"a", "b", "c", "d"}, 4);
    Buffer script = {0};
    (void)state;
    row_set_add(set, (Value[]){value_text("END"), NULL_VALUE, value_integer(3), value_real(2)});
    gnuplot_append_data(&script, "rows", &set->rows);
    assert_string_equal(script.data,
                        "$rows << END\nNaN NaN 3 2.00000000000000\nEND\nrows_count = 1\n");
    buffer_free(&script);
    rows_close(&set->rows, NULL);
}

static void a_failure_carries_what_gnuplot_said(void **state)
{
    Buffer drawing = {0};
    Error error;
    (void)state;
    assert_false(gnuplot_run(SLICE("print no_such_name\n"), &drawing, &error));
    assert_non_null(strstr(error.detail, "no_such_name"));
    assert_int_equal(drawing.length, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(awkward_text_comes_back_unchanged),
        cmocka_unit_test(a_datablock_holds_numbers_only),
        cmocka_unit_test(a_failure_carries_what_gnuplot_said),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
