-- One table takes over 30% of autovacuum's cost and of its time, and twice the average of the
-- others that take 1% or more.
WITH spending AS (
    SELECT server_id, relation_id, reports AS runs, cost, duration_ms AS worker_ms, balanced, throttled
    FROM scope_spending WHERE automatic),
shares AS (
    SELECT *, 1.0 * cost / sum(cost) OVER server AS cost_share,
           worker_ms / sum(worker_ms) OVER server AS time_share, count(*) OVER server - 1 AS others,
           sum(throttled) OVER server - throttled AS others_throttled
    FROM spending WINDOW server AS (PARTITION BY server_id)),
rivalry AS (SELECT *, sum(cost_share >= 0.01) OVER (PARTITION BY server_id) - 1 AS rivals FROM shares)
SELECT iif(behind AND (saturated OR others_throttled > 0), 'warning', 'info') AS severity,
       server_id, relation_id, cost AS weight, 'one table takes most of autovacuum''s effort' AS headline,
       format('In %s it took %s of autovacuum''s cost and %s of its workers'' time (%s), beside %s.',
              counted(runs, 'run'), readable(100 * cost_share, 'pct'), readable(100 * time_share, 'pct'),
              readable(worker_ms, 'ms'), counted(others, 'other table'))
       || iif(others_throttled > 0,
              format(' The throttle held back %s of those.', readable(others_throttled)), '') AS evidence,
       iif(balanced,
           'If other tables wait for it, give it a cost limit of its own. That takes it out of the shared'
           || ' budget, so the total I/O can double. Dropping unused indexes or partitioning it cuts the work.',
           'It draws on no shared budget. To cut the work, drop unused indexes or partition it.') AS action,
       iif(balanced,
           set_options(r.name, 'autovacuum_vacuum_cost_limit = ' || coalesce(
               (SELECT new_limit FROM scope_throttles t WHERE t.server_id = l.server_id AND pool = 1),
               auto_limit)),
           'SELECT indexrelid::regclass, pg_size_pretty(pg_relation_size(indexrelid))' || char(10)
           || 'FROM pg_stat_user_indexes WHERE idx_scan = 0 ORDER BY pg_relation_size(indexrelid) DESC;')
           AS statements
FROM rivalry JOIN scope_load l USING (server_id) JOIN relation r ON r.id = relation_id
WHERE cost_share > 0.3 AND time_share > 0.3 AND cost_share >= 2 * (1 - cost_share) / max(rivals, 1)
  AND others > 0 AND cost >= 20000 AND r.name NOT GLOB '*.pg_catalog.*'
  AND (server_id, relation_id) IN (SELECT server_id, relation_id FROM scope_tables);
