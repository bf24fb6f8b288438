-- For reporter/state/last_change.c.
-- @needs scope_compared_changes

-- @times
SELECT DISTINCT server_id, at_us, last_us, by_samples FROM scope_compared_changes ORDER BY server_id, at_us;
