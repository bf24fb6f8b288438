/* Orders rows by a column that the user names. */
#pragma once

#include "base/row_set.h"

typedef enum SortDirection {
    SORT_USUAL, /* numbers from the highest, texts from A */
    SORT_ASCENDING,
    SORT_DESCENDING,
} SortDirection;

typedef struct Sort {
    char *column; /* its name, or its heading in a table for people */
    SortDirection direction;
    bool applied;
    StringList others; /* the columns of rows that lacked it */
} Sort;

/* Reads COLUMN, COLUMN:asc or COLUMN:desc. */
Sort sort_parse(const char *text);
void sort_free(Sort *sort);

/*
 * All the rows in order, with unknown values last and ties as they came. NULL, with nothing read,
 * if they have no such column.
 */
RowSet *sort_rows(Sort *sort, Rows *rows);

/* Fails, naming the columns that there were, if rows were seen and none had the column. */
bool sort_check(const Sort *sort, Error *error);
