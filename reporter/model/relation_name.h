/* A table's name as a log gives it: database.schema.table, with none of the parts quoted. */
#pragma once

#include "base/slice.h"
#include "model/table_name.h"

/* A part without data is unknown. VERBOSE before 15 leaves the database out. */
typedef struct RelationName {
    Slice database, schema, table;
} RelationName;

/* All parts are unknown if a dot may belong to one of them, as in a.b.c.d, or if there is none. */
RelationName relation_name_split(Slice logged);

/* Whether the one is the other, with or without its first parts. */
bool relation_name_ends_with(Slice name, Slice last_parts);

/*
 * Whether `typed` is the table's name, or its last parts, each with or without SQL's quotes. Where
 * the parts are unknown, any dot may start one.
 */
bool relation_name_fits(Slice typed, TableName table);

/* The same, or whether a pattern with * fits the name or its last parts, as for --table. */
bool relation_name_fits_pattern(const char *pattern, TableName table);

/*
 * Whether --table is NAME.* or has three parts, and starts with this database. If that holds for
 * any of a server's databases, the others have no table in view.
 */
bool relation_name_picks_database(const char *pattern, const char *database);
