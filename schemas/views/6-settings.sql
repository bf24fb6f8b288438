-- Each value that a setting had, with where it came from and the time for which it held. A NULL
-- time is the log's beginning or end. `relation` is a table, or says which database or role it is for.
CREATE VIEW settings AS
WITH of_server AS (
    SELECT g.server_id, s.name, s.text, s.origin, s.place, s.value, min(f.reading_id) AS reading_id,
           coalesce(min(g.from_us) FILTER (WHERE f.reading_id = 0), 0) AS from_us,
           CASE WHEN NOT max(g.until_us IS NULL AND f.reading_id = 0)
                THEN max(g.until_us) FILTER (WHERE f.reading_id = 0) END AS until_us
    FROM period_setting s
    JOIN settings_period g ON g.id = s.period_id
    JOIN settings_group f ON f.id = g.group_id AND f.database_name = '' AND NOT f.of_worker
    GROUP BY g.server_id, s.name, s.value, s.origin, s.place, s.since_us),
held AS (
    SELECT server_id, NULL AS relation, name, text, origin, place, from_us, until_us, value
    -- Reports that were stored out of order add only the values that no others had.
    FROM (SELECT *, min(reading_id) OVER (PARTITION BY server_id, name, value, origin) AS first_reading_id
          FROM of_server)
    WHERE reading_id = first_reading_id
    UNION ALL
    SELECT server_id,
           coalesce((SELECT name FROM relation WHERE id = relation_id),
                    'role ' || role_name || coalesce(' in database ' || database_name, ''),
                    'database ' || database_name),
           name, printf('%.15g', value), origin, place, iif(of_older_log, 0, from_us), until_us, value
    FROM (SELECT *, lead(from_us) OVER (PARTITION BY server_id, relation_id, database_name, role_name, name,
                                                     of_older_log ORDER BY id) AS until_us
          FROM setting_versions WHERE coalesce(relation_id, database_name, role_name) NOT NULL)
    WHERE value NOT NULL)
-- Without any time in the log, later readings hold from the first microsecond.
SELECT v.name AS server, h.relation, h.name, h.text AS value, h.origin, h.place,
       iif(h.from_us > 1, datetime(h.from_us / 1000000, 'unixepoch'), NULL) AS since,
       iif(h.until_us > 1, datetime(h.until_us / 1000000, 'unixepoch'), NULL) AS until,
       h.value AS number, v.id AS server_id
FROM held h JOIN server v ON v.id = h.server_id;
