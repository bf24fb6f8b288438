#define _GNU_SOURCE /* for fopencookie */
#include "output/spool.h"

#include <limits.h>
#include <poll.h>
#include <stdbool.h>
#include <unistd.h>

#include "base/memory.h"

typedef struct Spool {
    int fd;
    FILE *backlog;     /* made on first need */
    off_t sent, saved; /* positions in the backlog */
} Spool;

/* Once this is true, a write of up to PIPE_BUF bytes does not block. */
static bool reader_is_ready(const Spool *spool, int timeout_ms)
{
    return poll(&(struct pollfd){.fd = spool->fd, .events = POLLOUT}, 1, timeout_ms) > 0;
}

static bool send_backlog(Spool *spool, int timeout_ms)
{
    while (spool->sent < spool->saved && reader_is_ready(spool, timeout_ms)) {
        char part[PIPE_BUF];
        ssize_t size = pread(fileno(spool->backlog), part, sizeof part, spool->sent);
        if (size <= 0 || (size = write(spool->fd, part, (size_t)size)) < 0)
            return false;
        spool->sent += size;
    }
    return true;
}

static bool save(Spool *spool, const char *data, size_t size)
{
    if (!spool->backlog)
        spool->backlog = tmpfile();
    if (!spool->backlog ||
        pwrite(fileno(spool->backlog), data, size, spool->saved) != (ssize_t)size)
        return false;
    spool->saved += (off_t)size;
    return true;
}

/* Returns 0 on failure, as stdio asks. */
static ssize_t spool_write(void *cookie, const char *data, size_t size)
{
    Spool *spool = cookie;
    if (!send_backlog(spool, 0))
        return 0;
    for (size_t done = 0; done < size;) {
        size_t left = size - done;
        bool is_next = spool->sent == spool->saved && reader_is_ready(spool, 0);
        if (!is_next && save(spool, data + done, left))
            break;
        /* Without room for a backlog, waiting for the reader is better than failing. */
        ssize_t written = send_backlog(spool, -1) && spool->sent == spool->saved
                              ? write(spool->fd, data + done, left < PIPE_BUF ? left : PIPE_BUF)
                              : -1;
        if (written < 0)
            return 0;
        done += (size_t)written;
    }
    return (ssize_t)size;
}

static int spool_close(void *cookie)
{
    Spool *spool = cookie;
    bool ok = send_backlog(spool, -1) && spool->sent == spool->saved;
    if (spool->backlog)
        fclose(spool->backlog);
    free(spool);
    return ok ? 0 : EOF;
}

FILE *spool_open(int fd)
{
    Spool *spool = xmalloc(sizeof *spool);
    *spool = (Spool){.fd = fd};
    FILE *stream = fopencookie(spool, "w",
                               (cookie_io_functions_t){.write = spool_write, .close = spool_close});
    if (!stream)
        free(spool);
    return stream;
}
