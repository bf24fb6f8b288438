/* The dashboard that the page opens with, and each of several servers' own part. */
#include "advise/findings.h"
#include "output/html.h"
#include "report/page_parts.h"

enum {
    CHARTED_SERVERS = 5,
    FINDINGS_OF_A_KIND = 500,
};

#define VERDICT "[<p class=\"verdict {status}\"><span>{status}</span> {*verdict}</p>\n]"

static void write_duties(Page *page, Rows *duties)
{
    FILE *out = page->document.out;
    fputs("<ul class=\"duties\">\n", out);
    while (rows_next(duties))
        html_fill(
            out,
            "<li class=\"{status}\"><h3 title=\"{meaning}\">{duty} <span>{status}</span></h3>"
            "[<p class=\"figure\"><b>{figure}</b> {caption}</p>]"
            "<p class=\"reason\">[<a href=\"#finding-{rank}\">{finding}</a>][{*reason}]</p></li>\n",
            duties);
    fputs("</ul>\n", out);
}

static void write_first_step(Page *page, const Rows *server, Rows *hints)
{
    FILE *out = page->document.out;
    html_fill(out,
              "<div class=\"first\"><h3>What to do first[, on {named}]</h3>\n[<p "
              "class=\"subject\"><a href=\"#{table_id}\">{relation}</a></p>\n]"
              "[<p class=\"subject\">index {index_name}</p>\n]"
              "[<p class=\"harm\">{harm}</p>\n][<p>{*step}</p>\n][<p>{*prediction}</p>\n]",
              server);
    while (rows_next(hints))
        html_fill(out,
                  "<p class=\"hint\"><a href=\"#finding-{rank}\">{title}</a>[ "
                  "<small>{subject}</small>]</p>\n",
                  hints);
    html_fill(out,
              "[<p><a href=\"#plan\">The plan</a>: {*plan}</p>\n]"
              "[<p><a href=\"#finding-{rank}\">{evidence_link}</a></p>\n]",
              server);
    if (rows_get(server, "statements").text)
        document_code(&page->document, rows_get(server, "statements").text);
    html_fill(out,
              "[<p><a href=\"#before-and-after\">{change_link}</a>: what a change of settings "
              "gained.</p>\n]</div>\n",
              server);
}

/* The first of the candidates that can be drawn. */
static void write_worst_chart(Page *page, Rows *charts)
{
    while (rows_next(charts)) {
        const char *name = rows_get(charts, "chart").text;
        bool of_table = rows_get(charts, "relation_id").type != VALUE_NULL;
        if (!page_write_chart(page, name, of_table ? charts : NULL))
            continue;
        if (!of_table)
            page->leading_chart = xstrdup(name);
        return;
    }
}

/* `place` is the server's, or 0 for the first screen. */
static void write_dashboard(Page *page, const PageQueries *queries, const Rows *server,
                            int64_t place)
{
    Rows *duties = &page_take(page_query(queries, "duties"), place)->rows;
    Rows *charts = &page_take(page_query(queries, "charts"), place)->rows;
    Rows *hints = &page_take(page_query(queries, "hints"), place)->rows;
    fputs("<div class=\"dashboard\">\n", page->document.out);
    write_duties(page, duties);
    write_first_step(page, server, hints);
    page->in_dashboard = true;
    if (place <= CHARTED_SERVERS)
        write_worst_chart(page, charts);
    page->in_dashboard = false;
    fputs("</div>\n", page->document.out);
    rows_close(duties, NULL);
    rows_close(charts, NULL);
    rows_close(hints, NULL);
}

static void write_findings(Page *page, const PageQueries *queries, int64_t place)
{
    RowSet *findings = page_take(page_query(queries, "findings"), place);
    page_write_findings(page, findings);
    rows_close(&findings->rows, NULL);
}

/* The first of `servers` has been read. */
static void write_each_server(Page *page, const PageQueries *queries, Rows *servers)
{
    RowSet *list = page_query(queries, "list");
    row_set_drop_empty_columns(list);
    page_part(page, "Servers");
    page->document.limit = 0;
    document_table(&page->document, &list->rows);
    do {
        int64_t place = rows_get(servers, "place").integer;
        html_fill(page->document.out,
                  "<details class=\"server {status}\" "
                  "id=\"server-{server_id}\"><summary><span>{status}</span> "
                  "<b>{name}</b> <small>{period}[ {origin}]</small></summary>\n" VERDICT,
                  servers);
        write_dashboard(page, queries, servers, place);
        write_findings(page, queries, place);
        page_write_sections(page, queries, place);
        fputs("</details>\n", page->document.out);
    } while (rows_next(servers));
}

static bool write_servers(Page *page, const PageQueries *queries, Error *error)
{
    RowSet *servers = page_query(queries, "servers");
    if (rows_next(&servers->rows))
        write_dashboard(page, queries, &servers->rows, 0);
    if (!page_write_summary(page, SUMMARY_CAVEATS, error))
        return false;
    if (servers->count > 1)
        write_each_server(page, queries, &servers->rows);
    if (servers->count != 1)
        return true;
    if (!page_part(page, "Findings") ||
        !page_write_file(page, "schemas/advise/advice-opening.sql", USUAL_ROWS, error))
        return false;
    write_findings(page, queries, 1);
    return true;
}

bool page_write_servers(Page *page, const Rows *opening, Error *error)
{
    html_fill(page->document.out, PAGE_HEADER VERDICT, opening);
    Value limit = page->request->limit.type == VALUE_NULL ? value_integer(FINDINGS_OF_A_KIND)
                                                          : page->request->limit;
    PageQueries queries = {0};
    bool ok = findings_predict_budgets(page->store, error) &&
              page_queries_run(page, PAGE_FOLDER "servers.sql", PARAMS({"limit", limit}), &queries,
                               error) &&
              write_servers(page, &queries, error);
    page_queries_free(&queries);
    return ok;
}
