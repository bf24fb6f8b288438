/*
 * The rows are offered as a virtual table to one INSERT ... SELECT. That is faster than binding
 * them to VALUES, where each figure is stored twice, and the statement fits any number of rows.
 */
#include "store/report_insert.h"

#include "base/buffer.h"
#include "store/internal.h"
#include "store/repeats.h"

#define MODULE "pending_report"

/* The columns after the figures. */
typedef enum Column {
    COLUMN_SERVER = FIELD_COUNT,
    COLUMN_SOURCE,
    COLUMN_RELATION,
    COLUMN_OPERATION,
    COLUMN_AUTOMATIC,
    COLUMN_LOGGED,
    COLUMN_DIGITS,
    COLUMN_PID,
    COLUMN_MAJOR_MIN,
    COLUMN_MAJOR_MAX,
    COLUMN_IDENTITY,
    COLUMN_LOOSE_KEY,
    COLUMN_INDEXES,
    COLUMN_UNKNOWN_LINES,
} Column;

#define OTHER_COLUMNS                                                                              \
    "server_id, source_id, relation_id, operation, automatic, logged_us, logged_digits, pid, "     \
    "major_min, major_max, identity, loose_key, indexes, unknown_lines"

struct ReportInsert {
    Store *store;
    ReportRow *rows;
    size_t count, capacity;
    /* A log has the figures of one version, so the statement leaves out those never met. */
    bool used[FIELD_COUNT];
    bool used_changed;
    sqlite3_stmt *statement;
};

typedef struct Table {
    sqlite3_vtab base;
    const ReportInsert *insert;
} Table;

typedef struct Cursor {
    sqlite3_vtab_cursor base;
    const ReportRow *row, *end;
} Cursor;

/* NULL stands for all of them. */
static char *list_columns(const bool *used)
{
    Buffer list = {0};
    for (size_t field = 0; field < FIELD_COUNT; field++)
        if (!used || used[field])
            buffer_printf(&list, "%s, ", field_info[field].column);
    buffer_append_string(&list, OTHER_COLUMNS);
    return buffer_take(&list);
}

static int connect_table(sqlite3 *db, void *insert, int argc, const char *const *argv,
                         sqlite3_vtab **opened, char **problem)
{
    (void)argc, (void)argv, (void)problem;
    char *columns = list_columns(NULL), *sql = xasprintf("CREATE TABLE x (%s)", columns);
    int status = sqlite3_declare_vtab(db, sql);
    free(sql);
    free(columns);
    if (status != SQLITE_OK)
        return status;
    Table *table = xmalloc(sizeof *table);
    *table = (Table){.insert = insert};
    *opened = &table->base;
    return SQLITE_OK;
}

static int disconnect_table(sqlite3_vtab *table)
{
    free(table);
    return SQLITE_OK;
}

static int plan_scan(sqlite3_vtab *table, sqlite3_index_info *plan)
{
    (void)table, (void)plan;
    return SQLITE_OK;
}

static int open_cursor(sqlite3_vtab *table, sqlite3_vtab_cursor **cursor)
{
    (void)table;
    *cursor = xcalloc(1, sizeof(Cursor));
    return SQLITE_OK;
}

static int close_cursor(sqlite3_vtab_cursor *cursor)
{
    free(cursor);
    return SQLITE_OK;
}

static int start_scan(sqlite3_vtab_cursor *base, int plan, const char *name, int argc,
                      sqlite3_value **argv)
{
    (void)plan, (void)name, (void)argc, (void)argv;
    Cursor *cursor = (Cursor *)base;
    const ReportInsert *insert = ((Table *)base->pVtab)->insert;
    cursor->row = insert->rows;
    cursor->end = insert->rows + insert->count;
    return SQLITE_OK;
}

static int next_row(sqlite3_vtab_cursor *cursor)
{
    ((Cursor *)cursor)->row++;
    return SQLITE_OK;
}

static int at_end(sqlite3_vtab_cursor *cursor)
{
    return ((Cursor *)cursor)->row == ((Cursor *)cursor)->end;
}

static int64_t number_in(const ReportRow *row, Column column)
{
    const Report *report = row->report;
    bool timed = report->origin.logged.basis != MOMENT_UNKNOWN;
    switch (column) {
    case COLUMN_SERVER:
        return row->server_id;
    case COLUMN_SOURCE:
        return row->source_id;
    case COLUMN_RELATION:
        return row->relation_id;
    case COLUMN_OPERATION:
        return report->operation;
    case COLUMN_AUTOMATIC:
        return report->automatic;
    case COLUMN_LOGGED:
        return timed ? report->origin.logged.us : UNKNOWN;
    case COLUMN_DIGITS:
        return timed ? report->origin.logged.digits : UNKNOWN;
    case COLUMN_PID:
        return report->origin.pid;
    case COLUMN_MAJOR_MIN:
        return report->majors.min;
    case COLUMN_MAJOR_MAX:
        return report->majors.max;
    case COLUMN_IDENTITY:
        return (int64_t)report->origin.identity;
    default:
        return repeats_loose_key(&report->origin);
    }
}

/* A result that is not set is NULL. */
static int give_column(sqlite3_vtab_cursor *cursor, sqlite3_context *result, int column)
{
    const ReportRow *row = ((Cursor *)cursor)->row;
    if (column >= COLUMN_INDEXES) {
        Slice text = column == COLUMN_INDEXES ? row->report->indexes : row->report->unknown_lines;
        if (text.length > 0)
            sqlite3_result_text(result, text.data, (int)text.length, SQLITE_STATIC);
        return SQLITE_OK;
    }
    bool figure = column < FIELD_COUNT;
    int64_t number = figure ? row->report->figures[column] : number_in(row, (Column)column);
    if (number == UNKNOWN)
        return SQLITE_OK;
    if (figure && field_info[column].kind == KIND_DECIMAL)
        sqlite3_result_double(result, (double)number / DECIMAL_SCALE);
    else
        sqlite3_result_int64(result, number);
    return SQLITE_OK;
}

static const sqlite3_module module = {
    .xConnect = connect_table,
    .xDisconnect = disconnect_table,
    .xBestIndex = plan_scan,
    .xOpen = open_cursor,
    .xClose = close_cursor,
    .xFilter = start_scan,
    .xNext = next_row,
    .xEof = at_end,
    .xColumn = give_column,
};

ReportInsert *report_insert_new(Store *store)
{
    ReportInsert *insert = xmalloc(sizeof *insert);
    *insert = (ReportInsert){.store = store, .used_changed = true};
    if (sqlite3_create_module(store->db, MODULE, &module, insert) != SQLITE_OK)
        memory_exhausted();
    return insert;
}

void report_insert_free(ReportInsert *insert)
{
    if (!insert)
        return;
    sqlite3_finalize(insert->statement);
    sqlite3_create_module(insert->store->db, MODULE, NULL, NULL);
    free(insert->rows);
    free(insert);
}

void report_insert_add(ReportInsert *insert, ReportRow row)
{
    insert->rows = xgrow(insert->rows, &insert->capacity, insert->count + 1, sizeof row);
    insert->rows[insert->count++] = row;
    bool any_new = false;
    for (size_t field = 0; field < FIELD_COUNT; field++)
        any_new |= !insert->used[field] & (row.report->figures[field] != UNKNOWN);
    for (size_t field = 0; any_new && field < FIELD_COUNT; field++)
        insert->used[field] |= row.report->figures[field] != UNKNOWN;
    insert->used_changed |= any_new;
}

/* OR FAIL spares SQLite a journal for the statement; a failure ends the transaction anyway. */
static bool prepare(ReportInsert *insert, Error *error)
{
    sqlite3_finalize(insert->statement);
    char *columns = list_columns(insert->used);
    char *sql =
        xasprintf("INSERT OR FAIL INTO report (%s) SELECT %s FROM " MODULE, columns, columns);
    insert->used_changed = !store_prepare(insert->store, sql, &insert->statement, error);
    free(sql);
    free(columns);
    return !insert->used_changed;
}

bool report_insert_flush(ReportInsert *insert, Error *error)
{
    bool ok = insert->count == 0 || ((!insert->used_changed || prepare(insert, error)) &&
                                     store_step(insert->store, insert->statement, error));
    insert->count = 0;
    return ok;
}
