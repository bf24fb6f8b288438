-- The cost settings at the end of the period, for each budget_kind of report_decoded. A table with
-- options of its own has a row, in which NULL is inherited from the shared budget.
-- @needs scope_load scope_overrides
CREATE TEMP TABLE scope_budgets AS
SELECT server_id, 'manual' AS budget_kind, NULL AS relation_id, manual_limit AS cost_limit,
       manual_delay_ms AS delay_ms, NULL AS workers
FROM scope_load
UNION ALL
SELECT server_id, 'shared', NULL, auto_limit, auto_delay_ms, max_workers FROM scope_load
UNION ALL
SELECT server_id, 'own', relation_id, CAST(max(value) FILTER (WHERE name GLOB '*_limit') AS INTEGER),
       max(value) FILTER (WHERE name GLOB '*_delay'), NULL
FROM scope_overrides
WHERE relation_id NOT NULL AND name GLOB 'autovacuum_vacuum_cost_*' AND value >= (name GLOB '*_limit')
GROUP BY server_id, relation_id;
