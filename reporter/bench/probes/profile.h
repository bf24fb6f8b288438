/*
 * --profile: samples a throwaway cluster's vacuums with Linux perf. Its cpu-clock event needs no
 * hardware counters, so it works in a virtual machine.
 */
#pragma once

#include "base/slice.h"
#include "bench/drivers/trial_run.h"

/* Fails, saying what to install or allow, unless perf can sample a process of ours. */
bool profile_check(Error *error);

/*
 * Samples each process that the postmaster starts from now on, and `backend` unless that is 0.
 * These three do nothing in a trial without --profile.
 */
bool profile_start(TrialRun *run, pid_t backend, Error *error);

/* Leaves out the samples of a process that does not vacuum, such as a client's backend. */
void profile_ignore(TrialRun *run, pid_t pid);

/* Stops perf, if it runs. If `ok`, adds the samples to the outcome. Returns false unless `ok`. */
bool profile_stop(TrialRun *run, bool ok, Error *error);

/*
 * Reads a line of `perf script -F pid,ip,sym,dso`. Returns the function's name, which the caller
 * frees, or NULL for a line of another form.
 */
char *profile_parse_sample(Slice line, pid_t *pid);
