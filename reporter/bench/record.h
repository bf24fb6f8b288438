/* Stores finished trials in the results file. */
#pragma once

#include "bench/drivers/trial_run.h"
#include "store/store.h"

/*
 * Stores each trial, ingests its log or VERBOSE output like any other log, and adds the metrics
 * that come from those reports. It is one transaction, so a duet's epoch is kept whole or not at
 * all.
 */
bool record_outcomes(Store *store, int64_t run_id, TrialRun *runs, size_t count, Error *error);
