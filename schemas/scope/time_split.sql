-- scope_reports, and where each report's time went. CPU and I/O are as logged. So is the sleep
-- from PostgreSQL 18 on, with track_cost_delay_timing; otherwise it is estimated as the time that
-- the cost takes at the report's share of the budget, if the cost is enough to tell. Parallel
-- workers' times are summed in the log, so no part may exceed what the others leave.
CREATE TEMP VIEW scope_time_split AS
SELECT *, delay_ms IS NULL AS sleep_estimated,
       min(coalesce(delay_ms, CASE WHEN no_ratio IS NULL
                                   THEN 1000.0 * cost / budget_per_s / coalesce(share, 1) END),
           duration_ms - coalesce(cpu_ms, 0) - coalesce(io_ms, 0)) AS sleep_ms
FROM (SELECT *, min(io_read_ms + io_write_ms, duration_ms - coalesce(cpu_ms, 0)) AS io_ms
      FROM (SELECT *, min(1000 * (cpu_user_s + cpu_system_s), duration_ms) AS cpu_ms
            FROM scope_reports));
