/*
 * Benches a server's present settings against a plan, on its twin and a throwaway cluster. It takes
 * two steps, so that the results file can be closed before the long one.
 */
#pragma once

#include "base/pairs.h"
#include "output/document.h"
#include "twin/twin.h"

/* What is not given is NaN or NULL, and is chosen. */
typedef struct RehearsalRequest {
    TwinScale scale;
    double duration_s;  /* of each trial's window */
    const char *bindir; /* of the PostgreSQL to run */
} RehearsalRequest;

/*
 * Sets what the request leaves open, so that a trial is short, fits `room_bytes` and keeps its
 * pace.
 */
RehearsalRequest rehearsal_fit(RehearsalRequest request, TwinTotals totals, double period_s,
                               double naptime_s, double room_bytes);

/* One trial's figures, as the twin gave them. */
typedef struct Rehearsed {
    double window_s, behind_s, vacuums, dead_tuples, dead_bytes, busy_workers;
    double cost, costliest,
        ended_s;      /* of the vacuums that ended in the window; the second of one */
    double running_s; /* how long those at the window's end had run, less those at its start */
} Rehearsed;

typedef struct Rehearsal {
    char *folder;
    Pairs options; /* bench's */
    TwinScale scale;
    int server_major, twin_major;
    double vacuums_per_s, dead_tuples; /* as sampled */
    Rehearsed present, planned;
} Rehearsal;

/*
 * Scales the twin, whose `planned` must be set. Writes it into a temporary folder, and says how
 * much time and disk it will take. Call interrupt_defer first, and rehearsal_close in any case.
 */
bool rehearsal_open(Rehearsal *rehearsal, Twin *twin, RehearsalRequest request, Document *document,
                    Error *error);
bool rehearsal_run(Rehearsal *rehearsal, const Notifier *notifier, Error *error);
void rehearsal_close(Rehearsal *rehearsal);

typedef enum EffectKind {
    EFFECT_DEAD_BYTES,
    EFFECT_DEAD_TUPLES,
    EFFECT_COST,
    EFFECT_KINDS,
} EffectKind;

/* The plan's figure over the present one. */
typedef struct Effect {
    const char *quantity, *label;
    Estimate ratio;
    const char *withheld; /* why that is NaN, as a key of twin.txt; else NULL */
} Effect;

Effect rehearsal_effect(const Rehearsal *rehearsal, EffectKind kind);

/* For people. */
bool rehearsal_write(const Rehearsal *rehearsal, Document *document, Error *error);
