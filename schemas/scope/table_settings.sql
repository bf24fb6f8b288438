-- The value of each table option that autovacuum uses at present, for each table that has reports,
-- sampled runs or options. `level` is where it is set: table, role, database or server. A cost limit or delay of
-- -1 is resolved. autovacuum_enabled falls back on the server's `autovacuum`, and is 0 if either is.
-- Also makes scope_inherited_options, with what a table without options gets in each database.
-- Look rows up by (server_id, relation_id, name).
-- @needs scope_settings scope_overrides scope_sampled_runs scope_tables

-- What a worker has in each database with settings of its own, and under '' in the others. The
-- server takes the role's in that database first, then the role's, then the database's
-- (process_settings in postinit.c).
CREATE TEMP TABLE scope_worker_settings AS
WITH place AS (
    SELECT server_id, '' AS database_name FROM scope_servers
    UNION SELECT server_id, database_name FROM scope_overrides WHERE database_name NOT NULL),
layer AS (
    SELECT p.server_id, p.database_name, s.name, s.value, s.assumed, 'server' AS level, s.since_us, 0 AS rank
    FROM place p JOIN scope_settings s USING (server_id)
    UNION ALL
    SELECT p.server_id, p.database_name, o.name, o.value, 0, iif(o.role_name IS NULL, 'database', 'role'),
           o.since_us, (o.database_name NOT NULL) + 2 * (o.role_name NOT NULL)
    FROM place p JOIN scope_overrides o
        ON o.server_id = p.server_id AND o.relation_id IS NULL
       AND coalesce(o.database_name, p.database_name) = p.database_name),
-- A stronger value that was reset has changed the setting too.
dated AS (
    SELECT *, max(since_us) OVER (PARTITION BY server_id, database_name, name ORDER BY rank DESC) AS changed_us
    FROM layer)
SELECT server_id, database_name, name, value, assumed, level, changed_us AS since_us, max(rank) AS rank
FROM dated WHERE value NOT NULL GROUP BY server_id, database_name, name;
CREATE UNIQUE INDEX temp.scope_worker_settings_by_name ON scope_worker_settings (server_id, database_name, name);

-- The same under the options' names. An option under `least` counts as not set.
CREATE TEMP TABLE scope_inherited_options AS
WITH option (name, setting, fallback, least) AS (
    VALUES ('autovacuum_vacuum_cost_limit', NULL, 'vacuum_cost_limit', 1),
           ('autovacuum_vacuum_cost_delay', NULL, 'vacuum_cost_delay', 0),
           ('autovacuum_vacuum_scale_factor', NULL, NULL, 0),
           ('autovacuum_vacuum_threshold', NULL, NULL, 0),
           ('autovacuum_vacuum_insert_scale_factor', NULL, NULL, 0),
           ('autovacuum_vacuum_insert_threshold', NULL, NULL, -1),
           ('autovacuum_analyze_scale_factor', NULL, NULL, 0),
           ('autovacuum_analyze_threshold', NULL, NULL, 0),
           ('autovacuum_vacuum_max_threshold', NULL, NULL, -1),
           ('autovacuum_freeze_max_age', NULL, NULL, 0),
           ('autovacuum_multixact_freeze_max_age', NULL, NULL, 0),
           ('autovacuum_freeze_min_age', 'vacuum_freeze_min_age', NULL, 0),
           ('autovacuum_enabled', 'autovacuum', NULL, 0))
SELECT s.server_id, s.database_name, o.name, coalesce(f.value, s.value) AS value,
       s.assumed OR f.assumed IS 1 AS assumed, coalesce(f.level, s.level) AS level,
       coalesce(max(s.since_us, f.since_us), s.since_us, f.since_us) AS since_us,
       iif(o.name = 'autovacuum_enabled' AND NOT s.value, 2, o.least) AS least
FROM option o
JOIN scope_worker_settings s ON s.name = coalesce(o.setting, o.name)
LEFT JOIN scope_worker_settings f
    ON (f.server_id, f.database_name, f.name) = (s.server_id, s.database_name, o.fallback) AND s.value < o.least;
CREATE UNIQUE INDEX temp.scope_inherited_options_by_name ON scope_inherited_options (server_id, database_name, name);

CREATE TEMP TABLE scope_known_tables (
    server_id INTEGER, relation_id INTEGER, database_name TEXT, PRIMARY KEY (server_id, relation_id)
) WITHOUT ROWID;
INSERT OR IGNORE INTO scope_known_tables
SELECT server_id, relation_id, '' FROM scope_tables
UNION ALL
SELECT server_id, relation_id, '' FROM scope_sampled_runs WHERE relation_id NOT NULL
UNION ALL
SELECT server_id, relation_id, '' FROM scope_overrides, scope_filter
WHERE relation_id NOT NULL AND value NOT NULL AND (table_filter IS NULL OR relation_id IN scope_relations);

UPDATE scope_known_tables SET database_name = d.database_name
FROM (SELECT DISTINCT server_id, database_name FROM scope_overrides WHERE database_name NOT NULL) d
JOIN relation r ON r.name > d.database_name || '.' AND r.name < d.database_name || '/' AND r.name GLOB '*.*.*'
WHERE (scope_known_tables.server_id, relation_id) = (d.server_id, r.id);

CREATE TEMP VIEW scope_table_settings AS
SELECT t.server_id, t.relation_id, i.name, iif(o.value >= i.least, o.value, i.value) AS value,
       iif(o.value >= i.least, 0, i.assumed) AS assumed, iif(o.value >= i.least, 'table', i.level) AS level,
       iif(o.value >= i.least, o.since_us, coalesce(max(o.since_us, i.since_us), o.since_us, i.since_us)) AS since_us
FROM scope_known_tables t
CROSS JOIN scope_inherited_options i ON (i.server_id, i.database_name) = (t.server_id, t.database_name)
LEFT JOIN scope_overrides o ON (o.server_id, o.relation_id, o.name) = (t.server_id, t.relation_id, i.name);
