-- Every worker is busy for over half of the time. More of them alone would split the same budget.
WITH doubled AS (
    SELECT l.*, 2 * max_workers AS new_workers, t.new_delay_ms,
           coalesce(t.new_limit, min(2 * auto_limit, 10000)) AS new_limit,
           (SELECT value FROM scope_settings s
            WHERE s.server_id = l.server_id AND name = 'autovacuum_worker_slots') AS slots
    FROM scope_load l LEFT JOIN scope_throttles t ON t.server_id = l.server_id AND t.pool = 1
    WHERE saturated)
SELECT 'warning' AS severity, server_id, saturated_s AS weight, 'behind' AS tag,
       'every autovacuum worker is busy, so tables wait their turn' AS headline,
       format('With autovacuum_max_workers at %d%s, no worker was free for %s of %s (%s); on average %.1f'
              || ' were busy. Runs that had not ended are not in the log, so these are lower bounds.',
              max_workers, iif(workers_assumed, ' (assumed)', ''), readable(min(saturated_s, span_s), 's'),
              readable(span_s, 's'), readable(100 * saturated_share, 'pct'), busy_workers) AS evidence,
       format('Allow %d workers', new_workers)
       || iif(budget_per_s IS NULL, '.', ' and raise the budget too, as they all share it.')
       || ' Each may use autovacuum_work_mem.'
       || iif(oldest_major < 18 OR new_workers > slots, ' The number of workers changes at the next restart.', '')
           AS action,
       alter_system('autovacuum_max_workers', new_workers)
       || iif(oldest_major >= 18 AND new_workers > slots, alter_system('autovacuum_worker_slots', new_workers), '')
       || iif(budget_per_s NOT NULL AND new_limit <> auto_limit,
              alter_system('autovacuum_vacuum_cost_limit', new_limit), '')
       || iif(new_delay_ms <> auto_delay_ms, alter_system('autovacuum_vacuum_cost_delay', new_delay_ms), '')
       || 'SELECT pg_reload_conf();' AS statements
FROM doubled;
