/*
 * The fast path: finds where a message of interest may start, without splitting the log into lines.
 * One pass serves all three formats, by the bytes that each puts before a message.
 */
#pragma once

#include "model/vocabulary.h"

typedef enum Anchor {
    ANCHOR_NONE,
    ANCHOR_TEXT, /* LOG:__ */
    ANCHOR_CSV,  /* ,00000," */
    ANCHOR_JSON, /* "message":" */
} Anchor;

/* All of these read a little outside the text, as a Window allows. */

Anchor anchor_at(const char *message);

/* The offset of the first anchor that the vocabulary does not rule out, or the text's length. */
size_t anchors_find(const Vocabulary *vocabulary, Slice text);

/* The same without vector instructions. */
size_t anchors_find_portable(const Vocabulary *vocabulary, Slice text);
