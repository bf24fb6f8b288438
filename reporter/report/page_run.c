#include "base/embedded.h"
#include "compare/matrix.h"
#include "compare/post.h"
#include "compare/wording.h"
#include "output/html.h"
#include "report/page_parts.h"

/* Leaves the comparison empty if the run has no pairs. Free it in any case. */
static bool load(Page *page, bool every_metric, Comparison *comparison, Error *error)
{
    Value run_id;
    *comparison = (Comparison){0};
    return store_query_number(page->store,
                              "SELECT run_id FROM scope_filter JOIN pairs USING (run_id) LIMIT 1",
                              NULL, &run_id, error) &&
           (run_id.type == VALUE_NULL ||
            comparison_load(page->store,
                            &(ComparisonRequest){.run_id = run_id.integer, .all = every_metric},
                            comparison, error));
}

static const char *status_of(const char *verdict)
{
    static const char *const statuses[][2] = {{"worse", "critical"},
                                              {"better", "ok"},
                                              {"mixed", "warning"},
                                              {"unequal work", "warning"},
                                              {"inconclusive", "unknown"}};
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        if (strcmp(verdict, statuses[i][0]) == 0)
            return statuses[i][1];
    return "info";
}

static void write_verdicts(Page *page, const Comparison *comparison)
{
    FOR_EACH(conclusion, comparison->conclusions) {
        const char *names[] = {"status", "verdict", "text"};
        Value values[] = {value_text(status_of(conclusion->verdict)),
                          value_text(conclusion->verdict), value_text(conclusion->text)};
        html_fill(page->document.out,
                  "<p class=\"verdict {status}\"><span>{verdict}</span> {*text}</p>\n",
                  &(Rows){.column_count = COUNT_OF(names), .names = names, .values = values});
    }
    for (size_t i = 0; comparison->notes && i < comparison->notes->count; i++)
        document_labelled(&page->document, "Note", row_set_row(comparison->notes, i)[0].text);
    for (size_t i = 0; comparison->circumstances && i < comparison->circumstances->count; i++) {
        const Value *row = row_set_row(comparison->circumstances, i);
        if (strcmp(row[0].text, "Warnings") == 0)
            document_labelled(&page->document, "Warning", row[1].text);
    }
}

static bool write_matrix(Page *page, const Comparison *comparison, Error *error)
{
    Matrix matrix = {0};
    bool ok =
        matrix_load(page->store, &(ComparisonRequest){.run_id = comparison->run_id, .matrix = true},
                    comparison, &matrix, error);
    if (ok && matrix.rows.count > 0) {
        Rows *rows = matrix_rows_for_people(&matrix);
        table_write(page->document.out, rows, (TableStyle){.format = TABLE_HTML});
        rows_close(rows, NULL);
        Buffer legend = {0};
        matrix_append_legend(&legend, &matrix);
        document_paragraph(&page->document, buffer_string(&legend));
        buffer_free(&legend);
        for (size_t i = 0; i < matrix.warnings.count; i++)
            document_labelled(&page->document, "Warning", matrix.warnings.items[i]);
    }
    matrix_free(&matrix);
    return ok;
}

static void write_contrasts(Page *page, const Comparison *comparison)
{
    Buffer text = {0};
    FOR_EACH(contrast, comparison->contrasts) {
        wording_heading(&text, contrast);
        document_heading(&page->document, buffer_string(&text));
        buffer_resize(&text, 0);
        Rows *metrics = post_metric_rows(contrast);
        table_write(page->document.out, metrics, (TableStyle){.format = TABLE_HTML});
        rows_close(metrics, NULL);
        wording_other_metrics(&text, contrast);
        if (text.length > 0)
            document_paragraph(&page->document, buffer_string(&text));
        buffer_resize(&text, 0);
        for (size_t w = 0; w < contrast->warnings.count; w++)
            document_labelled(&page->document, "Warning", contrast->warnings.items[w]);
    }
    wording_method(&text, comparison);
    document_paragraph(&page->document, buffer_string(&text));
    buffer_free(&text);
}

static bool write_comparison(Page *page, const Comparison *leading, Error *error)
{
    if (leading->contrasts.count == 0)
        return true;
    Comparison all;
    bool ok = load(page, true, &all, error) && page_part(page, "Matrix") &&
              write_matrix(page, leading, error) && page_part(page, "Comparison");
    if (ok) {
        write_contrasts(page, leading);
        fputs("<details id=\"every-metric\"><summary>Every metric</summary>\n", page->document.out);
        write_contrasts(page, &all);
        fputs("</details>\n", page->document.out);
    }
    comparison_free(&all);
    return ok && page_part(page, "The pairs") &&
           page_write_file(page, PAGE_FOLDER "pairs.sql", USUAL_ROWS, error);
}

static bool write_topics(Page *page, Value run_id, Error *error)
{
    Rows *lines;
    if (!store_query(page->store, embedded_text("schemas/compare/circumstances.sql"),
                     PARAMS({"run_id", run_id}), &lines, error))
        return false;
    char *topic = NULL;
    while (rows_next(lines)) {
        if (strcmp(lines->values[0].text, "Warnings") == 0)
            continue;
        if (!topic || strcmp(topic, lines->values[0].text) != 0) {
            free(topic);
            topic = xstrdup(lines->values[0].text);
            document_heading(&page->document, topic);
        }
        document_paragraph(&page->document, lines->values[1].text);
    }
    free(topic);
    return rows_close(lines, error);
}

static bool write_circumstances(Page *page, Error *error)
{
    Rows *run;
    if (!store_query(page->store, "SELECT id, command FROM run, scope_filter WHERE id = run_id",
                     NULL, &run, error))
        return false;
    bool ok = true;
    if (rows_next(run)) {
        ok = write_topics(page, run->values[0], error);
        if (run->values[1].text) {
            document_heading(&page->document, "To repeat");
            document_code(&page->document, run->values[1].text);
        }
    }
    return rows_close(run, ok ? error : NULL) && ok;
}

/* The first chart that has something to draw stands beside the verdicts, and the others follow. */
static const char *const *write_overview(Page *page, const Rows *opening,
                                         const Comparison *comparison, Error *error)
{
    static const char *const charts[] = {"compare",   "cost-ratio",     "ms-per-vacuum",
                                         "cpu-split", "cancel-latency", "vacuum-phases",
                                         "freezing",  "client-latency", NULL};
    const char *const *chart = charts;
    html_fill(page->document.out,
              PAGE_HEADER "<div class=\"dashboard\">\n<div class=\"verdicts\">\n", opening);
    write_verdicts(page, comparison);
    if (comparison->conclusions.count == 0 && !page_write_summary(page, SUMMARY_OF_RUN, error))
        return NULL;
    fputs("</div>\n", page->document.out);
    page->in_dashboard = true;
    while (*chart && !page_write_chart(page, *chart++, NULL))
        continue;
    page->in_dashboard = false;
    fputs("</div>\n", page->document.out);
    return chart;
}

/* A benchmark throttles its servers on purpose, so there is nothing to diagnose. */
bool page_write_run(Page *page, const Rows *opening, Error *error)
{
    Comparison comparison;
    const char *const *charts = load(page, false, &comparison, error)
                                    ? write_overview(page, opening, &comparison, error)
                                    : NULL;
    bool ok =
        charts && write_comparison(page, &comparison, error) && page_part(page, "Results") &&
        page_write_summary(page, SUMMARY_REST, error) && page_part(page, "Charts") &&
        page_write_charts(page, charts) && page_part(page, "Over time") &&
        page_write_charts(page, CHARTS("series")) &&
        (!page_has(opening, "waits") ||
         (page_part(page, "Waits") && page_write_file(page, REPORT("waits"), ALL_ROWS, error))) &&
        (!page_has(opening, "coverage") ||
         (page_part(page, "Coverage") &&
          page_write_file(page, REPORT("coverage"), ALL_ROWS, error))) &&
        (!page_has(opening, "profile") ||
         (page_part(page, "Profile") &&
          page_write_file(page, REPORT("profile"), USUAL_ROWS, error) &&
          page_write_charts(page, CHARTS("profile")))) &&
        page_part(page, "Builds and circumstances") && write_circumstances(page, error) &&
        (!page_has(opening, "reports") || (page_part(page, "The slowest runs") &&
                                           page_write_file(page, REPORT("slowest"), 25, error)));
    comparison_free(&comparison);
    return ok;
}
