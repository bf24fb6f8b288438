-- The changes that a before and after can be split at. A sample has its own reading of the settings,
-- so it is known to which side it belongs.
-- @needs scope_compared scope_setting_changes
CREATE TEMP TABLE scope_compared_changes AS
SELECT c.* FROM (SELECT server_id, relation_id, name, exact, former, value, iif(by_samples, shown_us, at_us) AS at_us,
                        shown_us, first_us, last_us, by_samples
                 FROM scope_setting_changes JOIN scope_compared USING (server_id)) c, scope_filter
WHERE at_us > first_us AND (relation_id IS NULL OR table_filter IS NULL OR relation_id IN scope_relations);

-- The vacuums, with their starts.
CREATE TEMP VIEW scope_span AS
SELECT *, logged_us - CAST(1000 * coalesce(duration_ms, 0) AS INTEGER) AS began_us
FROM scope_reports WHERE NOT is_analyze AND logged_us NOT NULL;
