/* csvlog. Quotes inside a field are doubled, so a quoted report never passes for a record. */
#include "input/frame.h"

#include "base/ascii.h"

enum {
    COLUMN_TIME = 0,
    COLUMN_USER = 1,
    COLUMN_PID = 3,
    COLUMN_SEVERITY = 11,
    COLUMN_MESSAGE = 13,
    COLUMN_DETAIL = 14,
    COLUMN_CONTEXT = 18,
    COLUMN_QUERY = 19,
    MOST_COLUMNS = 32
};

typedef struct Record {
    Slice fields[MOST_COLUMNS]; /* without their outer quotes */
    size_t count;               /* of those that are whole */
    Slice rest;
    bool ended, malformed;
} Record;

static bool take_quoted(Slice *rest, Slice *field)
{
    const char *end = rest->data + rest->length;
    *field = slice_skip(*rest, 1);
    for (const char *quote = field->data; (quote = memchr(quote, '"', (size_t)(end - quote)));
         quote += 2)
        if (quote + 1 == end || quote[1] != '"') {
            *field = slice_between(field->data, quote);
            *rest = slice_between(quote + 1, end);
            return true;
        }
    *rest = slice_between(end, end);
    return false;
}

static void take_bare(Slice *rest, Slice *field)
{
    size_t length = 0;
    while (length < rest->length && !ascii_is_one_of(rest->data[length], ",\r\n"))
        length++;
    *field = (Slice){rest->data, length};
    *rest = slice_skip(*rest, length);
}

static void split_record(Slice text, Record *record)
{
    *record = (Record){.rest = text};
    for (Slice *rest = &record->rest; !record->ended && record->count < MOST_COLUMNS;) {
        Slice *field = &record->fields[record->count];
        if (ascii_first(*rest) != '"')
            take_bare(rest, field);
        else if (!take_quoted(rest, field))
            return;
        if (rest->length == 0)
            return;
        record->ended = !slice_consume(rest, SLICE(","));
        record->malformed = record->ended && !ascii_is_one_of(rest->data[0], "\r\n");
        record->count += !record->malformed;
    }
}

/* A name with a newline can put the record's start on an earlier line than its message. */
static bool find_record(const Frame *frame, Record *record)
{
    enum {
        MOST_LINES = 8
    };
    const char *end = frame->ahead.data + frame->ahead.length, *start = frame->ahead.data;
    for (int i = 0; i < MOST_LINES && (start = frame_line_start(frame, start)); i++) {
        Slice text = without_mark(slice_between(start, end));
        if (text.data < frame->ahead.data && (ascii_is_digit(*text.data) || *text.data == '"')) {
            split_record(text, record);
            if (record->fields[COLUMN_MESSAGE].data == frame->ahead.data)
                return !record->malformed || record->count > COLUMN_MESSAGE;
        }
        if (start-- == frame->behind.data)
            break;
    }
    return false;
}

/* Appends the text without the first byte of each `pair`. */
static void append_without(Buffer *out, Slice text, Slice pair)
{
    for (const char *found; (found = ascii_find(text, pair));) {
        buffer_append(out, slice_between(text.data, found));
        buffer_append_char(out, pair.data[1]);
        text = slice_between(found + pair.length, text.data + text.length);
    }
    buffer_append(out, text);
}

static Slice unquote(Slice field, Buffer *out)
{
    Buffer unix_text = {0};
    if (ascii_find(field, SLICE("\r\n"))) {
        append_without(&unix_text, field, SLICE("\r\n"));
        field = buffer_slice(&unix_text);
    }
    out->length = 0;
    append_without(out, field, SLICE("\"\""));
    buffer_free(&unix_text);
    return buffer_slice(out);
}

/* A pid of five digits before the client's address looks like an SQLSTATE, but for this. */
static bool follows_severity(const char *anchor)
{
    return anchor[-3] == '"' || (anchor[-9] != '"' && anchor[-9] != ',');
}

Framed frame_csv(Framing *framing, Frame *frame)
{
    Record record;
    if (!follows_severity(frame->ahead.data) || !find_record(frame, &record))
        return FRAMED_NOTHING;
    if (!record.ended && record.count < MOST_COLUMNS && !frame_is_final(frame))
        return FRAMED_NEEDS_MORE;
    Slice *fields = record.fields;
    frame->envelope = NO_ENVELOPE;
    if (!stamp_take_date(&fields[COLUMN_TIME], &frame->envelope.stamp))
        return FRAMED_NOTHING;
    int64_t pid;
    if (ascii_take_digits(&fields[COLUMN_PID], &pid) > 0)
        frame->envelope.pid = pid;

    bool whole = record.count > COLUMN_DETAIL;
    frame->entry = (Entry){
        .severity = vocabulary_tag_ending(framing->vocabulary, fields[COLUMN_SEVERITY], NULL),
        .message = without_message_tags(unquote(fields[COLUMN_MESSAGE], &framing->message)),
        .detail = unquote(fields[COLUMN_DETAIL], &framing->detail),
        .context = unquote(fields[COLUMN_CONTEXT], &framing->context),
        .from_client = fields[COLUMN_USER].length > 0 || fields[COLUMN_QUERY].length > 0,
        .damaged = !whole,
        .oversized = !whole && frame->at_limit,
    };
    framing->stats->foreign_words |= frame->entry.severity == TAG_NONE;
    /* Up to a place outside quotes, unless the message itself is cut. */
    const char *end = fields[COLUMN_MESSAGE].data + fields[COLUMN_MESSAGE].length;
    frame->length = whole ? (size_t)(end + 1 - frame->ahead.data) : 0;
    return FRAMED_ENTRY;
}
