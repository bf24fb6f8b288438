-- Totals for each table of each server. worker_ms is the part of duration_ms that was autovacuum's.
-- @needs scope_totals
CREATE TEMP TABLE scope_tables AS
SELECT server_id, relation_id, (SELECT name FROM relation WHERE id = relation_id) AS relation,
       sum(reports) AS reports, sum(iif(is_analyze, 0, reports)) AS vacuums, sum(cost) AS cost,
       sum(duration_ms) AS duration_ms, max(longest_ms) AS longest_ms,
       sum(tuples_removed) AS tuples_removed, sum(dead_removed) AS dead_removed,
       sum(timed) FILTER (WHERE NOT is_analyze) AS timed_vacuums,
       max(longest_ms) FILTER (WHERE NOT is_analyze) AS longest_vacuum_ms,
       sum(duration_ms) FILTER (WHERE is_analyze) AS analyze_ms,
       sum(duration_ms) FILTER (WHERE budget_kind <> 'manual') AS worker_ms,
       sum(duration_ms) FILTER (WHERE NOT is_analyze) / sum(timed) FILTER (WHERE NOT is_analyze)
           AS mean_vacuum_ms
FROM scope_totals
GROUP BY server_id, relation_id;
CREATE UNIQUE INDEX temp.scope_tables_by_id ON scope_tables (server_id, relation_id);
