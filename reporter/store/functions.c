#include "store/functions.h"

#include "base/embedded.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "base/units.h"
#include "model/relation_name.h"
#include "model/setting.h"
#include "model/statement.h"
#include "model/trial.h"
#include "store/refresh/run_costs.h"
#include "store/sample_history.h"
#include "store/sums_table.h"

/* readable(value, 'ms'), with the endings of column names as units; readable(value) for a count. */
static void readable(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    if (argument_is_null(arguments[0]))
        return;
    const unsigned char *unit = count > 1 ? sqlite3_value_text(arguments[1]) : NULL;
    char *ending = xasprintf("_%s", unit ? (const char *)unit : "");
    UnitText text = unit_format(sqlite3_value_double(arguments[0]), unit_of_column(ending));
    sqlite3_result_text(context, text.text, -1, SQLITE_TRANSIENT);
    free(ending);
}

/* setting_text(name, 65536): '64MB'. */
static void setting_text(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *name = argument_text(arguments[0]);
    const SettingKind *kind = name ? setting_kind(name) : NULL;
    if (kind && !argument_is_null(arguments[1]))
        sqlite3_result_text(context, setting_format(kind, sqlite3_value_double(arguments[1])), -1,
                            free);
}

/* utc(logged_us): '2026-03-01 14:30:00'. */
static void utc(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    if (!argument_is_null(arguments[0]))
        sqlite3_result_text(context, timestamp_format(sqlite3_value_int64(arguments[0])).text, -1,
                            SQLITE_TRANSIENT);
}

/* counted(3, 'table'): '3 tables'. */
static void counted(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    double number = sqlite3_value_double(arguments[0]);
    const unsigned char *noun = sqlite3_value_text(arguments[1]);
    if (noun && !argument_is_null(arguments[0]))
        sqlite3_result_text(
            context,
            xasprintf("%s %s%s", unit_format(number, UNIT_COUNT).text, noun, PLURAL(number)), -1,
            free);
}

/*
 * on_servers('3,7'), of server ids: ' (on shop and till)', for a note that is not true of every
 * server in view, and else ''. NULL without an id.
 */
static void on_servers(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *ids = argument_text(arguments[0]);
    if (!ids)
        return;
    Rows *rows = NULL;
    Error error;
    bool ok = store_query(sqlite3_user_data(context), embedded_text("schemas/store/on-servers.sql"),
                          PARAMS(PARAM("ids", ids)), &rows, &error);
    if (ok && rows_next(rows))
        sqlite3_result_text(context, rows_get(rows, "words").text, -1, SQLITE_TRANSIENT);
    if (!rows_close(rows, ok ? &error : NULL) || !ok)
        sqlite3_result_error(context, error.message, -1);
}

/* identifier(name): quoted for PostgreSQL. */
static void identifier(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *name = argument_text(arguments[0]);
    Buffer quoted = {0};
    if (name)
        statement_identifier(&quoted, slice_of(name));
    sqlite3_result_text(context, quoted.data, -1, free);
}

/* The arguments are `typed`, and a table's name, database_name, schema_name and table_name. */
static void match_name(sqlite3_context *context, sqlite3_value **arguments, bool is_pattern)
{
    const char *typed = argument_text(arguments[0]);
    TableName table = {argument_text(arguments[1]), argument_text(arguments[2]),
                       argument_text(arguments[3]), argument_text(arguments[4])};
    sqlite3_result_int(context, typed && table.shown &&
                                    (is_pattern ? relation_name_fits_pattern(typed, table)
                                                : relation_name_fits(slice_of(typed), table)));
}

/* These two are those of model/relation_name.h. */
static void name_fits(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    match_name(context, arguments, false);
}

static void name_fits_pattern(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    match_name(context, arguments, true);
}

/* fits_pattern(pattern, text), in which only * is special. */
static void fits_pattern(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *pattern = argument_text(arguments[0]), *text = argument_text(arguments[1]);
    sqlite3_result_int(context, pattern && text && text_fits_pattern(slice_of(pattern), text));
}

/* is_mostly_timed(timed, vacuums): whether the mean of those with a duration can stand for all. */
static void is_mostly_timed(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    sqlite3_result_int(context,
                       2 * sqlite3_value_int64(arguments[0]) >= sqlite3_value_int64(arguments[1]));
}

/* overran_budget(cost_ratio, workers), of a trial. */
static void overran_budget(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    sqlite3_result_int(context, trial_overran_budget(sqlite3_value_double(arguments[0]),
                                                     sqlite3_value_double(arguments[1]) > 0));
}

static const SqlFunction general_functions[] = {
    {"readable", 1, readable, NULL},
    {"readable", 2, readable, NULL},
    {"utc", 1, utc, NULL},
    {"counted", 2, counted, NULL},
    {"on_servers", 1, on_servers, NULL},
    {"identifier", 1, identifier, NULL},
    {"setting_text", 2, setting_text, NULL},
    {"name_fits", 5, name_fits, NULL},
    {"is_mostly_timed", 2, is_mostly_timed, NULL},
    {"overran_budget", 2, overran_budget, NULL},
    {"name_fits_pattern", 5, name_fits_pattern, NULL},
    {"fits_pattern", 2, fits_pattern, NULL},
    {0},
};

static bool add_functions(Store *store, const SqlFunction *function)
{
    for (; function->name; function++)
        if (sqlite3_create_function(
                store->db, function->name, function->argument_count,
                SQLITE_UTF8 | SQLITE_DETERMINISTIC, store, function->finish ? NULL : function->call,
                function->finish ? function->call : NULL, function->finish) != SQLITE_OK)
            return false;
    return true;
}

bool functions_register(Store *store, Error *error)
{
    return (add_functions(store, general_functions) && add_functions(store, aggregate_functions) &&
            add_functions(store, chart_functions) && add_functions(store, grouping_functions) &&
            add_functions(store, rule_functions) && run_costs_register(store->db) == SQLITE_OK &&
            sums_table_register(store) == SQLITE_OK &&
            sample_history_register(store) == SQLITE_OK) ||
           store_fail(store, error);
}
