#include "script/sections.h"

#include "base/row_set.h"

/* A longer result is not held in memory, and keeps all its columns. */
enum {
    HELD_ROWS = 5000
};

/* The rows held, and then the rest of the query, with only some of their columns. */
typedef struct Shown {
    Rows rows;
    Rows *query;
    RowSet *held;
    size_t *columns;
    const char **names;
    Value *values;
} Shown;

static bool advance(Rows *rows)
{
    Shown *shown = (Shown *)rows;
    Rows *source = rows_next(&shown->held->rows) ? &shown->held->rows : shown->query;
    if (source == shown->query && !rows_next(source))
        return false;
    for (size_t i = 0; i < rows->column_count; i++)
        shown->values[i] = source->values[shown->columns[i]];
    return true;
}

static bool column_is_empty(const RowSet *held, size_t column)
{
    return held->count < HELD_ROWS && row_set_column_is_empty(held, column);
}

static bool shown_open(Shown *shown, Store *store, const char *sql, const Param *params, bool tidy,
                       Error *error)
{
    *shown = (Shown){.rows.advance = advance};
    Value servers;
    if (!store_query_number(store, "SELECT count(*) FROM scope_servers", NULL, &servers, error) ||
        !store_query(store, sql, params, &shown->query, error))
        return false;
    size_t count = shown->query->column_count;
    shown->held = row_set_read(shown->query, HELD_ROWS);
    shown->columns = xcalloc(count, sizeof *shown->columns);
    shown->rows.names = shown->names = xcalloc(count, sizeof *shown->names);
    shown->rows.values = shown->values = xcalloc(count, sizeof *shown->values);
    for (size_t i = 0; i < count; i++) {
        const char *name = shown->query->names[i];
        bool only_server = servers.integer == 1 && strcmp(name, "server") == 0;
        if (tidy && (only_server || column_is_empty(shown->held, i)))
            continue;
        shown->columns[shown->rows.column_count] = i;
        shown->names[shown->rows.column_count++] = name;
    }
    return true;
}

static bool shown_close(Shown *shown, Error *error)
{
    rows_close(&shown->held->rows, NULL);
    free(shown->columns);
    free(shown->names);
    free(shown->values);
    return rows_close(shown->query, error);
}

static void write_prose(Document *document, Rows *rows, bool as_lines)
{
    while (rows_next(rows))
        for (size_t i = 0; i < rows->column_count; i++)
            if (rows->values[i].text)
                (as_lines ? document_line : document_paragraph)(document, rows->values[i].text);
}

bool sections_write_one(Store *store, const ScriptPart *section, const Param *params,
                        Document *document, Error *error)
{
    bool as_lines = strcmp(section->name, "lines") == 0;
    bool prose = as_lines || strcmp(section->name, "prose") == 0;
    if (strcmp(section->name, "records") == 0)
        return true;
    if (!prose && strcmp(section->name, "table") != 0) {
        error_set(error, "unknown section \"-- @%s\"", section->name);
        error_hint(error, "A section is @prose, @lines, @table or @records.");
        return false;
    }
    Shown shown;
    if (!shown_open(&shown, store, section->sql, params, true, error))
        return false;
    if (shown.held->count > 0 && shown.rows.column_count > 0) {
        if (section->argument[0] != '\0')
            document_heading(document, section->argument);
        if (prose)
            write_prose(document, &shown.rows, as_lines);
        else
            document_table(document, &shown.rows);
    }
    return shown_close(&shown, error);
}

/* Writes the rows unless there are none and `even_if_empty` is false. */
static bool write_rows(Store *store, const char *sql, const Param *params, bool even_if_empty,
                       Document *document, bool *written, Error *error)
{
    Shown shown;
    if (!shown_open(&shown, store, sql, params, false, error))
        return false;
    *written = shown.held->count > 0 || even_if_empty;
    if (*written)
        document_table(document, &shown.rows);
    return shown_close(&shown, error);
}

static bool write_records(Store *store, const ScriptPart *sections, size_t count,
                          const Param *params, Document *document, Error *error)
{
    const ScriptPart *last_records = NULL;
    for (size_t i = 0; i < count; i++)
        if (strcmp(sections[i].name, "records") == 0)
            last_records = &sections[i];
    bool ok = true, written = false;
    for (size_t i = 0; ok && !written && i < count; i++)
        if (strcmp(sections[i].name, last_records ? "records" : "table") == 0)
            ok = write_rows(store, sections[i].sql, params,
                            !last_records || last_records == &sections[i], document, &written,
                            error);
    return ok && (written || FAIL(error, "it has no @table or @records section to give as rows"));
}

bool sections_write(Store *store, const Script *script, const Param *params, Document *document,
                    Error *error)
{
    /* A file without sections is one table. */
    char table[] = "table", no_title[] = "";
    const ScriptPart whole = {table, no_title, .sql = script->parts[0].sql};
    bool has_sections = script->part_count > 1;
    const ScriptPart *sections = has_sections ? script->parts + 1 : &whole;
    size_t count = has_sections ? script->part_count - 1 : 1;
    bool ok = !has_sections || store_run(store, script->parts[0].sql, params, error);
    if (!document_is_for_people(document))
        return ok && write_records(store, sections, count, params, document, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = sections_write_one(store, &sections[i], params, document, error);
    return ok;
}
