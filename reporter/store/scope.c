#include "store/scope.h"

#include <inttypes.h>

#include "base/buffer.h"
#include "base/embedded.h"
#include "base/suggest.h"
#include "base/timestamp.h"
#include "store/internal.h"

#define SCOPE_PREFIX "scope_"

static bool read_texts(Store *store, const char *sql, StringList *texts, Error *error)
{
    Rows *rows;
    if (!store_query(store, sql, NULL, &rows, error))
        return false;
    while (rows_next(rows))
        if (rows->values[0].text)
            string_list_add(texts, rows->values[0].text);
    return rows_close(rows, error);
}

static bool drop_former(Store *store, Error *error)
{
    store_forget_scope(store);
    StringList drops = {0};
    bool ok = read_texts(store,
                         "SELECT printf('DROP %s temp.\"%w\"', type, name) FROM temp.sqlite_schema "
                         "WHERE type IN ('table', 'view') AND name GLOB '" SCOPE_PREFIX "*'",
                         &drops, error);
    for (size_t i = 0; ok && i < drops.count; i++)
        ok = store_run(store, drops.items[i], NULL, error);
    string_list_free(&drops);
    return ok;
}

/* Fails if `sql_any` finds no row, with a hint that lists what `sql_known` finds. */
static bool require_match(Store *store, const char *kind, const char *typed, const char *sql_any,
                          const char *sql_known, Error *error)
{
    Value any;
    if (!store_query_number(store, sql_any, NULL, &any, error))
        return false;
    if (any.type != VALUE_NULL)
        return true;
    StringList known = {0};
    if (read_texts(store, sql_known, &known, error)) {
        suggest_unknown(error, kind, typed, &known);
        error->usage = false;
        error_context(error, "%s", store_path(store));
        if (known.count == 0)
            error_hint(error, "There is no %s to choose from.", kind);
    }
    string_list_free(&known);
    return false;
}

/* Adds to the error that the missing table may be in an unread database. Always false. */
static bool mention_unread_database(Store *store, Error *error)
{
    StringList unread = {0};
    if (read_texts(
            store,
            "SELECT format('database %s could not be read', database_name) || "
            "iif(unread_cause = 'privilege', format(' (run GRANT CONNECT ON DATABASE %s TO %s)', "
            "identifier(database_name), identifier(role_name)), coalesce(' (' || unread_error || "
            "')', '')) "
            "FROM (SELECT *, max(sample_id) FROM database_sample JOIN scope_servers USING "
            "(server_id) "
            "GROUP BY server_id, database_name) d JOIN server_sample s ON s.id = d.sample_id, "
            "scope_filter "
            "WHERE unread_cause IN ('privilege', 'locked', 'time', 'error') "
            "ORDER BY instr(table_filter, database_name) <> 1 LIMIT 1",
            &unread, &(Error){0}) &&
        unread.count > 0)
        error_context(error, "%s", unread.items[0]);
    string_list_free(&unread);
    return false;
}

/* The servers and the run are checked before the table, whose candidates depend on them. */
static bool check_filters(Store *store, const Scope *scope, Error *error)
{
    char *run = xasprintf("%" PRId64, scope->run_id.integer);
    bool ok =
        (scope->run_id.type == VALUE_NULL ||
         require_match(store, "run", run, "SELECT id FROM run, scope_filter WHERE id = run_id",
                       "SELECT id || '' FROM run ORDER BY id DESC", error)) &&
        (!scope->server ||
         require_match(store, "server", scope->server, "SELECT 1 FROM scope_servers",
                       "SELECT s.name FROM server s LEFT JOIN trial t ON t.id = s.trial_id, "
                       "scope_filter f WHERE f.run_id IS NULL OR f.run_id = t.run_id "
                       "ORDER BY s.trial_id, s.name",
                       error)) &&
        (!scope->table ||
         require_match(
             store, "table", scope->table,
             "SELECT 1 FROM (SELECT server_id, relation_id FROM report UNION ALL "
             "SELECT server_id, relation_id FROM event UNION ALL "
             "SELECT server_id, relation_id FROM given_setting) WHERE relation_id IN "
             "scope_relations AND +server_id IN (SELECT server_id FROM scope_servers) UNION ALL "
             "SELECT 1 FROM scope_servers CROSS JOIN scope_relations "
             "CROSS JOIN main.relation_sample USING (server_id, relation_id)",
             "SELECT name FROM relation r WHERE id IN (SELECT relation_id FROM report WHERE "
             "+server_id IN (SELECT server_id FROM scope_servers)) OR (schema_name NOT GLOB 'pg_*' "
             "AND schema_name <> 'information_schema' AND EXISTS (SELECT * FROM scope_servers "
             "CROSS JOIN main.relation_sample USING (server_id) WHERE relation_id = r.id)) "
             "ORDER BY name",
             error) ||
         mention_unread_database(store, error));
    free(run);
    return ok;
}

/* With everything in view, a run that began in the period is something to show too. */
static bool check_period(Store *store, const Scope *scope, Error *error)
{
    Value any;
    if (!store_query_number(
            store,
            "SELECT 1 FROM scope_reports UNION ALL SELECT 1 FROM scope_events "
            "UNION ALL SELECT 1 FROM scope_server_samples "
            "UNION ALL SELECT 1 FROM run, scope_filter WHERE :everything AND "
            "started_us >= coalesce(since_us, 0) AND started_us < coalesce(until_us, 1 << 62)",
            PARAMS({"everything", value_integer(scope->everything)}), &any, error))
        return false;
    if (any.type != VALUE_NULL)
        return true;
    StringList extent = {0};
    if (read_texts(
            store,
            "SELECT 'The reports run from ' || datetime(min(logged_us) / 1e6, 'unixepoch') "
            "|| ' to ' || datetime(max(logged_us) / 1e6, 'unixepoch') || ' UTC.' FROM report "
            "WHERE server_id IN (SELECT server_id FROM scope_servers) AND (relation_id IN "
            "scope_relations OR (SELECT table_filter IS NULL FROM scope_filter))",
            &extent, error)) {
        error_set(error, "%s: nothing was logged within --since and --until", store_path(store));
        error_hint(error, "%s", extent.count > 0 ? extent.items[0] : "No report there has a time.");
    }
    string_list_free(&extent);
    return false;
}

/* Only the conditions that can exclude something, as each costs time on every report. */
static bool create_filtered_views(Store *store, const Scope *scope, Error *error)
{
    Value all_servers, since_us;
    if (!store_query_number(store, "SELECT since_us FROM scope_filter", NULL, &since_us, error) ||
        !store_query_number(store,
                            "SELECT count(*) = (SELECT count(*) FROM server) FROM scope_servers",
                            NULL, &all_servers, error))
        return false;
    /* The plus keeps SQLite off the index, which is slower than a scan of most of the table. */
    Buffer where = {0};
    buffer_append_string(
        &where, all_servers.integer ? "1" : "+server_id IN (SELECT server_id FROM scope_servers)");
    if (since_us.type != VALUE_NULL)
        buffer_printf(&where, " AND logged_us >= %" PRId64, since_us.integer);
    if (scope->until_us.type != VALUE_NULL)
        buffer_printf(&where, " AND logged_us < %" PRId64, scope->until_us.integer);
    /* Ids mostly rise with time, so a scan can skip what lies before the period's lowest. */
    Value first_id = value_integer(0);
    if (since_us.type != VALUE_NULL &&
        !store_query_number(store,
                            "SELECT min(id) FROM report WHERE logged_us >= :since_us AND "
                            "server_id IN (SELECT server_id FROM scope_servers)",
                            PARAMS({"since_us", since_us}), &first_id, error)) {
        buffer_free(&where);
        return false;
    }
    char *from =
        first_id.integer > 1 ? xasprintf("id >= %" PRId64, first_id.integer) : xstrdup("1");
    const char *tables = scope->table ? "relation_id IN scope_relations" : "1";
    char *sql =
        xasprintf("CREATE TEMP VIEW scope_period AS SELECT * FROM report_times WHERE %s AND %s;"
                  "CREATE TEMP VIEW scope_reports AS SELECT * FROM scope_period WHERE %s;"
                  "CREATE TEMP VIEW scope_events AS SELECT *, (SELECT name FROM relation "
                  "WHERE id = relation_id) AS relation FROM event WHERE %s AND %s",
                  from, where.data, tables, where.data, tables);
    free(from);
    bool ok = store_run(store, sql, NULL, error);
    free(sql);
    buffer_free(&where);
    return ok;
}

static bool tell_narrowing(Store *store, const Notifier *notifier, Error *error)
{
    StringList notes = {0};
    bool ok = read_texts(store, "SELECT narrowing FROM scope_filter", &notes, error);
    if (ok && notes.count > 0)
        notify(notifier, NOTICE_INFO, "%s", notes.items[0]);
    string_list_free(&notes);
    return ok;
}

bool scope_apply(Store *store, const Scope *scope, const Notifier *notifier, Error *error)
{
    const Param *params = PARAMS(
        {"server", value_text(scope->server)}, {"table", value_text(scope->table)},
        {"since_us", scope->since_us}, {"until_us", scope->until_us}, {"run", scope->run_id},
        {"everything", value_integer(scope->everything)},
        {"present", value_integer(scope->present)}, {"max_age_s", scope->max_age_s},
        {"now_us", value_integer(timestamp_now_us())}, {"shortlist", value_text(scope->shortlist)},
        {"with_parts", value_integer(scope->with_parts || scope->present)});
    bool timed = scope->since_us.type != VALUE_NULL || scope->until_us.type != VALUE_NULL;
    return drop_former(store, error) &&
           store_run(store, embedded_text("schemas/store/scope.sql"), params, error) &&
           tell_narrowing(store, notifier, error) && check_filters(store, scope, error) &&
           create_filtered_views(store, scope, error) &&
           (!timed || scope->present || check_period(store, scope, error));
}
