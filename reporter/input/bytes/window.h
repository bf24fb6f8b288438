/*
 * A view of a source that can look ahead, and a little way back. What it shows depends on the
 * bytes alone, never on how the source cuts them into reads.
 */
#pragma once

#include "input/bytes/source.h"
#include "model/limits.h"

/* This many bytes on either side of what the window shows may be read; beyond the stream, NULs. */
#define WINDOW_MARGIN ((size_t)128)
#define WINDOW_MOST_AHEAD (2 * REPORT_LIMIT)
#define WINDOW_BLOCK ((size_t)128 * 1024)

typedef struct Window {
    Source *source;
    char *buffer;
    size_t capacity;
    size_t at, end;  /* in the buffer */
    uint64_t offset; /* of `at` in the stream */
    bool ended;
} Window;

/* The window takes over the source. */
NEVER_NULL Window *window_open(Source *source);
void window_close(Window *window);

/* The bytes ahead, valid until the next peek: at least `wanted`, unless the stream ends first. */
Slice window_peek(Window *window, size_t wanted);

/* Exactly `wanted`, unless the stream ends first. */
Slice window_sample(Window *window, size_t wanted);

/* `count` must have been peeked. */
void window_skip(Window *window, size_t count);

/* Up to PREFIX_LIMIT bytes before the position. */
Slice window_behind(const Window *window);

/* The next line without its end, cut at WINDOW_MOST_AHEAD. Valid until the next use. */
bool window_take_line(Window *window, Slice *line, bool *cut);

/* Moves past the rest of a line that was cut. */
void window_skip_line(Window *window);

/* Moves past NULs, such as copytruncate leaves. */
void window_skip_nuls(Window *window);

Envelope window_envelope_at(const Window *window, uint64_t offset);
