/* SQL functions for queries. The sqlite3 shell lacks them, so no stored view calls one. */
#pragma once

#include <math.h>

#include "store/internal.h"

/* A list of these ends with `{0}`. A call's user data is the Store. */
typedef struct SqlFunction {
    const char *name;
    int argument_count; /* -1 for any */
    void (*call)(sqlite3_context *context, int count, sqlite3_value **arguments);
    void (*finish)(sqlite3_context *context); /* of an aggregate, whose `call` takes each row */
} SqlFunction;

/* Each is in the file of its name. */
extern const SqlFunction aggregate_functions[], chart_functions[], grouping_functions[],
    rule_functions[];

/* Adds all functions and virtual tables to a new connection. */
bool functions_register(Store *store, Error *error);

static inline bool argument_is_null(sqlite3_value *argument)
{
    return sqlite3_value_type(argument) == SQLITE_NULL;
}

/* NaN for NULL. SQLite turns a result of NaN into NULL again. */
static inline double argument_number(sqlite3_value *argument)
{
    return argument_is_null(argument) ? NAN : sqlite3_value_double(argument);
}

static inline const char *argument_text(sqlite3_value *argument)
{
    return (const char *)sqlite3_value_text(argument);
}

/* An aggregate's state, which starts as zero. */
static inline void *aggregate_state(sqlite3_context *context, size_t size)
{
    void *state = sqlite3_aggregate_context(context, (int)size);
    if (!state)
        memory_exhausted();
    return state;
}
