-- Each change of a setting, or with relation_id of a table's option, at any time. `exact` is 0 if it
-- is known only to lie between two readings.
CREATE TEMP TABLE scope_setting_changes AS
SELECT DISTINCT g.server_id, NULL AS relation_id, s.name, s.since_us AS at_us, 1 AS exact
FROM scope_servers JOIN settings_period g USING (server_id) JOIN period_setting s ON s.period_id = g.id
WHERE s.since_us NOT NULL;
