#include "base/suggest.h"
#include "cli/console.h"
#include "cli/output_options.h"
#include "store/store.h"

typedef struct ListQuery {
    const char *name, *sql;
} ListQuery;

static const ListQuery listings[] = {
    {"runs", "SELECT run_id, kind, started_at, finished_at, trials, command FROM runs"},
    {"sources", "SELECT source_id, server, format, reports, first_at, last_at, path FROM sources "
                "WHERE trial_id IS NULL"},
};

static void listing_names(StringList *names)
{
    for (size_t i = 0; i < COUNT_OF(listings); i++)
        string_list_add(names, listings[i].name);
}

static bool check_choice(const char *chosen, TableFormat format, Error *error)
{
    if (!chosen && table_is_for_programs(format))
        return FAIL_USAGE(error, "CSV and JSON hold one list: name runs or sources");
    StringList names = {0};
    listing_names(&names);
    bool known = !chosen || string_list_contains(&names, chosen);
    if (!known)
        suggest_unknown(error, "list", chosen, &names);
    string_list_free(&names);
    return known;
}

static ExitStatus run(const Args *args, Error *error)
{
    const char *chosen = args->operand_count > 0 ? args->operands[0] : NULL;
    TableStyle style;
    Store *store = NULL;
    bool ok = output_style(args, 0, &style, error) && check_choice(chosen, style.format, error) &&
              store_open(args_results_path(args), STORE_READ, &console_notifier, &store, error);
    for (size_t i = 0; ok && i < COUNT_OF(listings); i++) {
        Rows *rows;
        if (chosen && strcmp(chosen, listings[i].name) != 0)
            continue;
        if (!chosen && i > 0)
            fputc('\n', console_output());
        ok = store_query(store, listings[i].sql, NULL, &rows, error) &&
             output_rows(rows, style, error);
    }
    store_close(store);
    return command_status(ok);
}

const Command list_command = {
    .name = "list",
    .operands = "[WHAT]",
    .summary = "list the stored runs and ingested sources",
    .description =
        "Lists the bench runs and imports, and the logs that were ingested, with the "
        "ids that --run and `avreport remove` take. Times are UTC unless they name another zone.",
    .examples = {"avreport list", "avreport list sources --format csv"},
    .options = {format_options, zone_options},
    .operand_names = listing_names,
    .run = run,
};
