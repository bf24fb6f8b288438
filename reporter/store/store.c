#include "store/internal.h"

#include <errno.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/timestamp.h"
#include "store/functions.h"
#include "store/sample_history.h"

enum {
    USUAL_WAIT_S = 10 * 60,
    OLDEST_SQLITE = 3040000 /* 3.40.0; debian/control and the Makefile say so too */
};

/* So that a file can shrink without being rewritten. It takes a new file, or a VACUUM. */
#define TRACK_PAGES "PRAGMA auto_vacuum = INCREMENTAL;"
#define REWRITE TRACK_PAGES "VACUUM; UPDATE schema_state SET needs_rewrite = 0"

#define LOCKED_HINT "Another program is using it. Run the command again when that is done."

bool store_failed_as_locked(const Error *error)
{
    return strcmp(error->hint, LOCKED_HINT) == 0;
}

bool store_fail(Store *store, Error *error)
{
    int status = sqlite3_errcode(store->db);
    if (status == SQLITE_AUTH) {
        error_set(error, "a report or a chart may not %s", store->refusal);
        error_hint(error, "Take that statement out. Whatever the others change is rolled back.");
        return false;
    }
    if (sqlite3_extended_errcode(store->db) == SQLITE_READONLY_DBMOVED)
        return sharing_fail_as_moved(store, error);
    int cause = sqlite3_system_errno(store->db);
    bool from_system = (status == SQLITE_IOERR || status == SQLITE_CANTOPEN) && cause != 0;
    error_set(error, "results file \"%s\": %s%s%s", store->path, sqlite3_errmsg(store->db),
              from_system ? ": " : "", from_system ? strerror(cause) : "");
    if (status == SQLITE_FULL || status == SQLITE_IOERR)
        error_hint(error, "Free some disk space, there and in TMPDIR, then run the command again. "
                          "What was stored before is intact.");
    else if (status == SQLITE_BUSY)
        error_hint(error, LOCKED_HINT);
    else if (status == SQLITE_CORRUPT)
        error_hint(error, "Restore it, try `.recover` in the sqlite3 shell, or start a new file "
                          "with --results.");
    else if (sqlite3_extended_errcode(store->db) == SQLITE_READONLY_ROLLBACK)
        error_hint(error, "A command was killed while it wrote. Someone who may write to the file "
                          "must run `avreport list` once, which undoes the unfinished change.");
    else if ((status == SQLITE_READONLY || status == SQLITE_CANTOPEN) && sharing_has_wal(store))
        error_hint(error,
                   "It is in use, or was left so. That takes the files beside it that end in "
                   "-wal and -shm: check that you may write or make both, as with chown.");
    else if (status == SQLITE_READONLY || status == SQLITE_CANTOPEN)
        error_hint(error, "Check that its folder exists and that you may use both, or name "
                          "another file with --results.");
    return false;
}

/* The library that is loaded may be older than the one that the program was built with. */
static bool check_library(Error *error)
{
    if (sqlite3_libversion_number() >= OLDEST_SQLITE)
        return true;
    error_set(error, "the SQLite library here is version %s, and avreport needs %d.%d or later",
              sqlite3_libversion(), OLDEST_SQLITE / 1000000, OLDEST_SQLITE / 1000 % 1000);
    error_hint(error, "Upgrade the library (libsqlite3-0 on Debian).");
    return false;
}

static bool connect_to(Store *store, const char *name, int flags, Error *error)
{
    /* Counting allocations costs a global lock. After the first call this has no effect. */
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
    /* Even a reader asks for write access: it may have to undo a killed writer's half-done work. */
    if (sqlite3_open_v2(name, &store->db, flags | SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX,
                        NULL) != SQLITE_OK)
        return store_fail(store, error);
    sharing_wait_for_locks(store);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
    /* Large pages take a million reports in far fewer writes. This bears only on a new file. */
    sqlite3_exec(store->db, "PRAGMA page_size = 16384", NULL, NULL, NULL);
    /* A second core then sorts while the first reads the reports. */
    sqlite3_exec(store->db, "PRAGMA threads = 1", NULL, NULL, NULL);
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
        error_hint(error, "Run `avreport ingest LOG`, `avreport watch` or `avreport bench` first, "
                          "or name the file with --results.");
    }
    return false;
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

static bool upgrade_private_copy(Store *store, Error *error)
{
    double started_s = timestamp_monotonic_s();
    if (!switch_to_private_copy(store, error) || !schema_upgrade(store, error))
        return false;
    if (timestamp_monotonic_s() - started_s >= 1)
        notify(store->notifier, NOTICE_INFO,
               "%s is from another version of avreport, so it is read through a converted copy. "
               "`avreport upgrade` converts it once and for all.",
               store->path);
    return true;
}

bool store_turn_to_reading(Store *store, Error *error)
{
    SchemaState state;
    if (!store_run(store, "BEGIN", NULL, error) || !schema_inspect(store, &state, error) ||
        (state != SCHEMA_CURRENT &&
         !(upgrade_private_copy(store, error) && store_run(store, "BEGIN", NULL, error))) ||
        !sample_history_create(store, error))
        return false;
    store->is_ours = true;
    store->transaction_depth = 1;
    store_forbid_commits(store);
    return true;
}

/* Overwrites the text that was deleted. If that fails or is killed, the next writer does it. */
static void rewrite_if_needed(Store *store)
{
    Value needed;
    Error why;
    if (!store_query_number(store, "SELECT needs_rewrite FROM schema_state", NULL, &needed, &why) ||
        (needed.integer && !store_run(store, REWRITE, NULL, &why)))
        notify(store->notifier, NOTICE_WARNING,
               "text that the upgrade took out may remain in the file's unused bytes: %s. %s",
               why.message, why.hint);
}

/* Nobody is reading a new file yet, and a first ingest is faster if it writes each page once. */
static bool prepare_for_writing(Store *store, StoreMode mode, Error *error)
{
    SchemaState state;
    struct stat status;
    bool is_new = stat(store->path, &status) == 0 && status.st_size == 0;
    if (!schema_inspect(store, &state, error))
        return false;
    if (sqlite3_db_readonly(store->db, "main")) {
        error_set(error, "results file \"%s\" is read-only", store->path);
        error_hint(error, "Make it writable, or name another file with --results.");
        return false;
    }
    if ((state != SCHEMA_CURRENT || mode == STORE_REBUILD) &&
        !(store_run(store, TRACK_PAGES, NULL, error) && schema_upgrade(store, error)))
        return false;
    rewrite_if_needed(store);
    sharing_settle(store);
    store->is_ours = true;
    store->shares = !is_new;
    return sample_history_create(store, error) && changes_watch_deletions(store, error);
}

/*
 * A file is left in WAL mode if it was copied while in use, or if another program closed it last.
 * SQLite then wants to make two files beside it, even to read.
 */
static bool prepare_for_reading(Store *store, Error *error)
{
    char *uri = sharing_name_for_reading(store);
    if (uri)
        sqlite3_close(store->db);
    bool ok = (!uri || connect_to(store, uri, SQLITE_OPEN_URI, error)) &&
              store_turn_to_reading(store, error);
    free(uri);
    return ok;
}

bool store_open(const char *path, StoreMode mode, const Notifier *notifier, Store **store,
                Error *error)
{
    return store_open_impatiently(path, mode, USUAL_WAIT_S, notifier, store, error);
}

bool store_open_impatiently(const char *path, StoreMode mode, double longest_wait_s,
                            const Notifier *notifier, Store **store, Error *error)
{
    *store = NULL;
    if (!check_library(error) || !check_path(path, mode, error))
        return false;
    Store *opened = xcalloc(1, sizeof *opened);
    opened->path = xstrdup(path);
    opened->notifier = notifier;
    opened->longest_wait_s = longest_wait_s;
    /* With ./ in front, SQLite gives no meaning to ":memory:" or "file:". */
    char *name = xasprintf("%s%s", path[0] == '/' ? "" : "./", path);
    bool ok = connect_to(opened, name, mode == STORE_CREATE ? SQLITE_OPEN_CREATE : 0, error) &&
              (mode == STORE_READ ? prepare_for_reading(opened, error)
                                  : prepare_for_writing(opened, mode, error));
    free(name);
    if (ok)
        *store = opened;
    else
        store_close(opened);
    return ok;
}

bool store_open_temporary(const Notifier *notifier, Store **store, Error *error)
{
    *store = xcalloc(1, sizeof **store);
    (*store)->path = xstrdup("the samples");
    (*store)->notifier = notifier;
    if (check_library(error) && connect_to(*store, "", SQLITE_OPEN_CREATE, error) &&
        schema_upgrade(*store, error) && sample_history_create(*store, error) &&
        changes_watch_deletions(*store, error))
        return true;
    store_close(*store);
    *store = NULL;
    return false;
}

void store_close(Store *store)
{
    if (!store)
        return;
    store_forget_scope(store);
    sharing_end(store);
    sqlite3_close_v2(store->db);
    changes_clear(&store->changes);
    free(store->path);
    free(store);
}

bool store_compact(Store *store, Error *error)
{
    Value rewrites;
    bool ok =
        store_query_number(store,
                           "SELECT needs_rewrite OR (freelist_count > 0 AND auto_vacuum = 0)"
                           " FROM schema_state, pragma_freelist_count, pragma_auto_vacuum",
                           NULL, &rewrites, error) &&
        store_run(store, rewrites.integer ? REWRITE : "PRAGMA incremental_vacuum", NULL, error);
    sharing_settle(store);
    return ok;
}

bool store_share(Store *store, Error *error)
{
    store->shares = true;
    return store_begin(store, error) && store_end(store, true, error);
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
    if (nested ? !store_run(store, "SAVEPOINT nested", NULL, error)
               : !sharing_begin(store, error) || !store_run(store, "BEGIN IMMEDIATE", NULL, error))
        return false;
    store->transaction_depth++;
    return true;
}

bool store_end(Store *store, bool ok, Error *error)
{
    bool nested = --store->transaction_depth > 0;
    if (ok && (nested ? store_run(store, "RELEASE nested", NULL, error)
                      : store_refresh(store, error) && store_run(store, "COMMIT", NULL, error))) {
        if (!nested)
            sharing_settle(store);
        return true;
    }
    /* Which of the noted changes are undone is not known. */
    FOR_EACH(server, store->changes.servers)
        server->everything = true;
    if (!nested)
        changes_clear(&store->changes);
    /* After some errors, such as a full disk, SQLite has rolled back already. */
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, nested ? "ROLLBACK TO nested; RELEASE nested" : "ROLLBACK", NULL,
                     NULL, NULL);
    return false;
}
