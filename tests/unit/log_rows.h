/* Runs a log in memory through unpacking, reading and parsing. The fuzzers use it too. */
#pragma once

#include "base/buffer.h"
#include "input/reader.h"
#include "parse/parser.h"

typedef struct LogRows {
    Buffer text; /* a line for each report and event: "vacuum NAME pid=7 at=... column=value ..." */
    size_t reports, faults;
    ParseStats stats;
} LogRows;

/* English and whatever catalogs are installed, in every encoding. */
Lexicon *log_rows_lexicon(void);

/* With a `seed` other than 0, the log arrives in reads of random sizes. Free the text. */
LogRows log_rows_read(Lexicon *lexicon, Slice log, uint32_t seed);

/* The final and the provisional rows together, when a pipe has given `log` and stays open. */
LogRows log_rows_at_pause(Lexicon *lexicon, Slice log);

/* A source of bytes in memory. */
typedef struct MemorySource {
    Source source;
    Slice rest;
    uint32_t seed;
    size_t longest; /* reads have random sizes up to this; 0 for as long as asked for */
    bool idle_next;
    void (*at_end)(void); /* optional: called when a read finds nothing left */
} MemorySource;

/* If `live`, it is idle after every read. */
MemorySource memory_source(Slice log, uint32_t seed, size_t longest, bool live, Fault *fault);

uint32_t next_random(uint32_t *state);
