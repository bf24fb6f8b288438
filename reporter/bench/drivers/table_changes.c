#include "bench/drivers/table_changes.h"

#include "base/slice.h"

/*
 * Whether a change made after a \connect to `database` is meant for the trial's database `index`.
 */
static bool is_meant(const TrialSpec *spec, size_t index, const char *database)
{
    char *key = xasprintf("d%zu", index + 1);
    const char *original = pairs_get(&spec->originals, key);
    free(key);
    return !original || !database[0] || same_text(original, database);
}

/* Alters the table in each database that it is meant for and that has it. */
static bool alter(const TrialRun *run, size_t change, bool *found, Error *error)
{
    const TrialServer *trial_server = &run->trial_server;
    const Variant *variant = run->spec->variant;
    const char *table = variant->table_changes.names.items[change];
    const char *clause = variant->table_changes.values.items[change];
    bool ok = true;
    for (size_t i = 0; ok && i < trial_server->schema_count; i++) {
        if (!is_meant(run->spec, i, variant->table_databases.items[change]))
            continue;
        Connection *connection = trial_server->schemas[i].connection;
        Pairs named = {0};
        ok = connection_pairs(connection, &named, error,
                              "SELECT oid::regclass, '' FROM pg_class WHERE oid = to_regclass(%s)",
                              connection_literal(connection, table));
        if (ok && pairs_count(&named) > 0) {
            *found = true;
            ok = connection_execute(connection, error, "ALTER TABLE %s %s", named.names.items[0],
                                    clause);
        }
        pairs_free(&named);
    }
    if (!ok)
        error_context(error, "altering %s", table);
    return ok;
}

bool table_changes_apply(TrialRun *run, Error *error)
{
    const Pairs *changes = &run->spec->variant->table_changes;
    StringList missing = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < pairs_count(changes); i++) {
        const char *table = changes->names.items[i], *clause = changes->values.items[i];
        bool found = false;
        ok = alter(run, i, &found, error);
        if (found)
            trial_note(run->trial, TRIAL_FACT_SETTING, table, "%s", clause);
        else if (!string_list_contains(&missing, table))
            string_list_add(&missing, table);
    }
    char *names = string_list_join(&missing, ", ");
    if (missing.count > 0)
        trial_note(run->trial, TRIAL_FACT_WARNING, "tables",
                   "%s: options are not applied to tables that the workload lacks: %s",
                   run->spec->variant->name, names);
    free(names);
    string_list_free(&missing);
    return ok;
}
