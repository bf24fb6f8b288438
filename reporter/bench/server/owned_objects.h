/*
 * Creates and removes everything that bench makes or changes on a user's server.
 *
 * Each run has a token: avreport_ and 12 random hex digits. Its schemas and databases are named
 * TOKEN_N, and a table in the schema TOKEN lists the settings that it has altered. One session, the
 * keeper, stays open for the whole run with the token as its application_name. So objects whose
 * token has no such session were left by a killed run, and a later run may remove them.
 */
#pragma once

#include "base/buffer.h"
#include "base/notice.h"
#include "bench/server/server.h"

typedef struct OwnedObjects {
    char token[24];
    char worker_application[32]; /* of the trials' sessions, which the clean-up ends */
    Connection *keeper;          /* shows other runs that this one is alive */
} OwnedObjects;

/*
 * Picks the token and opens the keeper; creates nothing. Also clears our PG* variables. Call
 * owned_objects_close even after a failure.
 */
bool owned_objects_open(OwnedObjects *owned, const char *conninfo, Error *error);
void owned_objects_close(OwnedObjects *owned);

/* Creates the schema TOKEN. Call it in each trial, before the next three functions. */
bool owned_objects_begin(const OwnedObjects *owned, Connection *control, Error *error);

/* Each creates the object TOKEN_NUMBER, and writes that name to `name`, which holds NAME_BYTES. */
bool owned_objects_add_database(const OwnedObjects *owned, Connection *control, size_t number,
                                char *name, Error *error);
bool owned_objects_add_schema(const OwnedObjects *owned, Connection *connection, size_t number,
                              char *name, Error *error);

/* Records each setting's former value, changes it with ALTER SYSTEM, and reloads. */
bool owned_objects_alter(const OwnedObjects *owned, Connection *control, const Pairs *settings,
                         Error *error);

/* Whether it is one of the few settings that owned_objects_alter may be given. */
bool owned_objects_may_alter(const char *name);

/*
 * Takes a lock that keeps other --alter-system runs off the server until owned_objects_close. Fails
 * if another run has it.
 */
bool owned_objects_reserve_settings(const OwnedObjects *owned, Error *error);

/* Appends the SQL that puts the setting back to what it is now. */
bool owned_objects_undo_sql(const OwnedObjects *owned, const char *name, Buffer *sql, Error *error);

/* Ends the trial's sessions, restores the settings and drops the objects. No signal stops it. */
bool owned_objects_remove(const OwnedObjects *owned, Error *error);

/* Does the same for each of this role's killed runs. */
bool owned_objects_remove_leftovers(const OwnedObjects *owned, const Notifier *notifier,
                                    Error *error);
