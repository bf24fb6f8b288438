-- A table or an index that is mostly empty. A log does not give a row's width, so the rows are taken
-- to need no more pages than at the table's fullest in the log, and one page each at worst. A table
-- that fills and empties again and again is using its space.
-- @needs scope_latest scope_load
-- @threshold empty_share 0.8
-- @threshold empty_index_share 0.5   of its pages deleted; half-empty ones are not logged
-- @threshold least_mb 8              wasted
-- @threshold warning_mb 32
-- @threshold refills 3               vacuums that each removed half of what the pages can hold

CREATE TEMP TABLE bloat AS
SELECT l.server_id, l.relation_id, NULL AS index_name, r.logged_us, g.block_mb, r.pages_remain AS pages,
       r.pages_remain - ceil(r.tuples_remain / max(coalesce(peak_tuples_per_page, 1), 1)) AS empty_pages,
       r.tuples_remain, g.major, r.pages_remain * max(coalesce(peak_tuples_per_page, 1), 1) AS capacity
FROM scope_latest l CROSS JOIN report_decoded r ON r.id = l.vacuum_id CROSS JOIN settings_period g ON g.id = r.period_id
WHERE NOT just_rewritten AND empty_pages >= :empty_share * pages AND empty_pages * block_mb >= :least_mb
UNION ALL
SELECT l.server_id, l.relation_id, i.index_name, r.logged_us, g.block_mb, i.pages_total, i.pages_deleted, NULL, g.major,
       r.pages_remain * max(coalesce(peak_tuples_per_page, 1), 1)
FROM scope_latest l CROSS JOIN report_decoded r ON r.id = l.indexed_id CROSS JOIN settings_period g ON g.id = r.period_id
CROSS JOIN index_reports i ON i.report_id = r.id
WHERE NOT just_rewritten AND r.index_pages * block_mb >= :least_mb
  AND i.pages_deleted >= :empty_index_share * i.pages_total AND i.pages_deleted * block_mb >= :least_mb;

CREATE TEMP TABLE bloat_capacity AS
SELECT server_id, relation_id, max(capacity) AS capacity FROM bloat GROUP BY 1, 2;

DELETE FROM bloat
WHERE (server_id, relation_id) IN (
    SELECT server_id, relation_id
    FROM (SELECT 1 FROM bloat LIMIT 1) CROSS JOIN scope_reports CROSS JOIN bloat_capacity USING (server_id, relation_id)
    WHERE +relation_id IN (SELECT relation_id FROM bloat) AND dead_removed >= capacity / 2 AND capacity > 0
    GROUP BY server_id, relation_id HAVING count(*) >= :refills);

-- @figures
SELECT iif(empty_pages * block_mb >= :warning_mb AND empty_pages >= :empty_share * pages, 'warning', 'info') AS severity,
       server_id, relation_id, (SELECT name FROM relation WHERE id = relation_id) AS relation, empty_pages AS weight,
       iif(index_name IS NULL, 'table', 'index') AS object, index_name, 1048576 * block_mb * pages AS size_bytes,
       1048576 * block_mb * empty_pages AS empty_bytes, 100.0 * empty_pages / pages AS empty_pct,
       tuples_remain AS remaining_tuples, utc(logged_us) AS seen_at,
       has_feature('reindex concurrently', (SELECT oldest_major FROM scope_load WHERE server_id = bloat.server_id))
           AS can_reindex
FROM bloat;

-- @headline
-- [{?object table}a table|an index] is mostly empty

-- @evidence
-- [Index {index_name} takes {size_bytes}, and {empty_bytes} of that ({empty_pct}) is deleted pages
-- |It takes {size_bytes} for about {remaining_tuples row}, so an estimated {empty_bytes} ({empty_pct}) is empty][, as
-- of {seen_at} UTC].

-- @action
-- Vacuum makes this space reusable, but [{?object table}gives back only what is at the table's end. If it will not fill
-- again, rewrite it: with pg_repack, or with VACUUM FULL at a time when it can be locked.
-- |never gives it back, and reads all of it each time. Rebuild the index.]
-- A log shows the new size only at the table's next vacuum, so this finding stays until then.

-- @statements
SELECT CASE WHEN :object = 'table' THEN commented(on_table('VACUUM (FULL)', :relation))
            WHEN :can_reindex AND :relation NOT GLOB '*pg_catalog.*' AND :relation NOT GLOB '*pg_toast.*'
            THEN on_table('REINDEX TABLE CONCURRENTLY', :relation)
            ELSE commented(on_table('REINDEX TABLE', :relation))
       END;
