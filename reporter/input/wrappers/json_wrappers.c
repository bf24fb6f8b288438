/* Wrappers whose records are JSON: Docker, journald and the clouds' logging services. */
#include "input/wrappers/wrappers.h"

#include <xxhash.h>

#include "base/ascii.h"
#include "input/json_value.h"
#include "input/wrappers/json_splitter.h"

/* Where one kind of record keeps each value, as paths for json_at. The first three are required. */
typedef struct JsonWrapper {
    const char *name, *message, *time;
    const char *pid, *severity, *detail;
    const char *stream; /* set if records are lines, of which long ones come in parts */
    bool syslog;        /* a record with a pid is a piece that the server gave to syslog */
    bool untabbed;      /* a record is one message, whose lines may have lost their tabs */
    const char *id;     /* set if the lines of a message may come in any order of time, or twice */
} JsonWrapper;

static const JsonWrapper wrappers[] = {
    {"Cloud Logging", "textPayload", "timestamp", .untabbed = true, .id = "insertId"},
    {"Cloud Logging", "jsonPayload.message", "timestamp", .untabbed = true, .id = "insertId"},
    {"journald", "MESSAGE", "__REALTIME_TIMESTAMP", "SYSLOG_PID", .syslog = true, .id = "__CURSOR"},
    {"Docker", "log", "time", .stream = "stream"},
    {"Azure", "properties.message", "time", "properties.processId", "properties.errorLevel",
     "properties.detail", .untabbed = true},
    {"Azure", "Message", "TimeGenerated", "ProcessId", "ErrorLevel", "Detail", .untabbed = true},
    {"RDS", "LogFileData", NULL, .untabbed = false},
    {"CloudWatch", "@message", "@timestamp", .untabbed = false},
    {"CloudWatch", "message", "timestamp", .untabbed = false},
};

#define MOST_SORTED (8 * MEGABYTE)

typedef struct HeldPiece {
    Piece piece;
    size_t offset; /* of its text */
    int64_t order;
    uint64_t hash; /* of a record that has an id, else 0 */
} HeldPiece;

typedef struct JsonUnwrapper {
    JsonSplitter splitter;
    Vocabulary *vocabulary;
    json_tokener *tokener;
    bool named;
    Buffer bytes, text;
    HeldPiece *held;
    size_t held_count, held_capacity;
    Buffer held_text;
} JsonUnwrapper;

static int compare_held(const void *left, const void *right)
{
    const HeldPiece *a = left, *b = right;
    int64_t a_us = a->piece.envelope.stamp.wall_us, b_us = b->piece.envelope.stamp.wall_us;
    return a_us != b_us ? (a_us > b_us) - (a_us < b_us)
                        : (a->order > b->order) - (a->order < b->order);
}

/* True for a record met twice. Sorting would interleave the two copies of overlapping exports. */
static bool is_second_copy(const HeldPiece *held, size_t at)
{
    enum {
        MOST_SEARCHED = 1000
    };
    int64_t us = held[at].piece.envelope.stamp.wall_us;
    for (size_t back = 1; held[at].hash != 0 && back <= at && back < MOST_SEARCHED &&
                          held[at - back].piece.envelope.stamp.wall_us == us;
         back++)
        if (held[at - back].hash == held[at].hash)
            return true;
    return false;
}

/*
 * Sorts the held pieces by time and passes them on. gcloud lists the newest first; pieces with
 * equal times are then reversed too.
 */
static void release_held(JsonUnwrapper *unwrapper, Assembler *assembler)
{
    HeldPiece *held = unwrapper->held;
    size_t count = unwrapper->held_count;
    if (count == 0)
        return;
    bool backwards = compare_held(&held[0], &held[count - 1]) > 0;
    for (size_t i = 0; i < count; i++)
        held[i].order = backwards ? -(int64_t)i : (int64_t)i;
    qsort(held, count, sizeof *held, compare_held);
    for (size_t i = 0; i < count; i++) {
        held[i].piece.text.data = buffer_string(&unwrapper->held_text) + held[i].offset;
        if (!is_second_copy(held, i))
            assembler_add(assembler, &held[i].piece);
    }
    unwrapper->held_count = unwrapper->held_text.length = 0;
}

/*
 * Holds a piece for sorting. When MOST_SORTED is reached, the pieces are released at a message's
 * first line, because in a newest-first export that line completes the message.
 */
static void hold(JsonUnwrapper *unwrapper, Assembler *assembler, const Piece *piece, uint64_t hash)
{
    assembler_forbid_seeking(assembler);
    unwrapper->held = xgrow(unwrapper->held, &unwrapper->held_capacity, unwrapper->held_count + 1,
                            sizeof(HeldPiece));
    unwrapper->held[unwrapper->held_count++] =
        (HeldPiece){*piece, unwrapper->held_text.length, 0, hash};
    buffer_append(&unwrapper->held_text, piece->text);
    size_t size = unwrapper->held_text.length + unwrapper->held_count * sizeof(HeldPiece);
    TaggedLine split;
    if (size > MOST_SORTED + REPORT_LIMIT ||
        (size > MOST_SORTED &&
         vocabulary_split(unwrapper->vocabulary, piece->text, false, &split) &&
         !tag_continues(split.tag)))
        release_held(unwrapper, assembler);
}

/* journald writes text that is not UTF-8 as an array of bytes. */
static Slice message_text(json_object *value, Buffer *bytes)
{
    if (!json_object_is_type(value, json_type_array))
        return json_text(value);
    bytes->length = 0;
    for (size_t i = 0; i < json_object_array_length(value); i++)
        buffer_append_char(bytes, (char)json_object_get_int(json_object_array_get_idx(value, i)));
    return buffer_slice(bytes);
}

/*
 * Restores the tab before each further line, so that a report quoted in a statement gives no row.
 */
static void append_with_tabs(JsonUnwrapper *unwrapper, Slice text)
{
    bool has_tabs = ascii_find(text, SLICE("\n\t")) != NULL;
    Slice line;
    for (bool first = true; slice_split(&text, '\n', &line); first = false) {
        if (!first)
            buffer_append_char(&unwrapper->text, '\n');
        if (!first && !has_tabs && !starts_further_part(unwrapper->vocabulary, line))
            buffer_append_char(&unwrapper->text, '\t');
        buffer_append(&unwrapper->text, line);
    }
}

/* Azure may keep the severity and the DETAIL in fields of their own. */
static Slice rebuild_message(JsonUnwrapper *unwrapper, const JsonWrapper *wrapper,
                             json_object *record, Slice message)
{
    Slice severity = json_text(json_at(record, wrapper->severity));
    Slice detail = json_text(json_at(record, wrapper->detail));
    Slice rest = message, first = message;
    slice_split(&rest, '\n', &first);
    TaggedLine split;
    bool tagged = vocabulary_split(unwrapper->vocabulary, first, false, &split);
    /* A tag that is not the record's own is part of a statement. */
    tagged =
        tagged && (tag_continues(split.tag) || !ascii_find(split.prefix, SLICE("statement: ")));
    unwrapper->text.length = 0;
    if (severity.length > 0 && !tagged)
        buffer_printf(&unwrapper->text, "%.*s:  ", SLICE_ARGS(severity));
    append_with_tabs(unwrapper, message);
    if (detail.length > 0) {
        buffer_append_string(&unwrapper->text, "\nDETAIL:  ");
        append_with_tabs(unwrapper, detail);
    }
    return buffer_slice(&unwrapper->text);
}

static Piece piece_of_record(JsonUnwrapper *unwrapper, const JsonWrapper *wrapper,
                             json_object *record, Envelope outer)
{
    enum {
        SHORTEST_PART = 16000 /* Docker splits lines at 16 kB */
    };
    Piece piece = {
        message_text(json_at(record, wrapper->message), &unwrapper->bytes),
        {json_stamp(json_at(record, wrapper->time)), json_pid(json_at(record, wrapper->pid))},
        .writer = 0};
    if (!piece.envelope.stamp.present)
        piece.envelope.stamp = outer.stamp;
    bool whole_line = slice_ends_with(piece.text, SLICE("\n"));
    piece.text.length -= whole_line;
    piece.writer = piece.envelope.pid;
    if (wrapper->stream) {
        piece.writer = slice_equals(json_text(json_at(record, wrapper->stream)), SLICE("stdout"));
        piece.partial = !whole_line && piece.text.length >= SHORTEST_PART;
    }
    if (wrapper->syslog && piece.envelope.pid != UNKNOWN)
        syslog_take_numbers(&piece);
    if (wrapper->untabbed)
        piece.text = rebuild_message(unwrapper, wrapper, record, piece.text);
    return piece;
}

static const JsonWrapper *wrapper_of(json_object *record)
{
    for (size_t i = 0; i < COUNT_OF(wrappers); i++)
        if (json_at(record, wrappers[i].message))
            return &wrappers[i];
    return NULL;
}

static void name_once(JsonUnwrapper *unwrapper, const char *name)
{
    if (!unwrapper->named)
        buffer_printf(&unwrapper->splitter.stats->format, "%s, ", name);
    unwrapper->named = true;
}

static bool pull_record(void *context, Assembler *assembler)
{
    JsonUnwrapper *unwrapper = context;
    Window *window = unwrapper->splitter.window;
    Slice text;
    if (!json_splitter_next(&unwrapper->splitter, &text)) {
        release_held(unwrapper, assembler);
        return false;
    }
    if (unwrapper->splitter.gave_portion)
        assembler_forbid_seeking(assembler);
    Envelope outer = window_envelope_at(window, window->offset - 1);
    if (ascii_find(text, SLICE("\"error_severity\":\""))) {
        /* The server's own record, which only needed to be put on one line. */
        assembler_add(assembler, &(Piece){text, outer, .writer = 0});
        return true;
    }
    ReadStats *stats = unwrapper->splitter.stats;
    json_object *record = json_read_record(&unwrapper->tokener, text, stats);
    stats->broken_records += !record;
    const JsonWrapper *wrapper = wrapper_of(record);
    if (wrapper) {
        name_once(unwrapper, wrapper->name);
        Piece piece = piece_of_record(unwrapper, wrapper, record, outer);
        if (wrapper->id)
            hold(unwrapper, assembler, &piece,
                 json_at(record, wrapper->id) ? XXH3_64bits(text.data, text.length) : 0);
        else
            assembler_add(assembler, &piece);
    }
    json_object_put(record);
    return true;
}

static void *snapshot_records(const void *context, SnapshotNotes *notes)
{
    JsonUnwrapper *copy = xmemdup(context, sizeof *copy);
    copy->splitter.window = window_snapshot(copy->splitter.window, notes);
    copy->splitter.stats = &notes->stats;
    copy->splitter.record = buffer_copy(&copy->splitter.record);
    copy->tokener = NULL;
    copy->bytes = copy->text = (Buffer){0};
    copy->held = xmemdup(copy->held, copy->held_count * sizeof(HeldPiece));
    copy->held_capacity = copy->held_count;
    copy->held_text = buffer_copy(&copy->held_text);
    return copy;
}

static void close_records(void *context)
{
    JsonUnwrapper *unwrapper = context;
    window_close(unwrapper->splitter.window);
    if (unwrapper->tokener)
        json_tokener_free(unwrapper->tokener);
    buffer_free(&unwrapper->splitter.record);
    buffer_free(&unwrapper->bytes);
    buffer_free(&unwrapper->text);
    buffer_free(&unwrapper->held_text);
    free(unwrapper->held);
    free(unwrapper);
}

Source *json_wrapper_open(Window *window, Vocabulary *vocabulary, ReadStats *stats)
{
    JsonUnwrapper *unwrapper = xmalloc(sizeof *unwrapper);
    *unwrapper =
        (JsonUnwrapper){.splitter = {.window = window, .stats = stats}, .vocabulary = vocabulary};
    return assembler_open((Unwrapper){pull_record, snapshot_records, close_records, unwrapper},
                          window, vocabulary);
}
