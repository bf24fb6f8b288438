/* Moves a user's own table, view or index out of the way of one that a new version adds. */
#include "store/internal.h"

#include "base/embedded.h"
#include "base/row_set.h"

/*
 * ALTER TABLE also corrects the views and triggers that use the table. With a writable schema, it
 * passes over those that are broken instead of failing.
 */
static bool run_renaming(Store *store, const char *sql, Error *error)
{
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DEFENSIVE, 0, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 1, NULL);
    bool ok = store_run(store, sql, NULL, error);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_WRITABLE_SCHEMA, 0, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    return ok;
}

bool name_clash_resolve(Store *store, const Error *clash, StringList *notices)
{
    Error error;
    RowSet *found = store_query_all(store, embedded_text("schemas/store/name-clash.sql"),
                                    PARAMS({"message", value_text(clash->message)}), &error);
    if (!found)
        return false;
    Rows *row = &found->rows;
    bool resolved = rows_next(row) && run_renaming(store, rows_get(row, "renaming").text, &error);
    if (resolved)
        string_list_add(notices, rows_get(row, "notice").text);
    rows_close(row, NULL);
    return resolved;
}
