#include "bench/server/binary_copy.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"

enum {
    BLOCK_BYTES = 1 << 20
};

/* `folder` is empty for the root. One that we may enter but not list gets no links. */
static bool link_entries(const char *folder, Slice except, const char *root, Error *error)
{
    DIR *entries = opendir(folder[0] ? folder : "/");
    bool ok = true;
    for (const struct dirent *entry; ok && entries && (entry = readdir(entries));) {
        if (entry->d_name[0] == '.' || slice_equals(slice_of(entry->d_name), except))
            continue;
        char *link = xasprintf("%s%s/%s", root, folder, entry->d_name);
        ok = symlink(link + strlen(root), link) == 0;
        if (!ok)
            file_error(error, "create", link);
        free(link);
    }
    if (entries)
        closedir(entries);
    return ok;
}

char *binary_copy_prepare(const char *program, const char *root, Error *error)
{
    bool ok = true;
    for (const char *slash = program; ok && slash; slash = strchr(slash + 1, '/')) {
        char *folder = xstrndup(program, (size_t)(slash - program));
        char *mirror = xasprintf("%s%s", root, folder);
        /* Under root the server runs as another user, whatever our umask is. */
        ok = (slash == program || mkdir(mirror, 0755) == 0) && chmod(mirror, 0755) == 0;
        if (!ok)
            file_error(error, "create", mirror);
        ok = ok && link_entries(folder, (Slice){slash + 1, strcspn(slash + 1, "/")}, root, error);
        free(folder);
        free(mirror);
    }
    return ok ? xasprintf("%s%s", root, program) : NULL;
}

/* Reads and writes, since cp may share the blocks of the original. */
static bool copy_bytes(int from, int to)
{
    char *block = xmalloc(BLOCK_BYTES);
    ssize_t count = 0;
    while ((count = read(from, block, BLOCK_BYTES)) > 0 && write(to, block, (size_t)count) == count)
        continue;
    free(block);
    return count == 0;
}

bool binary_copy_renew(const char *program, const char *copy, Error *error)
{
    int from = open(program, O_RDONLY | O_CLOEXEC);
    if (from < 0) {
        file_error(error, "read", program);
        return false;
    }
    unlink(copy);
    int to = open(copy, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0700);
    bool ok = to >= 0 && copy_bytes(from, to) && fchmod(to, 0755) == 0;
    ok = (to < 0 || close(to) == 0) && ok && access(copy, X_OK) == 0;
    if (!ok)
        file_error(error, "make a program to run at", copy);
    close(from);
    return ok;
}
