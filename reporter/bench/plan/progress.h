/* The progress line of a run: the current trial and the time left. */
#pragma once

#include "base/notice.h"
#include "base/units.h"

typedef struct Progress {
    const Notifier *notifier;
    size_t number; /* of the present trial, from 1 */
    size_t total;
    const char *label;
    double trial_end_s; /* when this trial should end, on the monotonic clock */
    double later_s;     /* the expected length of all the trials after it */
    double shown_s;     /* when the line was last drawn */
} Progress;

/* Redraws the line at most once a second, so any waiting loop may call it. */
void progress_show(Progress *progress);

/* Formats an estimated duration without false precision: "40 s", "2 min 10 s". */
UnitText progress_about(double seconds);
