/* Where a run stands, and how long it has left. */
#pragma once

#include "base/notice.h"
#include "base/units.h"

typedef struct Progress {
    const Notifier *notifier;
    size_t number; /* of the present trial, from 1 */
    size_t total;
    const char *label;
    double trial_end_s; /* expected, on the monotonic clock */
    double later_s;     /* expected, of the trials after this one */
    double shown_s;
} Progress;

/* Cheap enough for every turn of a loop that waits. */
void progress_show(Progress *progress);

/* An estimate, without false precision: "40 s", "2 min 10 s". */
UnitText progress_about(double seconds);
