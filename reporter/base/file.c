#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/xattr.h>

#include "base/text.h"
#endif

enum {
    LARGEST_FILE_MB = 64,
    BLOCK_BYTES = 16384
};

void file_error(Error *error, const char *action, const char *path)
{
    int cause = errno;
    error_set(error, "could not %s \"%s\": %s", action, path, strerror(cause));
    if (cause == ENOENT || cause == ENOTDIR)
        error_hint(error, "Check the path.");
    else if (cause == EACCES || cause == EPERM || cause == EROFS)
        error_hint(error, "Check its permissions and its folder's, or run as a user who has them.");
    else if (cause == ENOSPC || cause == EDQUOT || cause == EFBIG)
        error_hint(error, "Free some disk space, then run the command again.");
    else if (cause == EISDIR)
        error_hint(error, "Name a file, not a folder.");
}

/* Refuses UTF-16 and bare CR line ends, which would be misread without a clear error. */
static bool check_text(const char *path, Buffer *contents, size_t start, Error *error)
{
    Slice text = slice_skip(buffer_slice(contents), start), inner = slice_trim(text);
    bool utf16 =
        slice_starts_with(text, SLICE("\xff\xfe")) || slice_starts_with(text, SLICE("\xfe\xff"));
    if (utf16 ||
        (memchr(inner.data, '\r', inner.length) && !memchr(inner.data, '\n', inner.length))) {
        error_set(error, "\"%s\" %s", path, utf16 ? "is saved as UTF-16" : "has bare CR line ends");
        error_hint(error, "Save it as UTF-8, with LF or CRLF line ends.");
        return false;
    }
    if (slice_consume(&text, UTF8_BOM)) {
        memmove(contents->data + start, text.data, text.length);
        buffer_resize(contents, start + text.length);
    }
    return true;
}

bool file_read(const char *path, Buffer *contents, Error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    size_t start = contents->length;
    ssize_t count = fd < 0 ? -1 : 1;
    while (count > 0 && contents->length >> 20 < LARGEST_FILE_MB) {
        count = read(fd, buffer_reserve(contents, BLOCK_BYTES), BLOCK_BYTES);
        buffer_resize(contents, contents->length + (count > 0 ? (size_t)count : 0));
    }
    if (count < 0) {
        file_error(error, "read", path);
    } else if (count > 0) {
        error_set(error, "\"%s\" is larger than %d MB", path, LARGEST_FILE_MB);
        error_hint(error, "Check that this is the file you meant.");
    }
    if (fd >= 0)
        close(fd);
    return count == 0 && check_text(path, contents, start, error);
}

/* Closes `fd`. */
static bool write_whole(int fd, Slice contents)
{
    ssize_t count = 0;
    while (contents.length > 0 && (count = write(fd, contents.data, contents.length)) > 0)
        contents = slice_skip(contents, (size_t)count);
    return close(fd) == 0 && count >= 0;
}

/* Without its list, a file's group would get the rights that only named users had. */
static bool copy_access_list(const char *former, int fd)
{
#ifdef __linux__
    static const char name[] = "system.posix_acl_access";
    char list[BLOCK_BYTES];
    ssize_t size = getxattr(former, name, list, sizeof list);
    int status = size < 0 ? fremovexattr(fd, name) : fsetxattr(fd, name, list, (size_t)size, 0);
    return status == 0 || errno == ENODATA || errno == ENOTSUP;
#else
    return true;
#endif
}

/* Lets nobody read the new file who could not read the former. Only root can keep another's. */
static bool copy_access(const char *former, const struct stat *status, int fd)
{
    bool same_group = fchown(fd, status->st_uid, status->st_gid) == 0 ||
                      fchown(fd, (uid_t)-1, status->st_gid) == 0;
    mode_t mode = status->st_mode & (same_group ? 0777U : 0707U);
    if (!same_group)
        mode |= (mode & S_IRWXO) << 3; /* the members of our group were among the others */
    return copy_access_list(former, fd) && fchmod(fd, mode) == 0;
}

/* `status` is that of the former file, or NULL. */
static bool replace(const char *path, const struct stat *status, Slice contents)
{
    char *builder = xasprintf("%s.%ld.tmp", path, (long)getpid());
    int fd = open(builder, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, status ? 0600 : 0666);
    bool guarded = fd >= 0 && (!status || copy_access(path, status, fd));
    bool written = fd >= 0 && write_whole(fd, guarded ? contents : SLICE("")) && guarded &&
                   rename(builder, path) == 0;
    int cause = errno;
    if (!written)
        unlink(builder);
    free(builder);
    errno = cause;
    return written;
}

bool file_write(const char *path, Slice contents, Error *error)
{
    struct stat status;
    bool exists = lstat(path, &status) == 0, written;
    /* Renaming onto a link, a pipe or a device would replace it instead of writing to it. */
    if (exists && !S_ISREG(status.st_mode)) {
        int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
        written = fd >= 0 && write_whole(fd, contents);
    } else {
        written = replace(path, exists ? &status : NULL, contents);
    }
    if (!written)
        file_error(error, "write", path);
    return written;
}

bool file_is_same(const char *path, const char *other)
{
    struct stat a, b;
    return stat(path, &a) == 0 && stat(other, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}
