#include "base/buffer.h"

#include <stdio.h>

void buffer_grow(Buffer *buffer, size_t extra)
{
    buffer->data = xgrow(buffer->data, &buffer->capacity, buffer->length + extra + 1, 1);
    buffer->data[buffer->length] = '\0';
}

void buffer_vprintf(Buffer *buffer, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int measured = vsnprintf(NULL, 0, format, arguments);
    size_t length = measured > 0 ? (size_t)measured : 0;
    vsnprintf(buffer_reserve(buffer, length), length + 1, format, again);
    va_end(again);
    buffer_resize(buffer, buffer->length + length);
}

void buffer_printf(Buffer *buffer, const char *format, ...)
{
    BUFFER_APPEND_ARGUMENTS(buffer, format);
}

Buffer buffer_copy(const Buffer *buffer)
{
    Buffer copy = {0};
    if (buffer->length > 0)
        buffer_append(&copy, buffer_slice(buffer));
    return copy;
}

char *buffer_take(Buffer *buffer)
{
    char *text = buffer->data ? buffer->data : xcalloc(1, 1);
    *buffer = (Buffer){0};
    return text;
}

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}

FILE *buffer_stream_open(BufferStream *stream)
{
    stream->file = open_memstream(&stream->text, &stream->length);
    if (!stream->file)
        memory_exhausted();
    return stream->file;
}

void buffer_stream_close(BufferStream *stream, Buffer *out)
{
    if (fclose(stream->file) != 0)
        memory_exhausted();
    buffer_append(out, (Slice){stream->text, stream->length});
    free(stream->text);
}
