-- A vacuum fills its memory for dead rows, and so reads every index more than once. Runs from
-- before the setting was last changed count only if they had more.
-- @needs scope_candidates scope_settings scope_load scope_triggers
-- @threshold full_share 0.95          of the most memory that the version can use
-- @threshold capped_threshold 50000000   dead rows, well within what 1 GB holds

-- @candidates
index_scans > 1

-- @figures
WITH memory AS (
    SELECT m.server_id, o.column1 AS automatic, m.name, m.value AS kb,
           m.assumed OR (o.column1 AND a.assumed) AS assumed, coalesce(max(m.since_us, iif(o.column1, a.since_us, NULL)),
           m.since_us, iif(o.column1, a.since_us, NULL)) AS since_us
    FROM (VALUES (0), (1)) o, scope_settings a JOIN scope_settings m USING (server_id)
    WHERE a.name = 'autovacuum_work_mem'
      AND m.name = iif(o.column1 AND a.value > 0, a.name, 'maintenance_work_mem')),
run AS (
    SELECT s.*, coalesce(logged_us - 1000 * duration_ms < since_us, 0) AS earlier,
           iif(logged_us < since_us,
               (SELECT iif(origin = 'assumed', NULL, value) FROM period_setting
                WHERE period_id = (SELECT period_id FROM report_decoded WHERE id = s.id) AND value > 0
                  AND name IN (iif(automatic, 'autovacuum_work_mem', NULL), 'maintenance_work_mem')
                ORDER BY name LIMIT 1), NULL) AS earlier_kb
    FROM own_candidates s JOIN memory USING (server_id, automatic)),
worst AS (
    SELECT m.*, count(*) AS runs, count(DISTINCT relation_id) AS tables, max(index_scans) AS scans,
           s.id, relation_id, dead_work, dead_items, iif(earlier, earlier_kb, kb) AS had_kb
    FROM run s JOIN memory m USING (server_id, automatic)
    WHERE NOT earlier OR earlier_kb >= kb
    GROUP BY m.server_id, m.automatic),
-- The dead items and the passes tell the memory well enough. Before 14 the items are not logged, and
-- from 17 their size is unknown.
known AS (
    SELECT w.*, oldest_major, major, iif(r.memory_limit_mb IS NULL, w.name, NULL) AS setting,
           assumed AND r.memory_limit_mb IS NULL AS guessed, dead_items_kb(dead_work, major) AS needed_kb,
           CASE WHEN r.memory_limit_mb NOT NULL THEN 1024 * r.memory_limit_mb
                WHEN NOT assumed OR had_kb > kb THEN had_kb
                WHEN ceil(dead_items_kb(dead_work, major) / kb) = scans THEN kb
                WHEN w.dead_items NOT NULL THEN dead_items_kb(dead_work, major) / scans
           END AS used_kb
    FROM worst w JOIN scope_load USING (server_id) JOIN report r ON r.id = w.id),
sized AS (
    SELECT *, iif(used_kb IS NULL, NULL, one_pass_memory_kb(used_kb, dead_work, scans, major)) AS new_kb,
           max(coalesce(used_kb, 0), needed_kb / (scans - 1)) >= :full_share * useful_memory_kb(major) IS 1 AS capped
    FROM known)
SELECT 'warning' AS severity, server_id, relation_id, (SELECT name FROM relation WHERE id = relation_id) AS relation,
       scans AS weight, automatic, scans AS index_scans, dead_work AS dead_tuples, setting,
       1024 * used_kb AS memory_bytes, guessed AS memory_inferred, nullif(runs, 1) AS runs, tables,
       iif(capped, NULL, 1024 * new_kb) AS new_memory_bytes,
       new_kb >= useful_memory_kb(oldest_major) AND dead_items_kb(1, oldest_major) NOT NULL AS may_reach_cap,
       iif(capped, :capped_threshold, NULL) AS new_threshold, useful_memory_kb(major) AS most_useful_kb
FROM sized
WHERE NOT (capped AND (SELECT scale_factor = 0 AND threshold <= :capped_threshold FROM scope_triggers t
                       WHERE (t.server_id, t.relation_id) = (sized.server_id, sized.relation_id)));

-- @headline
-- vacuum runs out of memory and reads the indexes again

-- @evidence
-- One vacuum needed {index_scans} passes over the indexes[ for {dead_tuples dead row}][{!memory_inferred}, with
-- [{setting}|its memory limit] at {memory_bytes}|, so it had at least {memory_bytes} of memory, but less than they need|; its memory is not known].
-- [In all, {runs vacuum} on {tables table} needed more than one.]

-- @action
-- [{?new_threshold}Vacuum the table sooner: before PostgreSQL 17, vacuum uses no more than 1 GB.
-- |Give vacuum [{new_memory_bytes}|{index_scans} times the memory that it has][{?automatic}; each worker may take that
-- much| in the session that runs it].
-- [{?may_reach_cap}Before PostgreSQL 17 it uses no more than 1 GB; past that, vacuum sooner.]]

-- @statements
SELECT CASE WHEN :new_threshold
            THEN set_options(:relation, 'autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = '
                                        || :new_threshold)
            WHEN :new_memory_bytes IS NULL
            THEN format(remedy_text(iif(:automatic, 'multiply-autovacuum-memory', 'multiply-session-memory')),
                        :index_scans, :most_useful_kb)
            WHEN :automatic
            THEN raise_setting('autovacuum_work_mem', :new_memory_bytes / 1024, :memory_inferred)
                 || 'SELECT pg_reload_conf();'
            WHEN :memory_inferred THEN format(remedy_text('raise-session-memory'), :new_memory_bytes / 1024)
            ELSE format('SET maintenance_work_mem = %Q;', setting_text('maintenance_work_mem', :new_memory_bytes / 1024))
       END;
