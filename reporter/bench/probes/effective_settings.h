/* The settings that a trial really ran under, whatever was asked for. */
#pragma once

#include "bench/drivers/trial_run.h"

/*
 * SQL for the end of a script, which keeps its session's settings for effective_settings_read. The
 * caller frees it.
 */
NEVER_NULL char *effective_settings_keep_sql(const TrialSchema *schema);

/* Gives the outcome the settings and table options, and the trial those that are not defaults. */
bool effective_settings_read(TrialRun *run, Error *error);
