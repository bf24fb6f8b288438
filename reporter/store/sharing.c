/*
 * Lets programs use one file at once. While one of ours writes, the file is in SQLite's WAL mode,
 * in which readers and the writer do not wait for each other. The last of ours to close it gives it
 * back its rollback journal, so that at rest it is one file, which a read-only folder can hold.
 */
#include "store/internal.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/timestamp.h"
#include "base/units.h"

enum {
    BUSY_PAUSE_MS = 10,
    BUSY_NOTICE_S = 2,
    INTERRUPTED_LIMIT_S = 60,
    LARGE_WAL_BYTES = 256 << 20,
};

/* SQLite calls this while another program has the file locked. Returning 0 gives up. */
static int wait_for_lock(void *context, int attempts)
{
    Store *store = context;
    if (attempts == 0) {
        store->waiting_since_s = timestamp_monotonic_s();
        store->signals_when_told = -1;
    }
    double waited_s = timestamp_monotonic_s() - store->waiting_since_s;
    /* After a signal it goes on for a while, since giving up loses what is not yet committed. */
    int signals = interrupt_count();
    if (waited_s >= store->longest_wait_s ||
        (signals > 0 && waited_s >= (signals == 1 ? INTERRUPTED_LIMIT_S : BUSY_NOTICE_S)))
        return 0;
    if (waited_s >= BUSY_NOTICE_S && store->signals_when_told != signals) {
        store->signals_when_told = signals;
        notify(store->notifier, NOTICE_INFO,
               "Waiting for another program to release its lock on %s%s.", store->path,
               signals > 0 ? ", to save what is unsaved; a second Ctrl-C gives up" : "");
    }
    sqlite3_sleep(BUSY_PAUSE_MS);
    return 1;
}

void sharing_wait_for_locks(Store *store)
{
    sqlite3_busy_handler(store->db, wait_for_lock, store);
}

static int run_without_waiting(Store *store, const char *sql)
{
    sqlite3_busy_handler(store->db, NULL, NULL);
    int status = sqlite3_exec(store->db, sql, NULL, NULL, NULL);
    sharing_wait_for_locks(store);
    return status;
}

static bool has_moved(const Store *store)
{
    int moved = 0;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved;
}

bool sharing_fail_as_moved(const Store *store, Error *error)
{
    error_set(error, "results file \"%s\" was deleted, moved or replaced while in use",
              store->path);
    error_hint(error,
               "Run the command again. To free space meanwhile, use `avreport remove --until`.");
    return false;
}

bool sharing_begin(Store *store, Error *error)
{
    /* Only with a rollback journal would SQLite notice. */
    if (has_moved(store))
        return sharing_fail_as_moved(store, error);
    if (!store->shares)
        return true;
    /*
     * The switch needs the file to itself. SQLite would wait for that with a lock that keeps new
     * readers out, so each attempt lets go. The read then keeps others from switching back.
     */
    for (int attempts = 0;; attempts++) {
        int status = run_without_waiting(store, "PRAGMA main.journal_mode = WAL;"
                                                "PRAGMA main.schema_version");
        if (status == SQLITE_OK)
            return true;
        if (status != SQLITE_BUSY || !wait_for_lock(store, attempts))
            return store_fail(store, error);
    }
}

static const char *wal_path(const Store *store)
{
    const char *path = sqlite3_db_filename(store->db, "main");
    return path && path[0] ? sqlite3_filename_wal(path) : "";
}

bool store_owns_file(const char *results_path, const char *path)
{
    static const char *const endings[] = {"", "-wal", "-shm"};
    char *results = realpath(results_path, NULL);
    bool owns = false;
    for (size_t i = 0; results && i < COUNT_OF(endings); i++) {
        char *own = xasprintf("%s%s", results, endings[i]);
        owns |= file_is_same(path, own);
        free(own);
    }
    free(results);
    return owns;
}

bool sharing_has_wal(const Store *store)
{
    return store->db && access(wal_path(store), F_OK) == 0;
}

void sharing_settle(Store *store)
{
    struct stat wal;
    if (stat(wal_path(store), &wal) != 0)
        return;
    /* The first lets other writers go on while it copies. */
    run_without_waiting(store, "PRAGMA main.wal_checkpoint(PASSIVE);"
                               "PRAGMA main.wal_checkpoint(TRUNCATE)");
    if (stat(wal_path(store), &wal) != 0 || wal.st_size < LARGE_WAL_BYTES) {
        store->large_commits = 0;
    } else if (++store->large_commits == 3) {
        notify(store->notifier, NOTICE_WARNING,
               "%s-wal has grown to %s, and will go on growing until another program ends its "
               "query. Close any pager or sqlite3 shell that is open on the file",
               store->path, unit_format((double)wal.st_size, UNIT_BYTES).text);
    }
}

void sharing_end(Store *store)
{
    if (!sharing_has_wal(store) || has_moved(store))
        return;
    sqlite3_set_authorizer(store->db, NULL, NULL);
    sqlite3_commit_hook(store->db, NULL, NULL);
    if (!sqlite3_get_autocommit(store->db))
        sqlite3_exec(store->db, "ROLLBACK", NULL, NULL, NULL);
    /* It fails while another program has the file open. */
    if (store->is_ours)
        run_without_waiting(store, "PRAGMA main.journal_mode = DELETE");
}

char *sharing_name_for_reading(Store *store)
{
    unsigned char version = 0;
    sqlite3_file *file = NULL;
    sqlite3_file_control(store->db, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    if (!file || !file->pMethods || file->pMethods->xRead(file, &version, 1, 19) != SQLITE_OK ||
        version != 2 || sharing_has_wal(store))
        return NULL;
    const char *path = sqlite3_db_filename(store->db, "main");
    char *folder = xstrndup(path, (size_t)(strrchr(path, '/') + 1 - path));
    bool may_write = !sqlite3_db_readonly(store->db, "main") &&
                     faccessat(AT_FDCWD, folder, W_OK, AT_EACCESS) == 0;
    free(folder);
    if (may_write)
        return NULL;
    Buffer uri = {0};
    buffer_append_string(&uri, "file:");
    for (const char *c = path; *c; c++)
        buffer_printf(&uri, strchr("%?#", *c) ? "%%%02x" : "%c", *c);
    buffer_append_string(&uri, "?immutable=1");
    return buffer_take(&uri);
}
