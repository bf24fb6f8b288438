/* The framing of one entry around an anchor, for each format. */
#pragma once

#include <json.h>

#include "input/formats/detect_format.h"
#include "input/reader.h"

/* What the formats share from one entry to the next. */
typedef struct Framing {
    Vocabulary *vocabulary;
    DetectedFormat detected;
    ReadStats *stats;
    json_tokener *tokener;
    Buffer message, detail, context;
} Framing;

typedef struct Frame {
    /* Given: the bytes before and from the anchor, which adjoin. */
    Slice behind, ahead;
    bool at_start; /* `behind` starts the stream */
    bool at_end;   /* `ahead` ends it */
    bool at_limit; /* `ahead` is as long as it may be */

    /* Found. The entry still lacks its time and pid. */
    Entry entry;
    Envelope envelope;
    size_t length; /* of the entry, from the anchor */
    bool squeezed; /* "INFO: ", which other programs write too */
} Frame;

typedef enum Framed {
    FRAMED_NOTHING,
    FRAMED_ENTRY,
    FRAMED_NEEDS_MORE, /* never at the end or the limit */
} Framed;

Framed frame_text(Framing *framing, Frame *frame);
Framed frame_csv(Framing *framing, Frame *frame);
Framed frame_json(Framing *framing, Frame *frame);

static inline bool frame_is_final(const Frame *frame)
{
    return frame->at_end || frame->at_limit;
}

/* The start of the line that `position` lies on, or NULL if that is too far behind. */
const char *frame_line_start(const Frame *frame, const char *position);

/* Moves past the SQLSTATE of a verbose log, the source position of AlloyDB, and spaces. */
Slice without_message_tags(Slice message);
