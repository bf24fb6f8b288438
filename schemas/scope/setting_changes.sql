-- Each change of a setting, or with relation_id of a table's option, at any time. `exact` is 0 if it
-- is known only to lie between two readings. at_us then divides the runs that are given the former
-- value from those that are given the new one.
CREATE TEMP TABLE scope_setting_changes AS
SELECT g.server_id, NULL AS relation_id, s.name, iif(s.exact, s.since_us, min(g.from_us)) AS at_us, s.exact
FROM scope_servers v
JOIN settings_group f ON f.server_id = v.server_id AND NOT f.is_subgroup
JOIN settings_period g ON g.group_id = f.id
JOIN period_setting s ON s.period_id = g.id
WHERE s.since_us > 1
GROUP BY g.server_id, s.name, s.since_us, s.exact
UNION
SELECT server_id, relation_id, name, from_us, 0
FROM setting_versions JOIN scope_servers USING (server_id)
WHERE coalesce(relation_id, database_name, nullif(role_name, 'ALL')) NOT NULL
  AND since_us NOT NULL AND NOT of_older_log;
