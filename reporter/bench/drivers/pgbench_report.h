/* What `pgbench -r` prints, in the layouts of PostgreSQL 13 to 19. */
#pragma once

#include "base/slice.h"

/* Statements with this word are bench's own, and count for nothing. */
#define PGBENCH_OWN_WORD "avreport_"

typedef struct PgbenchReport {
    double transactions; /* runs of the script that succeeded, by all clients */
    double failures;
    double sql_ms; /* the mean latencies of its SQL statements, summed; NaN if none is given */
} PgbenchReport;

bool pgbench_report_parse(Slice output, PgbenchReport *report);
