/* Whether a function's share of a profile differs between two variants. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/*
 * `mean` and `mean_square` are of the pairs' differences. `sampling_variance` is what counting
 * samples alone gives that mean. The test allows for there being a thousand functions.
 */
bool profile_share_differs(size_t pairs, double mean, double mean_square, double sampling_variance);
