-- Each server's totals over the period on all its tables, whatever --table says: what a table's share
-- is a share of. auto_cost and worker_ms are autovacuum's part. Only --table makes it a second scan.
CREATE TEMP TABLE scope_whole AS
SELECT server_id, sum(cost) AS cost, sum(duration_ms) AS duration_ms,
       sum(cost) FILTER (WHERE automatic) AS auto_cost,
       sum(duration_ms) FILTER (WHERE automatic) AS worker_ms
FROM (SELECT server_id, cost, duration_ms, pool > 0 AS automatic
      FROM scope_filter CROSS JOIN scope_totals WHERE table_filter IS NULL
      UNION ALL
      SELECT server_id, cost, duration_ms, automatic
      FROM (SELECT 1 FROM scope_filter WHERE table_filter NOT NULL LIMIT 1) CROSS JOIN scope_period)
GROUP BY server_id;
