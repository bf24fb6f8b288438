/*
 * Keeps a store that was opened for reading as it is, whatever SQL a user's report or chart runs.
 * All of it runs in one transaction that is never committed.
 */
#include "store/internal.h"

#include <strings.h>

/* These act outside the transaction, or could keep it from being rolled back. */
static bool is_unsafe_pragma(const char *name)
{
    static const char *const unsafe[] = {
        "journal_mode",    "locking_mode",         "synchronous",         "wal_checkpoint",
        "writable_schema", "temp_store_directory", "data_store_directory"};
    for (size_t i = 0; i < COUNT_OF(unsafe); i++)
        if (strcasecmp(name, unsafe[i]) == 0)
            return true;
    return false;
}

static int authorize(void *context, int action, const char *first, const char *second,
                     const char *database, const char *view)
{
    (void)database;
    (void)view;
    Store *store = context;
    if (action == SQLITE_TRANSACTION)
        store->refusal = "begin or end a transaction";
    else if (action == SQLITE_ATTACH || action == SQLITE_DETACH)
        store->refusal = "attach another file";
    else if (action == SQLITE_PRAGMA && second && is_unsafe_pragma(first))
        store->refusal = "change how the file is written";
    else
        return SQLITE_OK;
    return SQLITE_DENY;
}

/* For when an error has ended the transaction, as INSERT OR ROLLBACK does. */
static int refuse_commit(void *unused)
{
    (void)unused;
    return 1;
}

void store_forbid_commits(Store *store)
{
    sqlite3_set_authorizer(store->db, authorize, store);
    sqlite3_commit_hook(store->db, refuse_commit, NULL);
}
