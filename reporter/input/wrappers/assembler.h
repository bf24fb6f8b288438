/*
 * The common half of every wrapper: takes the pieces that it cut a log into, and is a source of the
 * log as the server wrote it. Pieces of one message may be apart and, if numbered, out of order.
 */
#pragma once

#include "input/bytes/window.h"
#include "model/vocabulary.h"

typedef struct Piece {
    Slice text; /* without a final newline */
    Envelope envelope;
    int64_t writer;   /* tells apart those who write at once: a pid or a stream */
    int64_t sequence; /* syslog's number of the message, or 0 */
    int64_t chunk;    /* and of the piece, from 1, or 0 */
    bool partial;     /* the writer's next piece goes on in the same line */
} Piece;

typedef struct Assembler Assembler;

typedef struct Unwrapper {
    /* Adds the next few pieces. False at the end. */
    bool (*pull)(void *context, Assembler *assembler);
    void (*close)(void *context);
    void *context;
} Unwrapper;

NEVER_NULL Source *assembler_open(Unwrapper unwrapper, Vocabulary *vocabulary, Fault *fault);
void assembler_add(Assembler *self, const Piece *piece);

/* Whether the line is a DETAIL or the like, which belongs to a message but has its own prefix. */
bool starts_further_part(Vocabulary *vocabulary, Slice line);
