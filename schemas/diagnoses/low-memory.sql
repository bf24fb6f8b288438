-- A vacuum fills its memory for dead rows, and so reads every index more than once. Before 17 a
-- dead row takes 6 bytes, and no more than 1 GB is used. Runs from before the setting was last
-- changed do not count.
WITH memory AS (
    SELECT m.server_id, o.column1 AS automatic, m.name, m.value AS kb, m.assumed, m.since_us
    FROM (VALUES (0), (1)) o, scope_settings a JOIN scope_settings m USING (server_id)
    WHERE a.name = 'autovacuum_work_mem'
      AND m.name = iif(o.column1 AND a.value > 0, a.name, 'maintenance_work_mem')),
worst AS (
    SELECT m.*, count(*) AS runs, count(DISTINCT relation_id) AS tables, max(index_scans) AS scans,
           s.id, relation_id, tuples_removed
    FROM scope_candidates s JOIN memory m USING (server_id, automatic)
    WHERE index_scans > 1 AND NOT coalesce(logged_us - 1000 * duration_ms < since_us, 0)
    GROUP BY m.server_id, m.automatic),
known AS (
    SELECT w.*, oldest_major, major, iif(r.memory_limit_mb IS NULL, w.name, 'its memory limit') AS limited_by,
           coalesce(1024 * r.memory_limit_mb, kb) AS used_kb,
           assumed AND r.memory_limit_mb IS NULL AS guessed, coalesce(w.tuples_removed, 0) * 6 / 1024.0 AS array_kb
    FROM worst w JOIN scope_load USING (server_id) JOIN report r ON r.id = w.id),
sized AS (
    SELECT *, major < 17 AND max(used_kb, array_kb / (scans - 1)) >= 1000000 AS capped,
           min(pow(2, ceil(log2(max(2 * used_kb, iif(major < 17, array_kb, used_kb * scans))))),
               iif(major < 17, 1048576, 16777216)) AS new_kb
    FROM known)
SELECT 'warning' AS severity, server_id, relation_id, scans AS weight,
       'vacuum runs out of memory and reads the indexes again' AS headline,
       format('One vacuum needed %d passes over the indexes%s, with %s at %s%s.', scans,
              ' to remove ' || counted(tuples_removed, 'row'), limited_by, readable(1024 * used_kb, 'bytes'),
              CASE WHEN NOT guessed THEN ''
                   WHEN major < 17 AND array_kb > 0 AND array_kb / (scans - 1) < used_kb / 2
                   THEN format(' (assumed, though the passes suggest about %s)',
                               readable(1024 * array_kb / scans, 'bytes'))
                   ELSE ' (assumed)'
              END)
       || iif(runs > 1, format(' In all, %s on %s needed more than one.', counted(runs, 'vacuum'),
                               counted(tables, 'table')), '') AS evidence,
       CASE WHEN capped THEN 'Vacuum the table sooner: before PostgreSQL 17, vacuum uses no more than 1 GB.'
            ELSE format('Give vacuum %s%s.', readable(1024 * new_kb, 'bytes'),
                        iif(automatic, '; each worker may take that much', ' in the session that runs it'))
                 || iif(oldest_major < 17 AND new_kb >= 1048576,
                        ' Before PostgreSQL 17 it uses no more than 1 GB; past that, vacuum sooner.', '')
       END AS action,
       CASE WHEN capped
            THEN set_options((SELECT name FROM relation WHERE id = relation_id),
                             'autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 50000000')
            WHEN automatic THEN alter_system('autovacuum_work_mem', new_kb) || 'SELECT pg_reload_conf();'
            ELSE format('SET maintenance_work_mem = %Q;', setting_text('maintenance_work_mem', new_kb))
       END AS statements
FROM sized;
