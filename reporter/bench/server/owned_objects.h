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

typedef struct OwnedObjects {
    char token[24];
    char
        worker_application[32]; /* the application_name of every session that does the run's work */
    Connection *keeper;         /* shows that the run lives */
} OwnedObjects;

bool owned_objects_open(OwnedObjects *owned, const char *conninfo, Error *error);
void owned_objects_close(OwnedObjects *owned);

/* Comes before each of the three below. */
bool owned_objects_begin(const OwnedObjects *owned, Connection *control, Error *error);

/* Both write TOKEN_NUMBER to `name`, which has NAME_BYTES. */
bool owned_objects_add_database(const OwnedObjects *owned, Connection *control, size_t number,
                                char *name, Error *error);
bool owned_objects_add_schema(const OwnedObjects *owned, Connection *connection, size_t number,
                              char *name, Error *error);

/* ALTER SYSTEM, and a reload. */
bool owned_objects_alter(const OwnedObjects *owned, Connection *control, const Pairs *settings,
                         Error *error);

/* Whether it is one of the few settings that owned_objects_alter may be given. */
bool owned_objects_may_alter(const char *name);

/* Fails if another run is altering the server. Else no other will, until this one closes. */
bool owned_objects_reserve_settings(const OwnedObjects *owned, Error *error);

/* Appends the SQL that puts the setting back to what it is now. */
bool owned_objects_undo_sql(const OwnedObjects *owned, const char *name, Buffer *sql, Error *error);

/* Undoes everything since owned_objects_begin, whatever signals arrive. */
bool owned_objects_remove(const OwnedObjects *owned, Error *error);

/* The same for this role's killed runs. */
bool owned_objects_remove_leftovers(const OwnedObjects *owned, const Notifier *notifier,
                                    Error *error);
