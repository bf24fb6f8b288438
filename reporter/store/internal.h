/* For the files of store/ alone. */
#pragma once

#include <sqlite3.h>

#include "store/store.h"

struct Store {
    sqlite3 *db; /* without a mutex: one thread at a time */
    char *path;
    int transaction_depth;
};

/* Describes SQLite's last error, with its remedy. Returns false. */
bool store_fail(Store *store, Error *error);

bool store_prepare(Store *store, const char *sql, sqlite3_stmt **statement, Error *error);

/* Steps a statement that gives no rows, and resets it for the next use. */
bool store_step(Store *store, sqlite3_stmt *statement, Error *error);

/* Copies text. Returns SQLite's status. */
int store_bind(sqlite3_stmt *statement, int index, Value value);

typedef enum SchemaState {
    SCHEMA_EMPTY,
    SCHEMA_OUTDATED,
    SCHEMA_CURRENT,
} SchemaState;

/* Fails for a file that is not ours or is newer than the program. */
bool schema_inspect(Store *store, SchemaState *state, Error *error);

/* Creates or migrates the tables, and recreates the views. */
bool schema_upgrade(Store *store, Error *error);

/* Adds the SQL functions that queries, but never stored views, may call. */
bool functions_register(Store *store, Error *error);
