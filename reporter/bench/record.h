/* From what a trial left behind to rows in the results file. */
#pragma once

#include "bench/drivers/trial_run.h"
#include "store/store.h"

/*
 * Ingests the trial's reports as any log's are, completes its metrics from the views, and stores
 * it: all of it or nothing.
 */
bool record_outcome(Store *store, int64_t run_id, const TrialSpec *spec, TrialOutcome *outcome,
                    Error *error);
