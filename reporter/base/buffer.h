/* Growable bytes. `{0}` is an empty buffer; once written to, `data` is NUL-terminated. */
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "base/memory.h"
#include "base/slice.h"

typedef struct Buffer {
    char *data;
    size_t length;
    size_t capacity;
} Buffer;

/* For buffer_reserve. */
void buffer_grow(Buffer *buffer, size_t extra);

/* Makes room for `extra` more bytes and the NUL, and returns where they go. */
static inline char *buffer_reserve(Buffer *buffer, size_t extra)
{
    if (!buffer->data || buffer->length + extra >= buffer->capacity)
        buffer_grow(buffer, extra);
    return buffer->data + buffer->length;
}

/* Sets the length: lower to cut, higher to take in bytes written after buffer_reserve. */
static inline void buffer_resize(Buffer *buffer, size_t length)
{
    buffer->length = length;
    if (buffer->data)
        buffer->data[length] = '\0';
}

static inline void buffer_append(Buffer *buffer, Slice text)
{
    char *end = buffer_reserve(buffer, text.length);
    if (text.length > 0)
        memcpy(end, text.data, text.length);
    buffer_resize(buffer, buffer->length + text.length);
}

static inline void buffer_append_string(Buffer *buffer, const char *text)
{
    buffer_append(buffer, slice_of(text));
}

static inline void buffer_append_char(Buffer *buffer, char c)
{
    buffer_append(buffer, (Slice){&c, 1});
}

/* These append too. */
PRINTF_LIKE(2) void buffer_printf(Buffer *buffer, const char *format, ...);
__attribute__((format(printf, 2, 0))) void buffer_vprintf(Buffer *buffer, const char *format,
                                                          va_list arguments);

/* In a function that takes `format, ...`: appends what those give. */
#define BUFFER_APPEND_ARGUMENTS(buffer, format)                                                    \
    do {                                                                                           \
        va_list arguments;                                                                         \
        va_start(arguments, format);                                                               \
        buffer_vprintf(buffer, format, arguments);                                                 \
        va_end(arguments);                                                                         \
    } while (0)

/* A buffer of its own with the same bytes. */
Buffer buffer_copy(const Buffer *buffer);

/* Hands the text to the caller, who frees it, and leaves the buffer empty. */
NEVER_NULL char *buffer_take(Buffer *buffer);
void buffer_free(Buffer *buffer);

/* Both are valid until the buffer changes, and give "" for an empty one. */
static inline const char *buffer_string(const Buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}

static inline Slice buffer_slice(const Buffer *buffer)
{
    return (Slice){buffer_string(buffer), buffer->length};
}

/* Lets code that writes to a FILE write to memory. */
typedef struct BufferStream {
    FILE *file;
    char *text;
    size_t length;
} BufferStream;

NEVER_NULL FILE *buffer_stream_open(BufferStream *stream);

/* Appends what was written. */
void buffer_stream_close(BufferStream *stream, Buffer *out);
