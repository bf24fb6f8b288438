/* The results file. docs/views.md describes it for users. */
#pragma once

#include "base/columns.h"
#include "base/notice.h"
#include "base/row_set.h"

typedef struct Store Store;

/* All but STORE_CREATE need a file that exists. */
typedef enum StoreMode {
    /*
     * Sees the file as it was when opened, and can never change it: whatever SQL writes is rolled
     * back at the end. A file that needs an upgrade is read through a temporary copy.
     */
    STORE_READ,
    STORE_UPDATE,
    STORE_CREATE,
    STORE_REBUILD, /* as STORE_UPDATE, and makes the views and caches anew */
} StoreMode;

/*
 * Refuses, untouched, a file that is not ours or is newer than the program. The notifier, which may
 * be NULL, is told of long waits for a lock for as long as the store is open.
 */
bool store_open(const char *path, StoreMode mode, const Notifier *notifier, Store **store,
                Error *error);

/* Likewise, but it waits only so long for each lock, and not ten minutes. */
bool store_open_impatiently(const char *path, StoreMode mode, double longest_wait_s,
                            const Notifier *notifier, Store **store, Error *error);

/*
 * From now on, readers and this writer do not wait for each other. That is so anyway from the first
 * transaction on, unless this store has made the file. Fails if the file cannot be locked in time.
 */
bool store_share(Store *store, Error *error);

bool store_failed_as_locked(const Error *error);

/* An empty store in a temporary file, of which nothing is left after store_close. */
bool store_open_temporary(const Notifier *notifier, Store **store, Error *error);

/* From now on, the store is as if it had been opened with STORE_READ. */
bool store_turn_to_reading(Store *store, Error *error);

/* Rolls back an open transaction. Close all rows first. */
void store_close(Store *store);

/* Shrinks the file by its unused pages, if it has any. Call it outside a transaction. */
bool store_compact(Store *store, Error *error);

const char *store_path(const Store *store);

/* Whether `path` is that results file, or one that SQLite keeps beside it while it is in use. */
bool store_owns_file(const char *results_path, const char *path);

/* Values for :name in SQL, ended by a NULL name. A :name that has none is NULL. */
typedef struct Param {
    const char *name; /* without the colon */
    Value value;
} Param;

// clang-format off
/* A Param of a text or a number. NULL and NaN are unknown. */
#define PARAM(name, x)                                                                             \
    {name, _Generic((x), const char *: value_text, char *: value_text, int64_t: value_integer,     \
                    Value: value_itself, default: value_real)(x)}
// clang-format on

#define PARAMS(...) ((const Param[]){__VA_ARGS__, {0}})

/* Runs every statement of `sql`. `params` may be NULL. */
bool store_run(Store *store, const char *sql, const Param *params, Error *error);

/*
 * Runs all statements but the last, whose rows it returns. A column is VALUE_JSON if it is
 * trial.params, or comes as it is from a temporary table that declares it JSON.
 */
bool store_query(Store *store, const char *sql, const Param *params, Rows **rows, Error *error);

/* All those rows, held in memory. NULL on failure. */
RowSet *store_query_all(Store *store, const char *sql, const Param *params, Error *error);

/* Reads them into a LIST of structs that the arena owns, as columns_read does. */
#define STORE_READ_LIST(store, sql, params, columns, arena, list, error)                           \
    store_read_structs(store, sql, params, columns, arena, sizeof *(list).items,                   \
                       (void **)&(list).items, &(list).count, error)
bool store_read_structs(Store *store, const char *sql, const Param *params, const Column *columns,
                        Arena *arena, size_t struct_size, void **items, size_t *count,
                        Error *error);

/* The number in the first column of the first row; NULL_VALUE if there is none. */
bool store_query_number(Store *store, const char *sql, const Param *params, Value *number,
                        Error *error);

/* As store_query, for one statement that runs often: a constant, which is prepared only once. */
bool store_query_often(Store *store, const char *sql, const Param *params, Rows **rows,
                       Error *error);

/* Likewise, adds a row. Every call for one table must name the same columns in the same order. */
bool store_insert(Store *store, const char *table, const Param *row, Error *error);

/*
 * Objects that last as long as the store's present scope, each known by the function that frees it.
 */
void store_attach(Store *store, void *object, void (*release)(void *object));
void *store_attachment(const Store *store, void (*release)(void *object));

/* Waits for other writers. Transactions nest. */
bool store_begin(Store *store, Error *error);

/*
 * Commits if `ok`, else rolls back and leaves `error` as it is. True if it committed. The outermost
 * commit refreshes first, so no reader ever sees facts without their figures.
 */
bool store_end(Store *store, bool ok, Error *error);

/* Brings the cached figures up to date, for a transaction that must read them before it ends. */
bool store_refresh(Store *store, Error *error);
