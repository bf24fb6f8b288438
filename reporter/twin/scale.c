#include "twin/scale.h"

#include "autovacuum/defaults.h"
#include "model/setting.h"
#include "twin/history.h"

#define MOST_XIDS_PER_S 2000.0 /* of real time */
#define LEAST_CHECKPOINT_S 30.0
#define USUAL_WAL_BYTES 0x1p30 /* max_wal_size by default */
#define LEAST_BUFFERS 16384.0  /* with fewer than the default, a shrunken twin's cost doubled */
#define LEAST_WORK_MEM_KB 1024.0
#define MOST_DELAY_MS 100.0
#define CLUSTER_BYTES 150e6 /* an empty one, its template and its binary */
#define ENTRIES_PER_S 3e5
#define LOADED_BYTES_PER_S 5e7
#define TABLES_PER_S 200.0

static bool is_named(Guc guc, const char *part)
{
    return strstr(guc_name(guc), part) != NULL;
}

static double clamp_to_range(Guc guc, double value)
{
    const SettingKind *kind = setting_at(guc);
    bool is_real = kind->type == SETTING_REAL || kind->type == SETTING_REAL_MS;
    return fmin(fmax(is_real ? round(value * 1e6) / 1e6 : round(value), kind->least), kind->most);
}

double twin_xids_per_s(const Twin *twin)
{
    return fmin(twin->xids_per_s, MOST_XIDS_PER_S / twin->scale.speed_up);
}

/* A negative value stands for another setting's, or for none. */
static double scaled(const Twin *twin, Guc guc, double value)
{
    if (!(value > 0))
        return value;
    if (guc == GUC_AUTOVACUUM_NAPTIME)
        value /= twin->scale.speed_up;
    else if (is_named(guc, "_threshold"))
        value /= twin->scale.shrink;
    else if (is_named(guc, "_work_mem"))
        value = fmax(value / twin->scale.shrink, fmin(value, LEAST_WORK_MEM_KB));
    else if (is_named(guc, "freeze") && !is_named(guc, "multixact"))
        value *= known_or(quotient(twin_xids_per_s(twin), twin->xids_per_s), 1);
    return clamp_to_range(guc, value);
}

/*
 * The server keeps neither a tiny delay nor a tiny limit. So raise a budget by its limit first, and
 * lower it by its delay first.
 */
static void scale_budget(const Twin *twin, SettingLayers layers, Settings *settings)
{
    double factor = twin->scale.speed_up / twin->scale.shrink;
    double limit = table_setting(layers, GUC_AUTOVACUUM_VACUUM_COST_LIMIT).value;
    double delay = table_setting(layers, GUC_AUTOVACUUM_VACUUM_COST_DELAY).value;
    if (factor == 1 || !(delay > 0))
        return;
    double new_limit = factor > 1
                           ? fmin(limit * factor, COST_LIMIT_MAX)
                           : fmax(limit * factor * fmin(1 / factor, MOST_DELAY_MS / delay), 1);
    new_limit = round(new_limit);
    settings->of[GUC_AUTOVACUUM_VACUUM_COST_LIMIT].value = new_limit;
    settings->of[GUC_AUTOVACUUM_VACUUM_COST_DELAY].value =
        clamp_to_range(GUC_AUTOVACUUM_VACUUM_COST_DELAY, delay * new_limit / limit / factor);
}

static Settings scale_all(const Twin *twin, Settings settings)
{
    for (Guc guc = 0; guc < SETTING_COUNT; guc++)
        settings.of[guc].value = scaled(twin, guc, settings.of[guc].value);
    return settings;
}

static void apply_plan(const Twin *twin, const Table *table, Settings *settings)
{
    FOR_EACH(change, twin->planned)
        if (change->table == table && !change->of_session && change->setting < SETTING_COUNT)
            settings->of[change->setting].value = change->value;
}

/* The twin sets nothing for a database or a role, so those of the largest table hold for all. */
static Settings server_settings(const Twin *twin, bool planned)
{
    Settings settings = twin->server->settings;
    if (planned)
        apply_plan(twin, NULL, &settings);
    const TwinTable *largest = twin->tables.items;
    FOR_EACH(table, twin->tables)
        largest = table->bytes > largest->bytes ? table : largest;
    const Settings *worker = largest->table->settings.worker;
    for (Guc guc = 0; worker && guc < SETTING_COUNT; guc++)
        settings.of[guc] = setting_override(settings.of[guc], worker->of[guc]);
    return settings;
}

static Settings scaled_settings(const Twin *twin, bool planned)
{
    Settings original = server_settings(twin, planned), settings = scale_all(twin, original);
    scale_budget(twin, (SettingLayers){.server = &original}, &settings);
    return settings;
}

/* bench decides what is logged. */
static bool is_copied(Guc guc, SettingLevel level)
{
    return (setting_at(guc)->levels & (int)level) && !is_named(guc, "log_") &&
           (is_named(guc, "vacuum") || guc == GUC_MAINTENANCE_WORK_MEM);
}

static void add_setting(Pairs *pairs, const char *name, char *value)
{
    pairs_set(pairs, name, value);
    free(value);
}

static void add_changed(const Twin *twin, const Settings *settings, const Settings *base,
                        Pairs *pairs)
{
    for (Guc guc = 0; guc < SETTING_COUNT; guc++) {
        double value = settings->of[guc].value;
        if (is_copied(guc, SETTING_OF_SERVER) && guc_exists(guc, twin->server->major) &&
            is_known(value) &&
            value !=
                (base ? base->of[guc].value : setting_default(guc_name(guc), twin->server->major)))
            add_setting(pairs, guc_name(guc), setting_format(setting_at(guc), value));
    }
}

bool twin_scripts_checkpoints(const Twin *twin)
{
    return twin->checkpoint_s / twin->scale.speed_up < LEAST_CHECKPOINT_S;
}

/* Between two checkpoints each page that is written gets one image. */
static double wal_bytes(const Twin *twin, TwinTotals totals, double server_s)
{
    double images = fmin(totals.bytes, 2 * totals.rows_per_s * server_s * PAGE_BYTES);
    return (totals.wal_per_s * server_s + images) / twin->scale.shrink;
}

/* Enough that the twin's WAL, which is unlike the server's, forces no checkpoint. */
static double max_wal_bytes(const Twin *twin)
{
    return fmax(2 * wal_bytes(twin, twin_totals(twin), twin->checkpoint_s), USUAL_WAL_BYTES);
}

void twin_settings(const Twin *twin, Pairs *settings)
{
    Settings own = scaled_settings(twin, false);
    add_changed(twin, &own, NULL, settings);
    const ServerSample *latest = &twin->server->samples->latest;
    double buffers = latest->shared_buffers, shrink = twin->scale.shrink;
    if (is_known(buffers))
        add_setting(
            settings, "shared_buffers",
            xasprintf("%.0fkB", 8 * round(fmax(buffers / shrink, fmin(buffers, LEAST_BUFFERS)))));
    if (is_known(latest->statistics_target))
        add_setting(settings, "default_statistics_target",
                    xasprintf("%.0f", ceil(latest->statistics_target / shrink)));
    if (is_known(twin->checkpoint_s))
        add_setting(settings, "checkpoint_timeout",
                    twin_scripts_checkpoints(twin)
                        ? xstrdup("1d")
                        : xasprintf("%.0fs", twin->checkpoint_s / twin->scale.speed_up));
    if (max_wal_bytes(twin) > USUAL_WAL_BYTES)
        add_setting(settings, "max_wal_size",
                    xasprintf("%.0fGB", ceil(max_wal_bytes(twin) / 0x1p30)));
}

void twin_planned_settings(const Twin *twin, Pairs *settings)
{
    Settings present = scaled_settings(twin, false), planned = scaled_settings(twin, true);
    add_changed(twin, &planned, &present, settings);
}

static void add_options(const Twin *twin, const Table *table, const char *prefix, bool planned,
                        StringList *list)
{
    bool has_own = table->settings.options && !table->inherits_options;
    Settings original = has_own ? *table->settings.options : settings_none();
    if (planned)
        apply_plan(twin, table, &original);
    Settings options = scale_all(twin, original);
    if (original.of[GUC_AUTOVACUUM_VACUUM_COST_LIMIT].value > 0 ||
        original.of[GUC_AUTOVACUUM_VACUUM_COST_DELAY].value >= 0) {
        Settings server = server_settings(twin, planned);
        scale_budget(twin, (SettingLayers){&server, NULL, &original}, &options);
    }
    for (Guc guc = 0; guc < SETTING_COUNT; guc++)
        if (is_copied(guc, SETTING_OF_TABLE) && is_known(options.of[guc].value))
            string_list_adopt(
                list, xasprintf("%s%s = %.15g", prefix, guc_name(guc), options.of[guc].value));
    if (table->sample->row.index_cleanup_off)
        string_list_adopt(list, xasprintf("%svacuum_index_cleanup = off", prefix));
}

void twin_table_options(const Twin *twin, const TwinTable *table, bool planned, StringList *options)
{
    add_options(twin, table->table, "", planned, options);
    if (table_is_pg_statistic(table->table)) /* which is never analyzed */
        string_list_add(options, "autovacuum_analyze_threshold = 2147483647");
    if (table->toast && table->toast_every > 0)
        add_options(twin, table->toast, "toast.", planned, options);
}

/* Long enough for the set-up's vacuums, and for a checkpoint where that takes little more. */
double twin_warm_up_s(const Twin *twin, double duration_s)
{
    double naptime_s =
        fmax(server_setting(twin->server, GUC_AUTOVACUUM_NAPTIME) / twin->scale.speed_up, 1);
    return ceil(
        fmax(2 * naptime_s, fmin(twin->checkpoint_s / twin->scale.speed_up, duration_s / 8)));
}

double twin_setup_s(const Twin *twin)
{
    TwinTotals totals = twin_totals(twin);
    return ceil(3 +
                (totals.entries / ENTRIES_PER_S + totals.bytes / LOADED_BYTES_PER_S) /
                    twin->scale.shrink +
                (double)(4 * twin->tables.count + twin->idle.count) / TABLES_PER_S);
}

/* The tables may gain half their size in dead rows, and the load itself writes WAL. */
double twin_disk_bytes(const Twin *twin, double seconds)
{
    TwinTotals totals = twin_totals(twin);
    double server_s = seconds * twin->scale.speed_up;
    double data = (1.5 * totals.bytes + totals.growth_bytes_per_s * server_s) / twin->scale.shrink;
    return CLUSTER_BYTES + data +
           fmin(data + wal_bytes(twin, totals, server_s), max_wal_bytes(twin));
}
