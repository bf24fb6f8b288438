/* Runs a plan's trials in order, alone or as duets, and stores each as it ends. */
#pragma once

#include "bench/lineup.h"

/*
 * Stops at the first trial that fails. Passes over trials that the run holds already. With
 * --precision it extends the plan as it goes. Sets `*stored` once a trial has been stored.
 */
bool runner_run(Lineup *lineup, Plan *plan, Store *store, int64_t run_id, bool *stored,
                Error *error);
