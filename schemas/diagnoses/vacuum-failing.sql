-- Vacuums or analyzes end in an error, or workers do not start. Only failures with no finished run
-- after them are still trouble. A run that failed for want of transaction ids is left to
-- wraparound-near.
-- @needs scope_complaints scope_latest scope_load
-- @threshold repeated 3
-- @threshold quiet_naptimes 3    without a failed start, to call that over
-- @threshold retry_naptimes 10   autovacuum tries again each naptime, so a longer silence means that it worked

-- @figures
WITH failure AS (
    SELECT c.*, iif(c.name = 'analyze', l.analyze_us, l.vacuum_us) AS finished_us
    FROM scope_complaints c LEFT JOIN scope_latest l USING (server_id, relation_id)
    WHERE kind IN ('failed', 'terminated') AND relation_id NOT NULL
      AND NOT EXISTS (SELECT * FROM scope_complaints w
                      WHERE (w.kind, w.server_id, w.value) = ('wraparound', c.server_id, 'stopped')
                        AND w.pid IS c.pid AND w.logged_us IS c.logged_us)),
by_table AS (
    SELECT server_id, relation_id, name AS operation, kind, count(*) AS all_failures,
           count(*) FILTER (WHERE (finished_us > logged_us) IS NOT 1) AS open_failures,
           value_at_highest(message, coalesce(logged_us, id)) AS message, max(value = 'auto') AS automatic,
           min(logged_us) AS first_us, max(logged_us) AS last_us,
           coalesce((max(logged_us) - min(logged_us)) / 1e6 / (count(*) - 1), 0) AS pause_s
    FROM failure GROUP BY server_id, relation_id, name, kind),
judged AS (
    SELECT t.*, open_failures = 0 AS ended,
           automatic AND l.last_us - t.last_us > 1e6 * :retry_naptimes * max(naptime_s, pause_s) AS quiet
    FROM by_table t JOIN scope_load l USING (server_id))
SELECT CASE WHEN ended OR (quiet AND open_failures < :repeated) THEN 'info'
            WHEN open_failures >= :repeated AND kind = 'failed' AND operation = 'vacuum' AND quiet IS NOT 1 THEN 'critical'
            ELSE 'warning'
       END AS severity,
       server_id, relation_id, (SELECT name FROM relation WHERE id = relation_id) AS relation, all_failures AS weight,
       CASE WHEN ended OR quiet THEN 'over' WHEN operation = 'vacuum' THEN 'behind' END AS tag,
       iif(kind = 'failed', 'error', 'terminated') AS cause, operation, automatic,
       iif(ended, all_failures, open_failures) AS failures, message, utc(first_us) AS first_failed_at,
       utc(last_us) AS last_failed_at, ended, quiet IS 1 AS retries_stopped
FROM judged
WHERE iif(ended, all_failures, open_failures) >= iif(ended OR kind = 'terminated', :repeated, 1);

-- @headline
-- [{?automatic}auto]{operation} of a table [{?cause error}[{?ended}failed|fails]|[{?ended}was|is] ended before it finishes]

-- @evidence
-- {failures attempt} ended with: {message}[ (last at {last_failed_at} UTC)].
-- [{?ended}It is over: a later run finished.
-- |{?retries_stopped}The log shows no finished run since, but no further attempt either.
-- |The log shows no finished run since.[{?operation vacuum} Until one finishes, the table keeps its dead rows and
-- grows older, towards wraparound.]]

-- @action
-- [{?ended}Make sure that the cause is known, above all if the message tells of damage.
-- |{?cause terminated}Find the job or the timeout that ends it, and let one run finish.
-- |Mend what the message names. A damaged index needs REINDEX. For a damaged table, first copy the data directory,
-- then check the storage and restore from a backup. Run it by hand to see whether it works.]

-- @statements
SELECT iif(:ended, NULL, commented(on_table(upper(:operation) || ' (VERBOSE)', :relation)));

-- @figures
SELECT CASE WHEN ended THEN 'info' WHEN failures >= :repeated AND NOT run_since THEN 'critical' ELSE 'warning' END
           AS severity,
       server_id, failures AS weight, iif(ended, 'over', 'behind') AS tag, 'workers' AS cause, failures, message,
       utc(last_us) AS last_failed_at, ended, run_since
FROM (SELECT w.*, (run_us > w.last_us) IS 1 AS run_since,
             (run_us > w.last_us + 1e6 * :quiet_naptimes * naptime_s) IS 1 AS ended
      FROM (SELECT server_id, count(*) AS failures, max(logged_us) AS last_us,
                   value_at_highest(message, coalesce(logged_us, id)) AS message,
                   (SELECT logged_us FROM report WHERE server_id = c.server_id AND automatic
                    ORDER BY logged_us DESC LIMIT 1) AS run_us
            FROM scope_complaints c WHERE kind = 'worker-failed' GROUP BY server_id) w
      JOIN scope_load USING (server_id))
WHERE NOT run_since OR failures >= :repeated;

-- @headline
-- autovacuum's workers [{?ended}failed|fail] to start

-- @evidence
-- The server said, {failures time}: {message}[ (last at {last_failed_at} UTC)].
-- [{?ended}Workers have finished runs since.|{?run_since}Some workers do start.|The log shows no automatic run since.]

-- @action
-- Check the machine's memory, its limit on processes and its load, and that track_counts is on.

-- @statements
SELECT 'SHOW track_counts;
SELECT pid, backend_type, backend_start FROM pg_stat_activity
WHERE backend_type LIKE ''autovacuum%'';';

-- @figures
-- An error here tells of damaged transaction ids, and has no CONTEXT that names a vacuum.
SELECT iif(severity NOT IN ('WARNING', 'LOG') AND count(*) >= :repeated, 'warning', 'info') AS severity,
       server_id, 0 AS weight, iif(severity IN ('WARNING', 'LOG'), 'warning', 'damage') AS cause, count(*) AS warnings,
       value_at_highest(message, coalesce(logged_us, id)) AS message, utc(max(logged_us)) AS last_warned_at
FROM scope_complaints WHERE kind = 'warning' GROUP BY server_id, cause;

-- @headline
-- [{?cause damage}the server reports damaged rows, on which vacuum fails|the server warned about a vacuum]

-- @evidence
-- The log has at least [{?cause damage}{warnings error} of this kind, and does not name the table
-- |{warnings warning} about vacuum]. The last[, at {last_warned_at} UTC,] says: {message}.

-- @action
-- `avreport export events` lists them. [{?cause damage}Find the table with pg_amcheck; with log_error_verbosity at
-- its default, the log names it.|One about a page or the visibility map may mean damage: check the table
-- with amcheck and pg_visibility.]
