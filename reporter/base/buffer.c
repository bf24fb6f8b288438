#include "base/buffer.h"

#include <stdio.h>

char *buffer_reserve(Buffer *buffer, size_t extra)
{
    size_t needed = buffer->length + extra + 1;
    if (!buffer->data || needed > buffer->capacity) {
        buffer->data = xgrow(buffer->data, &buffer->capacity, needed, 1);
        buffer->data[buffer->length] = '\0';
    }
    return buffer->data + buffer->length;
}

void buffer_resize(Buffer *buffer, size_t length)
{
    buffer->length = length;
    if (buffer->data)
        buffer->data[length] = '\0';
}

void buffer_append(Buffer *buffer, Slice text)
{
    char *end = buffer_reserve(buffer, text.length);
    if (text.length > 0)
        memcpy(end, text.data, text.length);
    buffer_resize(buffer, buffer->length + text.length);
}

void buffer_append_string(Buffer *buffer, const char *text)
{
    buffer_append(buffer, slice_of(text));
}

void buffer_append_char(Buffer *buffer, char c)
{
    *buffer_reserve(buffer, 1) = c;
    buffer_resize(buffer, buffer->length + 1);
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
    va_list arguments;
    va_start(arguments, format);
    buffer_vprintf(buffer, format, arguments);
    va_end(arguments);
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
