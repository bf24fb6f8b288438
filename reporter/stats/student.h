/* Student's t distribution. */
#pragma once

#include <stddef.h>

/* The t below which `probability` of the distribution lies. Needs 0.5 <= probability < 1. */
double student_quantile(double probability, size_t degrees_of_freedom);
