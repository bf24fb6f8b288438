-- Settles every setting in each of :server's settings periods: from the log, else as given, else assumed.

-- What was given along with the family's own sources wins over the latest given for the server.
CREATE TEMP TABLE given AS
WITH offered AS (
    SELECT f.id AS group_id, s.*, s.source_id IS f.profile_id AS own,
           s.id + iif(s.source_id IS f.profile_id, 1 << 60, 0) AS precedence
    FROM settings_group f JOIN given_setting s ON s.server_id = f.server_id AND s.relation_id IS NULL
    WHERE f.server_id = :server),
-- Only one configuration counts: a line that it lacks must not come from another.
configuration AS (
    SELECT group_id, source_id, max(precedence) FROM offered WHERE name = 'config_file'
    GROUP BY group_id)
SELECT group_id, name, value, origin, place, own, max(precedence)
FROM offered o LEFT JOIN configuration c USING (group_id)
WHERE name <> 'config_file' AND (origin <> 'conf' OR c.group_id IS NULL OR c.source_id IS o.source_id)
GROUP BY group_id, name;

-- For each setting that was given or logged: its last line up to the settings_period, and its last of all.
-- Sources with a value of their own heed only their own lines, and a bench run knows best. A
-- version line does not speak for reports that are worded like another version's.
CREATE TEMP TABLE candidate AS
WITH heeded AS NOT MATERIALIZED (
    SELECT f.id AS group_id, c.rowid AS line, c.*
    FROM settings_group f CROSS JOIN change c
    WHERE NOT EXISTS (SELECT * FROM given v
                      WHERE v.group_id = f.id AND v.name = c.name
                        AND (v.origin = 'bench' OR (v.own AND c.profile_id <> f.profile_id)
                             OR c.logged_us IS NULL))
      AND iif(c.kind = 'version',
              CAST(c.value / 10000 AS INTEGER) BETWEEN f.major_min AND f.major_max,
              c.logged_us NOT NULL))
SELECT g.id AS period_id, g.from_us, n.name, v.value, v.origin, v.place,
       (SELECT line FROM heeded
        WHERE group_id = g.group_id AND name = n.name AND coalesce(logged_us, 0) <= g.from_us
        ORDER BY logged_us DESC, line DESC LIMIT 1) AS line,
       (SELECT line FROM heeded WHERE group_id = g.group_id AND name = n.name
        ORDER BY logged_us DESC, line DESC LIMIT 1) AS last_line
FROM settings_period g
CROSS JOIN (SELECT name FROM given UNION SELECT name FROM change WHERE kind <> 'start') AS n
LEFT JOIN given v ON v.group_id = g.group_id AND v.name = n.name
WHERE g.server_id = :server;

-- A file or a live server tells the present. If a reload led to that value, the one before the
-- first reload is unknown; if the last reload led to another, a later restart brought this one.
INSERT INTO period_setting
SELECT period_id, name, value, setting_text(name, value), origin, place, since_us
FROM (SELECT c.period_id, c.name, c.value, c.origin, c.place, NULL AS since_us
      FROM candidate c LEFT JOIN change l ON l.rowid = c.last_line
      WHERE c.value NOT NULL
        AND CASE WHEN c.origin NOT IN ('conf', 'db') THEN c.line IS NULL
                 WHEN c.line IS NULL THEN l.value IS NOT c.value OR l.kind = 'version'
                 ELSE l.kind = 'setting' AND l.value IS NOT c.value
                      AND (SELECT max(logged_us) FROM change WHERE kind = 'start')
                          BETWEEN l.logged_us + 1 AND c.from_us
            END);

INSERT OR IGNORE INTO period_setting
SELECT c.period_id, c.name, l.value, setting_text(c.name, l.value), 'log', NULL,
       iif(l.kind = 'setting', l.logged_us, NULL)
FROM candidate c JOIN change l ON l.rowid = c.line
WHERE l.value NOT NULL;

INSERT OR IGNORE INTO period_setting
SELECT g.id, 'server_version', f.major_max * 10000 + 9999, f.major_max, 'assumed',
       'worded like ' || f.major_min || iif(f.major_min < f.major_max, ' to ' || f.major_max, ''), NULL
FROM settings_period g JOIN settings_group f ON f.id = g.group_id
WHERE g.server_id = :server;

UPDATE settings_period
SET (major, minor, version_assumed) = (
    SELECT CAST(value AS INTEGER) / 10000, nullif(CAST(value AS INTEGER) % 10000, 9999),
           origin = 'assumed'
    FROM period_setting WHERE period_id = settings_period.id AND name = 'server_version')
WHERE server_id = :server;

-- After a line that says "reset to default", the default is known and not assumed.
INSERT OR IGNORE INTO period_setting
SELECT g.id, d.name, d.value, setting_text(d.name, d.value), iif(l.rowid IS NULL, 'assumed', 'log'),
       iif(l.rowid IS NULL, NULL, 'reset to default'), l.logged_us
FROM settings_period g
JOIN setting_defaults d ON g.major BETWEEN d.major_min AND d.major_max
LEFT JOIN candidate c ON c.period_id = g.id AND c.name = d.name
LEFT JOIN change l ON l.rowid = c.line
WHERE g.server_id = :server;

DROP TABLE candidate;
DROP TABLE given;
