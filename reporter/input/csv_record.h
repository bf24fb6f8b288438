/* Splits one CSV record into fields, without copying. */
#pragma once

#include "base/buffer.h"

#define CSV_MOST_COLUMNS 64

typedef struct CsvRecord {
    /* Without their outer quotes. If the text ran out, fields[count] has the incomplete one. */
    Slice fields[CSV_MOST_COLUMNS];
    size_t count;
    Slice rest;     /* from the line end, if the record has `ended` */
    bool ended;     /* otherwise the text ran out, or there are too many columns */
    bool malformed; /* a quoted field is followed by something else than a separator */
} CsvRecord;

/* Splits the first record of `text`. The fields point into it. */
void csv_split(Slice text, char separator, CsvRecord *record);

/* Replaces what `out` holds by the field's text, with "" turned into " and CRLF into LF. */
Slice csv_unquote(Slice field, Buffer *out);
