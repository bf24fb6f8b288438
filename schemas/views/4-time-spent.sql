-- report_details, and where each report's time went.
--   owed_ms   the sleep that its cost earns at its fair share of the budget
--   busy_ms   CPU and I/O time together. The kernel's CPU time is mostly part of the I/O time
--   sleep_ms  as logged (18 and later), else what it owed, as far as busy_ms leaves room
--   dead_work, dead_removed  the dead rows that it dealt with. "tuples removed" leaves out those that
--             queries had pruned, which show only as dead item identifiers. The second leaves out
--             identifiers that stay because the indexes were bypassed, and so can be added up
--   brake     what held a run of a second or more back: throttle, io, cpu, mixed or unexplained;
--             or overrun, for a run that spent clearly more than the whole budget
CREATE VIEW report_times AS
SELECT *,
       max(0, min(coalesce(delay_ms, owed_ms), duration_ms - busy_ms)) AS sleep_ms,
       iif(dead_items > tuples_removed, dead_items, tuples_removed) AS dead_work,
       iif(dead_items > tuples_removed AND indexes_bypassed IS NOT 1, dead_items, tuples_removed) AS dead_removed,
       -- The first case only saves time: most runs are short and have no ratio.
       CASE WHEN no_ratio NOT NULL AND duration_ms < 1000 THEN NULL
            WHEN duration_ms >= 1000 AND delay_ms > duration_ms / 2
            THEN iif(delay_ms > 1.25 * duration_ms, 'overrun', 'throttle')
            WHEN over_budget THEN 'overrun'
            WHEN duration_ms IS NULL OR duration_ms < 1000 THEN NULL
            WHEN io_ms > duration_ms / 2 THEN 'io'
            WHEN cpu_ms > duration_ms / 2 THEN 'cpu'
            WHEN delay_ms IS NULL AND owed_ms >= 0.7 * duration_ms THEN 'throttle'
            WHEN coalesce(delay_ms, owed_ms) + cpu_ms + coalesce(io_ms, 0) < duration_ms / 2
            THEN 'unexplained'
            ELSE 'mixed'
       END AS brake
-- Where the server does not keep the limit or the delay, a serial vacuum overspends however it sleeps.
FROM (SELECT *, cost_ratio > 1.25 AND (NOT (limit_not_kept OR delay_not_kept) OR coalesce(workers_launched, 0) > 0)
                    AS over_budget,
             1000 * (cpu_user_s + cpu_system_s) AS cpu_ms,
             coalesce(io_read_ms + io_write_ms, io_read_ms, io_write_ms) AS io_ms,
             coalesce(1000 * cpu_user_s, 0)
                 + max(coalesce(1000 * cpu_system_s, 0), coalesce(io_read_ms, 0) + coalesce(io_write_ms, 0)) AS busy_ms,
             -- A short run of little cost may never have reached the limit.
             CASE WHEN no_ratio IS NULL OR (no_ratio_reason = 'small' AND duration_ms >= 1000)
                  THEN 1000.0 * cost / budget_per_s / coalesce(share, 1)
                  WHEN no_ratio_reason IN ('failsafe', 'no delay') THEN 0
             END AS owed_ms
      FROM report_details);
