#include "report/page.h"

#include "advise/advice.h"
#include "advise/findings.h"
#include "chart/chart.h"
#include "output/html.h"
#include "report/page_parts.h"
#include "report/report.h"
#include "script/sections.h"

enum {
    FINDINGS_OF_A_KIND = 3,
    USUAL_ROWS = 200
};

typedef bool Action(Page *page, const ScriptPart *part, Error *error);

static size_t limit_or(const Page *page, size_t usual)
{
    Value given = page->request->limit;
    return given.type == VALUE_NULL ? usual : (size_t)given.integer;
}

static size_t findings_limit(const Page *page)
{
    return limit_or(page, 1) > 0 ? FINDINGS_OF_A_KIND : 0;
}

static bool write_script(Page *page, const Script *script, size_t rows, Error *error)
{
    page->document.limit = limit_or(page, rows);
    return report_write(page->store, script, page->request->split_us, &page->document, error);
}

static bool write_report(Page *page, const ScriptPart *part, Error *error)
{
    size_t length = strcspn(part->argument, " "), rows = strtoul(part->argument + length, NULL, 10);
    char *name = xstrndup(part->argument, length);
    Script script;
    bool ok = report_load(name, &script, error) &&
              write_script(page, &script, rows > 0 ? rows : USUAL_ROWS, error);
    script_free(&script);
    free(name);
    return ok;
}

static bool write_part(Page *page, const ScriptPart *part, Error *error)
{
    char *path = xasprintf(PAGE_FOLDER "%s.sql", part->argument);
    Script script = script_built_in(path);
    bool ok = write_script(page, &script, USUAL_ROWS, error);
    script_free(&script);
    free(path);
    return ok;
}

static bool prepare_summary(Page *page, Error *error)
{
    return report_load(SUMMARY_REPORT, &page->summary, error) &&
           findings_prepare(page->store, &page->summary, error) &&
           store_run(page->store, page->summary.parts[0].sql, PARAMS({"limit", value_integer(-1)}),
                     error);
}

/* The page has the findings and the samples' reports themselves. */
static bool is_replaced(const ScriptPart *section)
{
    return strcmp(section->argument, "What to change") == 0 ||
           strcmp(section->argument, "The samples") == 0;
}

static bool write_summary(Page *page, const ScriptPart *part, Error *error)
{
    bool ok = true, titled = false, wants_titled = strcmp(part->argument, "rest") == 0;
    page->document.limit = limit_or(page, USUAL_ROWS);
    for (size_t i = 2; ok && i < page->summary.part_count; i++) {
        const ScriptPart *section = &page->summary.parts[i];
        titled |= section->argument[0] != '\0';
        if (titled == wants_titled && !is_replaced(section))
            ok = sections_write_one(page->store, section, PARAMS({"limit", value_integer(-1)}),
                                    &page->document, error);
    }
    return ok;
}

void page_write_chart(Page *page, const char *name, const Rows *table)
{
    if (page->chart_error->message[0] != '\0')
        return;
    Figure figure = {0};
    Error error = {0};
    table = table ? table : &(Rows){0};
    ChartRequest request = {.name = name,
                            .params = PARAMS({"server_id", rows_get(table, "server_id")},
                                             {"relation_id", rows_get(table, "relation_id")},
                                             {"report_ids", rows_get(table, "report_ids")},
                                             {"split_us", page->request->split_us},
                                             {"on_page", value_integer(1)})};
    ChartOutcome outcome = chart_draw_figure(page->store, request, &figure, &error);
    if (outcome == CHART_DRAWN)
        document_figure(&page->document, name, &figure);
    if (outcome == CHART_FAILED) {
        *page->chart_error = error;
        document_paragraph(&page->document, "Charts are missing, as drawing them failed.");
    }
    figure_free(&figure);
}

static bool write_charts(Page *page, const ScriptPart *part, Error *error)
{
    (void)error;
    for (Slice rest = slice_of(part->argument), word; slice_split(&rest, ' ', &word);) {
        char *name = xstrndup(word.data, word.length);
        page_write_chart(page, name, NULL);
        free(name);
    }
    return true;
}

static bool await_heading(Page *page, const ScriptPart *part, Error *error)
{
    (void)error;
    page->document.pending_heading = part->argument;
    return true;
}

static bool write_folded_summary(Page *page, const ScriptPart *part, Error *error)
{
    html_begin_fold(page->document.out, "each-log", "What each log holds, and what eats the budget",
                    NULL);
    page->document.nested = true;
    bool ok = write_summary(page, part, error);
    page->document.nested = false;
    html_end_fold(page->document.out);
    return ok;
}

static bool write_findings(Page *page, Error *error)
{
    page->document.limit = findings_limit(page);
    return advice_write(page->store, &page->document, error);
}

/* The query gives the narrower scope, and a sentence that says so; or no row. */
static bool narrow_scope(Page *page, const ScriptPart *part, Error *error)
{
    Rows *query;
    if (!store_query(page->store, part->sql, NULL, &query, error))
        return false;
    Rows *row = &row_set_read(query, 1)->rows;
    bool ok = rows_close(query, error);
    if (ok && rows_next(row)) {
        Scope scope = {.server = rows_get(row, "server_filter").text,
                       .table = rows_get(row, "table_filter").text,
                       .since_us = rows_get(row, "since_us"),
                       .until_us = rows_get(row, "until_us")};
        document_paragraph(&page->document, rows_get(row, "sentence").text);
        ok = scope_apply(page->store, &scope, NULL, error);
    }
    rows_close(row, NULL);
    return ok;
}

static bool run_directive(Page *page, const ScriptPart *part, Error *error)
{
    static const struct {
        const char *name;
        Action *action;
        bool (*write)(Page *page, Error *error);
    } directives[] = {
        {"heading", .action = await_heading},
        {"report", .action = write_report},
        {"part", .action = write_part},
        {"summary", .action = write_summary},
        {"folded", .action = write_folded_summary},
        {"charts", .action = write_charts},
        {"newest", .action = narrow_scope},
        {"findings", .write = write_findings},
        {"tables", .write = page_tables_write},
        {"verdicts", .write = page_run_write_verdicts},
        {"comparison", .write = page_run_write_comparison},
        {"circumstances", .write = page_run_write_circumstances},
    };
    for (size_t i = 0; i < COUNT_OF(directives); i++)
        if (strcmp(part->name, directives[i].name) == 0)
            return directives[i].action ? directives[i].action(page, part, error)
                                        : directives[i].write(page, error);
    return FAIL(error, "the page has an unknown directive \"%s\"", part->name);
}

/* `*contents_at` becomes the place of the contents in what is written. */
static bool write_body(Page *page, const Script *layout, long *contents_at, Error *error)
{
    Value wanted = value_integer(1);
    bool ok = true;
    for (const ScriptPart *part = layout->parts + 1;
         ok && part < layout->parts + layout->part_count; part++) {
        if (strcmp(part->name, "if") == 0) {
            page->document.pending_heading = NULL;
            ok = store_query_number(page->store, part->sql,
                                    PARAMS({"split_us", page->request->split_us}), &wanted, error);
        } else if (strcmp(part->name, "contents") == 0) {
            *contents_at = ftell(page->document.out);
            page->document.contents = &page->contents;
        } else if (wanted.real != 0) {
            ok = run_directive(page, part, error);
        }
    }
    return ok;
}

/* The layout's first query gives what the page opens with. */
static bool write_opening(Page *page, const Script *layout, FILE *out, Error *error)
{
    Rows *row;
    if (!findings_prepare(page->store, layout, error) ||
        !store_query(page->store, layout->parts[0].sql, NULL, &row, error))
        return false;
    if (rows_next(row)) {
        Document document = {.out = out, .format = TABLE_HTML};
        html_write_head(out, rows_get(row, "title").text);
        document_title(&document, rows_get(row, "heading").text);
        document_paragraph(&document, rows_get(row, "period").text);
        if (rows_get(row, "verdict").text)
            html_write_verdict(out, rows_get(row, "status").text, rows_get(row, "verdict").text);
        const char *step = rows_get(row, "first_step").text, *id = rows_get(row, "first_id").text;
        if (id)
            html_write_link(out, "What to do first", step, id, "See the evidence and the remedy.");
        else if (step)
            document_labelled(&document, "What to do first", step);
    }
    return rows_close(row, error);
}

bool page_write(Store *store, const PageRequest *request, FILE *out, Error *chart_error,
                Error *error)
{
    Value run_id;
    if (!store_query_number(store, "SELECT run_id FROM scope_filter", NULL, &run_id, error))
        return false;
    bool of_run = run_id.type != VALUE_NULL;
    Script layout = script_built_in(of_run ? PAGE_FOLDER "run.sql" : PAGE_FOLDER "logs.sql");
    BufferStream stream;
    Buffer body = {0};
    long contents_at = 0;
    Page page = {.store = store, .request = request, .chart_error = chart_error};
    page.document = (Document){.out = buffer_stream_open(&stream),
                               .format = TABLE_HTML,
                               .sort = request->sort,
                               .links = &page.links};
    bool ok =
        prepare_summary(&page, error) &&
        (of_run || page_tables_link(&page, value_integer((int64_t)findings_limit(&page)), error)) &&
        write_opening(&page, &layout, out, error) &&
        write_body(&page, &layout, &contents_at, error);
    buffer_stream_close(&stream, &body);
    if (ok) {
        fwrite(buffer_string(&body), 1, (size_t)contents_at, out);
        html_write_contents(out, &page.contents);
        fputs(buffer_string(&body) + contents_at, out);
        html_write_foot(out);
    }
    buffer_free(&body);
    pairs_free(&page.links);
    pairs_free(&page.contents);
    script_free(&page.summary);
    script_free(&layout);
    return ok;
}
