/* Reads the settings that were really in force in a trial, which may not be those asked for. */
#pragma once

#include "bench/drivers/trial_run.h"

/*
 * SQL to append to a script. It saves that session's settings in a table, where
 * effective_settings_read finds them after the session has ended. The caller frees it.
 */
NEVER_NULL char *effective_settings_keep_sql(const TrialSchema *schema);

/*
 * Adds the settings and table options to run->outcome, for the cost model. Those that are not
 * defaults also become facts of run->trial, for `compare` to list.
 */
bool effective_settings_read(TrialRun *run, Error *error);
