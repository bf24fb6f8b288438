/* The settings that a trial really ran under, whatever was asked for. */
#pragma once

#include "bench/drivers/trial_run.h"

/*
 * SQL for the end of a script, which keeps its session's settings for in_force_read. The caller
 * frees it.
 */
NEVER_NULL char *in_force_keep_sql(const Place *place);

/* Gives the outcome the settings and table options, and the trial those that are not defaults. */
bool in_force_read(Stage *stage, Error *error);
