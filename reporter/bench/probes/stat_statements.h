/* A VACUUM's buffers by pg_stat_statements: the difference of two readings, never a reset. */
#pragma once

#include "pg/connection.h"
#include "store/trial_reports.h"

typedef struct StatementMeter {
    Connection *connection;
    const char *schema; /* the extension's, quoted */
    double calls;
    StatementCounts counts;
} StatementMeter;

/* If the database lacks the extension, it goes into the session's own schema, and away with it. */
bool stat_statements_start(StatementMeter *meter, Connection *connection, Error *error);

/* Fails unless this role has run exactly one VACUUM in this database since. */
bool stat_statements_read(const StatementMeter *meter, StatementCounts *counts, Error *error);
