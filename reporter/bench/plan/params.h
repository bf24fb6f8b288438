/* A workload's parameters: their defaults, their sweeps and the values that they may take. */
#pragma once

#include "bench/plan/workload.h"

/* One point of a sweep. */
typedef struct ParamSet {
    Pairs values; /* of every parameter, numbers in their shortest form */
    char *json;
    char *label; /* the values that the preset or the user chose: "parallel=4 cost_limit=20" */
} ParamSet;

typedef struct ParamSetList {
    ParamSet *items;
    size_t count;
    size_t capacity;
} ParamSetList;

/* Sets a pair for each parameter of the workload. */
bool params_defaults(const Workload *workload, Pairs *defaults, Error *error);

/*
 * Adds each distinct point of the preset's cases. The lists in `given`, such as "0,4", replace the
 * preset's values; names that the workload lacks are passed over.
 */
bool params_sweep(const Workload *workload, const char *preset, const Pairs *given,
                  ParamSetList *param_sets, Error *error);

void params_free(ParamSetList *param_sets);

/* `otherwise` if the point has no such parameter. */
double param_set_number(const ParamSet *param_set, const char *name, double otherwise);
bool param_set_is(const ParamSet *param_set, const char *name, const char *value);
