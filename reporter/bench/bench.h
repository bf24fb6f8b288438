/* A run of bench, from its checks to its last trial. Signals must be deferred while one is open. */
#pragma once

#include "base/notice.h"
#include "bench/plan/plan.h"
#include "store/store.h"

typedef struct Bench Bench;

/*
 * Plans the run and checks every build, setting and tool that it needs. A dry run leaves even a
 * killed run's leftovers on the server. Borrows the request. Returns NULL on failure.
 */
Bench *bench_open(const BenchRequest *request, bool dry_run, const Notifier *notifier,
                  Error *error);

const Plan *bench_plan(const Bench *bench);

/* Takes out of the plan what the run has done already. Fails if a build has changed since. */
bool bench_resume(Bench *bench, Store *store, int64_t run_id, Error *error);

/*
 * Runs the plan, saving each trial as it ends, and stops at the first that fails. Unless it was
 * resumed, the run is new. `*run_id` is 0 if nothing has been stored.
 */
bool bench_run(Bench *bench, Store *store, int64_t *run_id, Error *error);

/* Leaves no process and no folder. */
void bench_close(Bench *bench);
