/* Finds where a table's writes fall, from how many of its pages they were seen to change. */
#pragma once

#include "tune/model.h"

/* So many pages were in some state, so long after a vacuum. NaN pages were not seen. */
typedef struct Sighting {
    double (*pages_in_time)(const Footprint *table, double seconds);
    double pages, seconds;
} Sighting;

/* The `steady` of every table of the model must be set. */
Footprint footprint_fit(const Model *model, const ModelTable *table, Sighting seen, Guess guess);
