/* What the files that write the page share. */
#pragma once

#include "base/list.h"
#include "base/row_set.h"
#include "report/page.h"
#include "script/script.h"

#define PAGE_FOLDER "schemas/page/"
#define REPORT(name) "schemas/reports/" name ".sql"
#define CHARTS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define PAGE_HEADER "<header><h1>{heading}</h1><p>{period}[ {origin}]</p></header>\n"

enum {
    USUAL_ROWS = 200,
    ALL_ROWS = 50000, /* for a list that is there to be sorted; more is too much for a browser */
};

typedef struct Page {
    Store *store;
    const PageRequest *request;
    Document document; /* writes to `part`, whose heading is its `under` */
    BufferStream part;
    Buffer menu, body; /* the parts that have ended */
    Script summary;
    Pairs links;
    bool in_dashboard;   /* where a chart shares the width */
    char *leading_chart; /* is on the first screen, and so not drawn again */
    Error *chart_error;
} Page;

/*
 * Starts a part, which is on the page and in the menu only if something is written. Returns true.
 */
bool page_part(Page *page, const char *heading);

/* Shows at most `rows` rows of each of a report's tables, unless the user says otherwise. */
bool page_write_file(Page *page, const char *path, size_t rows, Error *error);

typedef enum SummaryPart {
    SUMMARY_CAVEATS, /* the sections between its verdict and its first title */
    SUMMARY_OF_RUN,  /* the prose before a run's results */
    SUMMARY_REST,
} SummaryPart;

bool page_write_summary(Page *page, SummaryPart part, Error *error);

/* False if nothing was drawn. `subject` may be NULL, or has server_id, relation_id, report_ids. */
bool page_write_chart(Page *page, const char *name, const Rows *subject);

/* Those that have something to draw. Returns true: see page_write. */
bool page_write_charts(Page *page, const char *const *names);

/* The opening row's column has_WHAT. */
bool page_has(const Rows *opening, const char *what);

/*
 * The rows of each part of a file, for all servers or all tables at once. They are copies, since a
 * chart rolls back what it made, which would end an open query.
 */
typedef struct PageQueries {
    Script script;
    LIST(RowSet *) sets; /* one for each part after the first, which is only run */
} PageQueries;

/* Always free them. */
bool page_queries_run(Page *page, const char *path, const Param *params, PageQueries *queries,
                      Error *error);
void page_queries_free(PageQueries *queries);

/* The rows of the part `-- @NAME`, which must exist. */
NEVER_NULL RowSet *page_query(const PageQueries *queries, const char *name);

/*
 * Takes the next rows whose first column is `place`, without that column. They must be in its
 * order. Close them with rows_close.
 */
NEVER_NULL RowSet *page_take(RowSet *all, int64_t place);

/* Writes what the parts `-- @prose` and `-- @table` have for that place. */
void page_write_sections(Page *page, const PageQueries *queries, int64_t place);

/* `opening` is the row of logs.sql or run.sql. */
bool page_write_logs(Page *page, const Rows *opening, Error *error);
bool page_write_run(Page *page, const Rows *opening, Error *error);

/* The first screen and the findings, or with several servers a part for each. */
bool page_write_servers(Page *page, const Rows *opening, Error *error);

/* The rows are one server's, of `-- @findings` in servers.sql. */
void page_write_findings(Page *page, RowSet *findings);

/* The first gives each table an id and fills in the page's links. The second writes its panel. */
bool page_link_tables(Page *page, Error *error);
bool page_write_tables(Page *page, Error *error);
