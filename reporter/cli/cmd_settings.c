#include "autovacuum/version.h"
#include "base/embedded.h"
#include "base/row_set.h"
#include "cli/console.h"
#include "cli/filter_options.h"
#include "cli/output_options.h"
#include "cli/settings_options.h"
#include "state/results.h"
#include "store/servers.h"
#include "store/settings.h"

static const Option options[] = {
    {.name = "server", .value = "NAME", .help = "the server, if the file has several"},
    {.name = "all", .help = "also show the assumed settings that no cost figure rests on"},
    {0},
};

/* A file without logs takes any name, so that settings can be given before the first ingest. */
static bool choose_server(Store *store, const char *name, int64_t *server_id, Error *error)
{
    Rows *rows;
    if (!store_query(store,
                     "SELECT count(*), min(name), group_concat(name, ', ') FROM server "
                     "WHERE trial_id IS NULL",
                     NULL, &rows, error))
        return false;
    int64_t count = rows_next(rows) ? rows->values[0].integer : 0;
    char *chosen = xstrdup(name ? name : count > 0 ? rows->values[1].text : DEFAULT_SERVER);
    bool ok = name || count <= 1;
    if (!ok) {
        error_set_usage(error, "%s holds several servers", store_path(store));
        error_hint(error, "Name one with --server: %s.", rows->values[2].text);
    }
    ok = rows_close(rows, error) && ok &&
         (count == 0 || scope_apply(store, &(Scope){.server = chosen}, NULL, error)) &&
         store_server_id(store, chosen, server_id, error);
    free(chosen);
    return ok;
}

static bool warn_of_doubts(Store *store, int64_t server_id, Error *error)
{
    Rows *rows;
    if (!store_query(store, embedded_text("schemas/store/doubt-settings.sql"),
                     PARAMS({"server", value_integer(server_id)},
                            {"newest_major", value_integer(NEWEST_MAJOR)}),
                     &rows, error))
        return false;
    while (rows_next(rows))
        notify(&console_notifier, NOTICE_WARNING, "%s", rows->values[0].text);
    return rows_close(rows, error);
}

static bool correct(const Args *args, const SettingList *settings, Store **store, Error *error)
{
    if (!store_open(args_results_path(args), STORE_CREATE, &console_notifier, store, error) ||
        !store_begin(*store, error))
        return false;
    int64_t server_id = 0;
    bool ok = choose_server(*store, args_get(args, "server"), &server_id, error) &&
              store_server_settings(*store, server_id, settings, error);
    return store_end(*store, ok, error) && warn_of_doubts(*store, server_id, error);
}

static bool show(Store *store, const Args *args, TableStyle style, Error *error)
{
    bool for_programs = table_is_for_programs(style.format);
    Rows *rows;
    if (!store_query(store, embedded_text("schemas/store/show-settings.sql"),
                     PARAMS({"server", value_text(args_get(args, "server"))},
                            {"all", value_integer(for_programs || args_get(args, "all"))}),
                     &rows, error))
        return false;
    if (for_programs)
        return output_rows(rows, style, error);
    RowSet *all = row_set_read(rows, SIZE_MAX);
    bool ok = rows_close(rows, error);
    style.readable = false;
    row_set_drop_empty_columns(all);
    if (ok && all->count > 0)
        return output_rows(&all->rows, style, error);
    if (ok)
        notify(&console_notifier, NOTICE_INFO,
               "No log has been ingested. `avreport export settings` shows the bench trials'.");
    rows_close(&all->rows, NULL);
    return ok;
}

static bool tell_disproved(Store *store, Error *error)
{
    Script script = script_built_in("schemas/store/disproved-settings.sql");
    Rows *rows = NULL;
    bool ok = results_prepare(store, &script, error) &&
              store_query(store, script.parts[0].sql, NULL, &rows, error);
    while (ok && rows_next(rows))
        notify(&console_notifier, NOTICE_INFO, "%s", rows_get(rows, "words").text);
    script_free(&script);
    return rows_close(rows, ok ? error : NULL) && ok;
}

static ExitStatus run(const Args *args, Error *error)
{
    TableStyle style;
    SettingList settings = {0};
    Store *store = NULL;
    bool ok = output_style(args, 0, &style, error) && settings_from_args(args, &settings, error);
    if (ok && !setting_list_is_empty(&settings))
        ok = correct(args, &settings, &store, error);
    else if (ok)
        ok = filter_open(args, &(Scope){.server = args_get(args, "server"), .everything = true},
                         &store, error);
    ok = ok && show(store, args, style, error) &&
         (!setting_list_is_empty(&settings) || table_is_for_programs(style.format) ||
          tell_disproved(store, error));
    store_close(store);
    setting_list_free(&settings);
    return command_status(ok);
}

const Command settings_command = {
    .name = "settings",
    .summary = "show or correct the settings that the figures rest on",
    .description =
        "A log does not state the cost settings. This shows each value in force and its origin: "
        "set, conf or db if you gave it, log for a reload line, which holds from its time on, and "
        "assumed for the version's default.\n"
        "Given new values, it corrects the stored reports without reading the logs again. Nothing "
        "is changed on any PostgreSQL server.",
    .examples =
        {"avreport settings",
         "avreport settings --set autovacuum_vacuum_cost_limit=1000 --set server_version=16.4",
         "avreport settings --conf /etc/postgresql/15/main/postgresql.conf",
         "avreport settings --db postgres"},
    .options = {settings_options, options, format_options},
    .run = run,
};
