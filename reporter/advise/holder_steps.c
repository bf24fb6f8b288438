#include "advise/holder_steps.h"

#include <stdio.h>

#include "base/buffer.h"
#include "model/statement.h"

bool holder_must_stay(const ServerState *server, const Holder *holder)
{
    if (holder->kind != HOLDER_SESSION || !server_refuses_writes(server))
        return false;
    FOR_EACH_TABLE(table, server) {
        const char *owners = table->sample ? table->sample->row.possible_owner_pids : NULL;
        Slice pid;
        for (Slice rest = slice_of(owners ? owners : ""); slice_split(&rest, ',', &pid);)
            if (slice_equals(slice_trim(pid), slice_of(holder->row.holder)))
                return true;
    }
    return false;
}

bool holder_builds_index(const Holder *holder)
{
    return same_text(holder->row.state, "building an index concurrently");
}

bool holder_detects_conflicts(const Holder *holder)
{
    return holder->kind == HOLDER_SLOT && same_text(holder->row.holder, "pg_conflict_detection");
}

static void add_connect(Finding *finding, const char *database)
{
    Buffer command = {0};
    statement_connect_to(&command, database);
    finding_sql(finding, true, "%s", buffer_string(&command));
    buffer_free(&command);
}

void holder_add_steps(Finding *finding, const Holder *holder)
{
    int64_t pid = strtoll(holder->row.holder, NULL, 10);
    double began_before = floor(holder->row.since_us / 1e6) + 1;
    const char *name = sql_literal(finding->server, holder->row.holder);
    /* By then the pid may be another session's, or in another transaction. */
    char same_transaction[64] = "";
    if (is_known(began_before))
        snprintf(same_transaction, sizeof same_transaction, " AND xact_start < to_timestamp(%.0f)",
                 began_before);
    switch (holder->kind) {
    case HOLDER_SESSION:
        finding_sql(finding, false,
                    "SELECT state, xact_start, query FROM pg_stat_activity WHERE pid = %lld;",
                    (long long)pid);
        finding_sql(
            finding, true, "SELECT pg_%s_backend(pid) FROM pg_stat_activity\nWHERE pid = %lld%s;",
            holder_must_stay(finding->server, holder) || holder_builds_index(holder) ? "cancel"
                                                                                     : "terminate",
            (long long)pid, same_transaction);
        if (holder_builds_index(holder) && holder->row.database_name) {
            add_connect(finding, holder->row.database_name);
            finding_sql(finding, true,
                        "SELECT indexrelid::regclass FROM pg_index WHERE NOT indisvalid;");
        }
        break;
    case HOLDER_PREPARED:
        finding_sql(finding, false, "SELECT * FROM pg_prepared_xacts WHERE gid = %s;", name);
        if (holder->row.database_name)
            add_connect(finding, holder->row.database_name);
        finding_sql(finding, true, "ROLLBACK PREPARED %s;", name);
        break;
    case HOLDER_SLOT:
        finding_sql(finding, false, "SELECT * FROM pg_replication_slots WHERE slot_name = %s;",
                    name);
        if (holder_detects_conflicts(holder)) {
            finding_sql(finding, false,
                        "SELECT subname, datname, subenabled FROM pg_subscription\n"
                        "JOIN pg_database d ON d.oid = subdbid WHERE subretaindeadtuples;");
            finding_sql(finding, true,
                        "ALTER SUBSCRIPTION NAME DISABLE;\n"
                        "ALTER SUBSCRIPTION NAME SET (retain_dead_tuples = false);\nALTER "
                        "SUBSCRIPTION NAME ENABLE;");
        } else if (same_text(holder->row.state, "inactive"))
            finding_sql(finding, true, "SELECT pg_drop_replication_slot(%s);", name);
        break;
    case HOLDER_STANDBY:
        finding_sql(finding, false,
                    "SELECT application_name, client_addr, backend_xmin FROM pg_stat_replication "
                    "WHERE pid = %lld;",
                    (long long)pid);
        break;
    case HOLDER_READER:
        finding_sql(finding, false,
                    "SELECT server_id, age(feedback_xmin::text::xid) FROM aurora_replica_status()\n"
                    "WHERE server_id = %s;",
                    name);
        break;
    case HOLDER_SETTING:
        finding_assign(finding, "vacuum_defer_cleanup_age", "0", false);
        break;
    }
}
