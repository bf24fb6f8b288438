/* Reads the report that `pgbench -r` prints, in the layouts of PostgreSQL 13 to 19. */
#pragma once

#include "base/slice.h"

/* Marks the statements that bench adds to a script. They are left out of `sql_ms`. */
#define PGBENCH_OWN_WORD "avreport_"

typedef struct PgbenchReport {
    double transactions; /* runs of the script that succeeded, by all clients */
    double failures;     /* runs that ended in a deadlock or a serialization failure */
    double sql_ms; /* the mean latencies of its SQL statements, summed; NaN if none is given */
} PgbenchReport;

/* False if the output holds no report. */
bool pgbench_report_parse(Slice output, PgbenchReport *report);
