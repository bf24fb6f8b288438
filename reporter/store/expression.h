/* Evaluates the SQL expressions of workload.ini, in an in-memory SQLite database. */
#pragma once

#include "base/error.h"
#include "base/pairs.h"

/*
 * Each :name is one of `variables`, and counts as a number if it reads as one. A condition gives 0
 * or 1. Fails for an unknown name and for a result that is not a number.
 */
bool expression_evaluate(const char *expression, const Pairs *variables, double *result,
                         Error *error);

/* Whether the whole text is a finite number in plain decimal notation. */
bool expression_is_number(const char *text, double *number);
