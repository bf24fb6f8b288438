#include "bench/probes/stat_statements.h"

/* Sums over this role's VACUUM statements. The pattern allows for comments before the keyword. */
static bool take_reading(StatementMeter *meter, Error *error)
{
    char *sql = xasprintf(
        "SELECT sum(calls), sum(shared_blks_hit + local_blks_hit),"
        " sum(shared_blks_read + local_blks_read), sum(shared_blks_dirtied + local_blks_dirtied),"
        " sum(total_exec_time) FROM %s.pg_stat_statements"
        " WHERE query ~* $1 AND userid = (SELECT oid FROM pg_roles WHERE rolname = current_user)"
        " AND dbid = (SELECT oid FROM pg_database WHERE datname = current_database())",
        meter->schema);
    RowSet *sums =
        connection_query(meter->connection, sql,
                         (const char *[]){"^(\\s|--[^\\n]*\\n|/\\*.*\\*/)*vacuum\\M", NULL}, error);
    free(sql);
    if (!sums)
        return false;
    const Value *row = row_set_row(sums, 0);
    meter->calls = row[0].real;
    meter->counts = (StatementCounts){row[1].real, row[2].real, row[3].real, row[4].real};
    rows_close(&sums->rows, NULL);
    return true;
}

static bool find_schema(StatementMeter *meter, Error *error)
{
    Pairs found = {0};
    bool ok = connection_pairs(meter->connection, &found, error,
                               "SELECT nspname, '' FROM pg_extension e"
                               " JOIN pg_namespace n ON n.oid = extnamespace"
                               " WHERE extname = 'pg_stat_statements'");
    if (pairs_count(&found) > 0)
        meter->schema = connection_identifier(meter->connection, found.names.items[0]);
    pairs_free(&found);
    return ok;
}

bool stat_statements_start(StatementMeter *meter, Connection *connection, Error *error)
{
    *meter = (StatementMeter){.connection = connection};
    return find_schema(meter, error) &&
           (meter->schema ||
            (connection_execute(connection, error, "CREATE EXTENSION pg_stat_statements") &&
             find_schema(meter, error))) &&
           take_reading(meter, error);
}

bool stat_statements_read(const StatementMeter *meter, StatementCounts *counts, Error *error)
{
    StatementMeter now = *meter;
    if (!take_reading(&now, error))
        return false;
    if (now.calls - meter->calls != 1)
        return FAIL(error, "it counted %.0f VACUUM statements instead of 1",
                    now.calls - meter->calls);
    *counts = (StatementCounts){
        now.counts.hits - meter->counts.hits,
        now.counts.misses - meter->counts.misses,
        now.counts.dirtied - meter->counts.dirtied,
        now.counts.ms - meter->counts.ms,
    };
    return true;
}
