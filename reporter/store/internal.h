/* For the files of store/ alone. */
#pragma once

#include <sqlite3.h>

#include "base/string_list.h"
#include "store/refresh/changes.h"
#include "store/store.h"

typedef struct KeptStatement {
    const char *key;
    sqlite3_stmt *statement;
} KeptStatement;

typedef struct Attachment {
    void *object;
    void (*release)(void *object);
} Attachment;

struct Store {
    sqlite3 *db; /* without a mutex: one thread at a time */
    char *path;
    const Notifier *notifier;
    int transaction_depth;
    Changes changes;     /* that the next refresh must take in */
    const char *refusal; /* what the last refused statement tried to do */
    bool is_ours;        /* the file has proved to be a results file */
    bool shares;         /* its transactions are in WAL mode */
    int large_commits;   /* in a row, that left a large WAL */
    double longest_wait_s, waiting_since_s;
    int signals_when_told; /* of this wait; -1 until the user has been told of it */
    LIST(KeptStatement) kept;
    LIST(Attachment) attachments;
};

/* Frees the kept statements and the attachments. */
void store_forget_scope(Store *store);

bool store_bind_params(Store *store, sqlite3_stmt *statement, const Param *params, Error *error);

/* The rows of a bound statement. Closing them calls `finish` on it. */
Rows *store_rows(Store *store, sqlite3_stmt *statement, int (*finish)(sqlite3_stmt *));

/* Describes SQLite's last error, with its remedy. Returns false. */
bool store_fail(Store *store, Error *error);

bool store_prepare(Store *store, const char *sql, sqlite3_stmt **statement, Error *error);

/* Steps a statement that gives no rows, and resets it for the next use. */
bool store_step(Store *store, sqlite3_stmt *statement, Error *error);

/* Binds the values to the statement's parameters in order, and steps it likewise. */
bool store_step_with(Store *store, sqlite3_stmt *statement, const Value *values, size_t count,
                     Error *error);

/* `insert` is a statement up to VALUES. This adds a parameter for each column of each row. */
bool store_prepare_values(Store *store, const char *insert, size_t column_count, size_t row_count,
                          sqlite3_stmt **statement, Error *error);

/* Likewise, INSERT OR REPLACE of whole rows. */
bool store_prepare_insert(Store *store, const char *table, size_t column_count, size_t row_count,
                          sqlite3_stmt **statement, Error *error);

/* From now on, no statement can end the open transaction or write outside it. */
void store_forbid_commits(Store *store);

/* These are in sharing.c. The first has a new connection wait for locks, and say so. */
void sharing_wait_for_locks(Store *store);
bool sharing_has_wal(const Store *store);

/* Before a transaction that writes. */
bool sharing_begin(Store *store, Error *error);

/* After one: moves as much of the WAL into the file as readers allow, without waiting for them. */
void sharing_settle(Store *store);

/* Before the connection is closed. */
void sharing_end(Store *store);

/* The URI to read by, if the file is in WAL mode and we may not make its WAL. Else NULL. */
char *sharing_name_for_reading(Store *store);

bool sharing_fail_as_moved(const Store *store, Error *error);

/* Runs a file of schemas/store in which braces stand for columns, as samples.c explains. */
bool store_run_with_columns(Store *store, const char *path, const Param *params, Error *error);

/* Copies text. Returns SQLite's status. */
int store_bind(sqlite3_stmt *statement, int index, Value value);

/* A column of the statement's present row. */
int64_t store_integer_or(sqlite3_stmt *statement, int column, int64_t if_null);

typedef enum SchemaState {
    SCHEMA_OUTDATED, /* or the file is empty */
    SCHEMA_CURRENT,
} SchemaState;

/* Fails for a file that is not ours or is newer than the program. */
bool schema_inspect(Store *store, SchemaState *state, Error *error);

/* Creates or migrates the tables, and makes the views and caches anew, in one transaction. */
bool schema_upgrade(Store *store, Error *error);

/*
 * If `clash` says that a user's object has a name that we need, renames the object and adds a
 * notice of that. False otherwise, and then the transaction must be rolled back.
 */
bool name_clash_resolve(Store *store, const Error *clash, StringList *notices);
