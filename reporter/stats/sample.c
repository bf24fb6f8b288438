#include "stats/sample.h"

#include <math.h>
#include <stdlib.h>

/* Welford's update keeps the spread of equal values at exactly zero. */
void sample_add(Sample *sample, double value)
{
    double distance = value - sample->mean;

    sample->count++;
    sample->mean += distance / (double)sample->count;
    sample->squares += distance * (value - sample->mean);
}

double sample_sd(const Sample *sample)
{
    return sample->count < 2 ? NAN : sqrt(sample->squares / (double)(sample->count - 1));
}

static int compare_doubles(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;

    return (a > b) - (a < b);
}

double sample_quantile(double *values, size_t count, double fraction)
{
    if (count == 0 || !(fraction >= 0 && fraction <= 1))
        return NAN;
    qsort(values, count, sizeof *values, compare_doubles);

    double position = fraction * (double)(count - 1);
    size_t below = (size_t)position;

    if (below + 1 == count)
        return values[below];
    return values[below] + (position - (double)below) * (values[below + 1] - values[below]);
}
