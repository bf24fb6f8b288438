#include "live/members.h"

#include "autovacuum/version.h"
#include "base/interrupt.h"
#include "base/timestamp.h"
#include "live/queries.h"

#define RETRY_S 300

Rows *members_read(MembersReader *reader, Connection *connection, Error *error)
{
    static const char *const estimated[] = {"members-sampled", "members-files", NULL};
    static const char *const counted[] = {"members-counted", NULL};
    const char *const *ways =
        connection_version(connection) / 10000 >= FIRST_UNLIMITED_MEMBERS ? counted : estimated;
    if (timestamp_monotonic_s() > reader->retry_at_s)
        *reader = (MembersReader){0};
    for (; ways[reader->failed_ways]; reader->failed_ways++) {
        RowSet *found =
            row_set_take(live_query(connection, ways[reader->failed_ways], error), error);
        if (found)
            return &found->rows;
        if (!connection_is_usable(connection) || interrupt_signal() != 0)
            return NULL;
        reader->denied |=
            reader->failed_ways == 0 && connection_failed_with(connection, SQLSTATE_NOT_PERMITTED);
        reader->retry_at_s = timestamp_monotonic_s() + RETRY_S;
    }
    return live_query(connection, reader->denied ? "members-denied" : "members-failed", error);
}
