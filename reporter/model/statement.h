/*
 * SQL about a table, for a DBA to paste. A table whose name has no certain parts, and a TOAST
 * table's owner, are looked up in the catalog by a query for psql's \gexec. Every statement is
 * printable text, whatever the name holds, and ends its line.
 */
#pragma once

#include "base/buffer.h"
#include "model/table_name.h"

/*
 * Appends `command`, such as "VACUUM", for the table or the owner of a TOAST table, after comments
 * that say what it locks and in which database to run it.
 */
void statement_on_table(Buffer *out, const char *command, const TableName *name);

/* The same without the comments. */
void statement_bare(Buffer *out, const char *command, const TableName *name);

/*
 * Likewise ALTER TABLE ... SET with `options` ("a = 1, b = 2"), as toast.* options for a TOAST
 * table. A system catalog takes no options: that gives a comment which says so.
 */
void statement_set_options(Buffer *out, const TableName *name, Slice options);

/* The bare ALTER TABLE with "SET" or "RESET", or nothing if there are no options. */
void statement_alter_options(Buffer *out, const TableName *name, const char *verb, Slice options);

/* False for a system catalog and its TOAST table, and for a table of template0. */
bool statement_takes_options(const TableName *name);

/* Appends a subquery, in parentheses, that gives the table's OID. */
void statement_table_oid(Buffer *out, const TableName *name);

/* Append any text as a string, or as a name. */
void statement_literal(Buffer *out, Slice text);
void statement_identifier(Buffer *out, Slice text);

/* Appends a comment line that names the database to connect to. */
void statement_name_database(Buffer *out, const TableName *name);

/* A database's name as it stands in a URI: one word of ASCII. */
void statement_database_word(Buffer *out, const char *database);

/* psql's \connect, with no line end. An odd name follows CONNECT_BY_URI. */
#define CONNECT_BY_URI "-reuse-previous=on postgresql:///"
void statement_connect_to(Buffer *out, const char *database);

/* psql's \connect to the table's database, or a comment if that is not known. */
void statement_connect(Buffer *out, const TableName *name);

/* What ALTER TABLE ... SET and the like do to others. */
#define WEAK_LOCK                                                                                  \
    "-- Reads and writes go on, but DDL waits. It cancels a running autovacuum of\n"               \
    "-- the table, or waits for one that runs to prevent wraparound.\n"
