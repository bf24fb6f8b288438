/*
 * The duet: the variants of one repetition, called an epoch, run at the same time on one core.
 *
 * A core's speed can change by half within seconds, so only work that shares a core in the same
 * few hundred milliseconds meets the same speed. The scheduler therefore takes all the sides
 * through each step before any begins the next. docs/builds.md has the design.
 */
#pragma once

#include "bench/drivers/trial_run.h"

typedef enum StepState {
    STEP_DONE,
    STEP_WAITING, /* call it again soon */
    STEP_FAILED,
} StepState;

typedef StepState (*DuetStep)(TrialRun *run, Error *error);

static inline StepState step_done_if(bool ok)
{
    return ok ? STEP_DONE : STEP_FAILED;
}

/* What one side does in a duet. Each list of steps ends in NULL. */
struct DuetPart {
    /* Runs once, after the set-up script, before the data is saved for the epochs. May be NULL. */
    bool (*settle)(TrialRun *run, Error *error);

    bool (*open)(TrialRun *run, Error *error); /* begins an epoch, and sets run->part */
    size_t (*round_count)(const TrialSpec *spec);
    const DuetStep *round_steps;

    /* After a round's steps, these are repeated for the sides that need it. Both may be NULL. */
    bool (*needs_pass)(const TrialRun *run);
    const DuetStep *pass_steps;

    /* Follows any `open`, even a failed one. If `ok`, it records the results. */
    bool (*close)(TrialRun *run, bool ok, Error *error);

    /* The free run that follows on the same servers. If NULL, it is a sequential trial. */
    const DuetPart *free_run;
};

extern const DuetPart autovacuum_free_rounds;

/* Fails where processes cannot be metered and pinned. */
bool duet_check(Error *error);

/*
 * Runs one epoch. `sides` are initialised, have folders, and have throwaway clusters of their own.
 */
bool duet_run(TrialRun *sides, size_t count, Error *error);

/* A step for any part whose state begins with a held Load. */
StepState duet_release_clients(TrialRun *run, Error *error);

/* For a step: confines the side's server to the epoch's core. */
bool duet_pin(const TrialRun *side, Error *error);

/* Just the rounds, which a sequential trial may run as one side. The sides go first in turn. */
bool duet_run_rounds(const DuetPart *part, TrialRun *sides, size_t count, size_t round_count,
                     Error *error);
