-- The slowest runs, and where their time went.
-- @needs scope_caveats scope_inferred_budget

CREATE TEMP TABLE scope_duet_servers AS
SELECT id FROM server JOIN trial_fact USING (trial_id) WHERE kind = 'design' AND trial_fact.name = 'duet';

CREATE TEMP VIEW scope_timed AS
SELECT id, duration_ms FROM scope_reports WHERE duration_ms NOT NULL AND server_id NOT IN scope_duet_servers;

CREATE TEMP TABLE scope_slowest AS
SELECT id, server, relation, logged_us, automatic, operation_name, duration_ms, delay_ms, sleep_ms, io_ms, cpu_ms, busy_ms,
       cost_ratio, share_ratio, limited_by, budget_assumed, leader_only,
       balanced AND budget_assumed AND server_id IN (SELECT server_id FROM scope_inferred_budget) AS budget_disproved
FROM report_times
-- Without a limit, sorting them here would be for nothing.
WHERE id IN (SELECT id FROM (SELECT id FROM scope_timed ORDER BY duration_ms DESC LIMIT max(:limit, 0))
             UNION ALL SELECT id FROM scope_timed WHERE :limit < 0);

CREATE TEMP VIEW scope_slow_row AS
SELECT server, relation AS "table", datetime(logged_us / 1000000, 'unixepoch') AS ended,
       iif(automatic, '', 'manual ') || operation_name AS run, duration_ms,
       iif(budget_disproved AND delay_ms IS NULL, NULL, 100 * sleep_ms / duration_ms) AS sleep_pct,
       100 * min(io_ms, duration_ms) / duration_ms AS io_pct,
       -- CPU time is logged in steps of 10 ms.
       iif(duration_ms >= 100 AND cpu_ms NOT NULL,
           100 * max(min(busy_ms, duration_ms) - coalesce(io_ms, 0), 0) / duration_ms, NULL) AS cpu_pct,
       iif(budget_disproved, NULL, cost_ratio) AS cost_ratio, iif(budget_disproved, NULL, share_ratio) AS share_ratio,
       CASE WHEN NOT budget_disproved OR delay_ms NOT NULL THEN limited_by WHEN io_ms > duration_ms / 2 THEN 'io'
            WHEN cpu_ms > duration_ms / 2 THEN 'cpu' END AS brake
FROM scope_slowest ORDER BY duration_ms DESC, id;

-- @table The slowest runs
SELECT server, (SELECT variant FROM server s JOIN trial t ON t.id = s.trial_id WHERE s.name = server) AS variant,
       "table", ended, run, duration_ms, sleep_pct, io_pct, cpu_pct, cost_ratio, share_ratio, brake AS limited_by
FROM scope_slow_row;

-- @prose
SELECT CASE count(*) WHEN 0 THEN iif(EXISTS (SELECT * FROM scope_reports WHERE server_id IN scope_duet_servers),
                                     'A duet''s vacuums shared one core, so their durations are withheld.',
                                     'No run has a known duration.')
                     WHEN :limit THEN format('These are the %d slowest; --limit 0 shows all.', :limit) END,
       iif(max(budget_disproved), (SELECT disproved FROM scope_caveats), NULL),
       iif(count(io_ms) > 0, 'CPU is that outside I/O: the kernel''s work on a read or a write counts as I/O.', NULL),
       iif(max(sleep_ms > 0 AND delay_ms IS NULL AND NOT budget_disproved),
           format('Where the log has no delay time, sleep is estimated from the cost and the %sbudget.',
                  iif(max(budget_assumed), 'assumed ', '')), NULL),
       iif(count(*) > 0 AND count(io_ms) = 0, 'I/O time is logged only with track_io_timing.', NULL),
       iif(max(budget_assumed AND cost_ratio NOT NULL AND NOT budget_disproved),
           (SELECT budget FROM scope_caveats), NULL),
       iif(max(leader_only), 'Some reports may leave out their parallel workers'' cost: those ratios are lower bounds.',
           NULL)
FROM scope_slowest;

-- @records
SELECT * FROM scope_slow_row;
