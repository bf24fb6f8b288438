#include "store/aggregate_functions.h"

#include "base/buffer.h"

typedef struct JoinedText {
    char *separator, *text;
    sqlite3_value *key;
} JoinedText;

typedef struct Joining {
    JoinedText *items;
    size_t count, capacity;
} Joining;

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

typedef struct Highest {
    bool found, is_integer;
    double key, real;
    int64_t integer;
    char *text;
} Highest;

static void highest_step(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    int type = sqlite3_value_type(arguments[0]);
    if (type == SQLITE_NULL || sqlite3_value_type(arguments[1]) == SQLITE_NULL)
        return;
    Highest *highest = sqlite3_aggregate_context(context, sizeof *highest);
    double key = sqlite3_value_double(arguments[1]);
    if (!highest || (highest->found && key < highest->key))
        return;
    free(highest->text);
    *highest = (Highest){true, type == SQLITE_INTEGER, key, .text = NULL};
    if (type == SQLITE_INTEGER)
        highest->integer = sqlite3_value_int64(arguments[0]);
    else if (type == SQLITE_FLOAT)
        highest->real = sqlite3_value_double(arguments[0]);
    else
        highest->text = xstrdup((const char *)sqlite3_value_text(arguments[0]));
}

static void highest_finish(sqlite3_context *context)
{
    Highest *highest = sqlite3_aggregate_context(context, 0);
    if (!highest)
        return;
    if (highest->text)
        sqlite3_result_text(context, highest->text, -1, free);
    else if (highest->is_integer)
        sqlite3_result_int64(context, highest->integer);
    else
        sqlite3_result_double(context, highest->real);
}

int aggregate_functions_register(sqlite3 *db)
{
    int status = sqlite3_create_function(db, "join_in_order", 3, SQLITE_UTF8, NULL, NULL, join_step,
                                         join_finish);
    return status != SQLITE_OK ? status
                               : sqlite3_create_function(db, "value_at_highest", 2, SQLITE_UTF8,
                                                         NULL, NULL, highest_step, highest_finish);
}
