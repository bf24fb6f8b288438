/*
 * Aggregates that SQLite lacks. Both pass over a row whose first argument is NULL.
 *
 *   join_in_order(text, separator, key)  group_concat, which itself promises no order
 *   value_at_highest(value, number)      the value of the row with the highest number. Unlike
 * max(), it does not decide which row a query's bare columns are from
 */
#pragma once

#include <sqlite3.h>

/* Returns SQLite's status. */
int aggregate_functions_register(sqlite3 *db);
