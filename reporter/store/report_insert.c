#include "store/report_insert.h"

#include "base/buffer.h"
#include "store/dedup.h"
#include "store/internal.h"

#define OTHER_COLUMNS                                                                              \
    "server_id, source_id, relation_id, operation, automatic, logged_us, logged_digits, pid, "     \
    "major_min, major_max, identity, loose_key, indexes, unknown_lines"

enum {
    OTHER_NUMBERS = 12,
    OTHER_TEXTS = 2,
    GROUP_ROWS = 16
};

/* An INSERT of so many rows. */
typedef struct Statement {
    size_t row_count;
    sqlite3_stmt *prepared;
    /* What each parameter holds. Most stay as they are from one row to the next. */
    int64_t bound[GROUP_ROWS * (FIELD_COUNT + OTHER_NUMBERS + OTHER_TEXTS)];
} Statement;

struct ReportInsert {
    Store *store;
    LIST(ReportRow) rows;
    /* A log has the figures of one version, so the statements leave out those never met. */
    Field used[FIELD_COUNT], unused[FIELD_COUNT];
    size_t used_count, unused_count;
    Statement group, single;
    sqlite3_stmt *rename;
};

ReportInsert *report_insert_new(Store *store)
{
    ReportInsert *insert = xcalloc(1, sizeof *insert);
    insert->store = store;
    insert->group.row_count = GROUP_ROWS;
    insert->single.row_count = 1;
    for (; insert->unused_count < FIELD_COUNT; insert->unused_count++)
        insert->unused[insert->unused_count] = (Field)insert->unused_count;
    return insert;
}

static void drop_statements(ReportInsert *insert)
{
    sqlite3_finalize(insert->group.prepared);
    sqlite3_finalize(insert->single.prepared);
    insert->group.prepared = insert->single.prepared = NULL;
}

void report_insert_free(ReportInsert *insert)
{
    if (!insert)
        return;
    drop_statements(insert);
    sqlite3_finalize(insert->rename);
    free(insert->rows.items);
    free(insert);
}

void report_insert_add(ReportInsert *insert, ReportRow row)
{
    LIST_ADD(insert->rows) = row;
    for (size_t i = insert->unused_count; i-- > 0;)
        if (row.report->figures[insert->unused[i]] != UNKNOWN) {
            insert->used[insert->used_count++] = insert->unused[i];
            insert->unused[i] = insert->unused[--insert->unused_count];
            drop_statements(insert);
        }
}

/* OR FAIL spares SQLite a journal for the statement; a failure ends the transaction anyway. */
static bool prepare(ReportInsert *insert, Statement *statement, Error *error)
{
    Buffer sql = {0};
    buffer_append_string(&sql, "INSERT OR FAIL INTO report (");
    for (size_t i = 0; i < insert->used_count; i++)
        buffer_printf(&sql, "%s, ", field_info[insert->used[i]].column);
    buffer_append_string(&sql, OTHER_COLUMNS ")");
    size_t width = insert->used_count + OTHER_NUMBERS + OTHER_TEXTS;
    for (size_t i = 0; i < COUNT_OF(statement->bound); i++)
        statement->bound[i] = UNKNOWN;
    bool ok = store_prepare_values(insert->store, buffer_string(&sql), width, statement->row_count,
                                   &statement->prepared, error);
    buffer_free(&sql);
    return ok;
}

/* Both count the parameters from 0. */
static inline void bind_number(Statement *statement, int index, int64_t number, FieldKind kind)
{
    if (statement->bound[index] == number)
        return;
    statement->bound[index] = number;
    if (number == UNKNOWN)
        sqlite3_bind_null(statement->prepared, index + 1);
    else if (kind == KIND_DECIMAL)
        sqlite3_bind_double(statement->prepared, index + 1, (double)number / DECIMAL_SCALE);
    else
        sqlite3_bind_int64(statement->prepared, index + 1, number);
}

static void bind_text(Statement *statement, int index, Slice text)
{
    if (text.length == 0) {
        bind_number(statement, index, UNKNOWN, KIND_COUNT);
        return;
    }
    statement->bound[index] = 0;
    sqlite3_bind_text(statement->prepared, index + 1, text.data, (int)text.length, SQLITE_STATIC);
}

/* Returns the next parameter. */
static int bind_row(const ReportInsert *insert, Statement *statement, int index,
                    const ReportRow *row)
{
    const Report *report = row->report;
    const Origin *origin = &report->origin;
    bool timed = origin->logged.basis != LOG_TIME_UNKNOWN;
    const int64_t others[OTHER_NUMBERS] = {
        row->server_id,
        row->source_id,
        row->relation_id,
        report->operation,
        report->automatic,
        timed ? origin->logged.us : UNKNOWN,
        timed ? origin->logged.digits : UNKNOWN,
        origin->pid,
        report->majors.min,
        report->majors.max,
        (int64_t)origin->identity,
        dedup_loose_key(origin),
    };
    for (size_t i = 0; i < insert->used_count; i++) {
        Field field = insert->used[i];
        bind_number(statement, index++, report->figures[field], field_info[field].kind);
    }
    for (size_t i = 0; i < OTHER_NUMBERS; i++)
        bind_number(statement, index++, others[i], KIND_COUNT);
    bind_text(statement, index++, report->indexes);
    bind_text(statement, index++, report->unknown_lines);
    return index;
}

bool report_insert_flush(ReportInsert *insert, Error *error)
{
    size_t count = insert->rows.count;
    insert->rows.count = 0;
    for (size_t done = 0; done < count;) {
        Statement *statement = count - done >= GROUP_ROWS ? &insert->group : &insert->single;
        if (!statement->prepared && !prepare(insert, statement, error))
            return false;
        int index = 0;
        for (size_t i = 0; i < statement->row_count; i++)
            index = bind_row(insert, statement, index, &insert->rows.items[done++]);
        if (!store_step(insert->store, statement->prepared, error))
            return false;
    }
    return true;
}

bool report_insert_rename(ReportInsert *insert, int64_t id, ReportRow row, Error *error)
{
    Store *store = insert->store;
    if (!insert->rename &&
        !store_prepare(
            store,
            "UPDATE report SET relation_id = ?1, indexes = coalesce(nullif(?2, ''), indexes)"
            " WHERE id = ?3 AND (relation_id <> ?1 OR (automatic AND indexes <> nullif(?2, '')))",
            &insert->rename, error))
        return false;
    Slice indexes = row.report->indexes;
    sqlite3_bind_int64(insert->rename, 1, row.relation_id);
    sqlite3_bind_text(insert->rename, 2, indexes.data, (int)indexes.length, SQLITE_STATIC);
    sqlite3_bind_int64(insert->rename, 3, id);
    if (!store_step(store, insert->rename, error))
        return false;
    /* The table may have options of its own. */
    changes_of_server(&store->changes, row.server_id)->everything |= sqlite3_changes(store->db) > 0;
    return true;
}
