-- The start of a scope. store/scope.c adds three views, with the filters applied:
--   scope_reports  the columns of report_times; every query of it is a scan
--   scope_period   the same on all tables, whatever --table says
--   scope_events   the columns of event, and relation

-- Lets a large GROUP BY sort on a second core.
PRAGMA threads = 2;

-- What script/scope_tables.c has made.
CREATE TEMP TABLE scope_made (name TEXT PRIMARY KEY);

-- One row. run_id is the bench run or import in view; it is NULL for logs.
CREATE TEMP TABLE scope_filter AS
SELECT :server AS server_filter, :table AS table_filter, :until_us AS until_us,
       -- If nothing is that recent, the findings of all time say more than none.
       coalesce(:since_us,
                (SELECT day_us FROM (SELECT coalesce(:until_us, :now_us) - 86400000000 AS day_us), server s
                 WHERE :present AND trial_id IS NULL AND (:server IS NULL OR name = :server OR fits_pattern(server_pattern, name))
                   AND (EXISTS (SELECT * FROM report WHERE server_id = s.id AND logged_us >= day_us)
                        OR EXISTS (SELECT * FROM server_sample WHERE server_id = s.id AND sampled_us >= day_us))))
           AS since_us,
       :present AS present, :max_age_s AS max_age_s, min(coalesce(:until_us, :now_us), :now_us) AS now_us, server_pattern,
       coalesce(:run, iif(choosing AND run_is_last, last_run, NULL)) AS run_id,
       (choosing AND NOT run_is_last) OR :present AS logs_only,
       CASE WHEN NOT choosing OR last_run IS NULL THEN NULL
            WHEN NOT run_is_last
            THEN 'Showing the ingested logs; --run ' || last_run || ' shows the last bench run.'
            WHEN logs_us NOT NULL OR (SELECT count(*) FROM run) > 1
            THEN 'Showing bench run ' || last_run || ', stored last; --run or --server picks another.'
       END AS narrowing
FROM (SELECT *, :server IS NULL AND :run IS NULL AND NOT :everything AND NOT :present AS choosing,
             iif(:server IN (SELECT name FROM server), '', :server) AS server_pattern,
             last_run NOT NULL AND (logs_us IS NULL OR logs_us < run_us) AS run_is_last
      FROM (SELECT max(id) AS last_run, started_us AS run_us FROM run
            WHERE kind = 'bench' AND id IN (SELECT run_id FROM trial)),
           (SELECT max(us) AS logs_us
            FROM (SELECT ingested_us AS us FROM source WHERE server_id IN (SELECT id FROM server WHERE trial_id IS NULL)
                  UNION ALL SELECT stored_us FROM server_sample WHERE id = (SELECT max(id) FROM server_sample))));

-- A bench trial is a server, and has the columns from trial_id on.
CREATE TEMP TABLE scope_servers AS
SELECT s.id AS server_id, s.name AS server, t.id AS trial_id, t.run_id, t.workload, t.variant,
       t.params, t.rep
FROM server s LEFT JOIN trial t ON t.id = s.trial_id, scope_filter f
WHERE (:server IS NULL OR s.name = :server OR fits_pattern(f.server_pattern, s.name)) AND (f.run_id IS NULL OR t.run_id = f.run_id)
  AND NOT (f.logs_only AND t.id NOT NULL);

CREATE TEMP VIEW scope_server_samples AS
SELECT * FROM server_sample
WHERE server_id IN (SELECT server_id FROM scope_servers)
  AND sampled_us >= (SELECT coalesce(since_us, 0) FROM scope_filter)
  AND sampled_us < (SELECT coalesce(until_us, 1 << 62) FROM scope_filter);

-- The trials of the run in view, which may be an import, or of the server that was named.
CREATE TEMP VIEW scope_trials AS
SELECT t.* FROM trial t, scope_filter f
WHERE (f.run_id IS NULL OR t.run_id = f.run_id) AND NOT f.logs_only
  AND (f.server_filter IS NULL OR t.id IN (SELECT trial_id FROM scope_servers));

-- If it has rows, only these tables' samples and options are loaded.
CREATE TEMP TABLE scope_shortlist (relation_id INTEGER PRIMARY KEY);
INSERT OR IGNORE INTO scope_shortlist SELECT value FROM json_each(:shortlist);

-- The tables that --table names: by full name or last parts, else as a pattern.
CREATE TEMP TABLE scope_relations (relation_id INTEGER PRIMARY KEY);
INSERT INTO scope_relations
SELECT id FROM relation WHERE :table NOT NULL AND name_fits(:table, name, database_name, schema_name, table_name);
INSERT INTO scope_relations
SELECT id FROM relation WHERE :table NOT NULL AND NOT EXISTS (SELECT * FROM scope_relations)
  AND name_fits_pattern(:table, name, database_name, schema_name, table_name);

-- Only samples tell whose partition or TOAST table a relation is.
INSERT OR IGNORE INTO scope_relations
WITH RECURSIVE part AS MATERIALIZED (
    SELECT r.id, (SELECT owner_relation_id FROM main.relation_sample s WHERE (s.server_id, s.relation_id) = (v.server_id, r.id)
                  ORDER BY sample_id DESC LIMIT 1) AS owner_id
    FROM scope_servers v CROSS JOIN relation r WHERE :with_parts AND :table NOT NULL),
whole (id) AS (SELECT relation_id FROM scope_relations UNION SELECT part.id FROM whole JOIN part ON owner_id = whole.id)
SELECT id FROM whole;

-- A message about a skipped table gives its bare name, and one about a crashed worker leaves out the
-- database. Such a name counts if it fits no other table.
INSERT OR IGNORE INTO scope_relations
SELECT bare.id
FROM relation bare CROSS JOIN relation whole
WHERE :table NOT NULL AND bare.id IN (SELECT relation_id FROM event WHERE kind IN ('skipped', 'failed'))
  AND whole.id <> bare.id AND name_fits(bare.name, whole.name, whole.database_name, whole.schema_name, whole.table_name)
GROUP BY bare.id
HAVING min(whole.id IN (SELECT relation_id FROM scope_relations));
