-- Totals for each table of each server. worker_ms is the part of duration_ms that was autovacuum's.
CREATE TEMP TABLE scope_tables AS
SELECT server_id, relation_id, (SELECT name FROM relation WHERE id = relation_id) AS relation,
       sum(reports) AS reports, sum(iif(operation = 1, 0, reports)) AS vacuums, sum(cost) AS cost,
       sum(duration_ms) AS duration_ms, max(longest_ms) AS longest_ms,
       sum(tuples_removed) AS tuples_removed,
       sum(duration_ms) FILTER (WHERE pool > 0) AS worker_ms,
       sum(duration_ms) FILTER (WHERE operation <> 1) / sum(timed) FILTER (WHERE operation <> 1)
           AS mean_vacuum_ms
FROM scope_totals
GROUP BY server_id, relation_id;
CREATE UNIQUE INDEX temp.scope_tables_by_id ON scope_tables (server_id, relation_id);
