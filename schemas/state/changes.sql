-- For reporter/state/last_change.c.
-- @needs scope_compared_changes

-- @times
SELECT server_id, at_us, max(at_us, max(shown_us)) AS shown_us, last_us, by_samples
FROM scope_compared_changes GROUP BY server_id, at_us ORDER BY server_id, at_us;
