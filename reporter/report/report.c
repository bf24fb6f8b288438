#include "report/report.h"

#include "advise/findings.h"
#include "base/embedded.h"
#include "base/file.h"
#include "base/suggest.h"
#include "script/sections.h"

#define REPORT_FOLDER "schemas/reports/"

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
