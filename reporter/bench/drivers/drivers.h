/*
 * The measured part of a trial: one function for each Driver of bench/plan/trial_spec.h. The
 * workload's set-up script has already run. Results go to run->trial and run->outcome.
 */
#pragma once

#include "bench/drivers/trial_run.h"

bool drive_window(TrialRun *run, Error *error);
bool drive_vacuum(TrialRun *run, Error *error);
bool drive_autovacuum(TrialRun *run, Error *error);
bool drive_cancel(TrialRun *run, Error *error);
