/* One message of the server, freed from its format. */
#pragma once

#include "model/fact.h"
#include "model/vocabulary.h"

/* The text is in the server's encoding, with bare line feeds and without indentation. */
typedef struct Entry {
    LogTime logged;
    int64_t pid;
    Tag severity;
    Slice message;
    Slice detail, context; /* empty if there is none */
    bool from_client;      /* known to come from a session, not from the server's own processes */
    bool end_unmarked;     /* nothing marks the text's end, so other lines may follow it */
    bool ends_input;       /* the input ends in it or right after it */
    bool damaged;          /* only its first bytes can be trusted */
    bool oversized;        /* cut at REPORT_LIMIT */
} Entry;
