/* A time as a log writes it, before its zone and year are settled. */
#pragma once

#include "model/fact.h"

typedef struct Stamp {
    int64_t wall_us; /* the reading, taken as UTC; in STAMP_ANY_YEAR if it has none */
    bool present;
    bool exact; /* it had an offset, which wall_us has lost */
    bool yearless;
    uint8_t digits;
    char zone[8]; /* an abbreviation, or empty */
} Stamp;

#define STAMP_ANY_YEAR 2000 /* a leap year */

/* Each moves past the stamp that the text starts with, or leaves both arguments alone. */

/* 2024-05-02 17:11:48.166 CEST, with any zone or none, or 2024-05-02T17:11:48+02:00. */
bool stamp_take_date(Slice *text, Stamp *stamp);

/* May  2 17:11:48, perhaps with a fraction. */
bool stamp_take_bsd(Slice *text, Stamp *stamp);

/* Since 1970, in seconds with any fraction, or in milliseconds, microseconds or nanoseconds. */
bool stamp_take_epoch(Slice *text, Stamp *stamp);

/* +02, -0330 or, if `colon` allows, +05:45. */
bool stamp_take_offset(Slice *text, bool colon, int64_t *offset_s);
