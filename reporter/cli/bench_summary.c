#include "cli/bench_summary.h"

#include <stdio.h>

#include "base/embedded.h"
#include "base/row_set.h"
#include "base/text.h"
#include "base/units.h"
#include "bench/plan/progress.h"
#include "compare/post.h"
#include "output/table.h"

enum {
    PROSE_WIDTH = 78
};

static const TableStyle style = {.format = TABLE_TEXT, .readable = true};

void bench_print_plan(const Plan *plan)
{
    static const char *const names[] = {"trial", "workload", "variant",
                                        "rep",   "time",     "parameters"};
    RowSet *set = row_set_new(names, COUNT_OF(names));
    for (size_t i = 0; i < plan->trials.count; i++) {
        const PlannedTrial *planned = &plan->trials.items[i];
        char *params = pairs_join(&planned->spec->param_set->values, " ");
        UnitText time = progress_about(planned_trial_expected_s(planned));
        row_set_add(set,
                    (Value[]){value_integer((int64_t)i + 1),
                              value_text(workload_name(planned->spec->workload)),
                              value_text(planned->spec->variant->name), value_integer(planned->rep),
                              value_text(time.text), value_text(params)});
        free(params);
    }
    table_write(stdout, &set->rows, style);
    rows_close(&set->rows, NULL);
    printf("\n%zu trial%s, expected to take about %s.\n", plan->trials.count,
           PLURAL(plan->trials.count), progress_about(plan_expected_s(plan)).text);
}

static void print_paragraph(Slice text)
{
    Buffer printable = {0}, wrapped = {0};
    text_append_printable(&printable, slice_trim(text));
    text_append_wrapped(&wrapped, "", buffer_slice(&printable), PROSE_WIDTH);
    if (printable.length > 0)
        printf("\n%s", buffer_string(&wrapped));
    buffer_free(&printable);
    buffer_free(&wrapped);
}

/* Runs the driver's query for `part`, which is "table" or "sentences". */
static RowSet *run_summary_query(Store *store, const Driver *driver, const char *part, Error *error)
{
    char *path = xasprintf("schemas/bench/%s-%s.sql", driver->summary, part);
    RowSet *set = store_query_all(store, embedded_text(path), NULL, error);
    free(path);
    return set;
}

/* Leaves out empty columns, which hold metrics that this run did not measure. */
static void print_table(RowSet *set)
{
    row_set_drop_empty_columns(set);
    putchar('\n');
    table_write(stdout, &set->rows, style);
}

/* Their names need no quoting: workload.ini allows only letters, digits, _ and the dot. */
static bool print_own_metrics(Store *store, const TrialSpec *spec, Error *error)
{
    Buffer sql = {0};
    buffer_append_string(&sql, "SELECT label AS trial");
    FOR_EACH(metric, spec->own_metrics)
        buffer_printf(&sql, ", mean ->> '$.\"%s\"' AS \"%s\"", metric->name, metric->name);
    buffer_append_string(&sql, " FROM scope_trial_group ORDER BY position");
    RowSet *table = store_query_all(store, buffer_string(&sql), NULL, error);
    buffer_free(&sql);
    if (table)
        print_table(table);
    return table && rows_close(&table->rows, error);
}

static void print_heading(const Workload *workload)
{
    Pairs keys = {0};
    Error ignored;
    workload_section(workload, "workload", NULL, &keys, &ignored);
    const char *question = pairs_get(&keys, "summary");
    char *heading = xasprintf("%s%s%s", workload_name(workload), question ? ": " : "",
                              question ? question : "");
    print_paragraph(slice_of(heading));
    free(heading);
    pairs_free(&keys);
}

static bool print_workload(Store *store, int64_t run_id, const TrialSpec *spec, Error *error)
{
    if (!store_run(store, embedded_text("schemas/bench/trial-groups.sql"),
                   PARAMS({"run", value_integer(run_id)},
                          {"workload", value_text(workload_name(spec->workload))}),
                   error))
        return false;
    RowSet *table = run_summary_query(store, spec->driver, "table", error);
    if (!table)
        return false;
    print_heading(spec->workload);
    print_table(table);
    rows_close(&table->rows, NULL);
    if (spec->own_metrics.count > 0 && !print_own_metrics(store, spec, error))
        return false;

    RowSet *sentences = run_summary_query(store, spec->driver, "sentences", error);
    if (!sentences)
        return false;
    Buffer words = {0};
    for (size_t i = 0; i < sentences->count; i++)
        buffer_printf(&words, "%s ", row_set_row(sentences, i)[0].text);
    print_paragraph(buffer_slice(&words));
    buffer_free(&words);
    return rows_close(&sentences->rows, error);
}

static bool print_verdicts(Store *store, int64_t run_id, Error *error)
{
    Value paired;
    if (!store_query_number(store, "SELECT 1 FROM pairs WHERE run_id = :run LIMIT 1",
                            PARAMS({"run", value_integer(run_id)}), &paired, error))
        return false;
    if (paired.type == VALUE_NULL)
        return true;
    Comparison comparison = {0};
    bool ok = comparison_load(store, &(ComparisonRequest){.run_id = run_id}, &comparison, error);
    if (ok) {
        putchar('\n');
        post_write_opening(stdout, &comparison);
    }
    comparison_free(&comparison);
    return ok;
}

bool bench_print_summary(Store *store, int64_t run_id, const Plan *plan, Error *error)
{
    bool ok = true;
    for (size_t i = 0; ok && i < plan->specs.count; i++)
        if (i == 0 || plan->specs.items[i]->workload != plan->specs.items[i - 1]->workload)
            ok = print_workload(store, run_id, plan->specs.items[i], error);
    return ok && print_verdicts(store, run_id, error);
}
