#include "store/refresh/changes.h"

void time_range_widen(TimeRange *range, TimeRange other)
{
    if (other.first_us < range->first_us)
        range->first_us = other.first_us;
    if (other.last_us > range->last_us)
        range->last_us = other.last_us;
    range->any_untimed |= other.any_untimed;
}

ServerChanges *changes_of_server(Changes *changes, int64_t server_id)
{
    for (size_t i = changes->count; i-- > 0;)
        if (changes->servers[i].server_id == server_id)
            return &changes->servers[i];
    changes->servers =
        xgrow(changes->servers, &changes->capacity, changes->count + 1, sizeof *changes->servers);
    changes->servers[changes->count] = (ServerChanges){.server_id = server_id};
    return &changes->servers[changes->count++];
}

/* Only the latest source is searched. One that comes back gets another entry, which is harmless. */
static SourceWording *find_wording(ServerChanges *changes, int64_t source_id, MajorRange majors)
{
    for (size_t i = changes->added_count; i-- > 0 && changes->added[i].source_id == source_id;)
        if (changes->added[i].majors.min == majors.min &&
            changes->added[i].majors.max == majors.max)
            return &changes->added[i];
    changes->added = xgrow(changes->added, &changes->added_capacity, changes->added_count + 1,
                           sizeof *changes->added);
    changes->added[changes->added_count] = (SourceWording){source_id, majors, NO_TIME};
    return &changes->added[changes->added_count++];
}

void changes_add_report(ServerChanges *changes, int64_t source_id, MajorRange majors,
                        int64_t logged_us)
{
    TimeRange *time = &find_wording(changes, source_id, majors)->time;
    if (logged_us == UNKNOWN)
        time->any_untimed = true;
    else
        time_range_widen(time, (TimeRange){logged_us, logged_us, false});
}

void changes_clear(Changes *changes)
{
    for (size_t i = 0; i < changes->count; i++)
        free(changes->servers[i].added);
    free(changes->servers);
    *changes = (Changes){0};
}
