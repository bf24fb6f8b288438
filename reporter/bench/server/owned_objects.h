/*
 * All that bench makes or changes on a user's server, and its removal.
 *
 * A run has a token, avreport_ and 12 random hex digits. Its schemas and databases are named
 * TOKEN_N, and the schema TOKEN notes the settings that it has altered. While the run lives, one
 * of its sessions has the token as its application_name. So a later run can tell what a killed one
 * has left, from what the user and any living run have there.
 */
#pragma once

#include "base/buffer.h"
#include "base/notice.h"
#include "bench/server/server.h"

typedef struct Footprint {
    char token[24];
    char worker[32];    /* the application_name of every session that does the run's work */
    Connection *keeper; /* shows that the run lives */
} Footprint;

bool footprint_open(Footprint *footprint, const char *conninfo, Error *error);
void footprint_close(Footprint *footprint);

/* Comes before each of the three below. */
bool footprint_begin(const Footprint *footprint, Connection *control, Error *error);

/* Both write TOKEN_NUMBER to `name`, which has NAME_BYTES. */
bool footprint_add_database(const Footprint *footprint, Connection *control, size_t number,
                            char *name, Error *error);
bool footprint_add_schema(const Footprint *footprint, Connection *connection, size_t number,
                          char *name, Error *error);

/* ALTER SYSTEM, and a reload. */
bool footprint_alter(const Footprint *footprint, Connection *control, const Pairs *settings,
                     Error *error);

/* Whether it is one of the few settings that footprint_alter may be given. */
bool footprint_may_alter(const char *name);

/* Fails if another run is altering the server. Else no other will, until this one closes. */
bool footprint_reserve_settings(const Footprint *footprint, Error *error);

/* Appends the SQL that puts the setting back to what it is now. */
bool footprint_undo_sql(const Footprint *footprint, const char *name, Buffer *sql, Error *error);

/* Undoes everything since footprint_begin, whatever signals arrive. */
bool footprint_remove(const Footprint *footprint, Error *error);

/* The same for this role's killed runs. */
bool footprint_remove_leftovers(const Footprint *footprint, const Notifier *notifier, Error *error);
