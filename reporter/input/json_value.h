/* The reading of JSON records, on json-c. */
#pragma once

#include <json.h>

#include "input/reader.h"

/* NULL if the text is no whole object; too deep a one is counted. `*tokener` may start as NULL. */
json_object *json_read_record(json_tokener **tokener, Slice text, ReadStats *stats);

/* The value at a path such as "properties.message", or NULL, as it is for a NULL path. */
json_object *json_at(json_object *record, const char *path);

/* A string, or a number as written; empty for anything else. */
Slice json_text(json_object *value);

/* From a number or a string of digits; otherwise UNKNOWN. */
int64_t json_pid(json_object *value);

/* From a date or a time since 1970. */
Stamp json_stamp(json_object *value);
