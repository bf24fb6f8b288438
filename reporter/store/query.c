/* Statements, and their results as Rows. */
#include "store/internal.h"

#include "base/buffer.h"

typedef struct QueryRows {
    Rows rows;
    Store *store;
    sqlite3_stmt *statement;
    int (*finish)(sqlite3_stmt *statement);
    char **names;
    bool *is_json;
    Value *values;
    bool finished;
} QueryRows;

bool store_prepare(Store *store, const char *sql, sqlite3_stmt **statement, Error *error)
{
    return sqlite3_prepare_v2(store->db, sql, -1, statement, NULL) == SQLITE_OK ||
           store_fail(store, error);
}

bool store_step(Store *store, sqlite3_stmt *statement, Error *error)
{
    int status = SQLITE_ROW;
    while (status == SQLITE_ROW)
        status = sqlite3_step(statement);
    bool ok = status == SQLITE_DONE || store_fail(store, error);
    sqlite3_reset(statement);
    return ok;
}

int store_bind(sqlite3_stmt *statement, int index, Value value)
{
    if (value.text)
        return sqlite3_bind_text(statement, index, value.text, -1, SQLITE_TRANSIENT);
    if (value.type == VALUE_INTEGER)
        return sqlite3_bind_int64(statement, index, value.integer);
    if (value.type == VALUE_REAL)
        return sqlite3_bind_double(statement, index, value.real);
    return sqlite3_bind_null(statement, index);
}

bool store_step_with(Store *store, sqlite3_stmt *statement, const Value *values, size_t count,
                     Error *error)
{
    for (size_t i = 0; i < count; i++)
        if (store_bind(statement, (int)i + 1, values[i]) != SQLITE_OK)
            return store_fail(store, error);
    return store_step(store, statement, error);
}

int64_t store_integer_or(sqlite3_stmt *statement, int column, int64_t if_null)
{
    return sqlite3_column_type(statement, column) == SQLITE_NULL
               ? if_null
               : sqlite3_column_int64(statement, column);
}

bool store_prepare_values(Store *store, const char *insert, size_t column_count, size_t row_count,
                          sqlite3_stmt **statement, Error *error)
{
    Buffer sql = {0};
    buffer_printf(&sql, "%s VALUES (?", insert);
    for (size_t i = 1; i < row_count * column_count; i++)
        buffer_append_string(&sql, i % column_count == 0 ? "),(?" : ",?");
    buffer_append_char(&sql, ')');
    bool ok = store_prepare(store, buffer_string(&sql), statement, error);
    buffer_free(&sql);
    return ok;
}

bool store_prepare_insert(Store *store, const char *table, size_t column_count, size_t row_count,
                          sqlite3_stmt **statement, Error *error)
{
    char *insert = xasprintf("INSERT OR REPLACE INTO %s", table);
    bool ok = store_prepare_values(store, insert, column_count, row_count, statement, error);
    free(insert);
    return ok;
}

bool store_bind_params(Store *store, sqlite3_stmt *statement, const Param *params, Error *error)
{
    for (int index = sqlite3_bind_parameter_count(statement); index > 0; index--) {
        const char *name = sqlite3_bind_parameter_name(statement, index);
        for (const Param *param = params; name && param && param->name; param++)
            if (strcmp(param->name, name + 1) == 0 &&
                store_bind(statement, index, param->value) != SQLITE_OK)
                return store_fail(store, error);
    }
    return true;
}

static bool holds_statement(const char *sql)
{
    for (;;) {
        sql += strspn(sql, " \t\r\n;");
        if (strncmp(sql, "--", 2) != 0)
            return *sql != '\0';
        sql += strcspn(sql, "\n");
    }
}

/* Leaves the last statement prepared and bound, or NULL if there is none. */
static bool run_all_but_last(Store *store, const char *sql, const Param *params,
                             sqlite3_stmt **last, Error *error)
{
    for (;;) {
        if (sqlite3_prepare_v2(store->db, sql, -1, last, &sql) != SQLITE_OK)
            return store_fail(store, error);
        bool ok = !*last || store_bind_params(store, *last, params, error);
        if (ok && !holds_statement(sql))
            return true;
        ok = ok && (!*last || store_step(store, *last, error));
        sqlite3_finalize(*last);
        *last = NULL;
        if (!ok)
            return false;
    }
}

bool store_run(Store *store, const char *sql, const Param *params, Error *error)
{
    sqlite3_stmt *last = NULL;
    bool ok = run_all_but_last(store, sql, params, &last, error) &&
              (!last || store_step(store, last, error));
    sqlite3_finalize(last);
    return ok;
}

/*
 * Goes by where a column comes from, since a user's may have any name: trial.params, or a column of
 * a temporary table that is declared JSON. Under another name, either is plain text.
 */
static bool holds_json(sqlite3_stmt *statement, int column)
{
    const char *name = sqlite3_column_origin_name(statement, column);
    if (!same_text(name, sqlite3_column_name(statement, column)))
        return false;
    if (same_text(sqlite3_column_database_name(statement, column), "temp"))
        return same_text(sqlite3_column_decltype(statement, column), "JSON");
    return same_text(name, "params") &&
           same_text(sqlite3_column_table_name(statement, column), "trial");
}

static Value column_value(sqlite3_stmt *statement, int column, bool is_json)
{
    sqlite3_value *value = sqlite3_column_value(statement, column);
    switch (sqlite3_value_type(value)) {
    case SQLITE_NULL:
        return NULL_VALUE;
    case SQLITE_INTEGER:
        return value_integer(sqlite3_value_int64(value));
    case SQLITE_FLOAT:
        return value_real(sqlite3_value_double(value));
    default: {
        const char *text = (const char *)sqlite3_value_text(value);
        return is_json ? value_json(text) : value_text(text);
    }
    }
}

static bool advance(Rows *rows)
{
    QueryRows *query = (QueryRows *)rows;
    /* A step past the end would start the statement over. */
    int status = query->finished ? SQLITE_DONE : sqlite3_step(query->statement);
    query->finished = status != SQLITE_ROW;
    if (query->finished) {
        rows->failed = status != SQLITE_DONE;
        return rows->failed && store_fail(query->store, &rows->error);
    }
    for (size_t i = 0; i < rows->column_count; i++)
        query->values[i] = column_value(query->statement, (int)i, query->is_json[i]);
    return true;
}

static void release(Rows *rows)
{
    QueryRows *query = (QueryRows *)rows;
    query->finish(query->statement);
    for (size_t i = 0; i < rows->column_count; i++)
        free(query->names[i]);
    free(query->names);
    free(query->is_json);
    free(query->values);
    free(query);
}

Rows *store_rows(Store *store, sqlite3_stmt *statement, int (*finish)(sqlite3_stmt *))
{
    size_t count = (size_t)sqlite3_column_count(statement);
    QueryRows *query = xcalloc(1, sizeof *query);
    query->store = store;
    query->statement = statement;
    query->finish = finish;
    query->names = xcalloc(count, sizeof *query->names);
    query->values = xcalloc(count, sizeof *query->values);
    query->is_json = xcalloc(count, sizeof *query->is_json);
    for (size_t i = 0; i < count; i++) {
        query->names[i] = xstrdup(sqlite3_column_name(statement, (int)i));
        query->is_json[i] = holds_json(statement, (int)i);
    }
    query->rows.column_count = count;
    query->rows.names = (const char *const *)query->names;
    query->rows.values = query->values;
    query->rows.advance = advance;
    query->rows.release = release;
    return &query->rows;
}

bool store_query(Store *store, const char *sql, const Param *params, Rows **rows, Error *error)
{
    *rows = NULL;
    sqlite3_stmt *statement = NULL;
    if (!run_all_but_last(store, sql, params, &statement, error))
        return false;
    if (sqlite3_column_count(statement) == 0) {
        sqlite3_finalize(statement);
        return FAIL(error, "the query does not end in a SELECT");
    }
    *rows = store_rows(store, statement, sqlite3_finalize);
    return true;
}

RowSet *store_query_all(Store *store, const char *sql, const Param *params, Error *error)
{
    Rows *rows;
    return store_query(store, sql, params, &rows, error) ? row_set_take(rows, error) : NULL;
}

bool store_query_number(Store *store, const char *sql, const Param *params, Value *number,
                        Error *error)
{
    Rows *rows;
    *number = NULL_VALUE;
    if (!store_query(store, sql, params, &rows, error))
        return false;
    if (rows_next(rows) && value_is_number(rows->values[0]))
        *number = rows->values[0];
    return rows_close(rows, error);
}

bool store_read_structs(Store *store, const char *sql, const Param *params, const Column *columns,
                        Arena *arena, size_t struct_size, void **items, size_t *count, Error *error)
{
    Rows *rows;
    return store_query(store, sql, params, &rows, error) &&
           columns_read(rows, COLUMN_GROUPS({columns, 0}), struct_size, arena, items, count, error);
}
