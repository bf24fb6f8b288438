-- A vacuum fills its memory for dead rows, and so reads every index more than once. Runs from
-- before the setting was last changed do not count.
-- @needs scope_candidates scope_settings scope_load
-- @threshold full_share 0.95          of the most memory that the version can use
-- @threshold capped_threshold 50000000   dead rows, well within what 1 GB holds

-- @candidates
index_scans > 1

-- @figures
WITH memory AS (
    SELECT m.server_id, o.column1 AS automatic, m.name, m.value AS kb, m.assumed, m.since_us
    FROM (VALUES (0), (1)) o, scope_settings a JOIN scope_settings m USING (server_id)
    WHERE a.name = 'autovacuum_work_mem'
      AND m.name = iif(o.column1 AND a.value > 0, a.name, 'maintenance_work_mem')),
worst AS (
    SELECT m.*, count(*) AS runs, count(DISTINCT relation_id) AS tables, max(index_scans) AS scans,
           s.id, relation_id, tuples_removed
    FROM own_candidates s JOIN memory m USING (server_id, automatic)
    WHERE NOT coalesce(logged_us - 1000 * duration_ms < since_us, 0)
    GROUP BY m.server_id, m.automatic),
known AS (
    SELECT w.*, oldest_major, major, iif(r.memory_limit_mb IS NULL, w.name, NULL) AS setting,
           coalesce(1024 * r.memory_limit_mb, kb) AS used_kb, assumed AND r.memory_limit_mb IS NULL AS guessed,
           dead_items_kb(coalesce(w.tuples_removed, 0), major) AS needed_kb
    FROM worst w JOIN scope_load USING (server_id) JOIN report r ON r.id = w.id),
sized AS (
    SELECT *, one_pass_memory_kb(used_kb, tuples_removed, scans, major) AS new_kb,
           max(used_kb, needed_kb / (scans - 1)) >= :full_share * useful_memory_kb(major) AS capped
    FROM known)
SELECT 'warning' AS severity, server_id, relation_id, (SELECT name FROM relation WHERE id = relation_id) AS relation,
       scans AS weight, automatic, scans AS index_scans, tuples_removed AS dead_tuples, setting,
       1024 * used_kb AS memory_bytes, guessed AS memory_assumed,
       iif(needed_kb > 0 AND needed_kb / (scans - 1) < used_kb / 2, 1024 * needed_kb / scans, NULL)
           AS implied_memory_bytes,
       nullif(runs, 1) AS runs, tables, iif(capped, NULL, 1024 * new_kb) AS new_memory_bytes,
       new_kb >= useful_memory_kb(oldest_major) AND dead_items_kb(1, oldest_major) NOT NULL AS may_reach_cap,
       iif(capped, :capped_threshold, NULL) AS new_threshold
FROM sized;

-- @headline
-- vacuum runs out of memory and reads the indexes again

-- @evidence
-- One vacuum needed {index_scans} passes over the indexes[ to remove {dead_tuples row}], with
-- [{setting}|its memory limit] at {memory_bytes}[{?memory_assumed} (assumed[, though the passes suggest about
-- {implied_memory_bytes}])].
-- [In all, {runs vacuum} on {tables table} needed more than one.]

-- @action
-- [Give vacuum {new_memory_bytes}[{?automatic}; each worker may take that much| in the session that runs it].
-- [{?may_reach_cap}Before PostgreSQL 17 it uses no more than 1 GB; past that, vacuum sooner.]
-- |Vacuum the table sooner: before PostgreSQL 17, vacuum uses no more than 1 GB.]

-- @statements
SELECT CASE WHEN :new_threshold
            THEN set_options(:relation, 'autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = '
                                        || :new_threshold)
            WHEN :automatic
            THEN alter_system('autovacuum_work_mem', :new_memory_bytes / 1024) || 'SELECT pg_reload_conf();'
            ELSE format('SET maintenance_work_mem = %Q;', setting_text('maintenance_work_mem', :new_memory_bytes / 1024))
       END;
