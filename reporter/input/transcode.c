#include "input/transcode.h"

#include <iconv.h>

enum {
    SAMPLE_SIZE = 4096,
    UNIT_SIZE = 2,
    LONGEST_CHARACTER = 4
};

typedef struct Transcoder {
    Source source;
    Window *in;
    iconv_t converter; /* NULL if only the line ends change */
} Transcoder;

static size_t read_utf16(Source *source, char *to, size_t room)
{
    Transcoder *self = (Transcoder *)source;
    char *out = to;
    for (Slice in; out == to && (in = window_peek(self->in, LONGEST_CHARACTER)).length > 0;) {
        char *next = (char *)in.data;
        size_t left = in.length;
        iconv(self->converter, &next, &left, &out, &room);
        size_t taken = in.length - left;
        /* Half of a pair, or of a unit at the end, is dropped. */
        window_skip(self->in, taken > 0 ? taken : left < UNIT_SIZE ? left : UNIT_SIZE);
    }
    return (size_t)(out - to);
}

static size_t read_old_mac(Source *source, char *to, size_t room)
{
    Transcoder *self = (Transcoder *)source;
    Slice in = window_peek(self->in, 1);
    size_t count = in.length < room ? in.length : room;
    for (size_t i = 0; i < count; i++)
        to[i] = (char)(in.data[i] == '\r' ? '\n' : in.data[i]);
    window_skip(self->in, count);
    return count;
}

static void close_transcoder(Source *source)
{
    Transcoder *self = (Transcoder *)source;
    if (self->converter)
        iconv_close(self->converter);
    window_close(self->in);
    free(self);
}

static Window *stack(Window *in, iconv_t converter)
{
    Transcoder *self = xmalloc(sizeof *self);
    Source source = {converter ? read_utf16 : read_old_mac, close_transcoder, NULL,
                     in->source->fault};
    *self = (Transcoder){source, in, converter};
    return window_open(&self->source);
}

/* Without a mark: a log is mostly ASCII, so every other byte is a NUL. */
static const char *utf16_order(Slice sample)
{
    if (slice_starts_with(sample, SLICE("\xff\xfe")))
        return "UTF-16LE";
    if (slice_starts_with(sample, SLICE("\xfe\xff")))
        return "UTF-16BE";
    size_t units = sample.length / UNIT_SIZE, little = 0, big = 0;
    for (const char *unit = sample.data; unit < sample.data + units * UNIT_SIZE;
         unit += UNIT_SIZE) {
        little += unit[0] != 0 && unit[1] == 0;
        big += unit[0] == 0 && unit[1] != 0;
    }
    return 2 * little > units ? "UTF-16LE" : 2 * big > units ? "UTF-16BE" : NULL;
}

Window *transcode(Window *window, Buffer *layers)
{
    const char *order = utf16_order(window_sample(window, SAMPLE_SIZE));
    iconv_t converter = order ? iconv_open("UTF-8", order) : NULL;
    if (converter && (intptr_t)converter != -1) {
        window = stack(window, converter);
        buffer_append_string(layers, "UTF-16, ");
    }
    window_skip_nuls(window);
    if (slice_starts_with(window_sample(window, SAMPLE_SIZE), UTF8_MARK))
        window_skip(window, UTF8_MARK.length);
    Slice sample = window_sample(window, SAMPLE_SIZE);
    if (!memchr(sample.data, '\n', sample.length) && memchr(sample.data, '\r', sample.length))
        window = stack(window, NULL);
    return window;
}
