/* The fields of one CSV record, in place. */
#pragma once

#include "base/buffer.h"

#define CSV_MOST_COLUMNS 64

typedef struct CsvRecord {
    Slice fields[CSV_MOST_COLUMNS]; /* without their outer quotes; the one after `count` is cut */
    size_t count;
    Slice rest;     /* from the line end, if the record has `ended` */
    bool ended;     /* otherwise the text ran out, or there are too many columns */
    bool malformed; /* a quoted field is followed by something else than a separator */
} CsvRecord;

void csv_split(Slice text, char separator, CsvRecord *record);

/* Replaces what `out` holds by the field's text, with single quotes and bare line feeds. */
Slice csv_unquote(Slice field, Buffer *out);
