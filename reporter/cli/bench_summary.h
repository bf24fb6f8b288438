/* What bench prints: its plan, and at the end its findings in plain words. */
#pragma once

#include "bench/plan/plan.h"
#include "store/store.h"

void bench_print_plan(const Plan *plan);

/* The queries are those of schemas/bench/. */
bool bench_print_summary(Store *store, int64_t run_id, const Plan *plan, Error *error);
