/*
 * What the open transaction has changed, so that the refresh at its end redoes only that much.
 * SQL that changes facts in any other way sets server.stale, which redoes the whole server.
 */
#pragma once

#include "base/memory.h"
#include "model/fact.h"

/* Both ends are included. */
typedef struct TimeRange {
    int64_t first_us, last_us;
    bool any_untimed; /* it also covers reports that have no time */
} TimeRange;

/* Beyond any real time, yet with room left to add to it. */
#define FAR_US (INT64_C(1) << 61)
#define NO_TIME ((TimeRange){FAR_US, -FAR_US, false})
#define ALL_TIME ((TimeRange){-FAR_US, FAR_US, true})

void time_range_widen(TimeRange *range, TimeRange other);

/* The reports of one source that have one wording. */
typedef struct SourceWording {
    int64_t source_id;
    MajorRange majors;
    TimeRange time;
} SourceWording;

typedef struct ServerChanges {
    int64_t server_id;
    bool everything;
    bool settings;            /* some were given, or the log told of a reload or a restart */
    int64_t options_after_us; /* a table's option has changed since this time; 0 if none has */
    SourceWording *added;
    size_t added_count, added_capacity;
} ServerChanges;

/* `{0}` is none. */
typedef struct Changes {
    ServerChanges *servers;
    size_t count, capacity;
} Changes;

/* Adds the server if it is not there yet. Valid until the next call. */
NEVER_NULL ServerChanges *changes_of_server(Changes *changes, int64_t server_id);

/* `logged_us` may be UNKNOWN. */
void changes_add_report(ServerChanges *changes, int64_t source_id, MajorRange majors,
                        int64_t logged_us);

void changes_clear(Changes *changes);
