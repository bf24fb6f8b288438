#include "store/samples.h"

#include "base/buffer.h"
#include "base/embedded.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "model/samples.h"
#include "parse/encoding.h"
#include "store/identity.h"
#include "store/internal.h"
#include "store/relations.h"
#include "store/servers.h"
#include "store/settings.h"

/* Whether the source, which may also be `counters` or `steady`, stands for the column. */
static bool stands_for(Slice source, const SampleColumn *column)
{
    bool is_counter = false;
#define COUNTER(counter) is_counter |= strcmp(column->name, #counter) == 0;
#include "model/samples.def"
    if (slice_equals(source, SLICE("counters")))
        return is_counter && strcmp(column->table, "relation_sample") == 0;
    if (slice_equals(source, SLICE("steady")))
        return !is_counter && strcmp(column->source, "tables") == 0;
    return slice_equals(source, slice_of(column->source));
}

/*
 * {tables} stands for the columns that samples.def takes from that query: "oid, relkind, ...".
 * {t.tables} gives them as "t.oid", {+tables} as "oid INTEGER", and {tables|a.@ - b.@} as
 * "a.oid - b.oid". {counters} are a table's COUNTERs, and {steady} is {tables} without those.
 */
static void append_columns(Buffer *sql, Slice pattern)
{
    bool with_types = slice_consume(&pattern, SLICE("+"));
    Slice source = {0};
    slice_split(&pattern, '|', &source);
    if (pattern.length == 0)
        pattern = SLICE("@");
    const char *dot = memchr(source.data, '.', source.length);
    Slice alias = {source.data, dot ? (size_t)(dot + 1 - source.data) : 0};
    const char *table = NULL;
    for (const SampleColumn *column = declared_sample_columns; column->name; column++) {
        if (!stands_for(slice_skip(source, alias.length), column))
            continue;
        /* Tables that share a source have the same columns from it. */
        if (table && strcmp(table, column->table) != 0)
            return;
        buffer_printf(sql, "%s%.*s", table ? "," : "", SLICE_ARGS(alias));
        table = column->table;
        for (size_t i = 0; i < pattern.length; i++)
            buffer_append(sql, pattern.data[i] == '@' ? slice_of(column->name)
                                                      : (Slice){pattern.data + i, 1});
        buffer_printf(sql, " %s", with_types ? column->sql_type : "");
    }
}

bool store_run_with_columns(Store *store, const char *path, const Param *params, Error *error)
{
    Buffer sql = {0};
    Slice rest = slice_of(embedded_text(path));
    for (Slice part; slice_split(&rest, '{', &part);) {
        buffer_append(&sql, part);
        if (slice_split(&rest, '}', &part))
            append_columns(&sql, part);
    }
    bool ok = store_run(store, buffer_string(&sql), params, error);
    buffer_free(&sql);
    return ok;
}

bool store_sample_begin(Store *store, Error *error)
{
    return store_run_with_columns(store, "schemas/store/sample-begin.sql", NULL, error);
}

static bool prepare_insert(Store *store, const char *query, const Rows *rows, sqlite3_stmt **insert,
                           Error *error)
{
    Buffer sql = {0};
    buffer_printf(&sql, "INSERT OR REPLACE INTO temp.incoming_%s", query);
    for (size_t i = 0; i < rows->column_count; i++) {
        char *name = sqlite3_mprintf("\"%w\"", rows->names[i]);
        buffer_printf(&sql, "%c%s", i == 0 ? '(' : ',', name);
        sqlite3_free(name);
    }
    buffer_append_char(&sql, ')');
    bool ok =
        store_prepare_values(store, buffer_string(&sql), rows->column_count, 1, insert, error);
    buffer_free(&sql);
    return ok;
}

static bool insert_row(Store *store, sqlite3_stmt *insert, const Rows *row, const char *encoding,
                       const Notifier *notifier, Error *error)
{
    for (size_t i = 0; i < row->column_count; i++) {
        Value value = row->values[i];
        Buffer name = {0};
        if (value.text && !text_is_utf8(slice_of(value.text))) {
            if (!encoding_append_name(&name, slice_of(value.text), encoding))
                notify(notifier, NOTICE_WARNING,
                       "some names are not UTF-8, and are shown with escapes such as \\xe9. Name "
                       "their encoding with --encoding, such as LATIN1");
            value.text = name.data;
        }
        int status = store_bind(insert, (int)i + 1, value);
        free(name.data);
        if (status != SQLITE_OK)
            return store_fail(store, error);
    }
    return store_step(store, insert, error);
}

/* Unlike store_begin, a savepoint locks only what is written, which here is temporary. */
bool store_sample_add(Store *store, const char *query, Rows *rows, const char *encoding,
                      const Notifier *notifier, Error *error)
{
    sqlite3_stmt *insert = NULL;
    if (!store_run(store, "SAVEPOINT incoming", NULL, error))
        return false;
    bool ok = prepare_insert(store, query, rows, &insert, error);
    while (ok && rows_next(rows))
        ok = insert_row(store, insert, rows, encoding, notifier, error);
    sqlite3_finalize(insert);
    return store_run(store, "RELEASE incoming", NULL, ok ? error : &(Error){0}) && ok;
}

bool store_sample_unread(Store *store, int64_t datid, const char *cause, const char *message,
                         Error *error)
{
    return store_run(
        store,
        "UPDATE incoming_databases SET (unread_cause, unread_error) = (:cause, :message)"
        " WHERE datid = :datid",
        PARAMS({"datid", value_integer(datid)}, {"cause", value_text(cause)},
               {"message", value_text(message)}),
        error);
}

bool store_sample_wanted_layouts(Store *store, int64_t datid, int most, StringList *batches,
                                 Error *error)
{
    Rows *rows;
    if (!store_query(store, embedded_text("schemas/store/sample-layouts.sql"),
                     PARAMS(PARAM("datid", datid), PARAM("first_user_oid", FIRST_USER_OID),
                            {"most", value_integer(most > 0 ? most : -1)}),
                     &rows, error))
        return false;
    while (rows_next(rows))
        string_list_add(batches, rows->values[0].text);
    return rows_close(rows, error);
}

/* Fills incoming_id. For speed, SQL alone does those whose names leave no doubt. */
static bool identify_tables(Store *store, Error *error)
{
    Rows *rows;
    if (!store_query(store, embedded_text("schemas/store/sample-ids.sql"), NULL, &rows, error))
        return false;
    Relations *relations = relations_new(store);
    sqlite3_stmt *insert = NULL;
    bool ok = store_prepare_insert(store, "incoming_id", 4, 1, &insert, error);
    while (ok && rows_next(rows)) {
        const Value *row = rows->values;
        TableName table = {.database = row[0].text, .schema = row[2].text, .table = row[3].text};
        int64_t id;
        ok = relations_id_of_table(relations, table, false, &id, error) &&
             store_step_with(store, insert, (Value[]){row[0], row[1], value_integer(id), row[4]}, 4,
                             error);
    }
    sqlite3_finalize(insert);
    relations_free(relations);
    return rows_close(rows, ok ? error : NULL) && ok;
}

bool store_sample_end(Store *store, SampleEnd end, Error *error)
{
    if (!store_begin(store, error))
        return false;
    int64_t server_id = 0;
    bool ok =
        store_server_id(store, end.server, &server_id, error) &&
        store_claim_server(store, server_id, end.settings->system_identifier, true, error) &&
        (end.is_standby || store_reading(store, server_id, end.settings, error)) &&
        identify_tables(store, error) &&
        store_run_with_columns(
            store, "schemas/store/sample.sql",
            PARAMS({"server", value_integer(server_id)}, {"now", value_integer(timestamp_now_us())},
                   {"read_us", value_integer(end.settings->live_read_us)},
                   {"interval_s", end.interval_s}, {"host", value_text(end.host)}),
            error);
    return store_end(store, ok, error) && store_sample_begin(store, error);
}
