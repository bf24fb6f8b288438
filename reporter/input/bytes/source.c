#include "input/bytes/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/interrupt.h"

void fault_raise(Fault *fault, const char *hint, const char *format, ...)
{
    if (atomic_exchange(&fault->raised, true))
        return;
    Buffer text = {0};
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(&text, format, arguments);
    va_end(arguments);
    error_set(&fault->error, "%s", buffer_string(&text));
    error_hint(&fault->error, "%s", hint);
    buffer_free(&text);
}

typedef struct DescriptorSource {
    Source source;
    int fd;
    atomic_uint_fast64_t *consumed;
} DescriptorSource;

static size_t read_descriptor(Source *source, char *to, size_t room)
{
    DescriptorSource *self = (DescriptorSource *)source;
    ssize_t count;
    do
        count = read(self->fd, to, room);
    while (count < 0 && errno == EINTR && interrupt_signal() == 0);
    if (count < 0) {
        fault_raise(source->fault, "Check the file and its disk, then run the command again.",
                    "reading failed: %s", strerror(errno));
        return 0;
    }
    atomic_fetch_add(self->consumed, (uint_fast64_t)count);
    return (size_t)count;
}

static void close_descriptor(Source *source)
{
    free(source);
}

Source *source_of_descriptor(int fd, atomic_uint_fast64_t *consumed, Fault *fault)
{
    posix_fadvise(fd, 0, 0, POSIX_FADV_SEQUENTIAL);
    DescriptorSource *self = xmalloc(sizeof *self);
    *self = (DescriptorSource){{read_descriptor, close_descriptor, NULL, fault}, fd, consumed};
    return &self->source;
}
