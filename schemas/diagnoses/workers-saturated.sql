-- Every worker is busy for much of the time, as scope_load judges it. More workers alone would
-- split the same budget.
-- @needs scope_load scope_throttles scope_settings
-- @threshold growth 2

-- @figures
WITH grown AS (
    SELECT l.*, :growth * max_workers AS new_workers, t.new_delay_ms,
           coalesce(t.new_limit, min(:growth * auto_limit, max_cost_limit())) AS new_limit,
           has_feature('max_workers follows reload', l.oldest_major) AS reloads,
           (SELECT value FROM scope_settings s
            WHERE s.server_id = l.server_id AND name = 'autovacuum_worker_slots') AS slots
    FROM scope_load l LEFT JOIN scope_throttles t ON t.server_id = l.server_id AND t.budget_kind = 'shared'
    WHERE saturated)
SELECT 'warning' AS severity, server_id, saturated_s AS weight, 'behind' AS tag,
       max_workers, workers_assumed, min(recent_saturated_s, recent_s) AS saturated_s, recent_s AS span_s,
       min(100 * recent_saturated_s / recent_s, 100) AS saturated_pct,
       round(recent_worker_s / recent_s, 1) AS busy_workers, budget_assumed, budget_per_s,
       new_workers AS new_max_workers, iif(reloads AND new_workers > slots, new_workers, NULL) AS new_worker_slots,
       iif(budget_per_s NOT NULL AND budget_source <> 'floor', nullif(new_limit, auto_limit), NULL) AS new_cost_limit,
       iif(budget_assumed, new_delay_ms, nullif(new_delay_ms, auto_delay_ms))
           AS new_cost_delay_ms, NOT reloads OR new_workers > slots AS needs_restart
FROM grown;

-- @headline
-- every autovacuum worker is busy, so tables wait their turn

-- @evidence
-- With autovacuum_max_workers at {max_workers}[{?workers_assumed} (assumed)], no worker was free for {saturated_s}
-- of {span_s} ({saturated_pct}); on average {=busy_workers} were busy. Runs that had not ended are not in the log,
-- so these are lower bounds.

-- @action
-- Allow {new_max_workers} workers[{?budget_per_s} and raise the budget with them, as they all share it]. Each may use
-- autovacuum_work_mem. [{?needs_restart}The number of workers changes at the next restart.]

-- @statements
SELECT raise_setting('autovacuum_max_workers', :new_max_workers, :workers_assumed)
       || coalesce(raise_setting('autovacuum_worker_slots', :new_worker_slots, 1), '')
       || coalesce(raise_setting('autovacuum_vacuum_cost_limit', :new_cost_limit, :budget_assumed), '')
       || coalesce(lower_setting('autovacuum_vacuum_cost_delay', :new_cost_delay_ms, :budget_assumed), '')
       || 'SELECT pg_reload_conf();';
