/* The servers of a run: one for each build, or in a duet one for each variant. */
#pragma once

#include "bench/builds/builder.h"
#include "bench/plan/plan.h"
#include "bench/server/server.h"

typedef struct Lineup {
    const BenchRequest *request;
    const Notifier *notifier;
    Scratch scratch;
    Installation *installations; /* one for each of the request's builds */
    Server **servers;
    size_t count;
    ServerTraits *traits; /* one for each build */
    double busy_load;     /* the load average at the start, if that was high; else 0 */
    StringList warned;    /* the warnings shown so far, so that none is repeated */
} Lineup;

/* Borrows the request. The plan need only be loaded. Call lineup_close even after a failure. */
bool lineup_open(Lineup *lineup, const BenchRequest *request, const Plan *plan, bool dry_run,
                 const Notifier *notifier, Error *error);

Server *lineup_server(const Lineup *lineup, const Variant *variant);

/* Adds the warnings that hold for every trial of the spec, such as for a debug build. */
void lineup_add_warnings(const Lineup *lineup, const Plan *plan, const TrialSpec *spec,
                         Trial *trial);

/* Shows those of the trial's warnings and missing metrics that have not been shown. */
void lineup_show_warnings(Lineup *lineup, const Trial *trial);

/* Stops every server and removes the run's folder. Safe on `{0}`. */
void lineup_close(Lineup *lineup);
