-- What the log leaves out, or shows to be wrongly assumed. It limits what the rest can say.
WITH logged AS MATERIALIZED (
    SELECT l.*, t.reports, t.automatic, t.unexplained, t.unexplained_ms, t.unexplained_cost, t.duration_ms,
           (SELECT count(*) FROM report WHERE server_id = l.server_id AND logged_us IS NULL AND automatic)
               AS untimed,
           -- A server that logs every run soon logs a short one.
           CASE WHEN min_duration_ms IS NULL AND t.automatic > 0
                     AND NOT EXISTS (SELECT * FROM report
                                     WHERE server_id = l.server_id AND automatic AND elapsed_s < 0.1)
                THEN (SELECT min(elapsed_s) FROM report WHERE server_id = l.server_id AND automatic)
           END AS shortest_s
    FROM scope_load l
    LEFT JOIN (SELECT server_id, sum(reports) AS reports, sum(iif(pool > 0, reports, 0)) AS automatic,
                      sum(reports) FILTER (WHERE brake = 'unexplained') AS unexplained,
                      sum(duration_ms) FILTER (WHERE brake = 'unexplained') AS unexplained_ms,
                      sum(cost) FILTER (WHERE brake = 'unexplained') AS unexplained_cost,
                      sum(duration_ms) AS duration_ms
               FROM scope_totals GROUP BY server_id) t USING (server_id))
SELECT 'info' AS severity, server_id, 2 AS weight, 'partial' AS tag,
       format('the log %s runs out, so totals are lower bounds', iif(min_duration_ms IS NULL, 'may leave', 'leaves'))
           AS headline,
       CASE WHEN min_duration_ms < 0 THEN 'log_autovacuum_min_duration is -1, so autovacuum is not logged'
            WHEN min_duration_ms > 0 THEN format('log_autovacuum_min_duration is %s, so shorter runs are missing',
                                                 readable(min_duration_ms, 'ms'))
            WHEN reports IS NULL THEN 'The log has no report, as happens when log_autovacuum_min_duration is at'
                                      || ' its default'
            ELSE format('The shortest of %s took %s, so log_autovacuum_min_duration probably hides shorter ones',
                        counted(automatic, 'automatic run'), readable(shortest_s, 's'))
       END || '. Counts, cost and the workers'' load are lower bounds.' AS evidence,
       'Log every run; a report is under 1 kB.' AS action,
       alter_system('log_autovacuum_min_duration', 0)
       || iif(oldest_major >= 19, alter_system('log_autoanalyze_min_duration', 0), '')
       || 'SELECT pg_reload_conf();' AS statements
FROM logged
WHERE (min_duration_ms <> 0 AND server_id IN (SELECT server_id FROM scope_servers WHERE trial_id IS NULL))
   OR shortest_s NOT NULL
   OR (reports IS NULL AND min_duration_ms IS NULL AND (SELECT table_filter IS NULL FROM scope_filter))
UNION ALL
SELECT 'info', server_id, 3, 'unexplained', 'the known settings do not explain why vacuum is slow',
       format('%s took %s at %s cost units a second, and CPU, logged I/O and the %sbudget explain under half of'
              || ' that time. A lower budget, a table''s own cost options, untimed I/O or waits would.',
              counted(unexplained, 'slow run'), readable(unexplained_ms, 'ms'),
              readable(1000.0 * unexplained_cost / unexplained_ms), iif(budget_assumed, 'assumed ', '')),
       'Give avreport the real settings (`avreport settings --db CONNINFO`, or --conf FILE), and have the'
       || ' server time its waits.',
       alter_system('track_io_timing', 1)
       || iif(oldest_major >= 18, alter_system('track_cost_delay_timing', 1), '') || 'SELECT pg_reload_conf();'
FROM logged WHERE unexplained_ms > duration_ms / 4
UNION ALL
SELECT 'info', server_id, 1, NULL, 'the number of workers is not the default that was assumed',
       format('%d workers ran at once, though autovacuum_max_workers was assumed to be %d. Whether they were'
              || ' all busy cannot be told.', peak_workers, max_workers),
       'Look the setting up, and give it with `avreport settings --set autovacuum_max_workers=N`.',
       'SHOW autovacuum_max_workers;'
FROM logged WHERE workers_assumed AND peak_workers > max_workers
UNION ALL
SELECT 'info', server_id, 1, NULL, 'the log has no times, so overlapping runs cannot be seen',
       format('%s no time. The workers'' load and each run''s share of the budget are unknown.',
              counted(untimed, 'automatic run') || iif(untimed = 1, ' has', ' have')),
       'Start each line with the time and the process.',
       'ALTER SYSTEM SET log_line_prefix = ''%m [%p] '';' || char(10) || 'SELECT pg_reload_conf();'
FROM logged WHERE untimed > 0;
