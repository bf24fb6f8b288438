/* The trials of a run, in the order in which they run. */
#pragma once

#include "bench/plan/trial_spec.h"
#include "model/trial.h"

/* What the plan needs to know of a build or a server. */
typedef struct ServerTraits {
    int version;           /* as server_version_num */
    double least_window_s; /* a shorter one might see no autovacuum */
} ServerTraits;

typedef struct Turn {
    const Job *job;
    int rep;
    double chance; /* random, from 0 to 1, and equal for the variants of a pair */
} Turn;

typedef struct Experiment {
    Workload *workload;
    PointList points;
    int reps;
} Experiment;

typedef struct Plan {
    Experiment *experiments;
    size_t experiment_count;
    Job **jobs;
    size_t job_count;
    size_t job_capacity;
    Turn *turns;
    size_t turn_count;
    size_t turn_capacity;
    StringList notes; /* on what was left out or changed */
} Plan;

/* Reads the workloads and checks the parameters. Always free the plan. */
bool plan_load(const Request *request, Plan *plan, Error *error);

/*
 * Fills in the jobs and turns, given the traits of each build. Variants take turns at each point,
 * in an order that flips with each repetition.
 */
bool plan_schedule(const Request *request, const ServerTraits *traits, Plan *plan, Error *error);

/* A trial that has the turn's identity and nothing else yet. */
Trial turn_trial(const Turn *turn);

/* When a `cancel` turn cancels, in seconds from the start of its vacuum. */
double turn_cancel_s(const Turn *turn);
double turn_expected_s(const Turn *turn);

double plan_expected_s(const Plan *plan);
void plan_free(Plan *plan);
