/* A workload's parameters: their defaults, their sweeps and the values that they may take. */
#pragma once

#include "bench/plan/workload.h"

/* One point of a sweep. */
typedef struct Point {
    Pairs values; /* of every parameter, numbers in their shortest form */
    char *json;
    char *label; /* the values that the preset or the user chose: "parallel=4 cost_limit=20" */
} Point;

typedef struct PointList {
    Point *items;
    size_t count;
    size_t capacity;
} PointList;

/* Sets a pair for each parameter of the workload. */
bool params_defaults(const Workload *workload, Pairs *defaults, Error *error);

/*
 * Adds each distinct point of the preset's cases. The lists in `given`, such as "0,4", replace the
 * preset's values; names that the workload lacks are passed over.
 */
bool params_sweep(const Workload *workload, const char *preset, const Pairs *given,
                  PointList *points, Error *error);

void params_free(PointList *points);

/* `otherwise` if the point has no such parameter. */
double point_number(const Point *point, const char *name, double otherwise);
bool point_says(const Point *point, const char *name, const char *value);
