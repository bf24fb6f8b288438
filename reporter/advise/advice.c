#include "advise/advice.h"

#include "advise/what_if.h"
#include "base/embedded.h"
#include "script/sections.h"
#include "store/scope.h"

#define ADVICE_FOLDER "schemas/diagnoses/"

static bool keep_finding(Store *store, const char *id, const Rows *found, Error *error)
{
    static const char *const columns[] = {"severity", "server_id",  "relation_id",
                                          "weight",   "headline",   "evidence",
                                          "action",   "statements", "tag"};
    Param params[COUNT_OF(columns) + 2] = {{"id", value_text(id)}};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        params[i + 1] = (Param){columns[i], rows_get(found, columns[i])};
    return store_run(store,
                     "INSERT INTO scope_found VALUES (:id, :severity, :server_id, :relation_id, "
                     ":weight, :headline, :evidence, :action, :statements, :tag, NULL)",
                     params, error);
}

static bool run_diagnosis(Store *store, const char *id, Error *error)
{
    char *path = xasprintf(ADVICE_FOLDER "%s.sql", id);
    Rows *found;
    bool ok = scope_query(store, embedded_text(path), NULL, &found, error);
    while (ok && rows_next(found))
        ok = keep_finding(store, id, found, error);
    ok = rows_close(found, ok ? error : NULL) && ok;
    if (!ok)
        error_context(error, "diagnosis %s", id);
    free(path);
    return ok;
}

bool advice_diagnose(Store *store, Error *error)
{
    Value done;
    if (!store_query_number(store, "SELECT 1 FROM temp.sqlite_schema WHERE name = 'scope_found'",
                            NULL, &done, error))
        return false;
    if (done.type != VALUE_NULL)
        return true;
    StringList ids = {0};
    embedded_names(ADVICE_FOLDER, ".sql", &ids);
    bool ok = scope_prepare(store, "scope_findings", error);
    for (size_t i = 0; ok && i < ids.count; i++)
        ok = run_diagnosis(store, ids.items[i], error);
    string_list_free(&ids);
    return ok;
}

static void write_labelled(Document *document, const char *label, Value text)
{
    if (text.text)
        document_labelled(document, label, text.text);
}

static void write_finding(Document *document, const Rows *finding)
{
    document_begin_note(document, rows_get(finding, "severity").text,
                        rows_get(finding, "title").text);
    write_labelled(document, "Table", rows_get(finding, "relation"));
    write_labelled(document, "Evidence", rows_get(finding, "evidence"));
    write_labelled(document, "Remedy", rows_get(finding, "action"));
    write_labelled(document, "Prediction", rows_get(finding, "prediction"));
    Value statements = rows_get(finding, "statements");
    if (statements.text)
        document_code(document, statements.text);
    document_end_note(document);
    write_labelled(document, NULL, rows_get(finding, "more"));
}

bool advice_write(Store *store, Document *document, Error *error)
{
    if (!advice_diagnose(store, error) || !what_if_annotate(store, error) ||
        !sections_write(store, embedded_text("schemas/advise/advice-opening.sql"), NULL, document,
                        error))
        return false;
    if (!document_is_for_people(document))
        return true;
    Rows *findings;
    if (!store_query(store, embedded_text("schemas/advise/advice-list.sql"),
                     PARAMS({"limit", value_integer((int64_t)document->limit)}), &findings, error))
        return false;
    while (rows_next(findings))
        write_finding(document, findings);
    return rows_close(findings, error);
}
