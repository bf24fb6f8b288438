/* A user's server. Nothing is touched there but what bench/server/owned_objects.h makes. */
#include <stdio.h>

#include "bench/server/owned_objects.h"
#include "bench/server/programs.h"
#include "bench/server/session_check.h"
#include "bench/server/setting_method.h"
#include "model/setting.h"

enum {
    NAPTIME_MARGIN_S = 5,
    LONGEST_WAIT_FOR_NAPTIME_S = 300,
};

typedef struct Existing {
    Server server;
    const BenchRequest *request;
    const Notifier *notifier;
    OwnedObjects owned;
    bool may_create_databases;
    StringList announced;
} Existing;

/* True the first time. */
static bool is_news(Existing *existing, const char *topic)
{
    bool news = !string_list_contains(&existing->announced, topic);
    string_list_add(&existing->announced, topic);
    return news;
}

static bool uses_own_databases(const Existing *existing, const TrialSpec *spec)
{
    return trial_spec_databases(spec) > 1 && existing->may_create_databases;
}

/* In a transaction that is never committed, the server itself judges the values. */
static bool check_values(const Existing *existing, const SettingMethods *how, Error *error)
{
    Connection *session =
        session_open(existing->owned.keeper, (SessionOptions){0}, existing->owned.keeper, error);
    bool ok = session && connection_execute(session, error, "BEGIN");
    bool connected = ok;
    const char *schema = existing->owned.token;
    ok = ok && connection_execute(session, error, "CREATE SCHEMA %s CREATE TABLE probe ()", schema);
    for (size_t i = 0; ok && i < pairs_count(&how->table); i++)
        ok = connection_execute(session, error, "ALTER TABLE %s.probe SET (%s = %s)", schema,
                                how->table.names.items[i],
                                connection_literal(session, how->table.values.items[i]));
    for (size_t i = 0; ok && i < pairs_count(&how->session); i++)
        ok = connection_execute(session, error, "SELECT set_config(%s, %s, true)",
                                connection_literal(session, how->session.names.items[i]),
                                connection_literal(session, how->session.values.items[i]));
    for (size_t i = 0; ok && i < pairs_count(&how->system); i++) {
        double value = 0;
        ok = setting_parse(setting_kind(how->system.names.items[i]), how->system.values.items[i],
                           &value, error);
    }
    if (!ok)
        error->usage = connected;
    connection_close(session);
    return ok;
}

static bool announce_undo(Existing *existing, const Pairs *system, Error *error)
{
    Buffer sql = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < pairs_count(system); i++) {
        if (!is_news(existing, system->names.items[i]))
            continue;
        ok = owned_objects_undo_sql(&existing->owned, system->names.items[i], &sql, error);
        buffer_append_char(&sql, ' ');
    }
    if (ok && sql.length > 0) {
        notify(existing->notifier, NOTICE_INFO,
               "Server-wide settings are changed for each trial and restored after it. To undo "
               "that by hand:");
        notify(existing->notifier, NOTICE_INFO, "  %sSELECT pg_reload_conf();", sql.data);
    }
    buffer_free(&sql);
    return ok;
}

static void announce_checkpoints(Existing *existing, const TrialSpec *spec)
{
    if (spec->driver != DRIVER_WINDOW && is_news(existing, workload_name(spec->workload)))
        notify(existing->notifier, NOTICE_INFO,
               "%s runs one CHECKPOINT on the server in each trial.",
               workload_name(spec->workload));
    if (uses_own_databases(existing, spec) && is_news(existing, workload_name(spec->workload)))
        notify(existing->notifier, NOTICE_INFO,
               "%s creates databases of its own, and dropping each causes a checkpoint.",
               workload_name(spec->workload));
}

static bool check(Server *server, const TrialSpec *spec, Error *error)
{
    Existing *existing = (Existing *)server;
    SettingMethods how;
    bool ok = setting_methods_decide(server, existing->owned.keeper, spec,
                                     existing->request->alter_system, &how, error) &&
              check_values(existing, &how, error) && announce_undo(existing, &how.system, error);
    if (ok)
        announce_checkpoints(existing, spec);
    setting_methods_free(&how);
    return ok;
}

static bool add_place(const Existing *existing, const TrialSpec *spec, Pairs *settings,
                      TrialServer *site, Error *error)
{
    const OwnedObjects *owned = &existing->owned;
    TrialSchema *place = &site->places[site->place_count++];
    char database[NAME_BYTES];
    SessionOptions session = {0};
    if (uses_own_databases(existing, spec)) {
        if (!owned_objects_add_database(owned, site->control, site->place_count, database, error))
            return false;
        session.database = database;
    }
    Connection *there = session_open(site->control, session, owned->keeper, error);
    if (there && owned_objects_add_schema(owned, there, site->place_count, place->schema, error)) {
        pairs_set(settings, "search_path", place->schema);
        place->connection =
            session_open(there, (SessionOptions){.settings = settings}, owned->keeper, error);
    }
    connection_close(there);
    return place->connection != NULL;
}

static void open_log(const Existing *existing, TrialServer *site, Trial *trial)
{
    Error why;
    site->log = existing->request->log ? server_log_at_path(existing->request->log)
                                       : server_log_over(site->control, &why);
    if (!site->log)
        trial_note(trial, FACT_WARNING, "log",
                   "the server's log cannot be read over the connection (%s); name its file or "
                   "folder with --log PATH",
                   why.message);
}

static bool start(Server *server, const TrialSpec *spec, TrialServer *site, Trial *trial,
                  Error *error)
{
    Existing *existing = (Existing *)server;
    const OwnedObjects *owned = &existing->owned;
    site->keeper = owned->keeper;
    site->control = session_open(owned->keeper, (SessionOptions){.application = owned->worker},
                                 owned->keeper, error);
    SettingMethods how = {0};
    bool ok = site->control &&
              setting_methods_decide(server, site->control, spec, existing->request->alter_system,
                                     &how, error) &&
              owned_objects_begin(owned, site->control, error) &&
              owned_objects_alter(owned, site->control, &how.system, error);
    site->places = xcalloc(trial_spec_databases(spec), sizeof *site->places);
    while (ok && site->place_count < trial_spec_databases(spec))
        ok = add_place(existing, spec, &how.session, site, error);
    snprintf(site->mark, sizeof site->mark, "%s_", owned->token);
    pairs_merge(&site->table_options, &how.table);
    pairs_merge(&trial->facts[FACT_WARNING], &how.lacking);
    if (trial_spec_databases(spec) > 1 && !existing->may_create_databases)
        trial_note(trial, FACT_WARNING, "databases",
                   "the role lacks CREATEDB, so schemas of one database stand in for the "
                   "databases, and fewer workers overlap");
    if (ok && trial_spec_runs_autovacuum(spec))
        open_log(existing, site, trial);
    setting_methods_free(&how);
    return ok;
}

static bool stop(Server *server, bool ok, Error *error)
{
    Existing *existing = (Existing *)server;
    Error problem;
    if (owned_objects_remove(&existing->owned, &problem))
        return ok;
    if (ok)
        *error = problem;
    else
        notify(existing->notifier, NOTICE_WARNING, "%s. %s", problem.message, problem.hint);
    return false;
}

static void close_existing(Server *server)
{
    Existing *existing = (Existing *)server;
    owned_objects_close(&existing->owned);
    string_list_free(&existing->announced);
    free(existing);
}

static bool check_fitness(const Existing *existing, Error *error)
{
    static const struct {
        const char *condition, *message, *hint;
        bool for_alter_system;
    } obstacles[] = {
        {"pg_is_in_recovery() OR current_setting('transaction_read_only')::bool",
         "the server is read-only", "Connect to the primary, as a role that may write.", false},
        {"NOT has_database_privilege(current_database(), 'CREATE')",
         "the role may not create a schema in this database",
         "GRANT CREATE ON DATABASE to it, or use a database that it owns.", false},
        {"EXISTS (SELECT FROM pg_publication WHERE puballtables)",
         "this database publishes all its tables, and bench's would halt its subscribers",
         "Use another database of the server.", false},
        {"NOT current_setting('is_superuser')::bool", "--alter-system needs a superuser",
         "Connect as one, or leave the option out.", true},
        {"current_setting('allow_alter_system', true) = 'off'",
         "the server has allow_alter_system off", "Leave out --alter-system.", true},
    };
    for (size_t i = 0; i < COUNT_OF(obstacles); i++) {
        double found = 0;
        if (obstacles[i].for_alter_system && !existing->request->alter_system)
            continue;
        if (!connection_number(existing->owned.keeper, &found, error, "SELECT %s",
                               obstacles[i].condition))
            return false;
        if (found > 0) {
            error_set(error, "%s", obstacles[i].message);
            error_hint(error, "%s", obstacles[i].hint);
            return false;
        }
    }
    return true;
}

static bool read_abilities(Existing *existing, Error *error)
{
    Connection *keeper = existing->owned.keeper;
    double may_create = 0, naptime_s = 0;
    if (!connection_number(keeper, &may_create, error,
                           "SELECT rolsuper OR rolcreatedb FROM pg_roles"
                           " WHERE rolname = current_user") ||
        !server_read_naptime(keeper, &naptime_s, error))
        return false;
    existing->may_create_databases = may_create > 0;
    if (!existing->request->alter_system && naptime_s <= LONGEST_WAIT_FOR_NAPTIME_S)
        existing->server.traits.least_window_s = naptime_s + NAPTIME_MARGIN_S;
    return true;
}

static bool check_log(const char *path, Error *error)
{
    ServerLog *log = server_log_at_path(path);
    bool ok = server_log_mark(log, error);
    server_log_free(log);
    return ok;
}

Server *server_open_existing(const BenchRequest *request, bool dry_run, const Notifier *notifier,
                             Error *error)
{
    static const ServerMethods methods = {check, start, stop, close_existing};
    Existing *existing = xcalloc(1, sizeof *existing);
    *existing = (Existing){.server = {.methods = &methods, .pgbench = programs_find_pgbench(error)},
                           .request = request,
                           .notifier = notifier};
    OwnedObjects *owned = &existing->owned;
    if (existing->server.pgbench && (!request->log || check_log(request->log, error)) &&
        owned_objects_open(owned, request->db, error) &&
        connection_check_environment(owned->keeper, "pgbench", error) &&
        server_inspect(&existing->server, owned->keeper, error) && check_fitness(existing, error) &&
        (dry_run || owned_objects_remove_leftovers(owned, notifier, error)) &&
        (dry_run || !request->alter_system || owned_objects_reserve_settings(owned, error)) &&
        read_abilities(existing, error))
        return &existing->server;
    server_close(&existing->server);
    return NULL;
}
