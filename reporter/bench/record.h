/* Stores a finished trial in the results file. */
#pragma once

#include "bench/drivers/trial_run.h"
#include "store/store.h"

/*
 * Stores the trial, ingests its log or VERBOSE output like any other log, and adds the metrics that
 * come from those reports. It is one transaction.
 */
bool record_outcome(Store *store, int64_t run_id, const TrialSpec *spec, TrialOutcome *outcome,
                    Error *error);
