/* A cursor over rows with named columns: what queries give, and what every output format takes. */
#pragma once

#include <math.h>
#include <stdint.h>

#include "base/error.h"
#include "base/slice.h"

typedef enum ValueType {
    VALUE_NULL,
    VALUE_INTEGER,
    VALUE_REAL,
    VALUE_TEXT,
    VALUE_JSON, /* text that JSON output embeds as it is */
} ValueType;

typedef struct Value {
    ValueType type;
    int64_t integer;
    double real;      /* set for an integer too */
    const char *text; /* borrowed; NULL unless the type is text or JSON */
} Value;

#define NULL_VALUE ((Value){.type = VALUE_NULL})

Value value_integer(int64_t integer);
Value value_real(double real);      /* NULL_VALUE for NaN or an infinity */
Value value_text(const char *text); /* NULL_VALUE for a NULL pointer */
Value value_json(const char *json);

static inline Value value_itself(Value value)
{
    return value;
}

static inline bool value_is_number(Value value)
{
    return value.type == VALUE_INTEGER || value.type == VALUE_REAL;
}

static inline double value_number(Value value)
{
    return value_is_number(value) ? value.real : NAN;
}

typedef struct Rows Rows;
struct Rows {
    size_t column_count;
    const char *const *names;
    const Value *values; /* the current row, valid until the next */

    /* For code that implements a cursor. On a failure, `advance` sets `failed` and `error`. */
    bool (*advance)(Rows *rows);
    void (*release)(Rows *rows);
    bool failed;
    Error error;
};

/* False after the last row, and on a failure, which rows_close reports. */
bool rows_next(Rows *rows);

/* The current row's value in the named column; NULL_VALUE if there is no such column. */
Value rows_get(const Rows *rows, const char *name);

/* The same as a number, or else NaN. */
static inline double rows_number(const Rows *rows, const char *name)
{
    return value_number(rows_get(rows, name));
}

/* Frees the rows, which may be NULL. False if reading them failed; `error` may be NULL. */
bool rows_close(Rows *rows, Error *error);
