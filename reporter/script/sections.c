#include "script/sections.h"

#include "base/row_set.h"
#include "store/scope.h"

#define MARK "-- @"

/* A longer result is not held in memory, and keeps all its columns. */
enum {
    HELD_ROWS = 5000
};

typedef struct Section {
    char *kind, *title, *sql;
} Section;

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
        !scope_query(store, sql, params, &shown->query, error))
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

static Slice take_until_mark(Slice *script)
{
    const char *next = strstr(script->data, "\n" MARK);
    Slice part = {script->data, next ? (size_t)(next + 1 - script->data) : script->length};
    *script = slice_skip(*script, part.length);
    return part;
}

static void section_free(Section *section)
{
    free(section->kind);
    free(section->title);
    free(section->sql);
    *section = (Section){0};
}

/* Replaces `section` with the next one of `script`, which starts at a mark or is empty. */
static bool section_next(Slice *script, Section *section)
{
    section_free(section);
    if (!slice_consume(script, SLICE(MARK)))
        return false;
    Slice sql = take_until_mark(script);
    Slice title = SLICE("");
    Slice kind = SLICE("");
    slice_split(&sql, '\n', &title);
    title = slice_trim(title);
    slice_split(&title, ' ', &kind);
    *section = (Section){xstrndup(kind.data, kind.length), xstrndup(title.data, title.length),
                         xstrndup(sql.data, sql.length)};
    return true;
}

static void write_prose(Document *document, Rows *rows)
{
    while (rows_next(rows))
        for (size_t i = 0; i < rows->column_count; i++)
            if (rows->values[i].text)
                document_paragraph(document, rows->values[i].text);
}

static bool write_section(Store *store, const Section *section, const Param *params,
                          Document *document, Error *error)
{
    bool prose = strcmp(section->kind, "prose") == 0;
    if (strcmp(section->kind, "records") == 0)
        return true;
    if (!prose && strcmp(section->kind, "table") != 0) {
        error_set(error, "unknown section \"" MARK "%s\"", section->kind);
        error_hint(error, "A section is @prose, @table or @records.");
        return false;
    }
    Shown shown;
    if (!shown_open(&shown, store, section->sql, params, true, error))
        return false;
    if (shown.held->count > 0 && shown.rows.column_count > 0) {
        if (section->title[0] != '\0')
            document_heading(document, section->title);
        if (prose)
            write_prose(document, &shown.rows);
        else
            document_table(document, &shown.rows);
    }
    return shown_close(&shown, error);
}

static bool write_records(Store *store, Slice script, const Param *params, Document *document,
                          Error *error)
{
    const char *wanted = strstr(script.data, MARK "records") ? "records" : "table";
    Section section = {0};
    bool ok = true;
    bool written = false;
    while (ok && !written && section_next(&script, &section)) {
        Shown shown;
        if (strcmp(section.kind, wanted) != 0)
            continue;
        ok = shown_open(&shown, store, section.sql, params, false, error);
        if (!ok)
            break;
        written = shown.held->count > 0 || !strstr(script.data, MARK "records");
        if (written)
            table_write(document->out, &shown.rows,
                        (TableStyle){.format = document->format, .limit = document->limit});
        ok = shown_close(&shown, error);
    }
    section_free(&section);
    return ok && (written || FAIL(error, "it has no @table or @records section to give as rows"));
}

bool sections_write(Store *store, const char *script, const Param *params, Document *document,
                    Error *error)
{
    /* A file without marks is one table. */
    bool marked = slice_starts_with(slice_of(script), SLICE(MARK)) || strstr(script, "\n" MARK);
    char *whole = xasprintf("\n%s%s", marked ? "" : MARK "table\n", script);
    Slice rest = slice_of(whole);
    Slice before = take_until_mark(&rest);
    char *preamble = xstrndup(before.data, before.length);
    bool ok = scope_prepare(store, preamble, error) && store_run(store, preamble, params, error);
    if (document_is_for_people(document)) {
        Section section = {0};
        while (ok && section_next(&rest, &section))
            ok = write_section(store, &section, params, document, error);
        section_free(&section);
    } else {
        ok = ok && write_records(store, rest, params, document, error);
    }
    free(preamble);
    free(whole);
    return ok;
}
