/* Brings the caches of schemas/views/1-caches.sql up to date with the changes of a transaction. */
#include "base/embedded.h"
#include "store/internal.h"
#include "store/refresh/groups.h"
#include "store/refresh/timeline.h"

/* A new server needs its assumed settings, even if it has only events or samples. */
static bool note_stale_servers(Store *store, Error *error)
{
    Rows *rows;
    if (!store_query(
            store,
            "SELECT id FROM server WHERE stale OR id NOT IN (SELECT server_id FROM settings_group)",
            NULL, &rows, error))
        return false;
    while (rows_next(rows))
        changes_of_server(&store->changes, rows->values[0].integer)->everything = true;
    return rows_close(rows, error);
}

/* Forgets the server's caches, and takes all of its reports for new. */
static bool start_over(Store *store, ServerChanges *changes, Error *error)
{
    Rows *rows;
    if (!store_query(store,
                     "DELETE FROM source_group WHERE server_id = :server;"
                     "DELETE FROM period_setting WHERE period_id IN"
                     " (SELECT id FROM settings_period WHERE server_id = :server);"
                     "DELETE FROM settings_period WHERE server_id = :server;"
                     "DELETE FROM settings_group WHERE server_id = :server;"
                     "DELETE FROM reading_state WHERE server_id = :server;"
                     "DELETE FROM timeline_bucket WHERE server_id = :server;"
                     "DELETE FROM timeline_state WHERE server_id = :server;"
                     "UPDATE server SET stale = 0 WHERE id = :server;"
                     "SELECT source_id, major_min, major_max, logged_us FROM report"
                     " WHERE server_id = :server",
                     PARAMS({"server", value_integer(changes->server_id)}), &rows, error))
        return false;
    changes->added_count = 0;
    while (rows_next(rows)) {
        const Value *row = rows->values;
        changes_add_report(changes, row[0].integer,
                           (MajorRange){(int)row[1].integer, (int)row[2].integer},
                           row[3].type == VALUE_NULL ? UNKNOWN : row[3].integer);
    }
    return rows_close(rows, error);
}

static bool refresh_server(Store *store, ServerChanges *changes, int64_t first_new_id, Error *error)
{
    Value exists;
    if (!store_query_number(store, "SELECT 1 FROM server WHERE id = :server",
                            PARAMS({"server", value_integer(changes->server_id)}), &exists, error))
        return false;
    if (exists.type == VALUE_NULL)
        return true;
    TimeRange outdated = NO_TIME;
    if ((changes->everything && !start_over(store, changes, error)) ||
        !groups_refresh(store, changes, changes->everything ? 0 : first_new_id, &outdated, error))
        return false;
    /*
     * Reports without a time do not bear on each other, so as a rule only the new ones need work.
     */
    int64_t first_untimed_id = outdated.any_untimed || changes->everything ? 0 : first_new_id;
    for (size_t i = 0; i < changes->added_count; i++)
        time_range_widen(&outdated, changes->added[i].time);
    return timeline_refresh(store, changes->server_id, outdated, first_untimed_id, error);
}

bool store_refresh(Store *store, Error *error)
{
    Value last_cached_id = NULL_VALUE;
    bool ok = note_stale_servers(store, error) &&
              store_run(store, embedded_text("schemas/refresh/reuse-ids.sql"), NULL, error) &&
              (store->changes.count == 0 ||
               store_query_number(store, "SELECT max(report_id) FROM report_cache", NULL,
                                  &last_cached_id, error));
    for (size_t i = 0; ok && i < store->changes.count; i++)
        ok = refresh_server(store, &store->changes.servers[i], last_cached_id.integer + 1, error);
    changes_clear(&store->changes);
    return ok;
}
