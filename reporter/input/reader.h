/*
 * Reads one unpacked log: finds its encoding, wrappers and format, and gives out the entries that
 * may bear on vacuum. Other entries are skipped without being parsed.
 */
#pragma once

#include "base/buffer.h"
#include "input/bytes/window.h"
#include "input/timezone.h"
#include "model/entry.h"

typedef struct EntrySink {
    void (*entry)(void *context, const Entry *entry); /* valid during the call */
    /* asked after each block; false stops. May be NULL */
    bool (*proceed)(void *context);
    void *context;
} EntrySink;

/* What reading noticed, for the summary and the warnings. */
typedef struct ReadStats {
    Buffer format;         /* such as "Docker, stderr"; empty if it is no PostgreSQL log */
    bool empty;            /* nothing but white space */
    bool foreign_words;    /* it seems to be translated */
    size_t broken_records; /* of a JSON wrapper */
    size_t deep_records;   /* refused: past JSON_DEPTH_LIMIT */
    size_t large_records;  /* refused: past JSON_RECORD_LIMIT_MB */
} ReadStats;

/* Takes over the window. `stats` starts as `{0}`; free its format afterwards. */
void read_log(Window *window, Vocabulary *vocabulary, Timezone *zones, EntrySink sink,
              ReadStats *stats);
