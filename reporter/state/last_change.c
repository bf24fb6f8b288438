/* The change of settings at which a before and after is split. */
#include "state/loader.h"

#define LEAST_SAMPLES 2
#define LEAST_SHARE 0.1 /* of the time after the changes, for the time before them */

typedef struct ChangeTime {
    int64_t server_id;
    double at_us, shown_us; /* it was made between these two */
    double last_us;
    bool by_samples;
} ChangeTime;

/* Whether the time from the change on holds a whole vacuum, or enough samples. */
static bool can_be_measured(const ServerState *server, const ChangeTime *change, double end_us)
{
    static const Question whole_vacuum = {
        "whole_vacuum",
        "SELECT 1 FROM scope_span WHERE server_id = :server AND began_us >= :from_us"
        " AND logged_us >= :from_us AND logged_us < :end_us LIMIT 1"};
    static const Question enough_samples = {
        "enough_samples",
        "SELECT 1 FROM scope_server_samples WHERE server_id = :server"
        " AND sampled_us >= :from_us AND sampled_us < :end_us LIMIT 1 OFFSET :least - 1"};
    return server_ask(server, change->by_samples ? &enough_samples : &whole_vacuum,
                      PARAMS(PARAM("from_us", change->at_us), PARAM("end_us", end_us),
                             PARAM("least", LEAST_SAMPLES)))
               .at[0] > 0;
}

/* Changes count as one, unless the time that surely lies between them is worth comparing. */
static bool add_last_change(Store *store, const ServerState *server, const ChangeTime *changes,
                            size_t count, Error *error)
{
    while (count > 0 && !can_be_measured(server, &changes[count - 1], changes->last_us + 1))
        count--;
    if (count == 0)
        return true;
    const ChangeTime *last = &changes[count - 1], *first = last;
    double least_us = LEAST_SHARE * (last->last_us - last->at_us);
    while (first > changes && !(first->at_us - first[-1].shown_us >= least_us &&
                                can_be_measured(server, first - 1, first->at_us)))
        first--;
    return store_insert(store, "scope_last_change",
                        PARAMS(PARAM("server_id", server->id),
                               PARAM("previous_us", first > changes ? first[-1].at_us : NAN),
                               PARAM("at_us", first->at_us), PARAM("after_us", last->at_us)),
                        error);
}

bool last_changes_fill(Store *store, Error *error)
{
    static const Column columns[] = {COLUMN(ChangeTime, server_id),  COLUMN(ChangeTime, at_us),
                                     COLUMN(ChangeTime, shown_us),   COLUMN(ChangeTime, last_us),
                                     COLUMN(ChangeTime, by_samples), {0}};
    Loader *loader = loader_of(store);
    loader_use(loader, "schemas/state/changes.sql");
    LOADER_READ(times, ChangeTime, loader, "times", NULL, {columns, 0});
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < times.count; first = end) {
        const ServerState *server = loader_server(loader, times.items[first].server_id);
        while (end < times.count && times.items[end].server_id == server->id)
            end++;
        ok = add_last_change(store, server, &times.items[first], end - first, error);
    }
    return ok && server_states_check(store, error);
}
