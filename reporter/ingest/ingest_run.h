/* One run over some paths, as the files of ingest/ share it. */
#pragma once

#include "ingest/fact_queue.h"
#include "input/bytes/unpack.h"
#include "input/reader.h"
#include "parse/parser.h"

typedef struct IngestRun {
    const IngestOptions *options;
    IngestSummary *summary;
    Lexicon *lexicon;
    Timezone *zones;
    FactQueue *queue;
    StringList warnings_given; /* the warnings that are given once in a run */
    bool skip_other_files;     /* what is no log is skipped, as in a folder */

    /* The file being read. */
    const char *path;
    char *real_path; /* NULL for a stream */
    uint64_t size;   /* 0 if unknown */
    atomic_uint_fast64_t consumed;
    double next_progress_s;
} IngestRun;

/* What reading one stream gave. */
typedef struct LogReading {
    IngestRun *run;
    const StreamInfo *info;
    Parser *parser;
    bool begun; /* the store has been told of the source */
    size_t reports, events;
    ReadStats read;
    ParseStats parsed;
} LogReading;

/* The visitor of an UnpackVisitor, whose context is the session. */
bool ingest_run_read_stream(void *context, const StreamInfo *info, Window *window);

bool ingest_run_may_proceed(const IngestRun *run);
void ingest_run_fail(IngestRun *run, const Error *error);

/* Tells the user all that was doubtful or left out. */
void ingest_run_review(const LogReading *reading);
