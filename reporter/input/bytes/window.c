#include "input/bytes/window.h"

#include "base/ascii.h"

Window *window_open(Source *source)
{
    Window *window = xcalloc(1, sizeof *window);
    window->source = source;
    window->capacity = 2 * WINDOW_MARGIN;
    window->buffer = xcalloc(1, window->capacity);
    window->at = window->end = WINDOW_MARGIN;
    return window;
}

void window_close(Window *window)
{
    if (!window)
        return;
    window->source->close(window->source);
    free(window->buffer);
    free(window);
}

Window *window_snapshot(const Window *window, SnapshotNotes *notes)
{
    const Source *source = window->source;
    Window *copy = xmemdup(window, sizeof *window);
    copy->source = source->snapshot ? source->snapshot(source, notes) : source_empty(&notes->fault);
    copy->buffer = xmalloc(window->capacity);
    memcpy(copy->buffer, window->buffer, window->end);
    memset(copy->buffer + window->end, 0, WINDOW_MARGIN);
    return copy;
}

/* Waits through a live source's idle spells. Returns 0 at the end. */
static size_t read_block(Window *window)
{
    Source *source = window->source;
    const IdleListener *listener = &window->listener;
    size_t count;
    while ((count = source->read(source, window->buffer + window->end, WINDOW_BLOCK)) ==
           SOURCE_IDLE) {
        if (listener->idle && !listener->idle(listener->context, window->fresh))
            return 0;
        window->fresh = false;
    }
    window->fresh = true;
    return count;
}

/* Drops what has been read, so that the buffer stays small enough for the processor's cache. */
static void make_room(Window *window, size_t wanted)
{
    size_t kept = window_behind(window).length;
    size_t dropped = window->at - kept - WINDOW_MARGIN;
    memmove(window->buffer + WINDOW_MARGIN, window->buffer + window->at - kept,
            window->end - window->at + kept);
    window->at -= dropped;
    window->end -= dropped;
    size_t needed = window->at + wanted + WINDOW_BLOCK + WINDOW_MARGIN;
    if (needed > window->capacity) {
        window->capacity = needed + PREFIX_LIMIT;
        window->buffer = xrealloc(window->buffer, window->capacity);
    }
}

/* Out of line, so that a peek at bytes already in view stays a few instructions. */
__attribute__((noinline)) static void fill(Window *window, size_t wanted)
{
    make_room(window, wanted);
    while (window->end - window->at < wanted && !window->ended) {
        size_t count = read_block(window);
        window->end += count;
        window->ended = count == 0;
    }
    memset(window->buffer + window->end, 0, WINDOW_MARGIN);
}

Slice window_peek(Window *window, size_t wanted)
{
    if (window->end - window->at < wanted && !window->ended)
        fill(window, wanted);
    return (Slice){window->buffer + window->at, window->end - window->at};
}

Slice window_sample(Window *window, size_t wanted)
{
    Slice ahead = window_peek(window, wanted);
    return (Slice){ahead.data, ahead.length < wanted ? ahead.length : wanted};
}

void window_skip(Window *window, size_t count)
{
    window->at += count;
    window->offset += count;
}

void window_step_back(Window *window, size_t count)
{
    window->at -= count;
    window->offset -= count;
}

Slice window_behind(const Window *window)
{
    size_t held = window->at - WINDOW_MARGIN, length = held < PREFIX_LIMIT ? held : PREFIX_LIMIT;
    return (Slice){window->buffer + window->at - length, length};
}

bool window_take_line(Window *window, Slice *line, bool *cut)
{
    window_skip_nuls(window);
    for (size_t searched = 0;;) {
        Slice ahead = window_peek(window, searched + 1);
        bool ended = ahead.length == searched;
        if (ahead.length > WINDOW_MOST_AHEAD)
            ahead.length = WINDOW_MOST_AHEAD;
        const char *newline = memchr(ahead.data + searched, '\n', ahead.length - searched);
        *cut = !newline && ahead.length == WINDOW_MOST_AHEAD;
        if (newline || ended || *cut) {
            *line = newline ? slice_between(ahead.data, newline) : ahead;
            const char *nul = memchr(line->data, '\0', line->length);
            if (nul) {
                *line = slice_between(line->data, nul);
                *cut = false;
            }
            window_skip(window, line->length + (newline && !nul));
            return ahead.length > 0;
        }
        searched = ahead.length;
    }
}

void window_skip_line(Window *window)
{
    for (Slice ahead; (ahead = window_peek(window, 1)).length > 0;) {
        const char *newline = memchr(ahead.data, '\n', ahead.length);
        window_skip(window, newline ? (size_t)(newline + 1 - ahead.data) : ahead.length);
        if (newline)
            return;
    }
}

void window_skip_nuls(Window *window)
{
    for (size_t count = 1; count > 0; window_skip(window, count)) {
        Slice ahead = window_peek(window, 1);
        count = ascii_skip_run(&ahead, '\0');
    }
}

Envelope window_envelope_at(const Window *window, uint64_t offset)
{
    Source *source = window->source;
    return source->envelope_at ? source->envelope_at(source, offset) : NO_ENVELOPE;
}

bool window_locate(const Window *window, uint64_t offset, SeekPoint *points)
{
    const Source *source = window->source;
    return !window->ended && source->locate && source->locate(source, offset, points);
}

void window_seek(Window *window, uint64_t offset, const SeekPoint *points)
{
    if (window->source->seek) {
        window->offset = window->source->seek(window->source, offset, points);
        window->at = window->end = WINDOW_MARGIN;
        window->ended = false;
    }
    window_skip_to(window, offset);
}

void window_skip_to(Window *window, uint64_t offset)
{
    for (size_t count; window->offset < offset && (count = window_peek(window, 1).length) > 0;)
        window_skip(window,
                    count < offset - window->offset ? count : (size_t)(offset - window->offset));
}
