#include "report/report.h"

#include "advise/advice.h"
#include "advise/findings.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/suggest.h"
#include "chart/chart.h"
#include "script/sections.h"

#define REPORT_FOLDER "schemas/reports/"

enum {
    PAGE_FINDINGS_OF_A_KIND = 3
};

/* What follows the summary on a page. The lists end in NULL. */
typedef struct PageContents {
    bool diagnoses;
    const char *charts[10];
    const char *reports[7];
} PageContents;

static const PageContents log_page = {
    .diagnoses = true,
    .charts = {"budget-timeline", "busy-workers", "table-cost", "time-split", "table-history",
               "cost-ratio", "ms-per-vacuum"},
    .reports = {"tables", "slowest", "indexes", "timeline", "cancellations", "settings"},
};

/* A benchmark throttles its servers on purpose, so there is nothing to diagnose. */
static const PageContents run_page = {
    .charts = {"compare", "cost-ratio", "ms-per-vacuum", "cpu-split", "cancel-latency",
               "vacuum-phases", "freezing", "client-latency", "profile"},
    .reports = {"slowest"},
};

void report_names(StringList *names)
{
    embedded_names(REPORT_FOLDER, ".sql", names);
}

bool report_load(const char *name, Script *script, Error *error)
{
    *script = (Script){0};
    if (slice_ends_with(slice_of(name), SLICE(".sql"))) {
        Buffer text = {0};
        bool ok = file_read(name, &text, error);
        if (ok)
            *script = script_of_user(buffer_slice(&text), SCRIPT_SQL);
        buffer_free(&text);
        return ok;
    }
    char *path = xasprintf(REPORT_FOLDER "%s.sql", name);
    const EmbeddedFile *file = embedded_find(path);
    free(path);
    if (file) {
        *script = script_built_in(file->path);
        return true;
    }
    StringList names = {0};
    report_names(&names);
    suggest_unknown(error, "report", name, &names);
    string_list_free(&names);
    return false;
}

bool report_write(Store *store, const Script *script, Value split_us, Document *document,
                  Error *error)
{
    Value limit = value_integer(document->limit > 0 ? (int64_t)document->limit : -1);
    return findings_prepare(store, script, error) &&
           sections_write(store, script, PARAMS({"limit", limit}, {"split_us", split_us}), document,
                          error);
}

static bool write_built_in(Store *store, const char *name, Document *document, Error *error)
{
    Script script;
    bool ok = report_load(name, &script, error) &&
              report_write(store, &script, NULL_VALUE, document, error);
    script_free(&script);
    return ok;
}

static void write_charts(Store *store, const char *const *names, Document *document,
                         Error *chart_error)
{
    document_heading(document, "Charts");
    ChartOutcome outcome = CHART_DRAWN;
    size_t drawn = 0;
    for (size_t i = 0; outcome != CHART_FAILED && names[i]; i++) {
        Buffer svg = {0};
        Error error = {0};
        outcome =
            chart_draw(store, (ChartRequest){.name = names[i], .format = CHART_SVG}, &svg, &error);
        if (outcome == CHART_DRAWN) {
            document_figure(document, buffer_slice(&svg), names[i]);
            drawn++;
        } else if (outcome == CHART_FAILED) {
            *chart_error = error;
        }
        buffer_free(&svg);
    }
    if (outcome == CHART_FAILED)
        document_paragraph(document, "Charts are missing, as drawing them failed.");
    else if (drawn == 0)
        document_paragraph(document, "There is nothing to draw.");
}

static bool write_diagnoses(Store *store, Document *document, Error *error)
{
    size_t limit = document->limit;
    document->limit = limit > 0 ? PAGE_FINDINGS_OF_A_KIND : 0;
    document_heading(document, "Diagnoses");
    bool ok = advice_write(store, document, error);
    document->limit = limit;
    return ok;
}

bool report_write_page(Store *store, Document *document, Error *chart_error, Error *error)
{
    Value run_id;
    if (!store_query_number(store, "SELECT run_id FROM scope_filter", NULL, &run_id, error))
        return false;
    const PageContents *page = run_id.type == VALUE_NULL ? &log_page : &run_page;
    if (!write_built_in(store, SUMMARY_REPORT, document, error) ||
        (page->diagnoses && !write_diagnoses(store, document, error)))
        return false;
    write_charts(store, page->charts, document, chart_error);
    bool ok = true;
    for (size_t i = 0; ok && page->reports[i]; i++)
        ok = write_built_in(store, page->reports[i], document, error);
    return ok;
}
