/* --server, --table, --since, --until and --run. */
#pragma once

#include "cli/args.h"
#include "store/scope.h"

extern const Option filter_options[];

bool filter_read(const Args *args, Scope *scope, Error *error);

/* Opens the results file for reading and applies the scope. On failure there is no store. */
bool filter_open(const Args *args, const Scope *scope, Store **store, Error *error);

/*
 * Reads the option `name` as a time, in microseconds. A date alone means that day's start, or with
 * `at_end` its end. `*bound` is left as it is if the option is absent.
 */
bool filter_time(const Args *args, const char *name, bool at_end, Value *bound, Error *error);
