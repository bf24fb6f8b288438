/* What reading a log noticed, for the summary and the warnings. */
#pragma once

#include "base/buffer.h"
#include "input/timezone.h"

typedef struct ReadStats {
    Buffer format;          /* such as "Docker, stderr"; empty if it is no PostgreSQL log */
    bool empty;             /* nothing but white space */
    bool foreign_words;     /* it seems to be translated */
    size_t broken_records;  /* of a JSON wrapper */
    size_t deep_records;    /* refused: past JSON_DEPTH_LIMIT */
    size_t large_records;   /* refused: past JSON_RECORD_LIMIT_MB */
    size_t crowded_records; /* refused: past JSON_TREE_LIMIT */
    bool has_body_lines;    /* lines from inside a report were seen, whether or not one was read */
    char csv_separator;     /* of lines like csvlog's that are not parted by commas alone, or NUL */
    TimeAssumptions assumed;
} ReadStats;
