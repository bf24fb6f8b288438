/* SQL functions for queries. The sqlite3 shell lacks them, so no stored view calls one. */
#include "store/internal.h"

#include "base/buffer.h"
#include "base/timestamp.h"
#include "base/units.h"
#include "model/setting.h"
#include "store/advice_functions.h"
#include "store/chart_functions.h"
#include "store/rule_functions.h"

/* readable(value, 'ms'), with the endings of column names as units; readable(value) for a count. */
static void readable(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    if (sqlite3_value_type(arguments[0]) == SQLITE_NULL)
        return;
    const unsigned char *unit = count > 1 ? sqlite3_value_text(arguments[1]) : NULL;
    char *ending = xasprintf("_%s", unit ? (const char *)unit : "");
    UnitText text = unit_format(sqlite3_value_double(arguments[0]), unit_of_column(ending));
    sqlite3_result_text(context, text.text, -1, SQLITE_TRANSIENT);
    free(ending);
}

/* setting_number(name, '10ms'); NULL for a setting that we do not follow or cannot read. */
static void setting_number(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *name = (const char *)sqlite3_value_text(arguments[0]);
    const char *text = (const char *)sqlite3_value_text(arguments[1]);
    const SettingKind *kind = name && text ? setting_kind(name) : NULL;
    double number;
    Error ignored;
    if (kind && setting_parse(kind, text, &number, &ignored))
        sqlite3_result_double(context, number);
}

/* setting_text(name, 65536): '64MB'. */
static void setting_text(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *name = (const char *)sqlite3_value_text(arguments[0]);
    const SettingKind *kind = name ? setting_kind(name) : NULL;
    if (kind && sqlite3_value_type(arguments[1]) != SQLITE_NULL)
        sqlite3_result_text(context, setting_format(kind, sqlite3_value_double(arguments[1])), -1,
                            free);
}

/* utc(logged_us): '2026-03-01 14:30:00'. */
static void utc(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    if (sqlite3_value_type(arguments[0]) != SQLITE_NULL)
        sqlite3_result_text(context, timestamp_format(sqlite3_value_int64(arguments[0])).text, -1,
                            SQLITE_TRANSIENT);
}

/* urgency(severity): 1 for critical, 2 for warning, else 3. */
static void urgency(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    const char *severity = (const char *)sqlite3_value_text(arguments[0]);
    sqlite3_result_int(context, !severity                           ? 3
                                : strcmp(severity, "critical") == 0 ? 1
                                : strcmp(severity, "warning") == 0  ? 2
                                                                    : 3);
}

typedef struct JoinedText {
    char *separator, *text;
    sqlite3_value *key;
} JoinedText;

typedef struct Joining {
    JoinedText *items;
    size_t count, capacity;
} Joining;

/* join_in_order(text, separator, key): group_concat, which itself promises no order. */
static void join_step(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    Joining *joining = sqlite3_aggregate_context(context, sizeof *joining);
    const char *text = (const char *)sqlite3_value_text(arguments[0]);
    if (!joining || !text)
        return;
    joining->items =
        xgrow(joining->items, &joining->capacity, joining->count + 1, sizeof(JoinedText));
    joining->items[joining->count++] =
        (JoinedText){xstrdup((const char *)sqlite3_value_text(arguments[1])), xstrdup(text),
                     sqlite3_value_dup(arguments[2])};
}

static int by_key(const void *left, const void *right)
{
    sqlite3_value *a = ((const JoinedText *)left)->key, *b = ((const JoinedText *)right)->key;
    if (sqlite3_value_type(a) == SQLITE_TEXT && sqlite3_value_type(b) == SQLITE_TEXT)
        return strcmp((const char *)sqlite3_value_text(a), (const char *)sqlite3_value_text(b));
    return (sqlite3_value_double(a) > sqlite3_value_double(b)) -
           (sqlite3_value_double(a) < sqlite3_value_double(b));
}

static void join_finish(sqlite3_context *context)
{
    Joining *joining = sqlite3_aggregate_context(context, 0);
    if (!joining || joining->count == 0)
        return;
    qsort(joining->items, joining->count, sizeof *joining->items, by_key);
    Buffer out = {0};
    for (size_t i = 0; i < joining->count; i++) {
        JoinedText *item = &joining->items[i];
        buffer_printf(&out, "%s%s", i > 0 && item->separator ? item->separator : "", item->text);
        free(item->separator);
        free(item->text);
        sqlite3_value_free(item->key);
    }
    free(joining->items);
    sqlite3_result_text(context, buffer_take(&out), -1, free);
}

bool functions_register(Store *store, Error *error)
{
    static const struct {
        const char *name;
        int argument_count;
        void (*call)(sqlite3_context *, int, sqlite3_value **);
    } functions[] = {
        {"readable", 1, readable},
        {"readable", 2, readable},
        {"utc", 1, utc},
        {"urgency", 1, urgency},
        {"setting_number", 2, setting_number},
        {"setting_text", 2, setting_text},
    };
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        if (sqlite3_create_function(store->db, functions[i].name, functions[i].argument_count,
                                    SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, functions[i].call,
                                    NULL, NULL) != SQLITE_OK)
            return store_fail(store, error);
    return advice_functions_register(store, error) &&
           ((sqlite3_create_function(store->db, "join_in_order", 3, SQLITE_UTF8, NULL, NULL,
                                     join_step, join_finish) == SQLITE_OK &&
             rule_functions_register(store->db) == SQLITE_OK &&
             chart_functions_register(store->db) == SQLITE_OK) ||
            store_fail(store, error));
}
