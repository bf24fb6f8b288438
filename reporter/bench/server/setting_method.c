#include "bench/server/setting_method.h"

#include "bench/server/owned_objects.h"

/* These have a table option of the same name. */
static const char *const table_settings[] = {
    "autovacuum_analyze_scale_factor",       "autovacuum_analyze_threshold",
    "autovacuum_vacuum_insert_scale_factor", "autovacuum_vacuum_insert_threshold",
    "autovacuum_vacuum_max_threshold",       "autovacuum_vacuum_scale_factor",
    "autovacuum_vacuum_threshold",           "log_autoanalyze_min_duration",
    "log_autovacuum_min_duration",           NULL,
};

/* As table options these take a worker out of the balance, which matters if there are several. */
static const char *const lone_table_settings[] = {
    "autovacuum_vacuum_cost_delay",
    "autovacuum_vacuum_cost_limit",
    NULL,
};

/* A session can set these and those named vacuum_*, but that does not reach autovacuum. */
static const char *const worker_settings[] = {
    "maintenance_io_concurrency",   "maintenance_work_mem",    "max_parallel_workers",
    "min_parallel_index_scan_size", "track_cost_delay_timing", NULL,
};

typedef struct Present {
    const char *value; /* as SHOW has it; NULL for a setting that the server does not have */
    bool as_wanted;
    bool settable;
    bool alterable; /* the server's command line does not fix it */
} Present;

static bool is_among(const char *name, const char *const *names)
{
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

static bool place(const TrialSpec *spec, const char *name, const char *value, Present present,
                  bool alter_system, SettingMethods *how)
{
    bool for_worker =
        trial_spec_runs_autovacuum(spec) &&
        (is_among(name, worker_settings) || slice_starts_with(slice_of(name), SLICE("vacuum_")));
    if (is_among(name, table_settings) ||
        (spec->driver == DRIVER_AUTOVACUUM && is_among(name, lone_table_settings)))
        pairs_set(&how->table, name, value);
    else if (strcmp(name, "autovacuum") == 0 && strcmp(value, "off") == 0)
        pairs_set(&how->table, "autovacuum_enabled", value);
    else if (present.settable && !for_worker)
        pairs_set(&how->session, name, value);
    else if (!present.as_wanted && alter_system && present.alterable &&
             owned_objects_may_alter(name))
        pairs_set(&how->system, name, value);
    else
        return present.as_wanted;
    return true;
}

static bool refuse(const Server *server, Connection *connection, const char *name, Present present,
                   Error *error)
{
    Pairs known = {0};
    if (!present.value &&
        connection_pairs(connection, &known, error, "SELECT name, '' FROM pg_settings"))
        server_unknown_setting(server, name, &known.names, error);
    pairs_free(&known);
    if (!present.value)
        return false;
    error_set_usage(error, "%s cannot be put in force for this workload on an existing server",
                    name);
    error_hint(error, "%s",
               owned_objects_may_alter(name) && present.alterable
                   ? "Allow it with --alter-system."
                   : "Leave out --db: a throwaway cluster takes any setting.");
    return false;
}

/* An empty effect is the workload's way to say that the setting does not matter by itself. */
static void note_lack(const TrialSpec *spec, const char *name, const char *value, Present present,
                      SettingMethods *how)
{
    const char *effect = pairs_get(&spec->effects, name);
    if (effect && !effect[0])
        return;
    char *sentence = xasprintf(
        "this server has %s = %s, not %s: %s%s", name,
        present.value ? present.value : "(no such setting)", value,
        effect ? effect : "the result may differ",
        owned_objects_may_alter(name) && present.alterable ? " (see --alter-system)" : "");
    pairs_set(&how->lacking, name, sentence);
    free(sentence);
}

/* An autovacuum cost setting of -1 stands for its manual twin's value. */
static RowSet *ask_about(Connection *connection, const char *name, const char *value,
                         Present *present, Error *error)
{
    RowSet *answer =
        connection_query(connection,
                         "SELECT current_setting(name), $2 IN (setting, current_setting(name)) OR"
                         " (name LIKE 'autovacuum_vacuum_cost_%' AND setting = '-1'"
                         "  AND $2 = current_setting(replace(name, 'autovacuum_', ''), true)),"
                         " context = 'user' OR"
                         " (context = 'superuser' AND current_setting('is_superuser')::bool),"
                         " source <> 'command line' FROM pg_settings WHERE lower(name) = $1",
                         (const char *[]){name, value, NULL}, error);
    *present = (Present){0};
    if (answer && answer->count > 0) {
        const Value *row = row_set_row(answer, 0);
        *present = (Present){row[0].text, row[1].integer, row[2].integer, row[3].integer};
    }
    return answer;
}

bool setting_methods_decide(const Server *server, Connection *connection, const TrialSpec *spec,
                            bool alter_system, SettingMethods *how, Error *error)
{
    *how = (SettingMethods){0};
    if (pairs_get(&spec->settings, "search_path"))
        return FAIL_USAGE(error, "search_path cannot be changed: it keeps bench off your tables");
    bool ok = true;
    for (size_t i = 0; ok && i < pairs_count(&spec->settings); i++) {
        const char *name = spec->settings.names.items[i], *value = spec->settings.values.items[i];
        Present present;
        RowSet *answer = ask_about(connection, name, value, &present, error);
        if (!answer)
            return false;
        bool placed = present.value && place(spec, name, value, present, alter_system, how);
        if (!placed && pairs_get(&spec->variant->settings, name))
            ok = refuse(server, connection, name, present, error);
        else if (!placed)
            note_lack(spec, name, value, present, how);
        rows_close(&answer->rows, NULL);
    }
    return ok;
}

void setting_methods_free(SettingMethods *how)
{
    pairs_free(&how->session);
    pairs_free(&how->table);
    pairs_free(&how->system);
    pairs_free(&how->lacking);
}
