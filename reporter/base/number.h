/* Numbers that may be unknown, which is NaN. Any comparison with one is false. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stdint.h>

static inline bool is_known(double number)
{
    return !isnan(number);
}

static inline double known_or(double number, double otherwise)
{
    return isnan(number) ? otherwise : number;
}

static inline double known_if(bool condition, double number)
{
    return condition ? number : NAN;
}

/* Unknown for a divisor of 0. */
static inline double quotient(double dividend, double divisor)
{
    return divisor != 0 ? dividend / divisor : NAN;
}

/* The sum of those that are known; unknown only if both are. */
static inline double sum_known(double a, double b)
{
    return isnan(a) ? b : isnan(b) ? a : a + b;
}

static inline void add_known(double *total, double more)
{
    *total = sum_known(*total, more);
}

/* Unlike fmax and fmin, these are unknown if either is. */
static inline double larger(double a, double b)
{
    return isnan(b) || b > a ? b : a;
}

static inline double smaller(double a, double b)
{
    return isnan(b) || b < a ? b : a;
}

/* `low` for an unknown number. */
static inline double clamp(double number, double low, double high)
{
    return fmin(fmax(number, low), high);
}

/* For times in whole units, which have no NaN. */
static inline int64_t earlier_of(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t later_of(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

/* A weighted mean of the numbers that are known. `{0}` has none. */
typedef struct Mean {
    double sum, weight;
} Mean;

/* `sum` is the number times its weight. */
static inline void mean_add(Mean *mean, double sum, double weight)
{
    if (is_known(sum + weight))
        *mean = (Mean){mean->sum + sum, mean->weight + weight};
}

static inline double mean_of(Mean mean)
{
    return quotient(mean.sum, mean.weight);
}
