#include "base/embedded.h"
#include "compare/post.h"
#include "compare/wording.h"
#include "output/html.h"
#include "report/page_parts.h"

/* The first screen has room for so many. */
enum {
    MOST_VERDICTS = 6
};

/* Leaves the comparison empty if the run has no pairs. Free it in any case. */
static bool load(Page *page, bool every_metric, Comparison *comparison, Error *error)
{
    Value run_id;
    *comparison = (Comparison){0};
    return store_query_number(page->store,
                              "SELECT run_id FROM scope_filter JOIN pairs USING (run_id) LIMIT 1",
                              NULL, &run_id, error) &&
           (run_id.type == VALUE_NULL ||
            comparison_load(page->store, run_id.integer, &(StringList){0}, every_metric, comparison,
                            error));
}

static void write_verdict(Page *page, const Contrast *contrast)
{
    const MetricChange *metric = &contrast->metrics[0];
    Figures figures = wording_figures(metric);
    Buffer text = {0};
    wording_heading(&text, contrast);
    buffer_printf(&text, ". %s: ", metric->name);
    wording_verdict(&text, contrast, metric);
    if (strcmp(figures.cells[FIGURE_INTERVAL], "-") != 0)
        buffer_printf(&text, ". Change %s, 95%% interval %s%%", figures.cells[FIGURE_CHANGE],
                      figures.cells[FIGURE_INTERVAL]);
    buffer_append_char(&text, '.');
    html_write_verdict(page->document.out, NULL, buffer_string(&text));
    for (size_t i = 0; i < contrast->warnings.count; i++)
        document_labelled(&page->document, "Warning", contrast->warnings.items[i]);
    buffer_free(&text);
}

bool page_run_write_verdicts(Page *page, Error *error)
{
    Comparison comparison;
    bool ok = load(page, false, &comparison, error);
    for (size_t i = 0; ok && i < comparison.contrast_count && i < MOST_VERDICTS; i++)
        if (comparison.contrasts[i].metric_count > 0)
            write_verdict(page, &comparison.contrasts[i]);
    if (ok && comparison.contrast_count > MOST_VERDICTS) {
        char *more = xasprintf("These are the first %d of %zu verdicts. The rest follow below.",
                               MOST_VERDICTS, comparison.contrast_count);
        document_paragraph(&page->document, more);
        free(more);
    }
    for (size_t i = 0; ok && comparison.circumstances && i < comparison.circumstances->count; i++) {
        const Value *row = row_set_row(comparison.circumstances, i);
        if (strcmp(row[0].text, "Warnings") == 0)
            document_labelled(&page->document, "Warning", row[1].text);
    }
    comparison_free(&comparison);
    return ok;
}

static void write_contrasts(Page *page, const Comparison *comparison)
{
    Buffer text = {0};
    page->document.nested = true;
    for (size_t i = 0; i < comparison->contrast_count; i++) {
        const Contrast *contrast = &comparison->contrasts[i];
        wording_heading(&text, contrast);
        document_heading(&page->document, buffer_string(&text));
        buffer_resize(&text, 0);
        Rows *metrics = post_metric_rows(contrast);
        table_write(page->document.out, metrics, (TableStyle){.format = TABLE_HTML});
        rows_close(metrics, NULL);
        for (size_t w = 0; w < contrast->warnings.count; w++)
            document_labelled(&page->document, "Warning", contrast->warnings.items[w]);
    }
    page->document.nested = false;
    wording_method(&text, comparison);
    document_paragraph(&page->document, buffer_string(&text));
    buffer_free(&text);
}

bool page_run_write_comparison(Page *page, Error *error)
{
    Comparison leading, all = {0};
    bool ok = load(page, false, &leading, error) && load(page, true, &all, error);
    if (ok && leading.contrast_count > 0) {
        document_heading(&page->document, "Comparison");
        write_contrasts(page, &leading);
        html_begin_fold(page->document.out, "every-metric", "Every metric", NULL);
        write_contrasts(page, &all);
        html_end_fold(page->document.out);
    }
    comparison_free(&leading);
    comparison_free(&all);
    return ok;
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

bool page_run_write_circumstances(Page *page, Error *error)
{
    Rows *run;
    if (!store_query(page->store, "SELECT id, command FROM run, scope_filter WHERE id = run_id",
                     NULL, &run, error))
        return false;
    bool ok = true;
    if (rows_next(run)) {
        document_heading(&page->document, "Builds and circumstances");
        page->document.nested = true;
        ok = write_topics(page, run->values[0], error);
        if (run->values[1].text) {
            document_heading(&page->document, "To repeat");
            document_code(&page->document, run->values[1].text);
        }
        page->document.nested = false;
    }
    return rows_close(run, ok ? error : NULL) && ok;
}
