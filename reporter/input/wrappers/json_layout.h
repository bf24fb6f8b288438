/* Finds the fields of a JSON record that hold the server's message, its time and the like. */
#pragma once

#include "input/wrappers/json_splitter.h"

/* A field of the record itself, or of the object under `parent`. */
typedef struct JsonPath {
    Slice key, parent;
} JsonPath;

/* Where one product keeps each value. Only those whose records need care are listed. */
typedef struct JsonProduct {
    const char *name;
    JsonPath message, time, pid, severity, detail;
    JsonPath stream; /* set if records are lines, of which long ones come in parts */
    JsonPath id;     /* set if a record may come twice */
    JsonPath mark;   /* a field that must be there, where the message's name is a common one */
    bool syslog;     /* a record with a pid is a piece that the server gave to syslog */
    bool untabbed;   /* a record is one message, whose lines may have lost their tabs */
    bool in_order;   /* otherwise records are sorted by their time */
} JsonProduct;

/* The fields are NULL where the record has none. */
typedef struct JsonLayout {
    const JsonProduct *product; /* never NULL */
    const JsonField *message, *pid, *severity, *detail, *context, *statement, *stream, *id;
    Stamp stamp;
    bool is_servers_own; /* a record of jsonlog, or one with csvlog's names */
} JsonLayout;

/* False if the record holds no message. */
bool json_layout_find(Vocabulary *vocabulary, const JsonRecord *record, JsonLayout *layout);

/* Whether the text is, or holds, something that the server logged. */
bool text_is_from_server(Vocabulary *vocabulary, Slice text);
