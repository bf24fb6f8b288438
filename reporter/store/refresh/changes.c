#include "store/refresh/changes.h"

#include <math.h>

#include "base/number.h"
#include "base/timestamp.h"
#include "store/internal.h"

TimeRange time_range_at(int64_t us)
{
    return us == UNKNOWN ? (TimeRange){FAR_US, -FAR_US, true} : (TimeRange){us, us, false};
}

void time_range_widen(TimeRange *range, TimeRange other)
{
    range->first_us = earlier_of(range->first_us, other.first_us);
    range->last_us = later_of(range->last_us, other.last_us);
    range->any_untimed |= other.any_untimed;
}

TimeRange time_range_overlap(TimeRange a, TimeRange b)
{
    TimeRange both = {later_of(a.first_us, b.first_us), earlier_of(a.last_us, b.last_us), false};
    if (both.first_us > both.last_us)
        both = NO_TIME;
    both.any_untimed = a.any_untimed && b.any_untimed;
    return both;
}

bool time_range_is_empty(TimeRange range)
{
    return range.first_us > range.last_us && !range.any_untimed;
}

ServerChanges *changes_of_server(Changes *changes, int64_t server_id)
{
    for (size_t i = changes->servers.count; i-- > 0;)
        if (changes->servers.items[i].server_id == server_id)
            return &changes->servers.items[i];
    ServerChanges *added = &LIST_ADD(changes->servers);
    *added = (ServerChanges){server_id, .outdated = NO_TIME};
    return added;
}

/* Only the latest source is searched. One that comes back gets another entry, which is harmless. */
static SourceWording *find_wording(ServerChanges *changes, int64_t source_id, MajorRange majors)
{
    SourceWording *items = changes->wordings.items;
    for (size_t i = changes->wordings.count; i-- > 0 && items[i].source_id == source_id;)
        if (items[i].majors.min == majors.min && items[i].majors.max == majors.max)
            return &items[i];
    SourceWording *added = &LIST_ADD(changes->wordings);
    *added = (SourceWording){source_id, majors, 0, NO_TIME};
    return added;
}

void changes_add_report(ServerChanges *changes, int64_t source_id, MajorRange majors,
                        int64_t logged_us)
{
    SourceWording *wording = find_wording(changes, source_id, majors);
    wording->reports++;
    time_range_widen(&wording->time, time_range_at(logged_us));
}

/* An SQL function, with the arguments that the trigger below gives. */
static void note_deleted(sqlite3_context *context, int count, sqlite3_value **row)
{
    (void)count;
    Changes *changes = sqlite3_user_data(context);
    int64_t id = sqlite3_value_int64(row[0]);
    size_t ranges = changes->deleted.count;
    if (ranges > 0 && changes->deleted.items[ranges - 1].last == id - 1)
        changes->deleted.items[ranges - 1].last = id;
    else
        LIST_ADD(changes->deleted) = (IdRange){id, id};

    ServerChanges *server = changes_of_server(changes, sqlite3_value_int64(row[1]));
    server->any_deleted = true;
    find_wording(server, sqlite3_value_int64(row[2]),
                 (MajorRange){sqlite3_value_int(row[3]), sqlite3_value_int(row[4])})
        ->reports--;
    if (sqlite3_value_type(row[5]) == SQLITE_NULL)
        return;
    /* Its duration was less than a second more than `elapsed`. */
    int64_t logged_us = sqlite3_value_int64(row[5]);
    double ran_us = fmin(fabs(sqlite3_value_double(row[6]) + 1) * US_PER_SECOND, 0x1p60);
    time_range_widen(&server->outdated, (TimeRange){logged_us - (int64_t)ran_us, logged_us, false});
}

bool changes_watch_deletions(Store *store, Error *error)
{
    if (sqlite3_create_function(store->db, "note_deleted", 7, SQLITE_UTF8 | SQLITE_DIRECTONLY,
                                &store->changes, note_deleted, NULL, NULL) != SQLITE_OK)
        return store_fail(store, error);
    return store_run(store,
                     "CREATE TEMP TRIGGER note_deleted AFTER DELETE ON main.report BEGIN"
                     " SELECT note_deleted(old.id, old.server_id, old.source_id, old.major_min,"
                     " old.major_max, old.logged_us, old.elapsed_s); END",
                     NULL, error);
}

void changes_clear(Changes *changes)
{
    FOR_EACH(server, changes->servers)
        free(server->wordings.items);
    free(changes->servers.items);
    free(changes->deleted.items);
    *changes = (Changes){0};
}
