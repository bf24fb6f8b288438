/*
 * SQL for a DBA to paste, about a table known only by its name in a log. The log quotes nothing, so
 * "shop.a.b.c" may be a.b in schema shop or any other split; such a name, and a TOAST table's
 * owner, are looked up in the catalog by a query for psql's \gexec. Every statement is printable
 * text, whatever the name holds.
 */
#pragma once

#include "base/buffer.h"

/* Appends `command`, such as "VACUUM (FREEZE)", for the table or the owner of a TOAST table. */
void statement_on_table(Buffer *out, const char *command, Slice relation);

/*
 * Appends ALTER TABLE ... SET with `options` ("a = 1, b = 2"), as toast.* options for a TOAST
 * table. A system catalog takes no options: that gives a comment which says so.
 */
void statement_set_options(Buffer *out, Slice relation, Slice options);
