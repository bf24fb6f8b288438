/*
 * What input/ must know of the server's words, in every language at hand, to frame a message and
 * to pass over it unread. parse/ fills it.
 */
#pragma once

#include <stdint.h>

#include "base/slice.h"

typedef enum Tag {
    TAG_NONE,
    TAG_LOG,
    TAG_INFO,
    TAG_WARNING,
    TAG_ERROR,
    TAG_OTHER_SEVERITY,
    /* These go on from the message before them. */
    TAG_DETAIL,
    TAG_CONTEXT,
    TAG_STATEMENT,
    TAG_OTHER_PART,
} Tag;

static inline bool tag_continues(Tag tag)
{
    return tag >= TAG_DETAIL;
}

#define OPENING_BYTES 4
#define OPENING_HASH_BITS 14

typedef struct TagWord TagWord;

typedef struct Vocabulary {
    bool opens_always[256];                 /* by a message's first byte */
    bool opens[1 << OPENING_HASH_BITS];     /* by a hash of its first bytes */
    TagWord *tags[256];                     /* by their last byte, the longest first */
    bool (*learn_encodings)(void *context); /* on meeting bytes that are not UTF-8; true if new */
    void *context;
} Vocabulary;

/* `literal` is how a message of interest starts, up to its first variable part. */
void vocabulary_add_opening(Vocabulary *vocabulary, Slice literal);
void vocabulary_add_tag(Vocabulary *vocabulary, Slice word, Tag tag);
void vocabulary_free(Vocabulary *vocabulary);

static inline uint32_t opening_hash(uint32_t bytes)
{
    return (bytes * UINT32_C(2654435761)) >> (32 - OPENING_HASH_BITS);
}

/* False only if the message is of no interest. Reads OPENING_BYTES. */
static inline bool vocabulary_may_open(const Vocabulary *vocabulary, const char *message)
{
    uint32_t bytes;
    memcpy(&bytes, message, sizeof bytes);
    return vocabulary->opens[opening_hash(bytes)] |
           vocabulary->opens_always[(unsigned char)*message] |
           ((bytes & UINT32_C(0x80808080)) != 0);
}

/* The tag that `text` ends in, or TAG_NONE. `length` may be NULL. */
Tag vocabulary_tag_ending(Vocabulary *vocabulary, Slice text, size_t *length);

typedef struct TaggedLine {
    Tag tag;
    Slice prefix, text;
    bool squeezed; /* one space follows the colon instead of two, as after a paste */
} TaggedLine;

/* Splits a line at its first "TAG:  ", or at "TAG: " too if `allow_squeezed`. */
bool vocabulary_split(Vocabulary *vocabulary, Slice line, bool allow_squeezed, TaggedLine *split);

/* Quick for plain ASCII. Has further encodings learned if the text calls for it. */
bool vocabulary_check_encoding(Vocabulary *vocabulary, Slice text);

bool text_is_ascii(Slice text);
