/*
 * strace and gdb, on a backend of a throwaway cluster and never of a user's server. A failure here
 * only costs the one measurement: its error gives the reason, and its hint the remedy.
 */
#pragma once

#include "bench/child.h"
#include "bench/drivers/trial_run.h"

/* `{0}` traces nothing. */
typedef struct Tracer {
    Child child;
    int output_fd;
    Buffer said;
} Tracer;

/* Fails if the job needs a tracer that cannot be used on this server. */
bool tracer_check(const Server *server, const TrialSpec *spec, Error *error);

bool tracer_count_signals(Tracer *tracer, const TrialRun *run, pid_t backend, Error *error);

/* The SIGUSR1 that the backend got, once the tracer has been stopped. */
bool tracer_read_signals(const TrialRun *run, double *count, Error *error);

/* When the backend reaches the job's breakpoint, gdb gives it SIGINT and lets it go. */
bool tracer_cancel_at_breakpoint(Tracer *tracer, const TrialRun *run, pid_t backend, Error *error);

/* Returns the moment that this has happened, or else after `timeout_ms`. */
bool tracer_has_cancelled(Tracer *tracer, int timeout_ms);

void tracer_stop(Tracer *tracer);
