/* Helpers on json-c, for the records of jsonlog and of JSON wrappers. */
#pragma once

#include <json.h>

#include "input/reader.h"

/*
 * Parses one object, which the caller releases with json_object_put. NULL if the text is not a
 * whole object; one nested too deeply is counted in `stats`. `*tokener` is made on first use.
 */
json_object *json_read_record(json_tokener **tokener, Slice text, ReadStats *stats);

/* Appends what one or two \u escapes stand for. False if they are not valid. */
bool json_append_unescaped(json_tokener **tokener, Slice escapes, Buffer *out);

/* The value at a path such as "properties.message". NULL if there is none, or `path` is NULL. */
json_object *json_at(json_object *record, const char *path);

/* A string, or a number as written; empty for anything else. */
Slice json_text(json_object *value);

/* From a number or a string of digits; otherwise UNKNOWN. */
int64_t json_pid(json_object *value);

/* From a date or a time since 1970. */
Stamp json_stamp(json_object *value);
