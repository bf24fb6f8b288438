/* Settles the zone and the year of a log's times, and remembers what it had to assume. */
#pragma once

#include "base/error.h"
#include "input/stamp.h"

typedef struct TimeAssumptions {
    char zone[8];        /* the abbreviation that was in doubt, or empty */
    const char *meaning; /* what it was taken for; NULL for UTC */
    bool contradicts;    /* the zone that the user named never has this abbreviation then */
    bool zoneless;       /* times without a zone were taken for UTC */
    int year;            /* given to the last time without one, or 0 */
} TimeAssumptions;

typedef struct Timezone Timezone;

/*
 * `zone` is a name such as Asia/Shanghai, an offset such as +08, or NULL. libc knows one zone at a
 * time, so a name becomes the process's own until the clock is closed.
 */
bool timezone_open(const char *zone, Timezone **zones, Error *error);
void timezone_close(Timezone *zones);

/* Fails as timezone_open would. */
bool timezone_check_zone(const char *zone, Error *error);

/* Starts on a log that was last written at this time, and forgets the former assumptions. */
void timezone_begin(Timezone *zones, int64_t modified_us);

LogTime timezone_resolve(Timezone *zones, const Stamp *stamp);
const TimeAssumptions *timezone_assumptions(const Timezone *zones);
