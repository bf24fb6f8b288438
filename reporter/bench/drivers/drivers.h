/* The measured part of a trial, one function for each Driver. The set-up has been done. */
#pragma once

#include "bench/drivers/trial_run.h"

bool drive_window(Stage *stage, Error *error);
bool drive_vacuum(Stage *stage, Error *error);
bool drive_autovacuum(Stage *stage, Error *error);
bool drive_cancel(Stage *stage, Error *error);
