/* One log message with its DETAIL and CONTEXT: what input/ gives to parse/, in any format. */
#pragma once

#include "model/fact.h"
#include "model/vocabulary.h"

/* The text is in the server's encoding, with \n line ends and without the tabs that it adds. */
typedef struct Entry {
    LogTime logged;
    int64_t pid; /* or UNKNOWN */
    Tag severity;
    Slice message;
    Slice detail, context; /* empty if there is none */
    Slice statement;       /* the start of its STATEMENT, perhaps still escaped; may be empty */
    bool from_client;      /* a client's backend logged it: it has a user or a STATEMENT */
    bool end_unmarked;     /* its lines lack their tabs, so the last ones may be other text */
    bool first_break_bare; /* its second line has neither a tab nor an indent */
    bool ends_input;       /* the input ends in it or right after it */
    bool may_go_on;        /* no whole line shows that it has ended */
    bool damaged;          /* cut short or malformed: only its start can be trusted */
    bool oversized;        /* cut at REPORT_LIMIT */
} Entry;
