/* What a user asks of bench. It is made from options alone, so that a run can be resumed. */
#pragma once

#include "base/error.h"
#include "base/pairs.h"

/* The name, among the options, of a workload. */
#define REQUEST_OPERAND "workload"

typedef struct Variant {
    char *name;
    size_t build; /* an index into the builds; 0 if none was named */
    Pairs settings;
} Variant;

typedef struct BenchRequest {
    Pairs options; /* as given, but with absolute paths and without a password */
    StringList workloads;
    Pairs builds; /* names and bin folders */
    Variant *variants;
    size_t variant_count;
    Pairs params; /* names and lists such as "0,4" */
    const char *preset;
    int reps;       /* 0 leaves it to the preset */
    const char *db; /* NULL for a throwaway cluster */
    const char *log;
    bool alter_system;
} BenchRequest;

/* `options` holds bench's options without their dashes, and is borrowed. Always free the request.
 */
bool request_parse(const Pairs *options, BenchRequest *request, Error *error);

/* The shell command that repeats a request with these options. The caller frees it. */
NEVER_NULL char *request_command(const Pairs *options);

void request_free(BenchRequest *request);
