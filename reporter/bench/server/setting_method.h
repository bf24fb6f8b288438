/* How each of a job's settings can be put in force on a user's server, if at all. */
#pragma once

#include "bench/server/server.h"

typedef struct SettingMethods {
    Pairs session;
    Pairs table;
    Pairs system; /* by ALTER SYSTEM */
    Pairs unmet;  /* each with a sentence on what that does to the result */
} SettingMethods;

/*
 * Fails for a setting of the job's variant that cannot be put in force, since the comparison would
 * mean nothing. Always free the placement.
 */
bool setting_methods_decide(const Server *server, Connection *connection, const TrialSpec *spec,
                            bool alter_system, SettingMethods *methods, Error *error);

void setting_methods_free(SettingMethods *methods);
