-- One table takes most of autovacuum's cost and of its time.
-- @needs scope_spending scope_load scope_throttles scope_tables
-- @threshold large_share 0.3    of the cost, and of the workers' time
-- @threshold rival_share 0.01   of the cost, for another table to count in the average
-- @threshold times_average 2
-- @threshold least_cost 20000

-- @figures
WITH shares AS (
    SELECT *, 1.0 * cost / sum(cost) OVER server AS cost_share,
           duration_ms / sum(duration_ms) OVER server AS time_share, count(*) OVER server - 1 AS others,
           sum(throttled) OVER server - throttled AS others_throttled
    FROM scope_spending WHERE automatic WINDOW server AS (PARTITION BY server_id)),
rivalry AS (SELECT *, sum(cost_share >= :rival_share) OVER (PARTITION BY server_id) - 1 AS rivals FROM shares)
SELECT iif(behind AND (saturated OR others_throttled > 0), 'warning', 'info') AS severity,
       server_id, relation_id, r.name AS relation, cost AS weight,
       reports AS runs, 100 * cost_share AS cost_share_pct, 100 * time_share AS time_share_pct, duration_ms,
       others AS other_tables, others_throttled AS other_tables_throttled, balanced AS shares_budget,
       iif(balanced, coalesce((SELECT new_limit FROM scope_throttles t
                               WHERE t.server_id = l.server_id AND budget_kind = 'shared'), auto_limit), NULL)
           AS new_cost_limit
FROM rivalry JOIN scope_load l USING (server_id) JOIN relation r ON r.id = relation_id
WHERE cost_share > :large_share AND time_share > :large_share
  AND cost_share >= :times_average * (1 - cost_share) / max(rivals, 1)
  AND others > 0 AND cost >= :least_cost AND r.name NOT GLOB '*.pg_catalog.*'
  AND (server_id, relation_id) IN (SELECT server_id, relation_id FROM scope_tables);

-- @headline
-- one table takes most of autovacuum's effort

-- @evidence
-- In {runs run} it took {cost_share_pct} of autovacuum's cost and {time_share_pct} of its workers' time
-- ({duration_ms}), beside {other_tables other table}.
-- [{?other_tables_throttled}The throttle held back {other_tables_throttled} of those.]

-- @action
-- [{?shares_budget}If other tables wait for it, give it a cost limit of its own. That takes it out of the shared
-- budget, so the total I/O can double. Dropping unused indexes or partitioning it cuts the work.
-- |It draws on no shared budget. To cut the work, drop unused indexes or partition it.]

-- @statements
SELECT iif(:shares_budget, set_options(:relation, 'autovacuum_vacuum_cost_limit = ' || :new_cost_limit),
'SELECT indexrelid::regclass, pg_size_pretty(pg_relation_size(indexrelid))
FROM pg_stat_user_indexes WHERE idx_scan = 0 ORDER BY pg_relation_size(indexrelid) DESC;');
