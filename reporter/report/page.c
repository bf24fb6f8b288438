/* The page's frame: its menu, its parts, and the ways to fill them. */
#include "report/page.h"

#include "advise/findings.h"
#include "base/ascii.h"
#include "chart/chart.h"
#include "output/html.h"
#include "report/page_parts.h"
#include "report/report.h"
#include "script/sections.h"

/* In columns of 7.5 pixels, so that a window of 1366 shows a chart at its own size. */
enum {
    DASHBOARD_CHART_COLUMNS = 101,
    CHART_COLUMNS = 126,
};

static size_t limit_or(const Page *page, size_t usual)
{
    Value given = page->request->limit;
    return given.type == VALUE_NULL ? usual : (size_t)given.integer;
}

/* The id is made of the heading's words, so that a link to it holds for the next page too. */
static void end_part(Page *page)
{
    Buffer text = {0}, id = {0};
    buffer_stream_close(&page->part, &text);
    const char *heading = page->document.under;
    for (const char *at = heading; *at != '\0'; at++)
        buffer_append_char(&id, (char)(ascii_is_letter(*at) ? *at | 0x20 : '-'));
    if (text.length > 0) {
        buffer_printf(&page->menu, "<a href=\"#%s\">%s</a>\n", id.data, heading);
        buffer_printf(&page->body, "<section id=\"%s\">\n<h2>%s</h2>\n", id.data, heading);
        buffer_append(&page->body, buffer_slice(&text));
        buffer_append_string(&page->body, "</section>\n");
    }
    buffer_free(&text);
    buffer_free(&id);
}

bool page_part(Page *page, const char *heading)
{
    if (page->document.under)
        end_part(page);
    page->document.under = heading;
    page->document.out = buffer_stream_open(&page->part);
    return true;
}

bool page_write_file(Page *page, const char *path, size_t rows, Error *error)
{
    Script script = script_built_in(path);
    page->document.limit = limit_or(page, rows);
    bool ok = report_write(page->store, &script, page->request->split_us, &page->document, error);
    script_free(&script);
    return ok;
}

static bool prepare_summary(Page *page, Error *error)
{
    return report_load(SUMMARY_REPORT, &page->summary, error) &&
           findings_prepare(page->store, &page->summary, error) &&
           store_run(page->store, page->summary.parts[0].sql, PARAMS({"limit", value_integer(-1)}),
                     error);
}

/* The page has the findings, the tables and the samples' reports themselves. */
static bool is_replaced(const ScriptPart *section)
{
    return strcmp(section->argument, "What to change") == 0 ||
           strcmp(section->argument, "What eats the budget") == 0 ||
           strcmp(section->argument, "The samples") == 0;
}

bool page_write_summary(Page *page, SummaryPart part, Error *error)
{
    bool ok = true, titled = false;
    page->document.limit = limit_or(page, USUAL_ROWS);
    for (size_t i = 2; ok && i < page->summary.part_count; i++) {
        const ScriptPart *section = &page->summary.parts[i];
        titled |= section->argument[0] != '\0';
        bool heads_run =
            i + 1 < page->summary.part_count && strcmp(section[1].argument, "Results") == 0;
        if (part == (heads_run ? SUMMARY_OF_RUN
                     : titled  ? SUMMARY_REST
                               : SUMMARY_CAVEATS) &&
            !is_replaced(section))
            ok = sections_write_one(page->store, section, PARAMS({"limit", value_integer(-1)}),
                                    &page->document, error);
    }
    return ok;
}

bool page_write_chart(Page *page, const char *name, const Rows *subject)
{
    if (page->chart_error->message[0] != '\0')
        return false;
    Figure figure = {0};
    Error error = {0};
    subject = subject ? subject : &(Rows){0};
    ChartRequest request = {
        .name = name,
        .text_columns = page->in_dashboard ? DASHBOARD_CHART_COLUMNS : CHART_COLUMNS,
        .params = PARAMS({"server_id", rows_get(subject, "server_id")},
                         {"relation_id", rows_get(subject, "relation_id")},
                         {"report_ids", rows_get(subject, "report_ids")},
                         {"split_us", page->request->split_us}, {"on_page", value_integer(1)})};
    ChartOutcome outcome = chart_draw_figure(page->store, request, &figure, &error);
    if (outcome == CHART_DRAWN)
        document_figure(&page->document, name, &figure);
    if (outcome == CHART_FAILED) {
        *page->chart_error = error;
        document_paragraph(&page->document, "Charts are missing, as drawing them failed.");
    }
    figure_free(&figure);
    return outcome == CHART_DRAWN;
}

bool page_write_charts(Page *page, const char *const *names)
{
    for (; *names; names++)
        if (!page->leading_chart || strcmp(*names, page->leading_chart) != 0)
            page_write_chart(page, *names, NULL);
    return true;
}

bool page_has(const Rows *opening, const char *what)
{
    char column[32];
    snprintf(column, sizeof column, "has_%s", what);
    return rows_get(opening, column).integer != 0;
}

static bool read_rows(Page *page, const char *sql, const Param *params, RowSet **set, Error *error)
{
    Rows *query;
    *set = NULL;
    if (!store_query(page->store, sql, params, &query, error))
        return false;
    *set = row_set_read(query, SIZE_MAX);
    return rows_close(query, error);
}

bool page_queries_run(Page *page, const char *path, const Param *params, PageQueries *queries,
                      Error *error)
{
    *queries = (PageQueries){.script = script_built_in(path)};
    const Script *script = &queries->script;
    bool ok = findings_prepare(page->store, script, error) &&
              store_run(page->store, script->parts[0].sql, params, error);
    for (size_t i = 1; ok && i < script->part_count; i++)
        ok = read_rows(page, script->parts[i].sql, params, &LIST_ADD(queries->sets), error);
    return ok;
}

void page_queries_free(PageQueries *queries)
{
    FOR_EACH(set, queries->sets)
        rows_close(*set ? &(*set)->rows : NULL, NULL);
    free(queries->sets.items);
    script_free(&queries->script);
}

RowSet *page_query(const PageQueries *queries, const char *name)
{
    for (size_t i = 0; i < queries->sets.count; i++)
        if (strcmp(queries->script.parts[i + 1].name, name) == 0)
            return queries->sets.items[i];
    abort();
}

RowSet *page_take(RowSet *all, int64_t place)
{
    RowSet *taken = row_set_new(all->rows.names + 1, all->rows.column_count - 1);
    for (; all->position < all->count && row_set_row(all, all->position)[0].integer == place;
         all->position++)
        row_set_add(taken, row_set_row(all, all->position) + 1);
    return taken;
}

void page_write_sections(Page *page, const PageQueries *queries, int64_t place)
{
    page->document.limit = limit_or(page, ALL_ROWS);
    for (size_t i = 0; i < queries->sets.count; i++) {
        const ScriptPart *section = &queries->script.parts[i + 1];
        bool is_table = strcmp(section->name, "table") == 0;
        if (!is_table && strcmp(section->name, "prose") != 0)
            continue;
        RowSet *rows = page_take(queries->sets.items[i], place);
        if (rows->count > 0 && section->argument[0] != '\0')
            document_heading(&page->document, section->argument);
        if (rows->count > 0 && is_table) {
            row_set_drop_empty_columns(rows);
            document_table(&page->document, &rows->rows);
        }
        while (!is_table && rows_next(&rows->rows))
            html_fill(page->document.out, "[<p>{*words}</p>\n]", &rows->rows);
        rows_close(&rows->rows, NULL);
    }
}

/* Only those that the page uses. */
static bool write_terms(Page *page, Error *error)
{
    PageQueries terms;
    bool ok = page_part(page, "Terms") &&
              page_queries_run(page, PAGE_FOLDER "terms.sql", NULL, &terms, error);
    Rows *term = ok ? &page_query(&terms, "terms")->rows : NULL;
    while (ok && rows_next(term))
        if (strstr(buffer_string(&page->body), rows_get(term, "term").text))
            html_fill(page->document.out, "<dl><dt>{term}</dt><dd>{meaning}</dd></dl>\n", term);
    page_queries_free(&terms);
    return ok;
}

bool page_write(Store *store, const PageRequest *request, FILE *out, Error *chart_error,
                Error *error)
{
    Value run_id;
    if (!store_query_number(store, "SELECT run_id FROM scope_filter", NULL, &run_id, error))
        return false;
    bool of_run = run_id.type != VALUE_NULL;
    Script script = script_built_in(of_run ? PAGE_FOLDER "run.sql" : PAGE_FOLDER "logs.sql");
    Page page = {.store = store, .request = request, .chart_error = chart_error};
    page.document = (Document){.format = TABLE_HTML, .sort = request->sort, .links = &page.links};
    RowSet *opening = NULL;
    bool ok = page_part(&page, "Overview") && prepare_summary(&page, error) &&
              findings_prepare(store, &script, error) &&
              read_rows(&page, script.parts[0].sql, NULL, &opening, error) &&
              rows_next(&opening->rows) &&
              (of_run ? page_write_run : page_write_logs)(&page, &opening->rows, error) &&
              write_terms(&page, error);
    end_part(&page);
    if (ok) {
        html_write_head(out, rows_get(&opening->rows, "title").text);
        fprintf(out, "<nav aria-label=\"Contents\"><b>avreport</b>\n%s</nav>\n<main>\n",
                buffer_string(&page.menu));
        fputs(buffer_string(&page.body), out);
        fputs("</main>\n", out);
        html_write_foot(out);
    }
    rows_close(opening ? &opening->rows : NULL, NULL);
    buffer_free(&page.menu);
    buffer_free(&page.body);
    pairs_free(&page.links);
    free(page.leading_chart);
    script_free(&page.summary);
    script_free(&script);
    return ok;
}
