/*
 * Cuts a stream of JSON into records, so that json-c is never given more than one: lines of
 * objects, an array of them, or an object around such an array, however they are indented.
 */
#pragma once

#include "input/reader.h"

/* Set `window` and `stats`, and zero the rest. The caller frees `record`. */
typedef struct JsonSplitter {
    Window *window;
    ReadStats *stats;
    Buffer record;
    int depth;
    bool in_string, in_line;
    bool refused;        /* the current record is over a limit, and is being skipped */
    size_t string_start; /* in `record` */
    bool holds_log;      /* the string is a whole log, of any length */
    bool gave_portion;   /* of such a string, in the last call */
} JsonSplitter;

/* The next object, without white space and with overlong strings cut. Valid until the next call. */
bool json_splitter_next(JsonSplitter *splitter, Slice *record);
