/* Settles the zone and the year of a log's times, and remembers what it had to assume. */
#pragma once

#include "base/error.h"
#include "input/stamp.h"

typedef struct Assumptions {
    char zone[8];        /* the abbreviation that was in doubt, or empty */
    const char *meaning; /* what it was taken for; NULL for UTC */
    bool contradicts;    /* the zone that the user named never has this abbreviation then */
    bool zoneless;       /* times without a zone were taken for UTC */
    int year;            /* given to the last time without one, or 0 */
} Assumptions;

typedef struct Clock Clock;

/*
 * `zone` is a name such as Asia/Shanghai, an offset such as +08, or NULL. libc knows one zone at a
 * time, so a name becomes the process's own until the clock is closed.
 */
bool clock_open(const char *zone, Clock **clock, Error *error);
void clock_close(Clock *clock);

/* Fails as clock_open would. */
bool clock_check_zone(const char *zone, Error *error);

/* Starts on a log that was last written at this time, and forgets the former assumptions. */
void clock_begin(Clock *clock, int64_t modified_us);

Moment clock_resolve(Clock *clock, const Stamp *stamp);
const Assumptions *clock_assumptions(const Clock *clock);
