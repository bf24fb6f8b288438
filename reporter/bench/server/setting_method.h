/* How each of a job's settings can be put in force on a user's server, if at all. */
#pragma once

#include "bench/server/server.h"

typedef struct Placement {
    Pairs session;
    Pairs table;
    Pairs system;  /* by ALTER SYSTEM */
    Pairs lacking; /* each with a sentence on what that does to the result */
} Placement;

/*
 * Fails for a setting of the job's variant that cannot be put in force, since the comparison would
 * mean nothing. Always free the placement.
 */
bool placement_decide(const Server *server, Connection *connection, const Job *job,
                      bool alter_system, Placement *placement, Error *error);

void placement_free(Placement *placement);
