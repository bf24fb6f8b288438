#include "base/units.h"
#include "cli/args.h"
#include "cli/console.h"
#include "store/servers.h"

typedef struct Target {
    const char *option;
    const char *find; /* its id, and how many of its parts go with it */
    const char *part;
    bool (*remove)(Store *store, int64_t id, Error *error);
} Target;

static const Target targets[] = {
    {"run", "SELECT run_id, trials FROM runs WHERE run_id || '' = :key", "trial", store_remove_run},
    {"source",
     "SELECT source_id, reports FROM sources WHERE source_id || '' = :key AND trial_id IS NULL",
     "report", store_remove_source},
    {"server",
     "SELECT id, (SELECT count(*) FROM report WHERE server_id = server.id) FROM server "
     "WHERE name = :key AND trial_id IS NULL",
     "report", store_remove_server},
};

static const Option options[] = {
    {.name = "run", .value = "ID", .help = "a bench run or an import, with its trials and logs"},
    {.name = "source", .value = "ID", .help = "an ingested log"},
    {.name = "server", .value = "NAME", .help = "all the logs and settings stored under this name"},
    {0},
};

static bool remove_target(Store *store, const Target *target, const char *key, int64_t *parts,
                          Error *error)
{
    Rows *rows;
    if (!store_query(store, target->find, PARAMS({"key", value_text(key)}), &rows, error))
        return false;
    bool found = rows_next(rows);
    int64_t id = found ? rows->values[0].integer : 0;
    *parts = found ? rows->values[1].integer : 0;
    if (!rows_close(rows, error))
        return false;
    if (found)
        return target->remove(store, id, error);
    error_set(error, "%s has no %s \"%s\"", store_path(store), target->option, key);
    error_hint(error, "`avreport list` shows what it holds.");
    return false;
}

static ExitStatus run(const Args *args, Error *error)
{
    const Target *target = NULL;
    size_t named = 0;
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (args_get(args, targets[i].option)) {
            target = &targets[i];
            named++;
        }
    if (named != 1)
        return command_status(
            FAIL_USAGE(error, "remove needs one of --run, --source and --server"));

    const char *key = args_get(args, target->option);
    Store *store;
    int64_t parts = 0;
    bool ok = store_open(args_results_path(args), STORE_UPDATE, &console_notifier, &store, error) &&
              store_begin(store, error) &&
              store_end(store, remove_target(store, target, key, &parts, error), error);
    if (ok)
        notify(&console_notifier, NOTICE_INFO, "Removed %s %s and its %s %s%s.", target->option,
               key, unit_format((double)parts, UNIT_COUNT).text, target->part,
               parts == 1 ? "" : "s");
    store_close(store);
    return command_status(ok);
}

const Command remove_command = {
    .name = "remove",
    .summary = "remove one run, source or server from the results",
    .description = "Removes it from the results file, for good; the logs themselves are not "
                   "touched. A report that several sources held belongs to the first one read: "
                   "ingest another of them again to have it back.",
    .examples = {"avreport remove --source 1", "avreport remove --run 1"},
    .options = {options},
    .run = run,
};
