-- Tables by their share of the cost and of the time.

-- @table Tables by cost
SELECT server, relation AS "table", vacuums, reports - vacuums AS analyzes, cost,
       100.0 * cost / sum(cost) OVER own_server AS cost_share_pct, duration_ms AS time_ms,
       100 * worker_ms / sum(worker_ms) OVER own_server AS worker_share_pct,
       mean_vacuum_ms, longest_ms, tuples_removed AS removed
FROM scope_tables JOIN scope_servers USING (server_id)
WINDOW own_server AS (PARTITION BY server_id)
ORDER BY cost DESC, duration_ms DESC, relation;

-- @prose
SELECT iif(EXISTS (SELECT * FROM scope_tables), NULL, 'There is no report of a vacuum or an analyze.'),
       iif(table_filter NOT NULL, 'Shares are among the tables that --table names.', NULL), totals
FROM scope_caveats, scope_filter;
