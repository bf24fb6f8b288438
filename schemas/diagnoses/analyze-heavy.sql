-- Autoanalyze takes most of the workers' time, and enough of the period to matter. Runs from before
-- the last change of an analyze trigger do not count.
-- @needs scope_totals scope_table_settings scope_load
-- @threshold large_share 0.5     of the workers' time
-- @threshold period_share 0.05   of one worker's time over the period
-- @threshold warning_share 0.5
-- @threshold least_ms 3000
-- @threshold frequent_runs 3
-- @threshold growth 4            of the scale factor

-- @figures
WITH heavy AS MATERIALIZED (
    SELECT server_id FROM scope_totals WHERE budget_kind <> 'manual' GROUP BY server_id
    HAVING total(duration_ms) FILTER (WHERE is_analyze) >= max(:least_ms, :large_share * total(duration_ms))),
change AS MATERIALIZED (
    SELECT server_id, (SELECT max(since_us) FROM scope_table_settings s
                       WHERE s.server_id = heavy.server_id AND name GLOB 'autovacuum_analyze_*') AS since_us
    FROM heavy),
-- Only a change makes it a second pass over the reports.
run AS (
    SELECT server_id, relation_id, since_us, is_analyze, reports, duration_ms, longest_ms
    FROM change JOIN scope_totals USING (server_id) WHERE since_us IS NULL AND budget_kind <> 'manual'
    UNION ALL
    SELECT server_id, relation_id, since_us, is_analyze, 1, duration_ms, duration_ms
    FROM (SELECT 1 FROM change WHERE since_us NOT NULL LIMIT 1) CROSS JOIN scope_reports CROSS JOIN change USING (server_id)
    WHERE automatic AND logged_us >= since_us),
by_table AS (
    SELECT server_id, relation_id, since_us, sum(iif(is_analyze, reports, 0)) AS runs,
           total(duration_ms) FILTER (WHERE is_analyze) AS analyze_ms, total(duration_ms) AS worker_ms,
           max(longest_ms) FILTER (WHERE is_analyze) AS longest_ms
    FROM run GROUP BY server_id, relation_id),
by_server AS (
    SELECT server_id, relation_id, since_us, max(analyze_ms) AS table_ms, runs AS table_runs,
           longest_ms AS table_longest_ms, sum(runs) AS runs, sum(analyze_ms) AS analyze_ms, sum(worker_ms) AS worker_ms
    FROM by_table GROUP BY server_id),
rated AS (
    SELECT s.*, l.behind, f.value AS factor, f.assumed,
           analyze_ms * 1000 / (l.last_us - max(l.first_us, coalesce(s.since_us, 0))) AS busy_workers
    FROM by_server s JOIN scope_load l USING (server_id)
    CROSS JOIN scope_table_settings f
        ON (f.server_id, f.relation_id, f.name) = (s.server_id, s.relation_id, 'autovacuum_analyze_scale_factor'))
SELECT iif(table_runs >= :frequent_runs AND (behind OR busy_workers >= :warning_share), 'warning', 'info') AS severity,
       server_id, relation_id, (SELECT name FROM relation WHERE id = relation_id) AS relation, analyze_ms AS weight,
       runs, analyze_ms, 100 * analyze_ms / worker_ms AS time_share_pct, table_runs, table_ms, table_longest_ms,
       factor AS scale_factor, assumed AS scale_factor_assumed,
       iif(table_runs >= :frequent_runs AND factor < 0.2, min(max(:growth * factor, 0.1), 0.2), NULL) AS new_scale_factor
FROM rated
WHERE analyze_ms >= max(:least_ms, :large_share * worker_ms) AND busy_workers >= :period_share;

-- @headline
-- analyze takes most of the workers' time

-- @evidence
-- {runs automatic analyze} took {analyze_ms}, {time_share_pct} of the workers' time. This table took the most:
-- {table_ms} in {table_runs run}, the longest {table_longest_ms}.

-- @action
-- An analyze reads 300 rows for each unit of the highest statistics target among the table's columns, so lower a
-- target that is higher than the plans need.
-- [{?new_scale_factor}Or analyze it less often: its scale factor is {=scale_factor}[{?scale_factor_assumed} (assumed, so
-- check it before you run the last step)].]

-- @statements
SELECT 'SHOW default_statistics_target;
' || in_database(:relation) || 'SELECT attname, attstattarget FROM pg_attribute
WHERE attstattarget > 0 AND attrelid IN ' || table_oid(:relation) || ';'
       || coalesce(char(10) || iif(:scale_factor_assumed, commented(statement), statement), '')
FROM (SELECT set_options(:relation, 'autovacuum_analyze_scale_factor = ' || :new_scale_factor) AS statement);
