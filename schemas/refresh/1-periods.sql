-- Sorts :server's reports into families, and cuts each family's time into settings periods.

DELETE FROM period_setting WHERE period_id IN (SELECT id FROM settings_period WHERE server_id = :server);
DELETE FROM settings_period WHERE server_id = :server;
DELETE FROM source_group WHERE source_id IN (SELECT id FROM source WHERE server_id = :server);
DELETE FROM settings_group WHERE server_id = :server;

CREATE TEMP TABLE profile (source_id INTEGER PRIMARY KEY, profile_id INTEGER);
INSERT INTO profile
SELECT source_id, min(source_id) OVER (PARTITION BY given)
FROM (SELECT source_id, group_concat(name || value || origin) AS given
      FROM (SELECT * FROM given_setting
            WHERE server_id = :server AND source_id NOT NULL ORDER BY source_id, name)
      GROUP BY source_id);

-- One source's reports narrow each other's versions down, unless it spans an upgrade.
CREATE TEMP TABLE wording AS
SELECT source_id, major_min, major_max, coalesce(profile_id, 0) AS profile_id,
       iif(max(major_min) OVER file <= min(major_max) OVER file, max(major_min) OVER file, major_min)
           AS narrowed_min,
       iif(max(major_min) OVER file <= min(major_max) OVER file, min(major_max) OVER file, major_max)
           AS narrowed_max
FROM (SELECT DISTINCT source_id, major_min, major_max FROM report WHERE server_id = :server)
LEFT JOIN profile USING (source_id)
WINDOW file AS (PARTITION BY source_id);

-- A server without reports still has settings to show.
INSERT INTO settings_group (server_id, profile_id, major_min, major_max)
SELECT :server, profile_id, narrowed_min, narrowed_max FROM wording
UNION
SELECT :server, 0, 9, 19 WHERE NOT EXISTS (SELECT * FROM wording);

-- The log's word on the settings that we follow. A NULL value is a reset, or a restart.
CREATE TEMP TABLE change AS
SELECT *
FROM (SELECT e.id, e.kind, coalesce(p.profile_id, 0) AS profile_id, e.logged_us,
             iif(e.kind = 'version', 'server_version', lower(e.name)) AS name, e.value AS text,
             setting_number(iif(e.kind = 'version', 'server_version', e.name), e.value) AS value
      FROM event e LEFT JOIN profile p USING (source_id)
      WHERE e.server_id = :server AND e.kind IN ('setting', 'version', 'start'))
WHERE kind = 'start' OR value NOT NULL
   OR (kind = 'setting' AND text IS NULL AND setting_text(name, 0) NOT NULL);
CREATE INDEX temp.change_by_name ON change (name, logged_us);

INSERT INTO settings_period (server_id, group_id, from_us, until_us)
SELECT :server, f.id, t.from_us, t.until_us
FROM settings_group f,
     (SELECT from_us, lead(from_us) OVER (ORDER BY from_us) AS until_us
      FROM (SELECT 0 AS from_us UNION SELECT logged_us FROM change WHERE logged_us > 0)) AS t
WHERE f.server_id = :server;

INSERT INTO source_group
SELECT w.source_id, w.major_min, w.major_max, f.id,
       (SELECT id FROM settings_period WHERE group_id = f.id AND from_us = 0 AND until_us IS NULL)
FROM wording w
JOIN settings_group f ON (f.server_id, f.profile_id, f.major_min, f.major_max)
               = (:server, w.profile_id, w.narrowed_min, w.narrowed_max);

DROP TABLE wording;
DROP TABLE profile;
