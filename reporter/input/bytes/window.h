/*
 * A buffer over a Source, with a position. It can look far ahead, and a little way back. Code that
 * uses it must give the same result however the source divides the bytes into reads.
 */
#pragma once

#include "input/bytes/source.h"
#include "model/limits.h"

/* This many bytes before and after a peeked slice are safe to read; outside the stream, NULs. */
#define WINDOW_MARGIN ((size_t)128)
#define WINDOW_MOST_AHEAD (2 * REPORT_LIMIT)
#define WINDOW_BLOCK ((size_t)128 * 1024 / FUZZ_SHRINK)
/* Its place is taken by this while a wrapper skips, when a byte of output stands for some fifty. */
#define SKIPPING_BLOCK (WINDOW_BLOCK / 32)

/* Told each time that a live source is idle, from inside the window_peek that waits for it. */
typedef struct IdleListener {
    /* `fresh`: bytes have come since the last call. Returning false ends the stream. */
    bool (*idle)(void *context, bool fresh);
    void *context;
} IdleListener;

typedef struct Window {
    Source *source;
    IdleListener listener; /* optional */
    bool fresh;
    int depth; /* how many wrappers are under it */
    char *buffer;
    size_t capacity;
    size_t at, end;  /* in the buffer */
    uint64_t offset; /* of `at` in the stream */
    bool ended;      /* the source has no more, though the buffer may */
} Window;

/* The window takes over the source. */
NEVER_NULL Window *window_open(Source *source);
void window_close(Window *window);

/* A window at the same position, whose stream ends with the input so far. See Source.snapshot. */
NEVER_NULL Window *window_snapshot(const Window *window, SnapshotNotes *notes);

/* The bytes ahead, valid until the next peek: at least `wanted`, unless the stream ends first. */
Slice window_peek(Window *window, size_t wanted);

/* As window_peek, but never more than `wanted` bytes. */
Slice window_sample(Window *window, size_t wanted);

/* Moves the position on by `count` bytes, which must have been peeked. */
void window_skip(Window *window, size_t count);

/* Moves back by up to what window_behind gives. */
void window_step_back(Window *window, size_t count);

/* Up to PREFIX_LIMIT bytes before the position. */
Slice window_behind(const Window *window);

/*
 * Takes the next line, without its end; false at the end of the stream. A NUL ends a line too. A
 * line longer than WINDOW_MOST_AHEAD is `cut`. It is valid until the window is used again.
 */
bool window_take_line(Window *window, Slice *line, bool *cut);

/* Moves past the rest of a line that was cut. */
void window_skip_line(Window *window);

/* Moves past NULs, such as copytruncate leaves. */
void window_skip_nuls(Window *window);

/* See Source.envelope_at. NO_ENVELOPE if the source is not a wrapper. */
Envelope window_envelope_at(const Window *window, uint64_t offset);

/*
 * See Source.locate. False too once the end has been seen, since it may have cut something short.
 */
bool window_locate(const Window *window, uint64_t offset, SeekPoint *points);

/* Moves to an offset that window_locate gave these points for. Little may be in view behind it. */
void window_seek(Window *window, uint64_t offset, const SeekPoint *points);

/* Moves on to this offset, or to the end if that comes first. */
void window_skip_to(Window *window, uint64_t offset);
