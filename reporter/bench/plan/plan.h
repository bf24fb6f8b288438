/* The trials of a run, in the order in which they run. */
#pragma once

#include "bench/plan/trial_spec.h"
#include "model/trial.h"

/* What the plan needs to know of a build or a server. */
typedef struct ServerTraits {
    int version;           /* as server_version_num */
    double least_window_s; /* a shorter one might see no autovacuum */
} ServerTraits;

typedef struct PlannedTrial {
    const TrialSpec *spec;
    int rep;
    double random_fraction; /* random, from 0 to 1, and equal for the variants of a pair */
} PlannedTrial;

typedef struct Experiment {
    Workload *workload;
    ParamSetList param_sets;
    int reps;
} Experiment;

typedef struct Plan {
    Experiment *experiments;
    size_t experiment_count;
    TrialSpec **specs;
    size_t spec_count;
    size_t spec_capacity;
    PlannedTrial *trials;
    size_t trial_count;
    size_t trial_capacity;
    StringList notes; /* on what was left out or changed */
} Plan;

/* Reads the workloads and checks the parameters. Always free the plan. */
bool plan_load(const BenchRequest *request, Plan *plan, Error *error);

/*
 * Fills in the jobs and turns, given the traits of each build. Variants take turns at each point,
 * in an order that flips with each repetition.
 */
bool plan_schedule(const BenchRequest *request, const ServerTraits *traits, Plan *plan,
                   Error *error);

/* A trial that has the turn's identity and nothing else yet. */
Trial planned_trial_begin(const PlannedTrial *planned);

/* When a `cancel` turn cancels, in seconds from the start of its vacuum. */
double planned_trial_cancel_s(const PlannedTrial *planned);
double planned_trial_expected_s(const PlannedTrial *planned);

double plan_expected_s(const Plan *plan);
void plan_free(Plan *plan);
