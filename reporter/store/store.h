/* The results file. */
#pragma once

#include "base/rows.h"

typedef struct Store Store;

typedef enum StoreMode {
    STORE_READ,   /* it must exist, and may be read-only */
    STORE_UPDATE, /* it must exist */
    STORE_CREATE,
} StoreMode;

/*
 * Refuses, untouched, a file that is not ours or is newer than the program. For reading, what an
 * interrupted command left stale is refreshed first, in a private copy if the file is read-only.
 */
bool store_open(const char *path, StoreMode mode, Store **store, Error *error);

/* Rolls back an open transaction. Close all rows first. */
void store_close(Store *store);

const char *store_path(const Store *store);

/* Values for :name in SQL, ended by a NULL name. A :name that has none is NULL. */
typedef struct Param {
    const char *name; /* without the colon */
    Value value;
} Param;

#define PARAMS(...) ((const Param[]){__VA_ARGS__, {0}})

/* Runs every statement of `sql`. `params` may be NULL. */
bool store_run(Store *store, const char *sql, const Param *params, Error *error);

/* Runs all statements but the last, whose rows it returns. A column named `params` is JSON. */
bool store_query(Store *store, const char *sql, const Param *params, Rows **rows, Error *error);

/* The number in the first column of the first row; NULL_VALUE if there is none. */
bool store_query_number(Store *store, const char *sql, const Param *params, Value *number,
                        Error *error);

/* Waits for other writers. Transactions nest. */
bool store_begin(Store *store, Error *error);

/* Commits if `ok`, else rolls back and leaves `error` as it is. True if it committed. */
bool store_end(Store *store, bool ok, Error *error);

/* Brings the cached settings, metrics and timeline of every stale server up to date. */
bool store_refresh(Store *store, Error *error);
