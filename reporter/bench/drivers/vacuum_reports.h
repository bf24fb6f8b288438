/* Driver.read_reports for the drivers that measure single vacuums, and not a window. */
#pragma once

#include "bench/drivers/trial_run.h"

/* Fails if the trial has no report, unless the driver has given a reason for that. */
bool vacuum_reports_read(Store *store, int64_t server_id, const TrialSpec *spec,
                         TrialOutcome *outcome, Error *error);
