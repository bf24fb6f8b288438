-- One table takes most of autovacuum's cost and of its time, run after run, out of the shared budget.
-- @needs scope_spending scope_load scope_throttles scope_tables scope_table_settings
-- @threshold large_share 0.3    of the cost, and of the workers' time
-- @threshold rival_share 0.01   of the cost, for another table to count in the average
-- @threshold times_average 2
-- @threshold least_cost 20000
-- @threshold least_runs 3      or, unless other tables wait for it,
-- @threshold least_ms 10000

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
       others AS other_tables, others_throttled AS other_tables_throttled, saturated OR others_throttled > 0 AS others_wait,
       iif((saturated OR others_throttled > 0) AND budget_source = 'given', coalesce((SELECT new_limit FROM scope_throttles t
                               WHERE t.server_id = l.server_id AND budget_kind = 'shared'), auto_limit), NULL)
           AS new_cost_limit
FROM rivalry JOIN scope_load l USING (server_id) JOIN relation r ON r.id = relation_id
WHERE cost_share > :large_share AND time_share > :large_share
  AND cost_share >= :times_average * (1 - cost_share) / max(rivals, 1)
  AND (reports >= :least_runs OR duration_ms >= :least_ms OR (behind AND (saturated OR others_throttled > 0)))
  AND NOT EXISTS (SELECT * FROM scope_table_settings s
                  WHERE (s.server_id, s.relation_id, s.level) = (l.server_id, r.id, 'table') AND name GLOB '*_cost_*')
  AND others > 0 AND cost >= :least_cost AND r.name NOT GLOB '*.pg_catalog.*'
  AND (server_id, relation_id) IN (SELECT server_id, relation_id FROM scope_tables);

-- @headline
-- one table takes most of autovacuum's effort

-- @evidence
-- In {runs run} it took {cost_share_pct} of autovacuum's cost and {time_share_pct} of its workers' time
-- ({duration_ms}), beside {other_tables other table}.
-- [{?other_tables_throttled}The throttle held back {other_tables_throttled} of those.]

-- @action
-- [{?new_cost_limit}Give it a cost limit of its own, so that other tables do not wait for it. That takes it out of the
-- shared budget, so the total I/O can double.]
-- Dropping its unused indexes or partitioning it cuts the work.

-- @statements
SELECT coalesce(set_options(:relation, 'autovacuum_vacuum_cost_limit = ' || :new_cost_limit) || char(10), '')
       || in_database(:relation) || format(remedy_text('find-unused-indexes'), table_oid(:relation));
