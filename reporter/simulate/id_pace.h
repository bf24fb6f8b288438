/* How soon a server will have used so many more transaction ids or multixacts. */
#pragma once

#include "simulate/rate_window.h"
#include "simulate/recurrence.h"

enum {
    PACE_WINDOWS = 15 /* from a minute to a week, each twice the one before */
};

/* The newest samples of some length. */
typedef struct PaceWindow {
    double length_s;
    double per_s;
    Bounds spread; /* of the pace over any stretch of that length, as multiples of per_s */
} PaceWindow;

typedef struct IdPace {
    double sampled_s; /* 0 without two samples */
    PaceWindow windows[PACE_WINDOWS];
} IdPace;

/* The samples are in order of time. `factor` multiplies the pace. */
IdPace id_pace_of(SampleTimes samples, IdKind kind, double factor);

/*
 * The mean pace until that many are used. The likely one is that at which as many were last used,
 * or that of the last hour. The range widens with the part of that time which no sample has seen.
 */
Estimate id_pace_for(const IdPace *pace, double ids);
