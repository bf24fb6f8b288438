/* Turns a log's printed times into UTC, and notes each zone or year that it had to assume. */
#pragma once

#include "base/error.h"
#include "input/stamp.h"

typedef struct TimeAssumptions {
    char zone[8];     /* the abbreviation that was in doubt, or empty */
    char meaning[24]; /* the zone that was assumed for it; empty for UTC */
    bool contradicts; /* --timezone has another abbreviation at that time */
    bool zoneless;    /* times without a zone were taken for UTC */
    int year;         /* given to the last time without one, or 0 */
} TimeAssumptions;

typedef struct Timezone Timezone;

/*
 * `zone` is a name such as Asia/Shanghai, an offset such as +08, or NULL. libc knows one zone at a
 * time, so a name is put into the process's TZ until timezone_close.
 */
NEVER_NULL Timezone *timezone_open(const char *zone);
void timezone_close(Timezone *zones);

/* Call it before timezone_open, which would take an unknown zone for UTC. */
bool timezone_check_zone(const char *zone, Error *error);

/* Makes `zone`, which may also be "local", the one of base/local_time.h. */
bool timezone_choose_for_people(const char *zone, Error *error);

/* When the log was last written. A time without a year gets the last year that fits this. */
void timezone_set_log_date(Timezone *zones, int64_t modified_us);

/* Adds to `assumed`, which starts as `{0}`, whatever it had to assume. */
LogTime timezone_resolve(const Timezone *zones, const Stamp *stamp, TimeAssumptions *assumed);
