/* --server, --table, --since, --until and --run. */
#pragma once

#include "cli/args.h"
#include "store/scope.h"

extern const Option filter_options[];

bool filter_read(const Args *args, Scope *scope, Error *error);

/* Opens the results file for reading and applies the scope. On failure there is no store. */
bool filter_open(const Args *args, const Scope *scope, Store **store, Error *error);
