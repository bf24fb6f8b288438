/* Each table's next vacuum against wraparound, and which of them coincide. */
#pragma once

#include "simulate/simulate.h"

typedef enum ForcedCause {
    FORCED_BY_AGE,
    FORCED_BY_MULTIXACT_AGE,
    FORCED_BY_MEMBERS, /* as their space fills up, the limit for multixacts comes down */
    FORCED_AGGRESSIVE, /* not forced: an ordinary vacuum comes first, and reads as much */
    FORCED_NEVER,      /* ordinary vacuums keep the table young */
    FORCED_UNKNOWN,    /* the samples give no pace */
} ForcedCause;

/* Times are in seconds from the latest sample. NaN is unknown. */
typedef struct ForcedVacuum {
    const Table *table, *owner; /* the second of a TOAST table, if it is known */
    ForcedCause cause;
    bool skips_visible_pages; /* it is not aggressive, so it may leave the table as old */
    bool frozen_is_known;     /* how much of the table is */
    double age, age_limit;    /* in the kind of id that the cause names */
    Estimate due_in_s, read_bytes;
    double alone_s; /* its duration, if no other ran */

    /* Among the others. */
    Estimate starts_in_s, duration_s;
    size_t group;       /* from 1, in order of time. Those of one overlap, or queue for workers */
    double vacuum_in_s; /* a time for a manual VACUUM that would spread the group */
} ForcedVacuum;

typedef struct ForcedVacuums {
    LIST(ForcedVacuum) tables;  /* by id */
    double sampled_us;          /* the latest sample; NaN if there is none of a primary */
    double sampled_s;           /* the time that the pace is from */
    double ids_per_s[ID_KINDS]; /* over all of that */
    bool has_pace;              /* that time is long enough to give dates */
} ForcedVacuums;

/* For all tables, whichever the simulator was made for. The simulation owns them. */
const ForcedVacuums *simulation_of_forced_vacuums(Simulation *simulation);

/* As JSON has it; NULL for FORCED_UNKNOWN. */
const char *forced_cause_name(ForcedCause cause);
