/* Decides how to apply each of a trial's settings on a user's server, which cannot be restarted. */
#pragma once

#include "bench/server/server.h"

typedef struct SettingMethods {
    Pairs session; /* sent when a session connects */
    Pairs table;   /* set as an option of each table */
    Pairs system;  /* by ALTER SYSTEM */
    Pairs unmet;   /* cannot be applied; the value is a warning on the effect */
} SettingMethods;

/*
 * Sorts the spec's settings into `methods`. Fails if one of the variant's own cannot be applied,
 * because the comparison would then mean nothing. Call setting_methods_free even after a failure.
 */
bool setting_methods_decide(const Server *server, Connection *connection, const TrialSpec *spec,
                            bool alter_system, SettingMethods *methods, Error *error);

void setting_methods_free(SettingMethods *methods);
