#include "state/results.h"

#include "script/scope_tables.h"
#include "state/health.h"
#include "state/loader.h"

static bool declare(Store *store, const char *table, Error *error)
{
    Script declarations = script_built_in("schemas/state/results.sql");
    bool ok = store_run(store, script_find(&declarations, table)->sql, NULL, error);
    script_free(&declarations);
    return ok;
}

bool results_make_if_needed(Store *store, const Script *script, const char *table,
                            bool (*fill)(Store *store, Error *error), Error *error)
{
    bool is_new = false;
    return (!scope_tables_include(script, table) ||
            scope_tables_is_new(store, table, &is_new, error)) &&
           (!is_new || (declare(store, table, error) && fill(store, error)));
}

/* What being due means for the table. */
static const char *due_state(const SampledTable *table)
{
    bool is_forced = !table->row.is_temporary && is_due_by_age(table);
    return table->being_vacuumed                 ? "running"
           : !table->rules.enabled && !is_forced ? "off"
           : table->due_by == NOT_DUE            ? NULL
           : table->row.locked_by                ? "locked"
           : table->held                         ? "held"
                                                 : "due";
}

static bool add_table(Store *store, const SampledTable *table, double sampled_us, Error *error)
{
    const RelationSample *row = &table->row;
    const TableRules *rules = &table->rules;
    /* A trigger of 0 is passed by the first row. */
    const double ratios[] = {
        [DUE_BY_AGE] = table->xid_age / rules->freeze[ID_TRANSACTION].max_age,
        [DUE_BY_MULTIXACT_AGE] = table->multixact_age / rules->freeze[ID_MULTIXACT].max_age,
        [DUE_BY_DEAD_ROWS] = table->dead_counter / larger(table->dead_threshold, 0.5),
        [DUE_BY_INSERTS] = row->n_ins_since_vacuum / larger(table->insert_threshold, 0.5)};
    DueBy nearest = DUE_BY_DEAD_ROWS;
    for (DueBy trigger = DUE_BY_AGE; trigger <= DUE_BY_INSERTS; trigger++)
        nearest = ratios[trigger] > ratios[nearest] ? trigger : nearest;
    return store_insert(
        store, "scope_table_triggers",
        PARAMS(
            PARAM("server_id", row->server_id), PARAM("relation_id", row->relation_id),
            PARAM("sample_id", row->sample_id), PARAM("sampled_us", sampled_us),
            PARAM("enabled", rules->enabled), PARAM("dead_threshold", table->dead_threshold),
            PARAM("insert_threshold", table->insert_threshold),
            PARAM("analyze_threshold", table->analyze_threshold),
            PARAM("analyze_due", known_if(is_known(table->analyze_threshold), table->analyze_due)),
            PARAM("xid_age", table->xid_age), PARAM("multixact_age", table->multixact_age),
            PARAM("freeze_max_age", rules->freeze[ID_TRANSACTION].max_age),
            PARAM("multixact_freeze_max_age", rules->freeze[ID_MULTIXACT].max_age),
            PARAM("dead_per_s", table->dead_per_s), PARAM("due_by", due_by_name(table->due_by)),
            PARAM("nearest_trigger", due_by_name(nearest)), PARAM("trigger_ratio", ratios[nearest]),
            PARAM("state", due_state(table))),
        error);
}

static bool fill_sampled_tables(Store *store, Error *error)
{
    const ServerStates *servers;
    if (!server_states_load(store, STATE_SAMPLES, &servers, error))
        return false;
    FOR_EACH(server, *servers)
        FOR_EACH_TABLE(table, server)
            if (table->sample &&
                !add_table(store, table->sample, server->samples->latest.sampled_us, error))
                return false;
    return true;
}

static bool fill_holders(Store *store, Error *error)
{
    const ServerStates *servers;
    if (!server_states_load(store, STATE_SAMPLES, &servers, error))
        return false;
    bool ok = true;
    FOR_EACH(server, *servers) {
        if (!server->samples)
            continue;
        FOR_EACH(holder, server->samples->holders)
            ok = ok && store_insert(store, "scope_holder_ages",
                                    PARAMS(PARAM("server_id", server->id),
                                           PARAM("sample_id", holder->row.sample_id),
                                           PARAM("sampled_us", server->samples->latest.sampled_us),
                                           PARAM("holder_kind", holder->row.holder_kind),
                                           PARAM("holder", holder->row.holder),
                                           PARAM("xid_age", holder->xid_age),
                                           PARAM("catalog_xid_age", holder->catalog_xid_age),
                                           PARAM("oldest_age", holder->oldest_age),
                                           PARAM("held_s", holder->held_s),
                                           PARAM("held_tables", holder->held_tables)),
                                    error);
    }
    return ok;
}

static bool add_table_settings(Store *store, int64_t server_id, const Table *table, Error *error)
{
    static const Guc options[] = {GUC_AUTOVACUUM_ENABLED,
                                  GUC_AUTOVACUUM_VACUUM_THRESHOLD,
                                  GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR,
                                  GUC_AUTOVACUUM_VACUUM_MAX_THRESHOLD,
                                  GUC_AUTOVACUUM_VACUUM_INSERT_THRESHOLD,
                                  GUC_AUTOVACUUM_VACUUM_INSERT_SCALE_FACTOR,
                                  GUC_AUTOVACUUM_ANALYZE_THRESHOLD,
                                  GUC_AUTOVACUUM_ANALYZE_SCALE_FACTOR,
                                  GUC_AUTOVACUUM_VACUUM_COST_LIMIT,
                                  GUC_AUTOVACUUM_VACUUM_COST_DELAY,
                                  GUC_AUTOVACUUM_FREEZE_MIN_AGE,
                                  GUC_AUTOVACUUM_FREEZE_MAX_AGE,
                                  GUC_AUTOVACUUM_MULTIXACT_FREEZE_MAX_AGE};
    for (size_t i = 0; i < COUNT_OF(options); i++) {
        SettingValue setting = table_setting(table->settings, options[i]);
        if (is_known(setting.value) && setting.set_for != SET_FOR_SERVER &&
            !store_insert(store, "scope_table_settings",
                          PARAMS(PARAM("server_id", server_id), PARAM("relation_id", table->id),
                                 PARAM("name", guc_name(options[i])), PARAM("value", setting.value),
                                 PARAM("level", set_for_name(setting.set_for)),
                                 PARAM("since_us", setting.since_us)),
                          error))
            return false;
    }
    SettingValue threshold = table_setting(table->settings, GUC_AUTOVACUUM_VACUUM_THRESHOLD);
    SettingValue factor = table_setting(table->settings, GUC_AUTOVACUUM_VACUUM_SCALE_FACTOR);
    return store_insert(
        store, "scope_dead_triggers",
        PARAMS(PARAM("server_id", server_id), PARAM("relation_id", table->id),
               PARAM("enabled", table_setting(table->settings, GUC_AUTOVACUUM_ENABLED).value),
               PARAM("threshold", threshold.value), PARAM("factor", factor.value),
               PARAM("most",
                     table_setting(table->settings, GUC_AUTOVACUUM_VACUUM_MAX_THRESHOLD).value),
               PARAM("assumed", threshold.assumed || factor.assumed)),
        error);
}

static bool fill_table_settings(Store *store, Error *error)
{
    const ServerStates *servers;
    if (!server_states_load(store, STATE_ALL, &servers, error))
        return false;
    FOR_EACH(server, *servers)
        FOR_EACH_TABLE(table, server)
            if (!add_table_settings(store, server->id, table, error))
                return false;
    return true;
}

bool results_prepare(Store *store, const Script *script, Error *error)
{
    static const struct {
        const char *table;
        bool (*fill)(Store *store, Error *error);
    } results[] = {
        {"scope_inferred_budget", inferred_budgets_fill},
        {"scope_latest_sample", latest_samples_fill},
        {"scope_last_change", last_changes_fill},
        {"scope_sampled_tables", fill_sampled_tables},
        {"scope_holders", fill_holders},
        {"scope_health", health_fill},
        {"scope_table_settings", fill_table_settings},
    };
    for (size_t i = 0; i < COUNT_OF(results); i++)
        if (!results_make_if_needed(store, script, results[i].table, results[i].fill, error))
            return false;
    return scope_tables_prepare(store, script, error);
}
