#include "stats/profile_share.h"

#include <math.h>

#include "stats/student.h"

static const double SAMPLING_ERRORS = 4.5;
static const double PAIRED_RISK = 0.001; /* for functions that vary from trial to trial */

bool profile_share_differs(size_t pairs, double mean, double mean_square, double sampling_variance)
{
    if (pairs < 2 || !(fabs(mean) > SAMPLING_ERRORS * sqrt(sampling_variance)))
        return false;
    double error = sqrt(fmax(0, mean_square - mean * mean) / (double)(pairs - 1));
    return fabs(mean) > student_quantile(1 - PAIRED_RISK / 2, pairs - 1) * error;
}
