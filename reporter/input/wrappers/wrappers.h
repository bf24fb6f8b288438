/* Removes wrappers: what syslog, container runtimes and clouds put around a log's lines. */
#pragma once

#include "input/reader.h"
#include "input/wrappers/assembler.h"

/*
 * Replaces `*window` by one on the log inside, which takes over the old one. Names each wrapper in
 * the stats. `*window` is the top of the stack at every moment, for a snapshot's sake.
 */
void unwrap(Window **window, Vocabulary *vocabulary, ReadStats *stats);

/* For a window at a line of JSON, whatever the lines after it are. */
void unwrap_json(Window **window, Vocabulary *vocabulary, ReadStats *stats);

/* A wrapper that puts something before each line. */
typedef struct LineWrapper LineWrapper;

/* The one that fits most lines of the sample, or NULL. */
const LineWrapper *line_wrapper_detect(Slice sample);
bool line_wrapper_fits(const LineWrapper *wrapper, Slice line);

/* The separator of a table with a header, and a column of messages, or NUL. */
char table_wrapper_detect(Vocabulary *vocabulary, Slice sample);

/* These take over the window, and append their name and ", " to the stats' format. */
NEVER_NULL Source *line_wrapper_open(const LineWrapper *wrapper, Window *window,
                                     Vocabulary *vocabulary, ReadStats *stats);
NEVER_NULL Source *table_wrapper_open(char separator, Window *window, Vocabulary *vocabulary,
                                      ReadStats *stats);
NEVER_NULL Source *json_wrapper_open(Window *window, Vocabulary *vocabulary, ReadStats *stats);

/* The same for what happens to pasted text. Each returns NULL if the sample has no sign of it. */
Source *terminal_wrap_open(Window *window, Vocabulary *vocabulary, Slice sample, ReadStats *stats);
Source *any_label_open(Window *window, Vocabulary *vocabulary, Slice sample, ReadStats *stats);
Source *untagged_open(Window *window, Vocabulary *vocabulary, Slice sample, ReadStats *stats);

/* Whether the line is some label, and then a line of a report's body. */
bool line_is_labelled_body(Vocabulary *vocabulary, Slice line);

/* Moves the server's syslog numbers, "[7-2] ", from the piece's text to its fields, if any. */
bool syslog_take_numbers(Piece *piece);
