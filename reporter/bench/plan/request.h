/*
 * The checked options of `avreport bench`. A request is built from name and value pairs alone, so
 * that --resume can build it again from the stored pairs.
 */
#pragma once

#include "base/error.h"
#include "base/pairs.h"

/* The option name under which a WORKLOAD operand is kept. */
#define REQUEST_OPERAND "workload"

/* Where a postgres comes from: a bin folder, or else the request's source. */
typedef struct Build {
    char *name;
    char *bindir;       /* for --pg */
    char *rev;          /* for --rev */
    StringList patches; /* for --patch: absolute paths, to apply to the baseline in this order */
    StringList initdb;  /* more arguments for the initdb of this build alone */
} Build;

/* A build and its settings: one side of a comparison. */
typedef struct Variant {
    char *name;
    size_t build; /* an index into the builds; 0 if none was named */
    Pairs settings;
    Pairs table_changes; /* a table's name as in SQL, and "SET (...)" or "RESET (...)", in order */
    StringList table_databases; /* for each, statement_database_word() of its \connect, or "" */
} Variant;

typedef struct BenchRequest {
    Pairs options; /* to be stored: as given, but with absolute paths and no secrets */
    StringList workloads;
    Build *builds; /* the baseline first; none if the default build or --db is used */
    size_t build_count;
    char *source;         /* an absolute path, or NULL */
    StringList configure; /* more arguments for its configure script */
    int jobs;             /* for make; 0 for one on each core */
    StringList initdb;    /* more arguments for every initdb */
    Variant *variants;
    size_t variant_count;
    Pairs params;     /* names and lists such as "0,4" */
    StringList cases; /* of --case, which replace the preset's */
    const char *preset;
    int reps;       /* 0 leaves it to the preset */
    const char *db; /* NULL for a throwaway cluster */
    const char *log;
    bool alter_system;
    bool duet;
    bool profile;
    bool review; /* --preset review */
    bool no_coverage;
    double precision_pct; /* 0 for a fixed number of repetitions */
    double time_limit_s;  /* set if `precision_pct` or `review` is */
} BenchRequest;

/*
 * `options` has bench's option names without their dashes, and must outlive the request. Call
 * request_free even after a failure.
 */
bool request_parse(const Pairs *options, BenchRequest *request, Error *error);

/* Whether any case may run as a duet, which a review chooses for those that suit it. */
bool request_has_duets(const BenchRequest *request);

/* The shell command that repeats a request with these options. The caller frees it. */
NEVER_NULL char *request_command(const Pairs *options);

void request_free(BenchRequest *request);
