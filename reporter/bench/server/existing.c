/* A user's server. Nothing is touched there but what bench/server/owned_objects.h makes. */
#include <stdio.h>

#include "bench/server/owned_objects.h"
#include "bench/server/programs.h"
#include "bench/server/setting_method.h"
#include "model/setting.h"

enum {
    NAPTIME_MARGIN_S = 5,
    LONGEST_WAIT_FOR_NAPTIME_S = 300,
};

typedef struct Existing {
    Server server;
    const Request *request;
    const Notifier *notifier;
    Footprint footprint;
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

static bool uses_own_databases(const Existing *existing, const Job *job)
{
    return job_databases(job) > 1 && existing->may_create_databases;
}

/* In a transaction that is never committed, the server itself judges the values. */
static bool check_values(const Existing *existing, const Placement *placement, Error *error)
{
    Connection *session = connection_open_beside(existing->footprint.keeper, (Session){0}, error);
    bool ok = session && connection_execute(session, error, "BEGIN");
    bool connected = ok;
    const char *schema = existing->footprint.token;
    ok = ok && connection_execute(session, error, "CREATE SCHEMA %s CREATE TABLE probe ()", schema);
    for (size_t i = 0; ok && i < pairs_count(&placement->table); i++)
        ok = connection_execute(session, error, "ALTER TABLE %s.probe SET (%s = %s)", schema,
                                placement->table.names.items[i],
                                connection_literal(session, placement->table.values.items[i]));
    for (size_t i = 0; ok && i < pairs_count(&placement->session); i++)
        ok = connection_execute(session, error, "SELECT set_config(%s, %s, true)",
                                connection_literal(session, placement->session.names.items[i]),
                                connection_literal(session, placement->session.values.items[i]));
    for (size_t i = 0; ok && i < pairs_count(&placement->system); i++) {
        double value = 0;
        ok = setting_parse(setting_kind(placement->system.names.items[i]),
                           placement->system.values.items[i], &value, error);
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
        ok = footprint_undo_sql(&existing->footprint, system->names.items[i], &sql, error);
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

static void announce_checkpoints(Existing *existing, const Job *job)
{
    if (job->driver != DRIVER_WINDOW && is_news(existing, workload_name(job->workload)))
        notify(existing->notifier, NOTICE_INFO,
               "%s runs one CHECKPOINT on the server in each trial.", workload_name(job->workload));
    if (uses_own_databases(existing, job) && is_news(existing, workload_name(job->workload)))
        notify(existing->notifier, NOTICE_INFO,
               "%s creates databases of its own, and dropping each causes a checkpoint.",
               workload_name(job->workload));
}

static bool check(Server *server, const Job *job, Error *error)
{
    Existing *existing = (Existing *)server;
    Placement placement;
    bool ok = placement_decide(server, existing->footprint.keeper, job,
                               existing->request->alter_system, &placement, error) &&
              check_values(existing, &placement, error) &&
              announce_undo(existing, &placement.system, error);
    if (ok)
        announce_checkpoints(existing, job);
    placement_free(&placement);
    return ok;
}

static bool add_place(const Existing *existing, const Job *job, Pairs *settings, Site *site,
                      Error *error)
{
    const Footprint *footprint = &existing->footprint;
    Place *place = &site->places[site->place_count++];
    char database[NAME_BYTES];
    Session session = {0};
    if (uses_own_databases(existing, job)) {
        if (!footprint_add_database(footprint, site->control, site->place_count, database, error))
            return false;
        session.database = database;
    }
    Connection *there = connection_open_beside(site->control, session, error);
    if (there && footprint_add_schema(footprint, there, site->place_count, place->schema, error)) {
        pairs_set(settings, "search_path", place->schema);
        place->connection = connection_open_beside(there, (Session){.settings = settings}, error);
    }
    connection_close(there);
    return place->connection != NULL;
}

static void open_log(const Existing *existing, Site *site, Trial *trial)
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

static bool start(Server *server, const Job *job, Site *site, Trial *trial, Error *error)
{
    Existing *existing = (Existing *)server;
    const Footprint *footprint = &existing->footprint;
    site->control = connection_open_beside(footprint->keeper,
                                           (Session){.application = footprint->worker}, error);
    Placement placement = {0};
    bool ok = site->control &&
              placement_decide(server, site->control, job, existing->request->alter_system,
                               &placement, error) &&
              footprint_begin(footprint, site->control, error) &&
              footprint_alter(footprint, site->control, &placement.system, error);
    site->places = xcalloc(job_databases(job), sizeof *site->places);
    while (ok && site->place_count < job_databases(job))
        ok = add_place(existing, job, &placement.session, site, error);
    snprintf(site->mark, sizeof site->mark, "%s_", footprint->token);
    pairs_merge(&site->table_options, &placement.table);
    pairs_merge(&trial->facts[FACT_WARNING], &placement.lacking);
    if (job_databases(job) > 1 && !existing->may_create_databases)
        trial_note(trial, FACT_WARNING, "databases",
                   "the role lacks CREATEDB, so schemas of one database stand in for the "
                   "databases, and fewer workers overlap");
    if (ok && job_runs_autovacuum(job))
        open_log(existing, site, trial);
    placement_free(&placement);
    return ok;
}

static bool stop(Server *server, bool ok, Error *error)
{
    Existing *existing = (Existing *)server;
    Error problem;
    if (footprint_remove(&existing->footprint, &problem))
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
    footprint_close(&existing->footprint);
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
        if (!connection_number(existing->footprint.keeper, &found, error, "SELECT %s",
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
    Connection *keeper = existing->footprint.keeper;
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

Server *server_open_existing(const Request *request, bool dry_run, const Notifier *notifier,
                             Error *error)
{
    static const ServerMethods methods = {check, start, stop, close_existing};
    Existing *existing = xcalloc(1, sizeof *existing);
    *existing = (Existing){.server = {.methods = &methods, .pgbench = programs_find_pgbench(error)},
                           .request = request,
                           .notifier = notifier};
    Footprint *footprint = &existing->footprint;
    if (existing->server.pgbench && (!request->log || check_log(request->log, error)) &&
        footprint_open(footprint, request->db, error) &&
        server_inspect(&existing->server, footprint->keeper, error) &&
        check_fitness(existing, error) &&
        (dry_run || footprint_remove_leftovers(footprint, notifier, error)) &&
        (dry_run || !request->alter_system || footprint_reserve_settings(footprint, error)) &&
        read_abilities(existing, error))
        return &existing->server;
    server_close(&existing->server);
    return NULL;
}
