/*
 * Gets a VACUUM's buffer counts from pg_stat_statements, for versions whose VERBOSE output lacks
 * them. It subtracts two readings, and never resets the user's statistics.
 */
#pragma once

#include "pg/connection.h"
#include "store/trial_reports.h"

typedef struct StatementMeter {
    Connection *connection;
    const char *schema; /* the extension's schema, quoted */
    double calls;
    StatementCounts counts;
} StatementMeter;

/*
 * Takes the first reading. If the database lacks the extension, creates it in the session's schema,
 * with which it is later dropped. Borrows the connection.
 */
bool stat_statements_start(StatementMeter *meter, Connection *connection, Error *error);

/*
 * Gives the counts since the start. Fails unless this role ran exactly one VACUUM in this database.
 */
bool stat_statements_read(const StatementMeter *meter, StatementCounts *counts, Error *error);
