#include "stats/sample.h"

#include <math.h>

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

/* Hoare's selection: leaves no greater value before index `wanted`, and no smaller one after it. */
static void select_in_place(double *values, ptrdiff_t count, ptrdiff_t wanted)
{
    for (ptrdiff_t low = 0, high = count - 1; low < high;) {
        double pivot = values[wanted];
        ptrdiff_t up = low;
        ptrdiff_t down = high;

        while (up <= down) {
            while (values[up] < pivot)
                up++;
            while (values[down] > pivot)
                down--;
            if (up <= down) {
                double held = values[up];
                values[up++] = values[down];
                values[down--] = held;
            }
        }
        low = down < wanted ? up : low;
        high = wanted < up ? down : high;
    }
}

double sample_quantile(double *values, size_t count, double fraction)
{
    if (count == 0 || !(fraction >= 0 && fraction <= 1))
        return NAN;

    double position = fraction * (double)(count - 1);
    size_t below = (size_t)position;

    select_in_place(values, (ptrdiff_t)count, (ptrdiff_t)below);
    if (below + 1 == count)
        return values[below];

    double above = values[below + 1];

    for (size_t i = below + 2; i < count; i++)
        above = fmin(above, values[i]);
    return values[below] + (position - (double)below) * (above - values[below]);
}
