/* A throwaway cluster, on a private Unix socket. Each trial gets a fresh copy of its data. */
#include <pwd.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/interrupt.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "bench/child.h"
#include "bench/server/binary_copy.h"
#include "bench/server/page_cache.h"
#include "bench/server/server.h"
#include "pg/conninfo.h"

#define TEMPLATE "template"
#define ROLE "postgres"
#define PORT "5432"

enum {
    START_TIMEOUT_S = 60,
    LOG_END_BYTES = 65536,
    LONGEST_LOG_LINE = 1024,
};

/*
 * Settings that keep the cluster private and its log readable. No workload or variant may change
 * them. NULL marks a path that is set elsewhere or left at its default.
 */
static const char *const fixed_settings[][2] = {
    {"listen_addresses", ""},
    {"port", PORT},
    {"restart_after_crash", "off"},
    {"logging_collector", "off"},
    {"log_destination", "stderr"},
    {"log_line_prefix", "%m [%p] "},
    {"log_timezone", "GMT"},
    {"lc_messages", "C"},
    {"unix_socket_directories", NULL},
    {"data_directory", NULL},
    {"config_file", NULL},
    {"hba_file", NULL},
    {"external_pid_file", NULL},
};

typedef struct ThrowawayServer {
    Server server;
    const Scratch *scratch;
    char *bindir;
    char *postgres;      /* the installed binary */
    char *copy;          /* where each start puts a new copy of it; NULL if it runs in place */
    char *folder;        /* the server's own: data, template and socket */
    char *template_path; /* the folder that initdb made, perhaps another cluster's */
    char *log_path;
    ProcessUser account;
    const ProcessUser *user; /* NULL unless we are root */
    Pairs known_settings;    /* by name in lower case */
    bool has_statements;     /* pg_stat_statements is installed */
    StringList checked;      /* the sets of settings that `check` has already tried */
    Child postmaster;
    Pairs snapshots; /* the folders of saved data, by snapshot_key */
} ThrowawayServer;

/*
 * PostgreSQL refuses to run as root. Under root, prefer the build's owner: a build in a home folder
 * may be readable by nobody else.
 */
static bool choose_user(ThrowawayServer *cluster, Error *error)
{
    if (geteuid() != 0)
        return true;
    struct stat status;
    const struct passwd *user =
        stat(cluster->bindir, &status) == 0 && status.st_uid != 0 ? getpwuid(status.st_uid) : NULL;
    user = user ? user : getpwnam("postgres");
    user = user ? user : getpwnam("nobody");
    if (!user) {
        error_set(error, "a server cannot run as root, and there is no user postgres or nobody");
        error_hint(error, "Run bench as an ordinary user.");
        return false;
    }
    cluster->account = (ProcessUser){user->pw_uid, user->pw_gid};
    cluster->user = &cluster->account;
    return true;
}

static ProcessSpec as_server(const ThrowawayServer *cluster, const StringList *argv)
{
    return (ProcessSpec){.argv = argv->items, .directory = cluster->folder, .user = cluster->user};
}

/*
 * Puts the log's last lines in the error's detail. A crash causes many later messages, so the line
 * that names its cause is looked for and shown too.
 */
static void show_log_end(const ThrowawayServer *cluster, Error *error)
{
    FILE *log = fopen(cluster->log_path, "r");
    if (!log)
        return;
    if (fseek(log, -LOG_END_BYTES, SEEK_END) != 0)
        rewind(log);
    Buffer end = {0};
    char line[LONGEST_LOG_LINE], cause[LONGEST_LOG_LINE] = "";
    while (fgets(line, sizeof line, log)) {
        if (!cause[0] && (strstr(line, "PANIC:") || strstr(line, "was terminated by")))
            memcpy(cause, line, sizeof cause);
        if (line[0] != '\t')
            buffer_append_string(&end, line);
    }
    fclose(log);
    Slice lines = child_last_lines(buffer_slice(&end));
    bool shown = !cause[0] || strstr(lines.data, cause);
    error_detail(error, "Its log ends with:\n%s%s%.*s", shown ? "" : cause, shown ? "" : "...\n",
                 SLICE_ARGS(lines));
    buffer_free(&end);
}

/*
 * Runs a program to its end as the server's user, and frees `program`. After a signal the program
 * is given time to finish, because a killed initdb leaves shared memory behind.
 */
static bool run_tool(const ThrowawayServer *cluster, char *program, const char *const *arguments,
                     Error *error)
{
    StringList argv = {0};
    string_list_adopt(&argv, program);
    for (; *arguments; arguments++)
        string_list_add(&argv, *arguments);
    Child tool = {0};
    bool ok = child_start_logged(&tool, as_server(cluster, &argv), cluster->log_path, error);
    while (child_running(&tool) && interrupt_signal() == 0)
        pause_for(0.005);
    child_stop(&tool, 0);
    ok = ok && interrupt_check(error);
    if (ok && tool.status != 0) {
        ok = FAIL(error, "%s failed with exit status %d", program, tool.status);
        show_log_end(cluster, error);
    }
    string_list_free(&argv);
    return ok;
}

static bool make_template(const ThrowawayServer *cluster, Error *error)
{
    static const char *const arguments[] = {
        "-D", TEMPLATE, "-U", ROLE, "--auth=trust", "--locale=C", "-E", "UTF8", "--no-sync", NULL};
    if (run_tool(cluster, xasprintf("%s/initdb", cluster->bindir), arguments, error))
        return true;
    if (cluster->user)
        error_hint(error, "Under root the server runs as an unprivileged user, who must be able to "
                          "read the build. Check that, and the free space under TMPDIR.");
    return false;
}

static void add_setting(StringList *argv, const char *name, const char *value)
{
    string_list_add(argv, "-c");
    string_list_adopt(argv, xasprintf("%s=%s", name, value));
}

static bool spawn_postmaster(ThrowawayServer *cluster, const Pairs *settings, Error *error)
{
    if (cluster->copy && !binary_copy_renew(cluster->postgres, cluster->copy, error))
        return false;
    StringList argv = {0};
    string_list_add(&argv, cluster->copy ? cluster->copy : cluster->postgres);
    string_list_add(&argv, "-D");
    string_list_adopt(&argv, xasprintf("%s/" SCRATCH_DATA, cluster->folder));
    for (size_t i = 0; i < pairs_count(settings); i++)
        add_setting(&argv, settings->names.items[i], settings->values.items[i]);
    for (size_t i = 0; i < COUNT_OF(fixed_settings); i++)
        if (fixed_settings[i][1])
            add_setting(&argv, fixed_settings[i][0], fixed_settings[i][1]);
    add_setting(&argv, "unix_socket_directories", cluster->folder);
    bool ok = child_start_logged(&cluster->postmaster, as_server(cluster, &argv), cluster->log_path,
                                 error);
    string_list_free(&argv);
    return ok;
}

static Connection *await_connection(ThrowawayServer *cluster, Error *error)
{
    Pairs keywords = {0};
    pairs_set(&keywords, "host", cluster->folder);
    pairs_set(&keywords, "port", PORT);
    pairs_set(&keywords, "user", ROLE);
    Connection *connection = NULL;
    double deadline_s = timestamp_monotonic_s() + START_TIMEOUT_S;
    while (!connection && child_running(&cluster->postmaster) && interrupt_check(error) &&
           timestamp_monotonic_s() < deadline_s) {
        pause_for(0.02);
        connection =
            connection_open_keywords(&keywords, (SessionOptions){.database = "postgres"}, error);
    }
    pairs_free(&keywords);
    if (!connection && interrupt_check(error)) {
        error_set(error, "the server in \"%s\" did not start", cluster->bindir);
        show_log_end(cluster, error);
        child_stop(&cluster->postmaster, SIGQUIT);
    }
    return connection;
}

/*
 * Starts a server on a copy of the folder `original`, or with NULL on the data that is there, and
 * connects. Returns NULL on failure.
 */
static Connection *boot(ThrowawayServer *cluster, const char *original, const Pairs *settings,
                        Error *error)
{
    const char *const arguments[] = {"-Rp", original, SCRATCH_DATA, NULL};
    /* Root's PATH may name folders that the server's user cannot read. */
    const char *cp = access("/bin/cp", X_OK) == 0 ? "/bin/cp" : "cp";
    return (!original || run_tool(cluster, xstrdup(cp), arguments, error)) &&
                   spawn_postmaster(cluster, settings, error)
               ? await_connection(cluster, error)
               : NULL;
}

/* Clients see a crash just before the postmaster exits, so after a failure wait a moment. */
static bool has_crashed(ThrowawayServer *cluster, bool suspected)
{
    for (int i = 0; suspected && i < 25 && child_running(&cluster->postmaster); i++)
        pause_for(0.02);
    return !child_running(&cluster->postmaster);
}

static bool stop(Server *server, bool ok, Error *error)
{
    ThrowawayServer *cluster = (ThrowawayServer *)server;
    if (cluster->postmaster.pid != 0 && interrupt_signal() == 0 && has_crashed(cluster, !ok)) {
        ok = FAIL(error, "the server crashed");
        show_log_end(cluster, error);
    }
    ok = scratch_check_space(cluster->scratch, error) && ok;
    child_stop(&cluster->postmaster, SIGQUIT);
    char *data = xasprintf("%s/" SCRATCH_DATA, cluster->folder);
    scratch_remove(data);
    free(data);
    return ok;
}

static Connection *boot_for(ThrowawayServer *cluster, const char *original, const TrialSpec *spec,
                            bool for_snapshot, Error *error)
{
    Pairs settings = {0};
    if (spec->driver->verbose && cluster->has_statements &&
        server_hides_buffers(cluster->server.traits.version))
        pairs_set(&settings, "shared_preload_libraries", "pg_stat_statements");
    pairs_merge(&settings, &spec->settings);
    if (for_snapshot) {
        pairs_set(&settings, "autovacuum", "off");
        pairs_set(&settings, "fsync", "off");
        /* Spare WAL segments would be over half of what each epoch copies. */
        pairs_set(&settings, "wal_recycle", "off");
    }
    Connection *connection = boot(cluster, original, &settings, error);
    pairs_free(&settings);
    return connection;
}

/* Opens a session in each of the trial's databases. `is_new` says that they must be created. */
static bool open_schemas(const ThrowawayServer *cluster, const TrialSpec *spec, bool is_new,
                         TrialServer *trial_server, Error *error)
{
    trial_server->postmaster = cluster->postmaster.pid;
    trial_server->tables_folder = xasprintf("%s/" SCRATCH_DATA "/base", cluster->folder);
    trial_server->log = server_log_at_path(cluster->log_path);
    size_t count = trial_spec_databases(spec);
    trial_server->schemas = xcalloc(count, sizeof *trial_server->schemas);
    while (trial_server->schema_count < count) {
        TrialSchema *schema = &trial_server->schemas[trial_server->schema_count++];
        char database[NAME_BYTES] = "postgres";
        if (count > 1)
            snprintf(database, sizeof database, "d%zu", trial_server->schema_count);
        if (count > 1 && is_new &&
            !connection_execute(trial_server->control, error, "CREATE DATABASE %s", database))
            return false;
        snprintf(schema->name, sizeof schema->name, "public");
        schema->connection = connection_open_beside(trial_server->control,
                                                    (SessionOptions){.database = database}, error);
        if (!schema->connection)
            return false;
    }
    return true;
}

/*
 * A cluster of a duet serves one variant, so the workload and its parameters tell its specs apart.
 */
static char *snapshot_key(const TrialSpec *spec)
{
    return xasprintf("%s %s", workload_name(spec->workload), spec->param_set->json);
}

static const char *find_snapshot(const ThrowawayServer *cluster, const TrialSpec *spec)
{
    char *key = snapshot_key(spec);
    const char *folder = pairs_get(&cluster->snapshots, key);
    free(key);
    return folder;
}

static bool has_snapshot(const Server *server, const TrialSpec *spec)
{
    return find_snapshot((const ThrowawayServer *)server, spec) != NULL;
}

/* A fast shutdown, whose checkpoint may take longer than child_stop would wait. */
static bool shut_down(ThrowawayServer *cluster, TrialServer *trial_server, Error *error)
{
    trial_server_close(trial_server);
    if (child_running(&cluster->postmaster))
        kill(cluster->postmaster.pid, SIGINT);
    while (child_running(&cluster->postmaster) && interrupt_signal() == 0)
        pause_for(0.005);
    if (!interrupt_check(error))
        return false;
    if (cluster->postmaster.status == 0)
        return true;
    error_set(error, "the server did not shut down cleanly");
    show_log_end(cluster, error);
    return false;
}

static bool save_snapshot(Server *server, const TrialSpec *spec, TrialServer *trial_server,
                          Error *error)
{
    ThrowawayServer *cluster = (ThrowawayServer *)server;
    char *key = snapshot_key(spec), *data = xasprintf("%s/" SCRATCH_DATA, cluster->folder);
    char *saved = xasprintf("%s/snapshot%zu", cluster->folder, pairs_count(&cluster->snapshots));
    bool ok = shut_down(cluster, trial_server, error);
    if (ok && rename(data, saved) != 0) {
        file_error(error, "create", saved);
        ok = false;
    }
    if (ok)
        pairs_set(&cluster->snapshots, key, saved);
    free(key);
    free(data);
    free(saved);
    return ok;
}

static bool start(Server *server, const TrialSpec *spec, TrialServer *trial_server, Trial *trial,
                  Error *error)
{
    ThrowawayServer *cluster = (ThrowawayServer *)server;
    if (!cluster->copy)
        trial_note(trial, TRIAL_FACT_WARNING, "copy",
                   "no copy of postgres can run under TMPDIR, so it runs in place, which can bias "
                   "a comparison of CPU by 2%%; set TMPDIR to a folder that allows programs");
    const char *snapshot = find_snapshot(cluster, spec);
    trial_server->control = boot_for(cluster, snapshot ? snapshot : cluster->template_path, spec,
                                     spec->duet && !snapshot, error);
    return trial_server->control && open_schemas(cluster, spec, !snapshot, trial_server, error);
}

static bool restart_cold(Server *server, const TrialSpec *spec, TrialServer *trial_server,
                         Error *error)
{
    ThrowawayServer *cluster = (ThrowawayServer *)server;
    char *tables = xasprintf("%s/" SCRATCH_DATA "/base", cluster->folder);
    bool ok = shut_down(cluster, trial_server, error) && page_cache_evict(tables, error);
    free(tables);
    trial_server->control = ok ? boot_for(cluster, NULL, spec, false, error) : NULL;
    return trial_server->control && open_schemas(cluster, spec, false, trial_server, error);
}

static bool check_not_fixed(const TrialSpec *spec, Error *error)
{
    for (size_t i = 0; i < COUNT_OF(fixed_settings); i++)
        if (pairs_get(&spec->settings, fixed_settings[i][0]))
            return FAIL_USAGE(error, "%s cannot be changed: bench relies on its own value",
                              fixed_settings[i][0]);
    return true;
}

/*
 * The build did start without these settings, so one of them is at fault. Names with a dot belong
 * to extensions, and are not in `known_settings`.
 */
static void blame_settings(const ThrowawayServer *cluster, const TrialSpec *spec, Error *error)
{
    error->usage = true;
    error_hint(error, "Correct the setting that the log names.");
    for (size_t i = 0; i < pairs_count(&spec->settings); i++) {
        const char *name = spec->settings.names.items[i];
        if (!strchr(name, '.') && !pairs_get(&cluster->known_settings, name))
            server_unknown_setting(&cluster->server, name, &cluster->known_settings.names, error);
    }
}

/* Starts the server once for each distinct set of settings, which is the only full check. */
static bool check(Server *server, const TrialSpec *spec, Error *error)
{
    ThrowawayServer *cluster = (ThrowawayServer *)server;
    char *settings = pairs_join(&spec->settings, "\n");
    bool known = string_list_contains(&cluster->checked, settings);
    string_list_adopt(&cluster->checked, settings);
    if (known)
        return true;
    if (!check_not_fixed(spec, error))
        return false;
    Connection *connection = boot_for(cluster, cluster->template_path, spec, false, error);
    bool ok = connection != NULL;
    connection_close(connection);
    if (!ok)
        blame_settings(cluster, spec, error);
    return stop(server, ok, error);
}

static void close_throwaway(Server *server)
{
    ThrowawayServer *cluster = (ThrowawayServer *)server;
    child_stop(&cluster->postmaster, SIGQUIT);
    free(cluster->bindir);
    free(cluster->postgres);
    free(cluster->copy);
    free(cluster->folder);
    free(cluster->template_path);
    free(cluster->log_path);
    pairs_free(&cluster->known_settings);
    pairs_free(&cluster->snapshots);
    string_list_free(&cluster->checked);
    free(cluster);
}

/* The server can compute SHA-256, which a reviewer can check with sha256sum. */
static bool hash_binary(ThrowawayServer *cluster, Connection *connection, Error *error)
{
    if (!text_is_utf8(slice_of(cluster->postgres)))
        return true;
    return connection_pairs(connection, &cluster->server.build, error,
                            "SELECT 'binary', 'sha256 ' ||"
                            " left(encode(sha256(pg_read_binary_file(%s)), 'hex'), 16)",
                            connection_literal(connection, cluster->postgres));
}

static bool prepare_copies(ThrowawayServer *cluster, const char *name, Error *error)
{
    char *installed = xasprintf("%s/postgres", cluster->bindir);
    char *folder_name = xasprintf("%s.binary", name);
    cluster->postgres = realpath(installed, NULL);
    if (!cluster->postgres)
        file_error(error, "find", installed);
    char *root =
        cluster->postgres ? scratch_folder(cluster->scratch, folder_name, NULL, error) : NULL;
    cluster->copy = root ? binary_copy_prepare(cluster->postgres, root, error) : NULL;
    bool ok = cluster->copy != NULL;
    Error ignored;
    if (ok && !binary_copy_renew(cluster->postgres, cluster->copy, &ignored)) {
        free(cluster->copy);
        cluster->copy = NULL;
    }
    free(installed);
    free(folder_name);
    free(root);
    return ok;
}

/* Starts the server once without settings, to learn its version, settings and extensions. */
static bool inspect(ThrowawayServer *cluster, Error *error)
{
    Connection *connection = boot(cluster, cluster->template_path, &(Pairs){0}, error);
    double has_statements = 0;
    bool ok = connection && server_inspect(&cluster->server, connection, error) &&
              hash_binary(cluster, connection, error) &&
              connection_pairs(connection, &cluster->known_settings, error,
                               "SELECT lower(name), '' FROM pg_settings") &&
              connection_number(connection, &has_statements, error,
                                "SELECT count(*) FROM pg_available_extensions"
                                " WHERE name = 'pg_stat_statements'");
    cluster->has_statements = has_statements > 0;
    connection_close(connection);
    return stop(&cluster->server, ok, error);
}

Server *server_open_throwaway(const char *bindir, size_t number, const Server *twin,
                              const Scratch *scratch, Error *error)
{
    static const ServerMethods methods = {check,        start,         stop,        close_throwaway,
                                          has_snapshot, save_snapshot, restart_cold};
    conninfo_forget_environment();
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "pg%zu", number);
    ThrowawayServer *cluster = xcalloc(1, sizeof *cluster);
    cluster->server = (Server){
        .methods = &methods, .throwaway = true, .pgbench = xasprintf("%s/pgbench", bindir)};
    cluster->scratch = scratch;
    cluster->bindir = xstrdup(bindir);
    cluster->log_path = xasprintf("%s/%s.log", scratch->path, name);
    if (choose_user(cluster, error))
        cluster->folder = scratch_folder(scratch, name, cluster->user, error);
    if (cluster->folder)
        cluster->template_path = twin ? xstrdup(((const ThrowawayServer *)twin)->template_path)
                                      : xasprintf("%s/" TEMPLATE, cluster->folder);
    if (cluster->folder && (twin || make_template(cluster, error)) &&
        prepare_copies(cluster, name, error) && inspect(cluster, error))
        return &cluster->server;
    server_close(&cluster->server);
    return NULL;
}
