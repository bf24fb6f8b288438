-- What the log leaves out, or shows to be wrongly assumed. It limits what the rest can say.
-- @needs scope_complaints scope_load scope_settings scope_totals
-- @threshold short_run_s 0.1          a server that logs every run soon logs one that is shorter
-- @threshold unexplained_share 0.25   of vacuum's time

CREATE TEMP TABLE log_coverage AS
SELECT l.*, t.reports, t.automatic, t.analyzes, t.unexplained, t.unexplained_ms, t.unexplained_cost, t.duration_ms,
       (SELECT count(*) FROM report WHERE server_id = l.server_id AND logged_us IS NULL AND automatic
        HAVING max(id) > coalesce((SELECT id FROM report WHERE server_id = l.server_id AND logged_us NOT NULL
                                   ORDER BY logged_us DESC LIMIT 1), 0)) AS untimed,
       CASE WHEN min_duration_ms IS NULL AND t.automatic > 0
                 AND NOT EXISTS (SELECT * FROM report
                                 WHERE server_id = l.server_id AND automatic AND elapsed_s < :short_run_s)
            THEN (SELECT min(elapsed_s) FROM report WHERE server_id = l.server_id AND automatic)
       END AS shortest_s
FROM scope_load l
LEFT JOIN (SELECT server_id, sum(reports) AS reports, sum(iif(budget_kind = 'manual', 0, reports)) AS automatic,
                  sum(iif(budget_kind <> 'manual' AND is_analyze, reports, 0)) AS analyzes,
                  sum(reports) FILTER (WHERE brake = 'unexplained') AS unexplained,
                  sum(duration_ms) FILTER (WHERE brake = 'unexplained') AS unexplained_ms,
                  sum(cost) FILTER (WHERE brake = 'unexplained') AS unexplained_cost,
                  sum(duration_ms) AS duration_ms
           -- A blocked truncation waits five seconds for its lock.
           FROM (SELECT server_id, budget_kind, is_analyze, reports, duration_ms, cost,
                        iif(relation_id IN (SELECT relation_id FROM scope_complaints WHERE kind = 'truncate-blocked'),
                            NULL, brake) AS brake
                 FROM scope_totals)
           GROUP BY server_id) t USING (server_id)
-- Whoever only samples a server needs no log.
WHERE t.reports NOT NULL OR NOT EXISTS (SELECT * FROM server_sample WHERE server_id = l.server_id);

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
SELECT 'info' AS severity, c.server_id, 2 AS weight, 'partial analyze' AS tag, 'analyze_min_duration' AS cause,
       s.value AS min_duration_ms, s.assumed AS min_duration_assumed
FROM log_coverage c JOIN scope_servers v USING (server_id)
JOIN scope_settings s ON s.server_id = c.server_id AND s.name = 'log_autoanalyze_min_duration'
WHERE has_setting(s.name, oldest_major) AND s.value <> 0 AND (NOT s.assumed OR analyzes = 0)
  AND coalesce(c.min_duration_ms, 0) = 0 AND shortest_s IS NULL AND c.automatic > 0 AND v.trial_id IS NULL;

-- @headline
-- the log leaves analyzes out, so totals are lower bounds

-- @evidence
-- From PostgreSQL 19, analyzes are logged by log_autoanalyze_min_duration, which is
-- {min_duration_ms}[{?min_duration_assumed} (assumed)]. Cost and the workers' load are lower bounds.

-- @action
-- Log every analyze too.

-- @statements
SELECT alter_system('log_autoanalyze_min_duration', 0) || 'SELECT pg_reload_conf();';

-- @figures
SELECT 'info' AS severity, server_id, 2 AS weight, 'budget' AS cause, budget_per_s, assumed_per_s AS assumed_budget_per_s,
       budget_source = 'floor' AS budget_is_floor
FROM log_coverage WHERE budget_source NOT IN ('given', 'assumed');

-- @headline
-- the budget is not the default that was assumed

-- @evidence
-- The runs show a budget of [{?budget_is_floor}at least|about] {budget_per_s} cost units a second, not
-- {assumed_budget_per_s}.
-- [{?budget_is_floor}That is only a floor, so whether the throttle holds vacuum back cannot be told.]
-- The ratios of single runs still rest on the default.

-- @action
-- Give avreport the real settings: `avreport settings --db CONNINFO`, or --conf FILE.

-- @statements
SELECT 'SELECT name, setting FROM pg_settings WHERE name LIKE ''%vacuum_cost%'';';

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
-- Add %m and %p, the time and the process, to log_line_prefix. Keep what it has now, which other readers of the
-- log may need.

-- @statements
SELECT 'SHOW log_line_prefix;
-- ALTER SYSTEM SET log_line_prefix = ''%m [%p] THE PRESENT VALUE'';
-- SELECT pg_reload_conf();';
