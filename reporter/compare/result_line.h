/*
 * One line of results from someone's own script:
 *
 *     load: 1.99 2.71 6.71 | build=base ndb=3 server_cpu_s=25.20  # a comment
 *
 * Spaces, commas, semicolons or bars part the fields, and a value may be quoted. Words before the
 * first field, such as a time, are passed over. The number after `load:` is the field load_avg.
 */
#pragma once

#include "base/error.h"
#include "base/pairs.h"
#include "base/slice.h"

/*
 * Adds the line's fields. Prose and comments have none. On failure it still adds the fields that
 * could be read.
 */
bool result_line_parse(Slice text, Pairs *fields, Error *error);
