#include "bench/server/server_log.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

enum {
    CHUNK_BYTES = 1024 * 1024
};

struct ServerLog {
    char *path; /* NULL if the log is read through the connection */
    Connection *connection;
    Pairs marks; /* each file, and its size at server_log_mark */
};

/*
 * Without the logging collector, as on Debian, the log is whatever file the server's standard
 * error goes to. A pipe or a terminal, which must not be read, has no size.
 */
#define REMOTE_FILES                                                                               \
    "SELECT file, size FROM"                                                                       \
    " (SELECT CASE WHEN current_setting('logging_collector')::bool THEN pg_current_logfile()"      \
    "         ELSE '/proc/self/fd/2' END UNION SELECT %s) AS log (file),"                          \
    " pg_stat_file(file, true) WHERE size >= (file LIKE '/proc/%%')::int"

static void add_local_file(const char *path, Pairs *files)
{
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return;
    char size[32];
    snprintf(size, sizeof size, "%lld", (long long)status.st_size);
    pairs_add(files, path, size);
}

static bool list_local_files(const char *path, Pairs *files, Error *error)
{
    if (access(path, R_OK) != 0) {
        file_error(error, "read the server's log", path);
        return false;
    }
    add_local_file(path, files);
    DIR *folder = opendir(path);
    if (!folder)
        return true;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char *file = xasprintf("%s/%s", path, entry->d_name);
        add_local_file(file, files);
        free(file);
    }
    closedir(folder);
    return true;
}

/* Lists the files and their sizes, including the marked one if the log has rotated since. */
static bool list_files(const ServerLog *log, Pairs *files, Error *error)
{
    if (log->path)
        return list_local_files(log->path, files, error);
    const char *marked = pairs_count(&log->marks) > 0
                             ? connection_literal(log->connection, log->marks.names.items[0])
                             : "NULL";
    return connection_pairs(log->connection, files, error, REMOTE_FILES, marked);
}

static bool read_remote(Connection *connection, const char *file, off_t offset, size_t length,
                        Buffer *bytes, Error *error)
{
    Pairs row = {0};
    bool ok = connection_pairs(connection, &row, error,
                               "SELECT 1, encode(pg_read_binary_file(%s, %lld, %zu), 'hex')",
                               connection_literal(connection, file), (long long)offset, length);
    for (const char *hex = ok ? row.values.items[0] : ""; hex[0] && hex[1]; hex += 2)
        buffer_append_char(bytes, (char)strtol((char[]){hex[0], hex[1], '\0'}, NULL, 16));
    pairs_free(&row);
    return ok;
}

static bool read_local(const char *file, off_t offset, size_t length, Buffer *bytes, Error *error)
{
    int fd = open(file, O_RDONLY | O_CLOEXEC);
    ssize_t count = fd < 0 ? -1 : pread(fd, buffer_reserve(bytes, length), length, offset);
    if (count < 0)
        file_error(error, "read the server's log", file);
    else
        buffer_resize(bytes, (size_t)count);
    if (fd >= 0)
        close(fd);
    return count >= 0;
}

ServerLog *server_log_at_path(const char *path)
{
    ServerLog *log = xcalloc(1, sizeof *log);
    log->path = xstrdup(path);
    return log;
}

ServerLog *server_log_over(Connection *connection, Error *error)
{
    ServerLog *log = xcalloc(1, sizeof *log);
    log->connection = connection;
    Buffer probe = {0};
    bool ok = server_log_mark(log, error) &&
              (pairs_count(&log->marks) > 0 || FAIL(error, "the server does not log to a file")) &&
              read_remote(connection, log->marks.names.items[0], 0, 1, &probe, error);
    buffer_free(&probe);
    if (ok)
        return log;
    server_log_free(log);
    return NULL;
}

bool server_log_mark(ServerLog *log, Error *error)
{
    pairs_free(&log->marks);
    return list_files(log, &log->marks, error);
}

static bool copy_range(const ServerLog *log, const char *file, off_t from, off_t to,
                       const char *copy, Error *error)
{
    FILE *out = fopen(copy, "w");
    bool read = true, written = out != NULL;
    for (; read && written && from < to; from += CHUNK_BYTES) {
        size_t length = to - from < CHUNK_BYTES ? (size_t)(to - from) : CHUNK_BYTES;
        Buffer bytes = {0};
        read = log->path ? read_local(file, from, length, &bytes, error)
                         : read_remote(log->connection, file, from, length, &bytes, error);
        written = fwrite(buffer_string(&bytes), 1, bytes.length, out) == bytes.length;
        buffer_free(&bytes);
    }
    written = out && fclose(out) == 0 && written;
    if (!written)
        file_error(error, "write", copy);
    return read && written;
}

bool server_log_collect(ServerLog *log, const char *folder, StringList *copies, Error *error)
{
    Pairs files = {0};
    bool ok = list_files(log, &files, error);
    for (size_t i = 0; ok && i < pairs_count(&files); i++) {
        const char *mark = pairs_get(&log->marks, files.names.items[i]);
        off_t from = mark ? strtoll(mark, NULL, 10) : 0;
        off_t to = strtoll(files.values.items[i], NULL, 10);
        if (to == from || to == 0)
            continue;
        string_list_adopt(copies, xasprintf("%s/server-%zu.log", folder, copies->count + 1));
        ok = copy_range(log, files.names.items[i], to < from ? 0 : from, to,
                        copies->items[copies->count - 1], error);
    }
    pairs_free(&files);
    return ok;
}

void server_log_free(ServerLog *log)
{
    if (!log)
        return;
    free(log->path);
    pairs_free(&log->marks);
    free(log);
}
