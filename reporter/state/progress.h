/* Whether autovacuum comes to the tables, and who stands around those that it works on. */
#pragma once

#include "state/server_state.h"

/* The sessions that have one part around a vacuum. */
typedef struct Parties {
    const Party *first; /* the longest waiting, or else the oldest; NULL if there is none */
    double count;
    const char *pids; /* "812, 815" */
} Parties;

/* Other vacuums and analyzes are left out: they serve no client, and give no lock up. */
Parties parties_of(const ServerState *server, const Party *vacuum, WaitPart part);

/* NULL if the progress views do not show it. */
const PolledRun *run_of(const ServerState *server, const Party *vacuum);

/* How long autovacuum may take to come to a table that is due. */
double usual_wait_s(const ServerState *server);

/* Whether it is due for a vacuum that matters, and that autovacuum should start. */
bool table_awaits_vacuum(const SampledTable *table);

/* For such a table: the least time for which it has been due, by the samples or by its counters. */
double table_due_s(const ServerState *server, const Table *table);

/*
 * The database that gets every new worker because it is past a freeze age, or NULL
 * (do_start_worker in the server's autovacuum.c).
 */
const SampledDatabase *preferred_database(const ServerState *server);

/* Whether autovacuum, which tries again each naptime, has long since stopped failing at a table. */
bool retries_stopped(const ServerState *server, double attempts, double first_us, double last_us);

/* Whether trouble in the log that is over lasted long enough to be a warning still. */
bool lasted_long(const ServerState *server, double lasted_s);
