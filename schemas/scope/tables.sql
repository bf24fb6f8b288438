-- Totals for each table of each server, from one pass over the reports.
CREATE TEMP TABLE scope_tables AS
SELECT server_id, relation_id, (SELECT name FROM relation WHERE id = relation_id) AS relation,
       count(*) AS reports, sum(operation = 0) AS vacuums, sum(cost) AS cost,
       sum(duration_ms) AS duration_ms, max(duration_ms) AS longest_ms,
       sum(tuples_removed) AS tuples_removed
FROM scope_reports
GROUP BY +server_id, relation_id;
