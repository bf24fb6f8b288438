#include "store/internal.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/interrupt.h"

enum {
    BUSY_PAUSE_MS = 10,
    BUSY_LIMIT_MINUTES = 10
};

bool store_fail(Store *store, Error *error)
{
    int status = sqlite3_errcode(store->db);
    int cause = sqlite3_system_errno(store->db);
    bool from_system = (status == SQLITE_IOERR || status == SQLITE_CANTOPEN) && cause != 0;
    error_set(error, "results file \"%s\": %s%s%s", store->path, sqlite3_errmsg(store->db),
              from_system ? ": " : "", from_system ? strerror(cause) : "");
    if (status == SQLITE_FULL || status == SQLITE_IOERR)
        error_hint(error, "Free some disk space, there and in TMPDIR, then run the command again. "
                          "What was stored before is intact.");
    else if (status == SQLITE_BUSY)
        error_hint(error, "Another program is using it. Run the command again when that is done.");
    else if (status == SQLITE_CORRUPT)
        error_hint(error, "Restore it, try `.recover` in the sqlite3 shell, or start a new file "
                          "with --results.");
    else if (status == SQLITE_READONLY || status == SQLITE_CANTOPEN)
        error_hint(error, "Check that its folder exists and that you may use both, or name "
                          "another file with --results.");
    return false;
}

static int wait_for_lock(void *unused, int attempts)
{
    (void)unused;
    int limit_ms = interrupt_signal() != 0 ? 2000 : BUSY_LIMIT_MINUTES * 60 * 1000;
    if (attempts * BUSY_PAUSE_MS >= limit_ms)
        return 0;
    sqlite3_sleep(BUSY_PAUSE_MS);
    return 1;
}

static bool connect_to(Store *store, const char *name, int flags, Error *error)
{
    /* Counting allocations costs a global lock. After the first call this has no effect. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    if (sqlite3_open_v2(name, &store->db, flags | SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        NULL) != SQLITE_OK)
        return store_fail(store, error);
    sqlite3_busy_handler(store->db, wait_for_lock, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    /* Large pages take a million reports in far fewer writes. This bears only on a new file. */
    sqlite3_exec(store->db, "PRAGMA page_size = 16384", NULL, NULL, NULL);
    return functions_register(store, error);
}

static bool check_path(const char *path, StoreMode mode, Error *error)
{
    struct stat status;
    if (stat(path, &status) == 0) {
        if (S_ISREG(status.st_mode))
            return true;
        error_set(error, "results file \"%s\" is not a regular file", path);
        error_hint(error, "Name a file with --results, such as results.db.");
    } else if (errno != ENOENT) {
        file_error(error, "open results file", path);
    } else if (mode == STORE_CREATE) {
        return true;
    } else {
        error_set(error, "there is no results file \"%s\"", path);
        error_hint(error, "Run `avreport ingest LOG` or `avreport bench` first, or name the file "
                          "with --results.");
    }
    return false;
}

static bool bring_up_to_date(Store *store, SchemaState state, Error *error)
{
    return (state == SCHEMA_CURRENT || schema_upgrade(store, error)) && store_refresh(store, error);
}

static bool switch_to_private_copy(Store *store, Error *error)
{
    sqlite3 *original = store->db;
    bool ok = connect_to(store, "", SQLITE_OPEN_CREATE, error);
    sqlite3_backup *backup = ok ? sqlite3_backup_init(store->db, "main", original, "main") : NULL;
    if (ok) {
        ok = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
        ok = (sqlite3_backup_finish(backup) == SQLITE_OK && ok) || store_fail(store, error);
    }
    sqlite3_close(original);
    return ok;
}

/* Only trying tells whether a file can be written: its folder must take the journal too. */
static bool prepare_for_reading(Store *store, SchemaState state, Error *error)
{
    if (state != SCHEMA_EMPTY && bring_up_to_date(store, state, error))
        return true;
    *error = (Error){0};
    return switch_to_private_copy(store, error) && bring_up_to_date(store, state, error);
}

bool store_open(const char *path, StoreMode mode, Store **store, Error *error)
{
    *store = NULL;
    if (!check_path(path, mode, error))
        return false;
    Store *opened = xcalloc(1, sizeof *opened);
    opened->path = xstrdup(path);
    /* With ./ in front, SQLite gives no meaning to ":memory:" or "file:". */
    char *name = xasprintf("%s%s", path[0] == '/' ? "" : "./", path);
    SchemaState state = SCHEMA_EMPTY;
    bool ok = connect_to(opened, name, mode == STORE_CREATE ? SQLITE_OPEN_CREATE : 0, error) &&
              schema_inspect(opened, &state, error);
    free(name);
    if (ok && mode == STORE_READ) {
        ok = prepare_for_reading(opened, state, error);
    } else if (ok && sqlite3_db_readonly(opened->db, "main")) {
        ok = FAIL(error, "results file \"%s\" is read-only", path);
        error_hint(error, "Make it writable, or name another file with --results.");
    } else if (ok && state != SCHEMA_CURRENT) {
        ok = schema_upgrade(opened, error);
    }
    if (ok)
        *store = opened;
    else
        store_close(opened);
    return ok;
}

void store_close(Store *store)
{
    if (!store)
        return;
    sqlite3_close_v2(store->db);
    free(store->path);
    free(store);
}

const char *store_path(const Store *store)
{
    return store->path;
}

bool store_begin(Store *store, Error *error)
{
    bool nested = store->transaction_depth > 0;
    if (nested && sqlite3_get_autocommit(store->db))
        return FAIL(error, "results file \"%s\": an earlier error ended the transaction",
                    store->path);
    if (!store_run(store, nested ? "SAVEPOINT nested" : "BEGIN IMMEDIATE", NULL, error))
        return false;
    store->transaction_depth++;
    return true;
}

bool store_end(Store *store, bool ok, Error *error)
{
    bool nested = --store->transaction_depth > 0;
    if (ok && store_run(store, nested ? "RELEASE nested" : "COMMIT", NULL, error))
        return true;
    /* After some errors, such as a full disk, SQLite has rolled back already. */
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, nested ? "ROLLBACK TO nested; RELEASE nested" : "ROLLBACK", NULL,
                     NULL, NULL);
    return false;
}
