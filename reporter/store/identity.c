#include "store/identity.h"

#include "store/internal.h"
#include "store/servers.h"

#define OTHER_CLUSTER                                                                              \
    "--db is another cluster than the one that is stored as server \"%s\" (system identifier %s)"

bool store_claim_server(Store *store, int64_t server_id, int64_t system_identifier,
                        bool for_samples, Error *error)
{
    if (system_identifier == 0)
        return true;
    const Param *params =
        PARAMS({"server", value_integer(server_id)}, {"cluster", value_integer(system_identifier)});
    Rows *other;
    if (!store_query(store,
                     "SELECT name, system_identifier,"
                     " EXISTS (SELECT * FROM server_sample WHERE server_id = :server)"
                     " FROM server WHERE id = :server AND system_identifier <> :cluster",
                     params, &other, error))
        return false;
    bool ok = true;
    if (rows_next(other)) {
        const Value *row = other->values;
        ok = !for_samples && !row[2].integer;
        if (ok) {
            notify(store->notifier, NOTICE_WARNING,
                   OTHER_CLUSTER ": unless that was upgraded, keep them apart with --server NAME",
                   row[0].text, row[1].text);
        } else {
            error_set(error, OTHER_CLUSTER, row[0].text, row[1].text);
            error_hint(error, "Give it a name of its own with --server NAME.");
            error->usage = true;
        }
    }
    return rows_close(other, ok ? error : NULL) && ok &&
           store_run(store,
                     "UPDATE server SET system_identifier = :cluster"
                     " WHERE id = :server AND system_identifier IS NOT :cluster",
                     params, error);
}

bool store_name_of_cluster(Store *store, int64_t system_identifier, char **name, Error *error)
{
    Rows *found;
    if (!store_query(store,
                     "SELECT name FROM server WHERE system_identifier = :cluster"
                     " GROUP BY system_identifier HAVING count(*) = 1",
                     PARAMS({"cluster", value_integer(system_identifier)}), &found, error))
        return false;
    *name = xstrdup(rows_next(found) ? found->values[0].text : DEFAULT_SERVER);
    return rows_close(found, error);
}
