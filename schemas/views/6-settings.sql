-- Each value that a setting had, with where it came from and the time for which it held. A NULL
-- time is the log's beginning or end.
CREATE VIEW settings AS
SELECT v.name AS server, NULL AS relation, s.name, s.text AS value, s.origin, s.place,
       datetime(nullif(min(g.from_us), 0) / 1000000, 'unixepoch') AS since,
       CASE WHEN count(g.until_us) = count(*)
            THEN datetime(max(g.until_us) / 1000000, 'unixepoch') END AS until,
       s.value AS number, v.id AS server_id
FROM period_setting s
JOIN settings_period g ON g.id = s.period_id
JOIN server v ON v.id = g.server_id
GROUP BY v.id, s.name, s.value, s.origin, s.place, s.since_us
UNION ALL
SELECT v.name, r.name, s.name, printf('%.15g', s.value), s.origin, s.place, NULL, NULL, s.value, v.id
FROM given_setting s
JOIN relation r ON r.id = s.relation_id
JOIN server v ON v.id = s.server_id;
