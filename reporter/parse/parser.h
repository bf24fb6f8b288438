/* Turns the entries of one log into reports and events. */
#pragma once

#include "model/entry.h"
#include "parse/lexicon.h"

typedef struct ParseStats {
    size_t cut; /* reports that gave no row because a part is missing */
    LogTime first_cut;
    size_t oversized;     /* reports refused for their size */
    size_t unfinished;    /* VERBOSE jobs that began and did not end */
    bool ends_inside;     /* the last message was of such a job */
    size_t forged;        /* look-alikes that a session raised */
    size_t unknown_lines; /* kept with their reports */
    char first_unknown[80];
    size_t translated;
    size_t guessed_encodings;
} ParseStats;

typedef struct Parser Parser;

/* The lexicon must outlive the parser. */
NEVER_NULL Parser *parser_new(Lexicon *lexicon, FactSink sink);

/* The sink may get a report some entries after the one that ended it. */
void parser_take(Parser *parser, const Entry *entry);

/* Hands over what is held back, and frees the parser. */
ParseStats parser_finish(Parser *parser);
