-- What the log leaves out, or shows to be wrongly assumed. It limits what the rest can say.
-- @needs scope_load scope_totals
-- @threshold short_run_s 0.1          a server that logs every run soon logs one that is shorter
-- @threshold unexplained_share 0.25   of vacuum's time

CREATE TEMP TABLE log_coverage AS
SELECT l.*, t.reports, t.automatic, t.unexplained, t.unexplained_ms, t.unexplained_cost, t.duration_ms,
       (SELECT count(*) FROM report WHERE server_id = l.server_id AND logged_us IS NULL AND automatic) AS untimed,
       CASE WHEN min_duration_ms IS NULL AND t.automatic > 0
                 AND NOT EXISTS (SELECT * FROM report
                                 WHERE server_id = l.server_id AND automatic AND elapsed_s < :short_run_s)
            THEN (SELECT min(elapsed_s) FROM report WHERE server_id = l.server_id AND automatic)
       END AS shortest_s
FROM scope_load l
LEFT JOIN (SELECT server_id, sum(reports) AS reports, sum(iif(budget_kind = 'manual', 0, reports)) AS automatic,
                  sum(reports) FILTER (WHERE brake = 'unexplained') AS unexplained,
                  sum(duration_ms) FILTER (WHERE brake = 'unexplained') AS unexplained_ms,
                  sum(cost) FILTER (WHERE brake = 'unexplained') AS unexplained_cost,
                  sum(duration_ms) AS duration_ms
           FROM scope_totals GROUP BY server_id) t USING (server_id);

-- @figures
SELECT 'info' AS severity, server_id, 2 AS weight, 'partial' AS tag, 'min_duration' AS cause,
       min_duration_ms, min_duration_ms < 0 AS logging_off, automatic AS automatic_runs, shortest_s,
       has_setting('log_autoanalyze_min_duration', oldest_major) AS analyze_logged_apart
FROM log_coverage
WHERE (min_duration_ms <> 0 AND server_id IN (SELECT server_id FROM scope_servers WHERE trial_id IS NULL))
   OR shortest_s NOT NULL
   OR (reports IS NULL AND min_duration_ms IS NULL AND (SELECT table_filter IS NULL FROM scope_filter));

-- @headline
-- the log [{?min_duration_ms}leaves|may leave] runs out, so totals are lower bounds

-- @evidence
-- [{?logging_off}log_autovacuum_min_duration is -1, so autovacuum is not logged
-- |log_autovacuum_min_duration is {min_duration_ms}, so shorter runs are missing
-- |The shortest of {automatic_runs automatic run} took {shortest_s}, so log_autovacuum_min_duration probably hides
-- shorter ones
-- |The log has no report, as happens when log_autovacuum_min_duration is at its default].
-- Counts, cost and the workers' load are lower bounds.

-- @action
-- Log every run; a report is under 1 kB.

-- @statements
SELECT alter_system('log_autovacuum_min_duration', 0)
       || iif(:analyze_logged_apart, alter_system('log_autoanalyze_min_duration', 0), '')
       || 'SELECT pg_reload_conf();';

-- @figures
SELECT 'info' AS severity, server_id, 3 AS weight, 'unexplained' AS tag, 'unexplained' AS cause,
       unexplained AS runs, unexplained_ms AS duration_ms, 1000.0 * unexplained_cost / unexplained_ms AS cost_per_s,
       budget_assumed, has_setting('track_cost_delay_timing', oldest_major) AS can_time_sleep
FROM log_coverage WHERE unexplained_ms > :unexplained_share * duration_ms;

-- @headline
-- the known settings do not explain why vacuum is slow

-- @evidence
-- {runs slow run} took {duration_ms}[ at {cost_per_s} cost units a second], and CPU, logged I/O and the
-- [{?budget_assumed}assumed] budget explain under half of that time. A lower budget, a table's own cost options,
-- untimed I/O or waits would.

-- @action
-- Give avreport the real settings (`avreport settings --db CONNINFO`, or --conf FILE), and have the server time
-- its waits.

-- @statements
SELECT alter_system('track_io_timing', 1) || iif(:can_time_sleep, alter_system('track_cost_delay_timing', 1), '')
       || 'SELECT pg_reload_conf();';

-- @figures
SELECT 'info' AS severity, server_id, 1 AS weight, 'workers' AS cause, peak_workers, max_workers
FROM log_coverage WHERE workers_assumed AND peak_workers > max_workers;

-- @headline
-- the number of workers is not the default that was assumed

-- @evidence
-- {peak_workers} workers ran at once, though autovacuum_max_workers was assumed to be {max_workers}. Whether they
-- were all busy cannot be told.

-- @action
-- Look the setting up, and give it with `avreport settings --set autovacuum_max_workers=N`.

-- @statements
SELECT 'SHOW autovacuum_max_workers;';

-- @figures
SELECT 'info' AS severity, server_id, 1 AS weight, 'untimed' AS cause, untimed AS runs
FROM log_coverage WHERE untimed > 0;

-- @headline
-- the log has no times, so overlapping runs cannot be seen

-- @evidence
-- The log gives no time for {runs automatic run}. The workers' load and each run's share of the budget are unknown.

-- @action
-- Start each line with the time and the process.

-- @statements
SELECT 'ALTER SYSTEM SET log_line_prefix = ''%m [%p] '';
SELECT pg_reload_conf();';
