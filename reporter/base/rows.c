#include "base/rows.h"

#include <math.h>

Value value_integer(int64_t integer)
{
    return (Value){.type = VALUE_INTEGER, .integer = integer, .real = (double)integer};
}

Value value_real(double real)
{
    return isfinite(real) ? (Value){.type = VALUE_REAL, .real = real} : NULL_VALUE;
}

Value value_text(const char *text)
{
    return text ? (Value){.type = VALUE_TEXT, .text = text} : NULL_VALUE;
}

Value value_json(const char *json)
{
    return json ? (Value){.type = VALUE_JSON, .text = json} : NULL_VALUE;
}

bool rows_next(Rows *rows)
{
    return !rows->failed && rows->advance(rows);
}

Value rows_get(const Rows *rows, const char *name)
{
    for (size_t i = 0; i < rows->column_count; i++)
        if (strcmp(rows->names[i], name) == 0)
            return rows->values[i];
    return NULL_VALUE;
}

bool rows_close(Rows *rows, Error *error)
{
    if (!rows)
        return true;
    bool ok = !rows->failed;
    if (!ok && error)
        *error = rows->error;
    rows->release(rows);
    return ok;
}
