-- What every table spent in the period, whatever --table says, since a share is one of all tables.
-- Only --table makes it a second scan.
-- @needs scope_totals
CREATE TEMP TABLE scope_spending AS
SELECT server_id, relation_id, automatic, sum(reports) AS reports, sum(cost) AS cost,
       sum(duration_ms) AS duration_ms, max(balanced) AS balanced, max(brake IS 'throttle') AS throttled
FROM (SELECT server_id, relation_id, budget_kind <> 'manual' AS automatic, reports, cost, duration_ms,
             budget_kind = 'shared' AS balanced, brake
      FROM scope_filter CROSS JOIN scope_totals WHERE table_filter IS NULL
      UNION ALL
      SELECT server_id, relation_id, automatic, 1, cost, duration_ms, balanced, brake
      FROM (SELECT 1 FROM scope_filter WHERE table_filter NOT NULL LIMIT 1) CROSS JOIN scope_period)
GROUP BY server_id, relation_id, automatic;
