/* From what the user typed to each server's changes. */
#include "advise/what_if.h"
#include "advise/what_if_server.h"
#include "model/relation_name.h"
#include "model/statement.h"
#include "simulate/changes.h"

bool what_if_check(const SettingList *changes, Error *error)
{
    FOR_EACH(change, *changes) {
        Guc guc = guc_named(change->kind->name);
        if (is_cost_setting(guc) || is_trigger_setting(guc) || is_freeze_setting(guc))
            continue;
        error_set_usage(error, "--set: the effect of %s cannot be predicted", change->kind->name);
        if (guc == GUC_SERVER_VERSION)
            error_hint(error, "Give --as-version MAJOR.");
        else
            error_hint(error, "advise predicts for the cost settings, memory, "
                              "autovacuum_max_workers, the naptime, the "
                              "thresholds and scale factors, and the freeze ages. To say what the "
                              "logged server had, use "
                              "`avreport settings --set`.");
        return false;
    }
    return true;
}

static const Table *table_named(const ServerState *server, const char *name)
{
    FOR_EACH(table, server->tables)
        if (strcmp((*table)->name.shown, name) == 0)
            return *table;
    return NULL;
}

static bool is_partitioned(const Table *table)
{
    return table->sample && table->sample->row.relkind == RELKIND_PARTITIONED;
}

/* A pattern passes over those that ALTER TABLE would refuse. */
static bool is_meant(const Table *table, const Table *named, const char *pattern)
{
    return named ? table == named
                 : relation_name_fits_pattern(pattern, table->name) && !is_partitioned(table) &&
                       statement_takes_options(&table->name) &&
                       !same_text(table->name.schema, "pg_toast");
}

static bool add_options(WhatIf *what_if, Asked *asked, const Setting *setting, Error *error)
{
    const ServerState *server = what_if->server;
    const Table *named = table_named(server, setting->relation);
    if (named && is_partitioned(named)) {
        error_set(error, "--set: \"%s\" is partitioned, and takes no options", setting->relation);
        error_hint(
            error,
            "Autovacuum works on its partitions. Name those, with * for the part that differs.");
        return false;
    }
    FOR_EACH_TABLE(table, server) {
        const Table *altered = setting->of_toast ? toast_owner(server, table) : table;
        if (!altered || !is_meant(altered, named, setting->relation))
            continue;
        asked->table = altered;
        asked->tables++;
        LIST_ADD(what_if->changes) = (Change){asked->setting, table, .value = setting->value};
    }
    return true;
}

/* A table's option is changed on the servers that have the table. */
bool what_if_add_setting(WhatIfs servers, const Setting *setting, Error *error)
{
    Guc guc = guc_named(setting->kind->name);
    bool found = !setting->relation;
    FOR_EACH(what_if, servers) {
        Asked asked = {guc, .typed = setting};
        what_if->changes_costs |= is_cost_setting(guc);
        what_if->changes_triggers |= is_trigger_setting(guc);
        what_if->changes_ages |= is_freeze_setting(guc);
        if (!setting->relation)
            LIST_ADD(what_if->changes) = (Change){guc, .value = setting->value};
        else if (!add_options(what_if, &asked, setting, error))
            return false;
        if (asked.tables > 0 || !setting->relation)
            LIST_ADD(what_if->asked) = asked;
        found |= asked.tables > 0;
    }
    if (found)
        return true;
    if (setting->of_toast) {
        error_set(error, "--set: the samples show no table \"%s\" that has a TOAST table",
                  setting->relation);
        error_hint(error, "A log does not tell whose a TOAST table is: give --db, or name it as "
                          "the log does, without \"toast.\".");
    } else {
        error_set(error, "--set: there is no table \"%s\" in the log or the samples",
                  setting->relation);
        error_hint(error, "`avreport report tables` and `report due` list them.");
    }
    return false;
}

void what_if_add_other(WhatIfs servers, Change change)
{
    FOR_EACH(what_if, servers) {
        LIST_ADD(what_if->changes) = change;
        what_if->changes_triggers = true;
        what_if->changes_costs |= change.kind == CHANGE_VERSION;
        what_if->changes_writes |= change.kind == CHANGE_WRITE_RATE && change.value != 1;
    }
}
