/*
 * One plan for a server, made of its findings' proposals. It has one value for each setting and
 * table, so no two remedies contradict each other, and predictions are for all of it together.
 */
#pragma once

#include "advise/finding.h"

/*
 * Takes the findings in order, with those of one diagnosis together. One whose proposals cannot be
 * reconciled with the plan so far keeps none, and defers to the earlier finding. Sets the figures
 * of the proposals, and the predictions for tables. `store` is for the simulator.
 */
NEVER_NULL Planner *planner_new(Store *store, const ServerState *server, FindingList findings);
void planner_free(Planner *planner);

/* Sets the prediction of a finding that `predicts_budget`. That takes a while. */
void planner_predict_budget(Planner *planner, Finding *finding);

/* Fails if the simulator could not read the results file. */
bool planner_check(const Planner *planner, Error *error);

/* The rest is for a diagnosis's `propose`, which sees the plan of the diagnoses before it. */

/* Times the lowest peak of dead rows that any remedy gives: a larger change is not worth it. */
#define NEAR_LOWEST 1.25

/* NaN if the plan leaves the server's setting as it is. */
double planner_value(const Planner *planner, Guc setting);
CostSettings planner_budget(const Planner *planner);
bool planner_raises_shared_budget(const Planner *planner);

/* Simulates the plan so far with these changes on top. */
Simulation *planner_try(const Planner *planner, const Change *changes, size_t count);

/* Simulates each finding's `candidates` as values of its table's option. */
void planner_try_candidates(const Planner *planner, FindingList findings, Guc option);
