/*
 * Aggregates that SQLite lacks. Both pass over a row whose first argument is NULL.
 *
 *   join_in_order(text, separator, key)  group_concat, which itself promises no order
 *   value_at_highest(value, number)      the value of the row with the highest number. Unlike
 * max(), it does not decide which row a query's bare columns are from
 */
#include "store/functions.h"

#include "base/buffer.h"

typedef struct JoinedText {
    char *separator, *text;
    sqlite3_value *key;
} JoinedText;

typedef LIST(JoinedText) Joining;

static void join_step(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    Joining *joining = aggregate_state(context, sizeof *joining);
    const char *text = argument_text(arguments[0]);
    if (!text)
        return;
    LIST_ADD(*joining) = (JoinedText){xstrdup(argument_text(arguments[1])), xstrdup(text),
                                      sqlite3_value_dup(arguments[2])};
}

static int by_key(const void *left, const void *right)
{
    sqlite3_value *a = ((const JoinedText *)left)->key, *b = ((const JoinedText *)right)->key;
    if (sqlite3_value_type(a) == SQLITE_TEXT && sqlite3_value_type(b) == SQLITE_TEXT)
        return strcmp(argument_text(a), argument_text(b));
    return COMPARE(sqlite3_value_double(a), sqlite3_value_double(b));
}

static void join_finish(sqlite3_context *context)
{
    Joining *joining = sqlite3_aggregate_context(context, 0);
    if (!joining || joining->count == 0)
        return;
    LIST_SORT(*joining, by_key);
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
    if (type == SQLITE_NULL || argument_is_null(arguments[1]))
        return;
    Highest *highest = aggregate_state(context, sizeof *highest);
    double key = sqlite3_value_double(arguments[1]);
    if (highest->found && key < highest->key)
        return;
    free(highest->text);
    *highest = (Highest){true, type == SQLITE_INTEGER, key, .text = NULL};
    if (type == SQLITE_INTEGER)
        highest->integer = sqlite3_value_int64(arguments[0]);
    else if (type == SQLITE_FLOAT)
        highest->real = sqlite3_value_double(arguments[0]);
    else
        highest->text = xstrdup(argument_text(arguments[0]));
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

const SqlFunction aggregate_functions[] = {
    {"join_in_order", 3, join_step, join_finish},
    {"value_at_highest", 2, highest_step, highest_finish},
    {0},
};
