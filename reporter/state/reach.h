/* Which databases an xmin holds back (ComputeXidHorizons in the server's procarray.c). */
#pragma once

#include "base/text.h"
#include "state/samples.h"

/*
 * A transaction reaches its own, and those in which a session has inherited its xmin:
 * `inherited_in`, one to a line. `database` is NULL for the catalogs that all share.
 */
static inline bool xmin_reaches(const char *holder_kind, const char *holder_database,
                                const char *inherited_in, const char *database)
{
    return !database || !holder_database || same_text(holder_kind, "slot") ||
           same_text(holder_database, database) || text_is_listed(database, inherited_in, '\n');
}

/* The same for a holder at the latest sample. */
bool holder_reaches_database(const Holder *holder, const char *database);
