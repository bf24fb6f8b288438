-- Autovacuum is switched off, for the server or for a table. It then runs only against wraparound.
-- @needs scope_sampled_tables scope_settings scope_table_settings scope_totals

-- @figures
-- A restart can switch it on without a word in the log. Ordinary runs since the last start show that.
WITH switched_off AS MATERIALIZED (
    SELECT server_id, name, origin, since_us,
           (SELECT iif(kind = 'start', logged_us, NULL) FROM event e
            WHERE e.server_id = s.server_id AND (kind = 'start' OR (kind = 'setting' AND e.name = s.name))
              AND logged_us < (SELECT coalesce(until_us, 1 << 62) FROM scope_filter)
            ORDER BY logged_us DESC, id DESC LIMIT 1) AS restarted_us
    FROM scope_settings s JOIN scope_servers USING (server_id)
    WHERE name IN ('autovacuum', 'track_counts') AND value = 0 AND trial_id IS NULL)
SELECT 'warning' AS severity, server_id, 1 AS weight, 'behind' AS tag, 'server' AS level, origin AS source,
       utc(since_us) AS off_since, name AS setting
FROM switched_off o
WHERE origin <> 'log' OR restarted_us IS NULL
   OR (SELECT value = 0 AND NOT is_reset FROM given_setting g
       WHERE g.server_id = o.server_id AND g.name = o.name ORDER BY rowid DESC LIMIT 1)
   OR NOT EXISTS (SELECT * FROM scope_period r
                  WHERE r.server_id = o.server_id AND r.logged_us > restarted_us AND r.automatic
                    AND (r.is_analyze OR NOT (r.wraparound OR r.aggressive)));

-- @headline
-- [{?setting track_counts}autovacuum cannot work with track_counts off|autovacuum is switched off]

-- @evidence
-- The setting {setting} is off[, since {off_since} UTC].
-- [{?setting track_counts}Autovacuum picks its tables by those counts, and does not run without them.]
-- No table is vacuumed or analyzed unless someone does it by hand, or it comes near wraparound.

-- @action
-- [{?setting track_counts}Switch track_counts on. The changes made meanwhile were not counted, so run ANALYZE in each
-- database, which estimates the dead rows anew.|Switch it on. The workers will then have a backlog to work through.]

-- @statements
SELECT alter_system(:setting, 1) || 'SELECT pg_reload_conf();';

-- @figures
WITH disabled AS MATERIALIZED (
    SELECT s.server_id, s.relation_id, s.since_us, r.name AS relation, r.database_name,
           r.schema_name IS 'pg_toast' AS is_toast
    FROM scope_table_settings s JOIN scope_servers v USING (server_id) JOIN relation r ON r.id = s.relation_id
    WHERE s.name = 'autovacuum_enabled' AND s.level = 'table' AND s.value = 0 AND v.trial_id IS NULL),
manual AS MATERIALIZED (
    SELECT server_id, relation_id, sum(reports) AS vacuums FROM scope_totals
    WHERE budget_kind = 'manual' AND NOT is_analyze GROUP BY 1, 2)
SELECT iif(coalesce(vacuums, t.vacuum_count) > 0 AND t.due IS NOT 1, 'info', 'warning') AS severity, server_id, relation_id,
       d.relation, coalesce(t.n_dead_tup, 0) AS weight, 'table' AS level, utc(since_us) AS off_since,
       coalesce(vacuums, t.vacuum_count, 0) AS manual_vacuums, t.n_dead_tup AS dead_tuples,
       round(t.dead_threshold) AS dead_threshold, utc(t.last_vacuum_us) AS last_vacuum_at
FROM disabled d LEFT JOIN manual USING (server_id, relation_id) LEFT JOIN scope_sampled_tables t USING (server_id, relation_id)
-- A TOAST table inherits the option, and the log does not say from which table.
WHERE NOT is_toast OR (server_id, d.database_name) NOT IN (SELECT server_id, database_name FROM disabled WHERE NOT is_toast);

-- @headline
-- autovacuum is switched off for a table

-- @evidence
-- Its option autovacuum_enabled is off[, as seen since {off_since} UTC].
-- [It has {dead_tuples dead row} against a trigger of {dead_threshold}, and [was last vacuumed at {last_vacuum_at} UTC
-- |no vacuum of it is on record].|{?manual_vacuums}The log shows {manual_vacuums manual vacuum} of it.|The log shows no manual vacuum of it.]

-- @action
-- Switch it on, unless a job of yours vacuums and analyzes this table.

-- @statements
SELECT set_options(:relation, 'autovacuum_enabled = on');
