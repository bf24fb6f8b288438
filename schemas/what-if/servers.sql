-- The servers to predict for. A log may show more workers at once than the known maximum: unless
-- the plan changes their number, those are allowed too.
-- @needs scope_load
SELECT server_id, naptime_s, workers_before, iif(workers = max_workers, workers_before, workers) AS workers_after
FROM (SELECT *, max(max_workers, coalesce(peak_workers, 0)) AS workers_before FROM scope_load)
JOIN plan USING (server_id)
WHERE budget_kind = 'shared';
