#include "bench/server/server.h"

#include <math.h>

#include "autovacuum/cost.h"
#include "base/suggest.h"
#include "bench/platform.h"

enum {
    OLDEST_VERSION = 130000
};

void server_close(Server *server)
{
    if (!server)
        return;
    free(server->pgbench);
    pairs_free(&server->build);
    string_list_free(&server->initdb);
    pairs_free(&server->defaults);
    pairs_free(&server->configured);
    pairs_free(&server->overrides);
    pairs_free(&server->evened);
    server->methods->close(server);
}

bool server_inspect(Server *server, Connection *connection, Error *error)
{
    server->traits.version = connection_version(connection);
    if (server->traits.version < OLDEST_VERSION) {
        error_set(error, "bench needs PostgreSQL 13 or later, and this is %d",
                  server->traits.version / 10000);
        error_hint(error, "`avreport ingest` reads the logs of older servers.");
        return false;
    }
    double asserts = 0, may_see_flags = 0;
    bool ok = connection_pairs(connection, &server->build, error,
                               "SELECT 'version', current_setting('server_version')") &&
              connection_number(connection, &asserts, error,
                                "SELECT current_setting('debug_assertions')::bool") &&
              connection_number(connection, &may_see_flags, error,
                                "SELECT has_function_privilege('pg_config()', 'EXECUTE')");
    server->asserts = asserts > 0;
    return ok && (may_see_flags == 0 ||
                  connection_pairs(connection, &server->build, error,
                                   "SELECT lower(name), btrim(setting) FROM pg_config()"
                                   " WHERE name IN ('CONFIGURE', 'CFLAGS') AND setting <> ''"));
}

bool server_read_naptime(Connection *connection, double *naptime_s, Error *error)
{
    return connection_number(
        connection, naptime_s, error,
        "SELECT setting::int FROM pg_settings WHERE name = 'autovacuum_naptime'"
        " AND current_setting('autovacuum')::bool");
}

bool server_read_max_workers(Connection *connection, double *count, Error *error)
{
    return connection_number(
        connection, count, error,
        "SELECT min(setting::int) FROM pg_settings"
        " WHERE name IN ('autovacuum_max_workers', 'autovacuum_worker_slots')");
}

/*
 * The compiler obeys the last -O, and none means -O0. But a Meson build, which has no configure
 * line, lists no -O whatever its level.
 */
bool server_is_unoptimised(const Server *server)
{
    const char *flags = pairs_get(&server->build, "cflags");
    bool unoptimised = flags && pairs_get(&server->build, "configure");
    for (Slice rest = slice_of(flags ? flags : ""), flag; slice_split(&rest, ' ', &flag);)
        if (slice_starts_with(flag, SLICE("-O")))
            unoptimised = slice_equals(flag, SLICE("-O0")) || slice_equals(flag, SLICE("-Og"));
    return unoptimised;
}

void server_unknown_setting(const Server *server, const char *name, const StringList *known,
                            Error *error)
{
    error_set_usage(error, "PostgreSQL %s has no setting \"%s\"",
                    pairs_get(&server->build, "version"), name);
    const char *closest = suggest_closest(name, known);
    if (closest)
        error_hint(error, "Did you mean %s?", closest);
}

bool server_hides_buffers(int version)
{
    ServerVersion own = version_of_number(version);

    return own.major < 15 || cost_worker_buffers(own) == WORKER_BUFFERS_LEFT_OUT;
}

void trial_server_close(TrialServer *trial_server)
{
    for (size_t i = 0; i < trial_server->schema_count; i++)
        connection_close(trial_server->schemas[i].connection);
    free(trial_server->schemas);
    free(trial_server->tables_folder);
    server_log_free(trial_server->log);
    connection_close(trial_server->control);
    pairs_free(&trial_server->table_options);
    *trial_server = (TrialServer){0};
}

/* A remote backend's pid may also belong to some local process, so the title and age must match. */
bool trial_server_find_postmaster(const TrialServer *trial_server, pid_t *postmaster, Error *error)
{
    double age_s = NAN;
    if (!connection_number(trial_server->control, &age_s, error,
                           "SELECT extract(epoch FROM clock_timestamp() - backend_start)"
                           " FROM pg_stat_activity WHERE pid = pg_backend_pid()"))
        return false;
    ProcessState backend;
    bool here = platform_read_process(connection_pid(trial_server->control), &backend) &&
                backend.kind != PROCESS_UNTITLED && fabs(backend.age_s - age_s) < 1;
    *postmaster = here ? backend.parent : 0;
    return true;
}
