/* The parts of the page of logs and samples, in their order. */
#include "output/html.h"
#include "report/page_parts.h"
#include "store/scope.h"
#include "tune/plan.h"

enum {
    /* Of more than MOST_REPORTS, the parts that each pass over every report take the newest. */
    MOST_REPORTS = 200000,
    NEWEST_REPORTS = 20000,
};

/* A plan for other writes or another version is not one to apply. */
static void write_plan_sql(Document *document, const TunePlan *plan)
{
    if (plan->outcome != OUTCOME_PLANNED || plan->is_what_if || !plan->up_sql || !plan->down_sql)
        return;
    document_heading(document, "To apply it, with psql -f");
    document_code(document, plan->up_sql);
    fputs("<details><summary>To take it back</summary>\n", document->out);
    document_code(document, plan->down_sql);
    fputs("</details>\n", document->out);
}

static bool write_plans(Page *page, Error *error)
{
    PageQueries queries;
    bool ok = page_queries_run(page, PAGE_FOLDER "plans.sql", NULL, &queries, error);
    Rows *row = ok ? &page_query(&queries, "plans")->rows : NULL;
    while (ok && rows_next(row)) {
        TunePlan plan;
        ok = tune_plan_load(page->store, rows_get(row, "server_id").integer, INT64_MAX, &plan,
                            error);
        if (ok) {
            html_fill(page->document.out, "[<h3>{server}</h3>\n]<p class=\"remark\">{*made}</p>\n",
                      row);
            page->document.limit = 0;
            tune_plan_write(&plan, NULL, &page->document);
            page_write_chart(page, "tune", row);
            write_plan_sql(&page->document, &plan);
        }
        tune_plan_free(&plan);
    }
    page_queries_free(&queries);
    return ok;
}

static bool write_outlook(Page *page, const Rows *opening, Error *error)
{
    bool is_split = page_has(opening, "changes") ||
                    (page->request->split_us.type != VALUE_NULL && page_has(opening, "periods"));
    return (!page_has(opening, "primary") ||
            (page_part(page, "Table health") && page_write_charts(page, CHARTS("health")) &&
             page_write_file(page, REPORT("health"), ALL_ROWS, error) &&
             page_part(page, "Forecast") && page_write_charts(page, CHARTS("forecast")) &&
             page_write_file(page, REPORT("forecast"), ALL_ROWS, error))) &&
           page_part(page, "Plan") && write_plans(page, error) &&
           (!is_split || (page_part(page, "Before and after") &&
                          page_write_file(page, REPORT("periods"), ALL_ROWS, error)));
}

static bool write_samples(Page *page, const Rows *opening, Error *error)
{
    return (!page_has(opening, "primary") ||
            (page_part(page, "Running and due") &&
             page_write_file(page, REPORT("running"), USUAL_ROWS, error) &&
             page_write_file(page, REPORT("due"), ALL_ROWS, error) &&
             page_write_charts(page, CHARTS("dead-tuples")) &&
             page_part(page, "Holders of the horizon") &&
             page_write_file(page, REPORT("horizon"), USUAL_ROWS, error))) &&
           page_part(page, "Wraparound") && page_write_charts(page, CHARTS("ages")) &&
           page_write_file(page, REPORT("wraparound"), USUAL_ROWS, error);
}

static bool write_load(Page *page, Error *error)
{
    return page_part(page, "Tables by cost") &&
           page_write_file(page, REPORT("tables"), ALL_ROWS, error) &&
           page_write_charts(page, CHARTS("table-cost")) && page_part(page, "Load over time") &&
           page_write_charts(page, CHARTS("budget-timeline", "busy-workers")) &&
           page_write_file(page, REPORT("timeline"), 500, error);
}

static bool narrow_to_newest(Page *page, Error *error)
{
    PageQueries queries;
    bool ok = page_queries_run(page, PAGE_FOLDER "newest.sql",
                               PARAMS({"most_reports", value_integer(MOST_REPORTS)},
                                      {"newest_reports", value_integer(NEWEST_REPORTS)}),
                               &queries, error);
    Rows *row = ok ? &page_query(&queries, "newest")->rows : NULL;
    if (ok && rows_next(row)) {
        Scope scope = {.server = rows_get(row, "server_filter").text,
                       .table = rows_get(row, "table_filter").text,
                       .since_us = rows_get(row, "since_us"),
                       .until_us = rows_get(row, "until_us"),
                       .with_parts = true};
        document_paragraph(&page->document, rows_get(row, "sentence").text);
        ok = scope_apply(page->store, &scope, NULL, error);
    }
    page_queries_free(&queries);
    return ok;
}

/* Comes last, since it may narrow the scope. */
static bool write_each_run(Page *page, Error *error)
{
    Value has_indexes;
    return page_part(page, "The slowest runs") &&
           page_write_file(page, REPORT("slowest"), 25, error) && page_part(page, "Run by run") &&
           narrow_to_newest(page, error) &&
           page_write_charts(page, CHARTS("time-split", "cost-ratio", "ms-per-vacuum")) &&
           store_query_number(page->store, "SELECT 1 FROM scope_reports WHERE index_count > 0",
                              NULL, &has_indexes, error) &&
           (has_indexes.type == VALUE_NULL ||
            (page_part(page, "Indexes") && page_write_file(page, REPORT("indexes"), 500, error)));
}

bool page_write_logs(Page *page, const Rows *opening, Error *error)
{
    return page_link_tables(page, error) && page_write_servers(page, opening, error) &&
           write_outlook(page, opening, error) &&
           (!page_has(opening, "samples") || write_samples(page, opening, error)) &&
           (!page_has(opening, "reports") || write_load(page, error)) &&
           (!page_has(opening, "cancellations") ||
            (page_part(page, "Cancellations") &&
             page_write_file(page, REPORT("cancellations"), ALL_ROWS, error))) &&
           page_part(page, "Table by table") && page_write_tables(page, error) &&
           page_part(page, "The log") && page_write_summary(page, SUMMARY_REST, error) &&
           page_part(page, "Settings in force") &&
           page_write_file(page, REPORT("settings"), 500, error) &&
           (!page_has(opening, "reports") || write_each_run(page, error));
}
