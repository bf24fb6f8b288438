/* The measured part of a trial, one function for each Driver. The set-up has been done. */
#pragma once

#include "bench/drivers/trial_run.h"

bool drive_window(TrialRun *run, Error *error);
bool drive_vacuum(TrialRun *run, Error *error);
bool drive_autovacuum(TrialRun *run, Error *error);
bool drive_cancel(TrialRun *run, Error *error);
