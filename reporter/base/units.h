/* Formats numbers with their units, for people to read. */
#pragma once

typedef enum Unit {
    UNIT_COUNT,   /* 12,345 or 0.25 */
    UNIT_PLAIN,   /* 12345: an id or a pid */
    UNIT_MS,      /* 1.04 ms, 12.7 s, 3 h 20 min */
    UNIT_SECONDS, /* the same, from seconds */
    UNIT_BYTES,   /* 1.50 MB, in powers of 1024 as PostgreSQL has it */
    UNIT_PERCENT, /* 12.5% */
    UNIT_RATIO,   /* 3.78x */
} Unit;

typedef struct UnitText {
    char text[48];
} UnitText;

/* The text is returned by value, so `unit_format(...).text` can be passed straight to printf. */
UnitText unit_format(double value, Unit unit);

/* The ending of a noun that follows the count. */
#define PLURAL(count) ((count) == 1 ? "" : "s")

/* The unit by a column's suffix: _ms, _s (but not _per_s or _mb_s), _bytes, _pct, _ratio, _id. */
Unit unit_of_column(const char *name);
