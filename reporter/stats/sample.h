/* The mean, standard deviation and quantiles of some numbers. What they cannot give is NAN. */
#pragma once

#include <math.h>
#include <stddef.h>

/* A running mean and spread. Start from {0}. */
typedef struct {
    size_t count;
    double mean;
    double squares; /* the sum of squared distances from the mean */
} Sample;

void sample_add(Sample *sample, double value);

/* The standard deviation, with count - 1 in the divisor. */
double sample_sd(const Sample *sample);

/*
 * The value below which `fraction` of the values lie, interpolated between its two neighbours.
 * Reorders `values`.
 */
double sample_quantile(double *values, size_t count, double fraction);
