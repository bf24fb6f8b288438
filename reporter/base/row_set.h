/* Rows held in memory, for results computed in C and for those read more than once. */
#pragma once

#include "base/rows.h"
#include "base/string_list.h"

typedef struct RowSet {
    Rows rows; /* read through this; rows_close(&set->rows, ...) frees the set */
    size_t count;

    StringList names;
    StringList texts;
    Value *cells;
    size_t capacity;
    size_t position;
} RowSet;

/* Names and values are copied. */
NEVER_NULL RowSet *row_set_new(const char *const *names, size_t column_count);
void row_set_add(RowSet *set, const Value *values);

/* Copies up to `most` further rows of `source`, which stays open. */
NEVER_NULL RowSet *row_set_read(Rows *source, size_t most);

/* Copies all of `source`, and closes it. NULL if that is NULL, or reading it fails. */
RowSet *row_set_take(Rows *source, Error *error);

/* The values of one row, counted from 0, whatever the cursor's position. */
const Value *row_set_row(const RowSet *set, size_t row);

/* Whether the column is NULL in every row. */
bool row_set_column_is_empty(const RowSet *set, size_t column);

/* Removes such columns. Call it before the rows are read. */
void row_set_drop_empty_columns(RowSet *set);
