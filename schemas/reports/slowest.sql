-- The slowest runs, and where their time went.
-- @needs scope_caveats

CREATE TEMP TABLE slowest AS
SELECT * FROM report_times
WHERE id IN (SELECT id FROM scope_reports WHERE duration_ms NOT NULL ORDER BY duration_ms DESC LIMIT :limit);

-- @table The slowest runs
SELECT server, relation AS "table", datetime(logged_us / 1000000, 'unixepoch') AS ended,
       iif(automatic, '', 'manual ') || operation_name AS run, duration_ms,
       100 * sleep_ms / duration_ms AS sleep_pct, 100 * io_ms / duration_ms AS io_pct,
       -- CPU time is logged in steps of 10 ms.
       iif(duration_ms >= 100, 100 * cpu_ms / duration_ms, NULL) AS cpu_pct, cost_ratio, share_ratio, brake
FROM slowest ORDER BY duration_ms DESC, id;

-- @prose
SELECT CASE count(*) WHEN 0 THEN 'No run has a known duration.'
                     WHEN :limit THEN format('These are the %d slowest; --limit 0 shows all.', :limit) END,
       iif(max(sleep_ms > 0 AND delay_ms IS NULL),
           format('Where the log has no delay time, sleep is estimated from the cost and the %sbudget.',
                  iif(max(budget_assumed), 'assumed ', '')), NULL),
       iif(count(*) > 0 AND count(io_ms) = 0, 'I/O time is logged only with track_io_timing.', NULL),
       iif(max(budget_assumed AND cost_ratio NOT NULL), (SELECT budget FROM scope_caveats), NULL),
       iif(max(leader_only), 'Some reports may leave out their parallel workers'' cost: those ratios are lower bounds.',
           NULL)
FROM slowest;
