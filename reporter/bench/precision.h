/*
 * --precision: repeats each case until its main metric's intervals are narrow enough. It looks at
 * their width alone, because stopping when a difference appears would breed false alarms.
 */
#pragma once

#include "base/notice.h"
#include "bench/plan/pace.h"

typedef struct Precision {
    const BenchRequest *request;
    Plan *plan;
    Store *store;
    int64_t run_id;
} Precision;

/*
 * Call it when the plan's trials up to repetition `rep` are stored. Appends the next repetition of
 * each case that needs one.
 */
bool precision_extend_plan(const Precision *precision, int rep, Error *error);

/* How long the repetitions after `rep` will take, to judge by the spread so far. */
bool precision_estimate_more_s(const Precision *precision, const Pace *pace, int rep,
                               double *more_s, Error *error);

/* Tells, and stores for `compare`, whether each case reached the precision. */
bool precision_conclude(const Precision *precision, bool time_is_up, const Notifier *notifier,
                        Error *error);
