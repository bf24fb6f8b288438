/* Turns a log's printed times into UTC, and notes each zone or year that it had to assume. */
#pragma once

#include "base/error.h"
#include "input/stamp.h"

typedef struct TimeAssumptions {
    char zone[8];        /* the abbreviation that was in doubt, or empty */
    const char *meaning; /* the zone that was assumed for it; NULL for UTC */
    bool contradicts;    /* --timezone has another abbreviation at that time */
    bool zoneless;       /* times without a zone were taken for UTC */
    int year;            /* given to the last time without one, or 0 */
} TimeAssumptions;

typedef struct Timezone Timezone;

/*
 * `zone` is a name such as Asia/Shanghai, an offset such as +08, or NULL. libc knows one zone at a
 * time, so a name is put into the process's TZ until timezone_close.
 */
bool timezone_open(const char *zone, Timezone **zones, Error *error);
void timezone_close(Timezone *zones);

/* Fails as timezone_open would. */
bool timezone_check_zone(const char *zone, Error *error);

/* Starts on a log that was last written at this time, and forgets the former assumptions. */
void timezone_begin(Timezone *zones, int64_t modified_us);

LogTime timezone_resolve(Timezone *zones, const Stamp *stamp);
const TimeAssumptions *timezone_assumptions(const Timezone *zones);
