-- The cost settings at the end of the period: for manual vacuums (pool 0), for autovacuum's balance
-- (1), and for each table with options of its own (2), where NULL is inherited from pool 1.
CREATE TEMP TABLE scope_budgets AS
SELECT server_id, 0 AS pool, NULL AS relation_id, manual_limit AS cost_limit,
       manual_delay_ms AS delay_ms, NULL AS workers
FROM scope_load
UNION ALL
SELECT server_id, 1, NULL, auto_limit, auto_delay_ms, max_workers FROM scope_load
UNION ALL
SELECT server_id, 2, relation_id, cost_limit, delay_ms, NULL
FROM table_budget JOIN scope_servers USING (server_id);
