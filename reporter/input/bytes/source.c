#include "input/bytes/source.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/interrupt.h"
#include "base/timestamp.h"

#define IDLE_EVERY_S 0.4
#define LARGEST_PIPE MEGABYTE /* Linux's limit on a pipe's buffer */

void fault_raise(Fault *fault, const char *hint, const char *format, ...)
{
    if (atomic_exchange(&fault->raised, true))
        return;
    Buffer text = {0};
    BUFFER_APPEND_ARGUMENTS(&text, format);
    error_set(&fault->error, "%s", buffer_string(&text));
    error_hint(&fault->error, "%s", hint);
    buffer_free(&text);
}

size_t source_give(Slice *unread, char *to, size_t room)
{
    size_t count = room < unread->length ? room : unread->length;
    memcpy(to, unread->data, count);
    *unread = slice_skip(*unread, count);
    return count;
}

typedef struct DescriptorSource {
    Source source;
    int fd;
    atomic_uint_fast64_t *consumed;
    double idle_due_s;
    size_t read_since_signal;
} DescriptorSource;

typedef enum Readiness {
    READY,
    NOT_READY,
    STOPPED, /* by a signal */
} Readiness;

/* The wait is short, since the signal may go to another thread and so not interrupt it. */
static Readiness await_input(DescriptorSource *self)
{
    bool signalled = interrupt_signal() != 0;
    if (!self->source.live)
        return signalled ? STOPPED : READY;
    struct pollfd input = {.fd = self->fd, .events = POLLIN};
    /* What is in the pipe has left its writer, and would be lost. */
    if (signalled)
        return self->read_since_signal < LARGEST_PIPE && poll(&input, 1, 0) > 0 ? READY : STOPPED;
    double left_s = self->idle_due_s - timestamp_monotonic_s();
    if (left_s > 0 && poll(&input, 1, (int)(left_s * 1000) + 1) > 0)
        return READY;
    self->idle_due_s = timestamp_monotonic_s() + IDLE_EVERY_S;
    return NOT_READY;
}

static void raise_errno(Fault *fault)
{
    fault_raise(fault, "Check the file and its disk, then run the command again.",
                "reading failed: %s", strerror(errno));
}

static size_t read_descriptor(Source *source, char *to, size_t room)
{
    DescriptorSource *self = (DescriptorSource *)source;
    ssize_t count;
    do {
        Readiness readiness = await_input(self);
        if (readiness != READY)
            return readiness == STOPPED ? 0 : SOURCE_IDLE;
        count = read(self->fd, to, room);
    } while (count < 0 && (errno == EINTR || (errno == EAGAIN && source->live)));
    if (count < 0) {
        raise_errno(source->fault);
        return 0;
    }
    if (interrupt_signal() != 0)
        self->read_since_signal += (size_t)count;
    atomic_fetch_add(self->consumed, (uint_fast64_t)count);
    return (size_t)count;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type of Source.locate */
static bool locate_in_file(const Source *source, uint64_t offset, SeekPoint *points)
{
    (void)offset, (void)points;
    return !source->live;
}

static uint64_t seek_in_file(Source *source, uint64_t offset, const SeekPoint *points)
{
    (void)points;
    DescriptorSource *self = (DescriptorSource *)source;
    if (lseek(self->fd, (off_t)offset, SEEK_SET) < 0)
        raise_errno(source->fault);
    atomic_store(self->consumed, offset);
    return offset;
}

static void free_source(Source *source)
{
    free(source);
}

Source *source_of_descriptor(int fd, atomic_uint_fast64_t *consumed, Fault *fault)
{
    posix_fadvise(fd, 0, 0, POSIX_FADV_SEQUENTIAL);
    struct stat status;
    bool regular = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    DescriptorSource *self = xmalloc(sizeof *self);
    *self = (DescriptorSource){
        .source = {read_descriptor, free_source, .locate = locate_in_file, .seek = seek_in_file,
                   .fault = fault, .live = !regular},
        .fd = fd,
        .consumed = consumed,
        .idle_due_s = timestamp_monotonic_s() + IDLE_EVERY_S,
    };
    return &self->source;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): the type of Source.read */
static size_t read_nothing(Source *source, char *to, size_t room)
{
    (void)source, (void)to, (void)room;
    return 0;
}

Source *source_empty(Fault *fault)
{
    Source *source = xmalloc(sizeof *source);
    *source = (Source){read_nothing, free_source, .fault = fault};
    return source;
}
