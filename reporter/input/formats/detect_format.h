/* What a sample of a log shows of its shape. */
#pragma once

#include "input/formats/prefix.h"
#include "model/vocabulary.h"

#define DETECTION_SAMPLE_SIZE ((size_t)128 * 1024)

typedef enum Format {
    FORMAT_NONE = 0,
    FORMAT_STDERR = 1,
    FORMAT_PSQL = 2,
    FORMAT_CSVLOG = 4,
    FORMAT_JSONLOG = 8,
} Format;

typedef struct DetectedFormat {
    Format format;      /* of the first line that has one */
    size_t format_at;   /* where that line starts */
    bool padded;        /* prefixes start with a space, so that is no sign of a continuation */
    bool verbatim;      /* psql adds no tabs, so one that starts a line is part of a name */
    bool foreign_words; /* a severity or a report in another language than English */
    PrefixLayout layout;
} DetectedFormat;

void detect_format(DetectedFormat *detected, Vocabulary *vocabulary, Slice sample);

/* The format that this line would start an entry of. */
Format detect_line_format(Vocabulary *vocabulary, Slice line);

/* Whether the text ends in a word that can only be a severity. */
bool ends_in_foreign_tag(Slice text);

/* Without a byte order mark, which joining files leaves in their middle. */
Slice without_bom(Slice line);
