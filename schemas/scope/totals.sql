-- The one pass that sums all reports: by table, and by all else that a question may ask apart.
--   brake  throttle, overrun or unexplained as in report_times; NULL for the rest
--   timed  how many have a duration
-- One integer sorts twice as fast as five columns, and a group's longest report tells what it is.
CREATE TEMP TABLE scope_totals AS
SELECT r.server_id, r.relation_id, r.period_id, r.operation, r.is_vacuum, r.is_analyze, r.budget_kind,
       iif(r.brake IN ('throttle', 'overrun', 'unexplained'), r.brake, NULL) AS brake, t.*
FROM (SELECT count(*) AS reports, count(duration_ms) AS timed, sum(cost) AS cost,
             sum(duration_ms) AS duration_ms, max(duration_ms) AS longest_ms, id AS longest_id,
             sum(tuples_removed) AS tuples_removed
      FROM scope_reports
      GROUP BY (relation_id << 32) | (period_id << 6) | (operation << 4) | (automatic << 3) | (balanced << 2)
               | CASE brake WHEN 'throttle' THEN 1 WHEN 'overrun' THEN 2 WHEN 'unexplained' THEN 3 ELSE 0 END) AS t
CROSS JOIN report_times r ON r.id = t.longest_id;
