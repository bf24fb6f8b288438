#include "input/bytes/transcode.h"

#include <iconv.h>

#include "base/text.h"

enum {
    HEAD_SIZE = 4096,
    UNIT_SIZE = 2,
    LONGEST_CHARACTER = 4
};

typedef struct Transcoder {
    Source source;
    Scanner *in;
    const char *encoding; /* a UTF-16; if NULL, each CR is replaced by LF */
    iconv_t converter;
} Transcoder;

static size_t read_utf16(Source *source, char *to, size_t room)
{
    Transcoder *self = (Transcoder *)source;
    char *out = to;
    for (Slice in; out == to && (in = scanner_peek(self->in, LONGEST_CHARACTER)).length > 0;) {
        char *next = (char *)in.data;
        size_t left = in.length;
        iconv(self->converter, &next, &left, &out, &room);
        size_t taken = in.length - left;
        /* If nothing could be converted, drop the lone surrogate or the odd last byte. */
        scanner_skip(self->in, taken > 0 ? taken : left < UNIT_SIZE ? left : UNIT_SIZE);
    }
    return (size_t)(out - to);
}

static size_t read_replacing(Source *source, char *to, size_t room)
{
    Transcoder *self = (Transcoder *)source;
    Slice in = scanner_peek(self->in, 1);
    size_t count = source_give(&in, to, room);
    scanner_skip(self->in, count);
    for (size_t i = 0; i < count; i++)
        if (to[i] == '\r')
            to[i] = '\n';
    return count;
}

static void close_transcoder(Source *source)
{
    Transcoder *self = (Transcoder *)source;
    if (self->encoding)
        iconv_close(self->converter);
    scanner_close(self->in);
    free(self);
}

static Source *snapshot_transcoder(const Source *source, SnapshotNotes *notes);

/* NULL, leaving `in` alone, if iconv lacks the encoding. */
static Source *open_transcoder(Scanner *in, Transcoder how)
{
    if (how.encoding && (intptr_t)(how.converter = iconv_open("UTF-8", how.encoding)) == -1)
        return NULL;
    Transcoder *self = xmemdup(&how, sizeof how);
    self->in = in;
    self->source = (Source){how.encoding ? read_utf16 : read_replacing, close_transcoder,
                            .snapshot = snapshot_transcoder, .fault = in->source->fault};
    return &self->source;
}

static Source *snapshot_transcoder(const Source *source, SnapshotNotes *notes)
{
    const Transcoder *self = (const Transcoder *)source;
    Source *copy = open_transcoder(scanner_snapshot(self->in, notes), *self);
    if (!copy)
        memory_exhausted(); /* iconv has opened this encoding before */
    return copy;
}

static bool stack(Scanner **scanner, Transcoder how)
{
    Source *source = open_transcoder(*scanner, how);
    if (source)
        *scanner = scanner_open(source);
    return source != NULL;
}

/* NULL unless it is UTF-16. Without a byte order mark, every other byte being NUL shows it. */
static const char *utf16_order(Slice head)
{
    if (slice_starts_with(head, SLICE("\xff\xfe")))
        return "UTF-16LE";
    if (slice_starts_with(head, SLICE("\xfe\xff")))
        return "UTF-16BE";
    size_t units = head.length / UNIT_SIZE, little = 0, big = 0;
    for (const char *unit = head.data; unit < head.data + units * UNIT_SIZE; unit += UNIT_SIZE) {
        little += unit[0] != 0 && unit[1] == 0;
        big += unit[0] == 0 && unit[1] != 0;
    }
    return 2 * little > units ? "UTF-16LE" : 2 * big > units ? "UTF-16BE" : NULL;
}

void transcode(Scanner **scanner, Buffer *layers)
{
    const char *order = utf16_order(scanner_peek_at_most(*scanner, HEAD_SIZE));
    if (order && stack(scanner, (Transcoder){.encoding = order}))
        buffer_append_string(layers, "UTF-16, ");
    scanner_skip_nuls(*scanner);
    if (slice_starts_with(scanner_peek_at_most(*scanner, HEAD_SIZE), UTF8_BOM))
        scanner_skip(*scanner, UTF8_BOM.length);
    Slice head = scanner_peek_at_most(*scanner, HEAD_SIZE);
    if (!memchr(head.data, '\n', head.length) && memchr(head.data, '\r', head.length))
        stack(scanner, (Transcoder){0});
}
