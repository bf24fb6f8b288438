#include "stats/student.h"

#include <math.h>
#include <stdbool.h>

static const double HALF_PI = 1.57079632679489661923;

/*
 * P(|T| < t), where angle = atan(t / sqrt(df)). For whole degrees of freedom this is a finite
 * series in the angle's cosine, each term following from the one before.
 */
static double central_probability(double angle, size_t degrees_of_freedom)
{
    bool odd = degrees_of_freedom % 2 == 1;
    double cosine = cos(angle);
    double term = odd ? cosine : 1;
    double sum = 0;

    for (size_t power = odd ? 1 : 0; power + 2 <= degrees_of_freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / HALF_PI : sin(angle) * sum;
}

double student_quantile(double probability, size_t degrees_of_freedom)
{
    enum {
        BISECTIONS = 52 /* one for each bit of a double */
    };
    double low = 0;
    double high = HALF_PI;

    for (int i = 0; i < BISECTIONS; i++) {
        double middle = (low + high) / 2;

        if (central_probability(middle, degrees_of_freedom) < 2 * probability - 1)
            low = middle;
        else
            high = middle;
    }
    return sqrt((double)degrees_of_freedom) * tan((low + high) / 2);
}
