/* Parses dates and times as people type them, for --since and --until. */
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef struct TypedTime {
    int64_t us;     /* for a date without a time, that day's start */
    int64_t end_us; /* of that day, which need not have 24 hours; else the same as `us` */
} TypedTime;

/*
 * Reads 2026-03-01, 2026-03-01 14:30[:15] [pm] [ZONE], 2026-03-01T14:30Z, 2026/03/01, 1.3.2026,
 * 1 March 2026, Mar 1, 2026, today, yesterday, now, 2h and 3 days ago. Without a zone it is in that
 * of base/local_time.h. What could mean two moments, such as 01/03/2026, is refused.
 */
bool typed_time_parse(const char *text, int64_t now_us, TypedTime *moment, Error *error);
