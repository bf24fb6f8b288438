#include "advise/wraparound_script.h"

#include "advise/holder_steps.h"
#include "advise/remedy.h"
#include "autovacuum/defaults.h"
#include "base/units.h"

#define HOLDER_SHARE 0.5 /* of the age that starts a vacuum, from which a holder is named */
#define NAMED_DATABASES 20

/* Older tables are vacuumed, however high the setting is. */
static double default_age(const ServerState *server, Guc max_age)
{
    return setting_default(guc_name(max_age), server->major);
}

/* Slots and standbys hold no multixacts. Any transaction may, and its own age does not tell. */
static void add_holders(Finding *finding, bool of_multixacts)
{
    const ServerState *server = finding->server;
    finding_sql(finding, false,
                "-- Run all of this with psql -X -f FILE, as a superuser, on the primary. What\n"
                "-- destroys something is a comment: uncomment what you choose, and run it again.\n"
                "-- 1. What holds the horizon.");
    finding_query(finding, "find-horizon");
    if (!server->samples)
        return;
    double old = HOLDER_SHARE * fmin(server_setting(server, GUC_AUTOVACUUM_FREEZE_MAX_AGE),
                                     default_age(server, GUC_AUTOVACUUM_FREEZE_MAX_AGE));
    FOR_EACH(holder, server->samples->holders)
        if (holder->oldest_age >= old ||
            (of_multixacts && (holder->kind == HOLDER_PREPARED ||
                               (holder->kind == HOLDER_SESSION && holder->lasting))))
            holder_add_steps(finding, holder);
}

static void add_old_ages(Finding *finding, bool of_members)
{
    finding_sql(
        finding, false,
        "-- The ages from which a table counts as old.\n"
        "SELECT least(current_setting('autovacuum_freeze_max_age')::int, %.0f)\n  AS old_xids,\n"
        "  least(current_setting('autovacuum_multixact_freeze_max_age')::int,\n"
        "        %.0f) AS old_multixacts \\gset",
        default_age(finding->server, GUC_AUTOVACUUM_FREEZE_MAX_AGE),
        of_members ? 0 : default_age(finding->server, GUC_AUTOVACUUM_MULTIXACT_FREEZE_MAX_AGE));
}

/* Dropping the table takes an id, so a session that ends while writes are refused orphans it. */
static void add_temporary_table_steps(Finding *finding, const char *quoted)
{
    const RelationSample *row = &finding->table->sample->row;
    const char *schema = finding->table->name.schema;
    finding_sql(finding, false,
                "-- The sessions that may have the temporary table:\n"
                "SELECT pid, usename, application_name, client_addr, backend_start, state\n"
                "FROM pg_stat_activity WHERE pid IN (%s);\n"
                "-- Its session shows here whenever it is in a transaction:\n"
                "SELECT DISTINCT pid FROM pg_locks WHERE virtualtransaction LIKE '%lld/%%';",
                row->possible_owner_pids ? row->possible_owner_pids : "NULL",
                strtoll(schema + strcspn(schema, "0123456789"), NULL, 10));
    finding_sql(finding, true,
                "-- Have that session run this, and the same for its other old tables. It is\n"
                "-- safe to try in every connection of a pool: in the others it does nothing.\n"
                "-- If no session can make the table younger, it is orphaned: drop it, in\n"
                "-- single-user mode if writes are refused.\n"
                "VACUUM (TRUNCATE off) %s;",
                quoted);
    if (!server_refuses_writes(finding->server))
        finding_sql(
            finding, true,
            "-- Or end the session, which loses its work and its temporary tables.\n"
            "-- txid_current() makes this fail if writes are refused by then.\n"
            "SELECT pg_terminate_backend(pid) FROM pg_stat_activity\n"
            "WHERE pid = %s AND backend_start < to_timestamp(%.0f)\n  AND txid_current() > 0;",
            is_known(row->owner_pid) ? unit_format(row->owner_pid, UNIT_PLAIN).text : "PID",
            floor(finding->server->samples->latest.sampled_us / 1e6) + 1);
}

static void add_temporary_table(Finding *finding, bool is_orphaned)
{
    const TableName *name = &finding->table->name;
    char *quoted = xasprintf("%s.%s", sql_identifier(finding->server, name->schema),
                             sql_identifier(finding->server, name->table));
    if (is_orphaned) {
        finding_sql_in_database(finding, "");
        finding_sql(finding, true, "DROP TABLE %s;", quoted);
    } else {
        add_temporary_table_steps(finding, quoted);
    }
    free(quoted);
}

static double greater_age(const SampledDatabase *database)
{
    return fmax(database->xid_age, database->multixact_age);
}

static int compare_ages(const void *left, const void *right)
{
    const SampledDatabase *a = left, *b = right;
    return greater_age(a) != greater_age(b) ? COMPARE(greater_age(b), greater_age(a))
                                            : strcmp(a->row.database_name, b->row.database_name);
}

static void add_vacuum_heading(Finding *finding)
{
    const Samples *samples = finding->server->samples;
    LIST(SampledDatabase) databases = {0};
    if (samples)
        FOR_EACH(database, samples->databases)
            LIST_ADD(databases) = *database;
    LIST_SORT(databases, compare_ages);
    Buffer words = {0}, comment = {0};
    buffer_append_string(&words, "4. Vacuum the old databases.");
    for (size_t i = 0; i < databases.count && i < NAMED_DATABASES; i++)
        buffer_printf(&words, "%s %s", i == 0 ? " Oldest first, the order was:" : ",",
                      databases.items[i].row.database_name);
    remedy_write_comment(&comment, buffer_string(&words));
    finding_sql(finding, false, "%s", buffer_string(&comment));
    buffer_free(&words);
    buffer_free(&comment);
    free(databases.items);
}

/* A name from a log may be gone by now, and a failed \connect would end the script. */
static void add_holding_table(Finding *finding, bool fails)
{
    const char *database = finding->table->name.database;
    if (!database)
        return;
    finding_sql(finding, false,
                "-- The table that holds the age comes first, if this is its database.\n"
                "SELECT current_database() = %s AS is_here \\gset\n\\if :is_here\n"
                "SET lock_timeout = '2s';",
                sql_literal(finding->server, database));
    finding_command(finding, vacuum_without_ids(finding->server), fails);
    finding_sql(finding, false, "\\endif");
}

void wraparound_script_add(Finding *finding, WraparoundTrouble trouble)
{
    const char *why = trouble.holding_reason;
    bool is_orphaned = same_text(why, "orphaned"),
         is_temporary = is_orphaned || same_text(why, "temporary");
    const SampledTable *sample = finding->table ? finding->table->sample : NULL;
    add_holders(finding, trouble.of_multixacts || trouble.of_members);
    finding_query(finding, "wraparound-locks");
    add_old_ages(finding, trouble.of_members);
    finding_query(finding, "wraparound-databases");
    if (is_temporary)
        add_temporary_table(finding, is_orphaned);
    add_vacuum_heading(finding);
    if (finding->table && !is_temporary &&
        !(sample && (sample->being_vacuumed || sample->row.locked_by)))
        add_holding_table(finding, same_text(why, "fails"));
    finding_query(finding, "wraparound-vacuum");
}
