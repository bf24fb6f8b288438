/* Reads the options of `bench` that name builds: --pg, --source, --rev, --patch and --configure. */
#pragma once

#include "bench/plan/request.h"

/* Checks that the options go together, and takes --source. Call it before build_options_take. */
bool build_options_begin(BenchRequest *request, const Pairs *options, Error *error);

bool build_options_include(const char *name);

/* Takes one of them, and adds it to request->options. Each --rev must precede every --patch. */
bool build_options_take(BenchRequest *request, const char *name, const char *value, Error *error);
