/* One run over some paths, as the files of ingest/ share it. */
#pragma once

#include "ingest/fact_queue.h"
#include "input/bytes/unpack.h"
#include "input/reader.h"
#include "parse/parser.h"

typedef struct Session {
    const IngestOptions *options;
    IngestSummary *summary;
    Lexicon *lexicon;
    Clock *clock;
    FactQueue *queue;
    StringList said; /* the warnings that are given once in a run */
    bool lenient;    /* what is no log is skipped, as in a folder */

    /* The file being read. */
    const char *path;
    char *real_path; /* NULL for a stream */
    uint64_t size;   /* 0 if unknown */
    atomic_uint_fast64_t consumed;
    double next_progress_s;
} Session;

/* What reading one stream gave. */
typedef struct Reading {
    Session *session;
    const Place *place;
    Parser *parser;
    bool begun; /* the store has been told of the source */
    size_t reports, events;
    ReadStats read;
    ParseStats parsed;
} Reading;

/* The visitor of an UnpackVisitor, whose context is the session. */
bool session_read_stream(void *context, const Place *place, Window *window);

bool session_may_proceed(const Session *session);
void session_fail(Session *session, const Error *error);

/* Tells the user all that was doubtful or left out. */
void session_review(const Reading *reading);
