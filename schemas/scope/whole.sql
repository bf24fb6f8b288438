-- scope_spending summed for each server. worker_ms is the part of duration_ms that was autovacuum's.
-- @needs scope_spending
CREATE TEMP TABLE scope_whole AS
SELECT server_id, sum(cost) AS cost, sum(duration_ms) AS duration_ms,
       sum(duration_ms) FILTER (WHERE automatic) AS worker_ms
FROM scope_spending GROUP BY server_id;
