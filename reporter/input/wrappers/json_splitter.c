#include "input/wrappers/json_splitter.h"

#include "base/ascii.h"

/*
 * Longer strings are cut. It is above REPORT_LIMIT, so an oversized report is still refused as
 * such.
 */
#define LONGEST_STRING (2 * REPORT_LIMIT)

static void keep(JsonSplitter *splitter, Slice text)
{
    if (splitter->depth == 0 || splitter->refused)
        return;
    buffer_append(&splitter->record, text);
    if (splitter->record.length > JSON_RECORD_LIMIT_MB * MEGABYTE) {
        splitter->stats->large_records++;
        splitter->refused = true;
    }
}

static void drop_record(JsonSplitter *splitter)
{
    splitter->stats->broken_records += splitter->depth > 0 && !splitter->refused;
    splitter->depth = 0;
    splitter->in_string = splitter->refused = false;
    splitter->record.length = 0;
}

static void keep_of_string(JsonSplitter *splitter, Slice text, bool divisible)
{
    size_t held = splitter->record.length - splitter->string_start;
    size_t room = held < LONGEST_STRING ? LONGEST_STRING - held : 0;
    if (room > 0)
        keep(splitter, divisible && text.length > room ? (Slice){text.data, room} : text);
}

/* Each returns how many bytes it took. `text` has a whole escape unless the stream ends. */
static size_t take_in_string(JsonSplitter *splitter, Slice text)
{
    size_t length = 0;
    while (length < text.length && text.data[length] != '"' && text.data[length] != '\\' &&
           text.data[length] != '\n')
        length++;
    if (length > 0) {
        keep_of_string(splitter, (Slice){text.data, length}, true);
    } else if (text.data[0] == '\n') {
        drop_record(splitter); /* no string holds one, so the line was cut */
    } else if (text.data[0] == '"') {
        keep(splitter, SLICE("\""));
        splitter->in_string = false;
        length = 1;
    } else {
        size_t whole = slice_starts_with(text, SLICE("\\u")) ? sizeof "\\uXXXX" - 1 : 2;
        for (length = 1; length < whole && length < text.length && text.data[length] != '\n';)
            length++;
        keep_of_string(splitter, (Slice){text.data, length}, false);
    }
    return length;
}

/*
 * True at the array in which a cloud API's reply has its records, which are then taken one by one.
 */
static bool opens_list(const JsonSplitter *splitter)
{
    static const char *const keys[] = {
        "\"events\":", "\"logEvents\":", "\"entries\":", "\"records\":"};
    for (size_t i = 0; i < COUNT_OF(keys) && splitter->depth == 1; i++)
        if (slice_ends_with(buffer_slice(&splitter->record), slice_of(keys[i])))
            return true;
    return false;
}

static void open_level(JsonSplitter *splitter, char bracket)
{
    if (bracket == '[' && opens_list(splitter))
        splitter->depth = 0;
    if (!splitter->in_line || splitter->depth == 0)
        drop_record(splitter);
    if (splitter->depth == 0 && bracket == '[')
        return;
    if (splitter->depth < INT32_MAX && ++splitter->depth > JSON_DEPTH_LIMIT && !splitter->refused) {
        splitter->stats->deep_records++;
        splitter->refused = true;
    }
    keep(splitter, (Slice){&bracket, 1});
}

/* True if the byte ends a record. */
static bool take_structure(JsonSplitter *splitter, char c)
{
    bool ends = false;
    if (c == '{' || c == '[')
        open_level(splitter, c);
    else if (!ascii_is_space(c) && c != '\0')
        keep(splitter, (Slice){&c, 1});
    if (c == '"') {
        splitter->in_string = true;
        splitter->string_start = splitter->record.length;
        splitter->holds_log =
            splitter->depth == 1 &&
            slice_ends_with(buffer_slice(&splitter->record), SLICE("\"LogFileData\":\""));
    } else if ((c == '}' || c == ']') && splitter->depth > 0) {
        ends = --splitter->depth == 0 && !splitter->refused;
    }
    splitter->in_line = c != '\n' && c != '\0';
    return ends;
}

/* RDS puts a whole log into one string. It is given out in portions, each ending with an entry. */
static bool ends_portion(const JsonSplitter *splitter, Slice ahead)
{
    enum {
        SHORTEST_PORTION = 64 * 1024
    };
    return splitter->holds_log && !splitter->refused &&
           splitter->record.length - splitter->string_start >= SHORTEST_PORTION &&
           slice_consume(&ahead, SLICE("\\n")) && !slice_starts_with(ahead, SLICE("\\t"));
}

bool json_splitter_next(JsonSplitter *splitter, Slice *record)
{
    enum {
        LONGEST_ESCAPE = 6
    };
    if (splitter->gave_portion)
        splitter->record.length = splitter->string_start;
    splitter->gave_portion = false;
    for (Slice ahead; (ahead = window_peek(splitter->window, LONGEST_ESCAPE)).length > 0;) {
        if (splitter->in_string && ends_portion(splitter, ahead)) {
            window_skip(splitter->window, strlen("\\n"));
            buffer_append(&splitter->record, SLICE("\\n\"}"));
            splitter->gave_portion = true;
            *record = buffer_slice(&splitter->record);
            return true;
        }
        if (splitter->in_string) {
            window_skip(splitter->window, take_in_string(splitter, ahead));
            continue;
        }
        window_skip(splitter->window, 1);
        if (take_structure(splitter, ahead.data[0])) {
            *record = buffer_slice(&splitter->record);
            return true;
        }
    }
    drop_record(splitter);
    return false;
}
