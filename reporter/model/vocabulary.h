/*
 * The little that input/ needs to know of the server's wording, in every loaded language: the tags
 * (LOG, DETAIL and so on), to find where a message starts and ends, and the first bytes of the
 * messages of interest, to skip all others unparsed. parse/lexicon.c fills it.
 */
#pragma once

#include <stdint.h>

#include "base/slice.h"

/* The word between a line's prefix and its text, as in "LOG:  " or "DETAIL:  ". */
typedef enum Tag {
    TAG_NONE,
    TAG_LOG,
    TAG_INFO,
    TAG_WARNING,
    TAG_ERROR,
    TAG_FATAL,
    TAG_PANIC,
    TAG_OTHER_SEVERITY,
    /* These start a further part of the message before them. */
    TAG_DETAIL,
    TAG_CONTEXT,
    TAG_STATEMENT,
    TAG_OTHER_PART, /* HINT, QUERY, LOCATION or BACKTRACE */
} Tag;

static inline bool tag_continues(Tag tag)
{
    return tag >= TAG_DETAIL;
}

/* The English word, or NULL for a tag that stands for several. */
const char *tag_name(Tag tag);

/* Whether the message ended what its process was doing. */
static inline bool tag_is_error(Tag tag)
{
    return tag >= TAG_ERROR && tag <= TAG_PANIC;
}

/* A message's opening is its first four bytes. Openings of interest are kept as a hash filter. */
#define OPENING_BYTES 4
#define OPENING_HASH_BITS 14
#define SEVERAL_OPENINGS UINT32_MAX

typedef enum WordingKind {
    WORDING_NONE,
    WORDING_MESSAGE,
    WORDING_BODY, /* a line of a report after its first */
} WordingKind;

/* What a text starts with, of all that we read. */
typedef struct Wording {
    WordingKind kind;
    Tag severity;      /* that the server logs such a message at */
    bool opens_report; /* it starts like one, even if the rest is not as it should be */
} Wording;

typedef struct TagWord TagWord;

typedef struct Vocabulary {
    bool opens_always[256];             /* by a message's first byte */
    bool opens[1 << OPENING_HASH_BITS]; /* by a hash of its first bytes */
    /* The opening that has each of those hashes, or SEVERAL_OPENINGS. */
    uint32_t openings[1 << OPENING_HASH_BITS];
    TagWord *tags[256]; /* by their last byte, the longest first */
    /*
     * Called on meeting text that is not UTF-8, to load the words in other encodings. True if it
     * added any. May be NULL.
     */
    bool (*learn_encodings)(void *context);
    Wording (*recognize)(void *context, Slice text);
    void *context;
} Vocabulary;

/* Slow beside the filter on openings: it is for finding a log's shape, not for every line. */
static inline Wording vocabulary_recognize(const Vocabulary *vocabulary, Slice text)
{
    return vocabulary->recognize(vocabulary->context, text);
}

/* `literal` is how a message of interest starts, up to its first variable part. */
void vocabulary_add_opening(Vocabulary *vocabulary, Slice literal);
void vocabulary_add_tag(Vocabulary *vocabulary, Slice word, Tag tag);
void vocabulary_free(Vocabulary *vocabulary);

static inline uint32_t opening_hash(uint32_t bytes)
{
    return (bytes * UINT32_C(2654435761)) >> (32 - OPENING_HASH_BITS);
}

/* As vocabulary_may_open, but without a branch, and also true where a hash agrees by chance. */
static inline bool vocabulary_passes_filter(const Vocabulary *vocabulary, const char *message)
{
    uint32_t bytes;
    memcpy(&bytes, message, sizeof bytes);
    return vocabulary->opens[opening_hash(bytes)] |
           vocabulary->opens_always[(unsigned char)*message] |
           ((bytes & UINT32_C(0x80808080)) != 0);
}

/* False only if the message is certainly of no interest. OPENING_BYTES must be readable. */
static inline bool vocabulary_may_open(const Vocabulary *vocabulary, const char *message)
{
    uint32_t bytes;
    memcpy(&bytes, message, sizeof bytes);
    uint32_t known = vocabulary->openings[opening_hash(bytes)];
    return known == bytes || known == SEVERAL_OPENINGS ||
           vocabulary->opens_always[(unsigned char)*message] || (bytes & UINT32_C(0x80808080));
}

/* The tag that `text` ends in, or TAG_NONE. `length`, which may be NULL, gets the tag's length. */
Tag vocabulary_tag_ending(Vocabulary *vocabulary, Slice text, size_t *length);

/* The same among the words loaded so far, so the text may start inside a character. */
Tag vocabulary_known_tag_ending(const Vocabulary *vocabulary, Slice text);

/* A log line in three parts: log_line_prefix, the tag, and the text after it. */
typedef struct TaggedLine {
    Tag tag;
    Slice prefix, text;
    bool squeezed; /* one space follows the colon instead of two, as after a paste */
} TaggedLine;

/* Splits a line at its first "TAG:  ", or at "TAG: " too if `allow_squeezed`. */
bool vocabulary_split(Vocabulary *vocabulary, Slice line, bool allow_squeezed, TaggedLine *split);

/* Calls learn_encodings if the text is not UTF-8. True if that added words. */
bool vocabulary_check_encoding(Vocabulary *vocabulary, Slice text);
