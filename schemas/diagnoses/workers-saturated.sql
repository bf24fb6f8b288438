-- Every worker is busy for much of the time, as scope_load judges a log, or as the polls show. More workers alone would
-- split the same budget.
-- @needs scope_load scope_sample scope_sampled_runs scope_sampled_tables scope_settings scope_throttles
-- @threshold growth 2
-- @threshold saturated_share 0.5   of the polls
-- @threshold least_s 60            so long, or for a naptime if that is less, but over least_run_s
-- @threshold least_run_s 3

-- A few seconds of polls prove it only if every worker has been at its table for long, and others wait.
CREATE TEMP TABLE saturation AS
SELECT server_id, 'log' AS seen_in, min(recent_saturated_s, recent_s) AS saturated_s, recent_s AS span_s,
       recent_worker_s / recent_s AS busy_workers, NULL AS waiting_tables
FROM scope_load WHERE saturated
UNION ALL
SELECT server_id, 'samples', s.saturated_share * polled_s, polled_s, s.busy_workers, waiting
FROM (SELECT *, (SELECT count(*) FROM scope_sampled_tables t
                 WHERE t.server_id = s.server_id AND due AND enabled AND locked_by IS NULL
                   AND relation_id NOT IN (SELECT relation_id FROM scope_sampled_runs
                                           WHERE server_id = s.server_id AND is_running AND relation_id NOT NULL)) AS waiting
      FROM scope_sample s WHERE saturated_share > :saturated_share) s
JOIN scope_load l USING (server_id)
WHERE waiting > 0 AND (l.changed_us > s.first_us) IS NOT 1
  AND (s.saturated_share * polled_s >= max(min(:least_s, naptime_s), :least_run_s)
       OR max_workers <= (SELECT count(*) FROM scope_sampled_runs r
                          WHERE r.server_id = s.server_id AND is_running AND automatic
                            AND elapsed_s + coalesce(scan_left_s, 0) >= max(min(:least_s, naptime_s), :least_run_s)));

-- @figures
WITH grown AS (
    SELECT l.*, :growth * max_workers AS new_workers, t.new_delay_ms,
           coalesce(t.new_limit, min(:growth * auto_limit, max_cost_limit())) AS new_limit,
           has_feature('max_workers follows reload', l.oldest_major) AS reloads,
           (SELECT value FROM scope_settings s
            WHERE s.server_id = l.server_id AND name = 'autovacuum_worker_slots') AS slots
    FROM scope_load l LEFT JOIN scope_throttles t ON t.server_id = l.server_id AND t.budget_kind = 'shared')
SELECT 'warning' AS severity, server_id, s.saturated_s AS weight, 'behind' AS tag, seen_in,
       max_workers, workers_assumed, s.saturated_s, s.span_s, 100 * s.saturated_s / s.span_s AS saturated_pct,
       round(s.busy_workers, 1) AS busy_workers, waiting_tables, budget_assumed, budget_per_s,
       new_workers AS new_max_workers, iif(reloads AND new_workers > slots, new_workers, NULL) AS new_worker_slots,
       iif(budget_per_s NOT NULL AND budget_source <> 'floor', nullif(new_limit, auto_limit), NULL) AS new_cost_limit,
       iif(budget_assumed, new_delay_ms, nullif(new_delay_ms, auto_delay_ms))
           AS new_cost_delay_ms, NOT reloads OR new_workers > slots AS needs_restart
FROM saturation s JOIN grown USING (server_id);

-- @headline
-- every autovacuum worker is busy, so tables wait their turn

-- @evidence
-- With autovacuum_max_workers at {max_workers}[{?workers_assumed} (assumed)], no worker was free for {saturated_s}
-- of {span_s} ({saturated_pct}); on average {=busy_workers} were busy.
-- [Due and waiting now: {waiting_tables table}.|Runs that had not ended are not in the log, so these are lower bounds.]

-- @action
-- Allow {new_max_workers} workers[{?budget_per_s} and raise the budget with them, as they all share it]. Each may use
-- autovacuum_work_mem. [{?needs_restart}The number of workers changes at the next restart.]

-- @statements
SELECT raise_setting('autovacuum_max_workers', :new_max_workers, :workers_assumed)
       || coalesce(raise_setting('autovacuum_worker_slots', :new_worker_slots, 1), '')
       || coalesce(raise_setting('autovacuum_vacuum_cost_limit', :new_cost_limit, :budget_assumed), '')
       || coalesce(lower_setting('autovacuum_vacuum_cost_delay', :new_cost_delay_ms, :budget_assumed), '')
       || 'SELECT pg_reload_conf();';
