-- A table or an index that is mostly empty. A log does not give a row's width, so the rows are taken
-- to need no more pages than at the table's fullest in the log, and one page each at worst. A table
-- that fills and empties again and again is using its space.
-- @needs scope_latest scope_load scope_sampled_tables scope_settings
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

-- A later sample shows that it has been rewritten.
DELETE FROM bloat
WHERE (SELECT sampled_us > logged_us AND iif(index_name IS NULL, relpages, index_pages) < pages / 2 FROM scope_sampled_tables t
       WHERE (t.server_id, t.relation_id) = (bloat.server_id, bloat.relation_id));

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
           AS can_reindex, 'log' AS seen_in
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
-- [{!seen_in samples}A log shows the new size only at the table's next vacuum, so this finding stays until then.]

-- @statements
SELECT CASE WHEN :object = 'table' THEN commented(on_table('VACUUM (FULL)', :relation))
            WHEN :can_reindex AND :relation NOT GLOB '*pg_catalog.*' AND :relation NOT GLOB '*pg_toast.*'
            THEN on_table('REINDEX TABLE CONCURRENTLY', :relation)
            ELSE commented(on_table('REINDEX TABLE', :relation))
       END;

-- In the samples, the rows that fit a page are the larger of what the columns' widths allow and what
-- the table has held. Dead rows that wait for vacuum are not counted as empty space. It is using its
-- space if it has since been written as many rows as would refill it.

-- @figures likewise
WITH sparse AS MATERIALIZED (
    SELECT *, (SELECT value FROM scope_settings s WHERE s.server_id = t.server_id AND name = 'block_size') AS block_bytes,
           max(reltuples, n_live_tup) AS tuples,
           max(tuples_per_page, coalesce((SELECT max(reltuples / relpages)
                                          FROM (SELECT reltuples, relpages FROM relation_sample r
                                                WHERE (r.server_id, r.relation_id, r.oid) = (t.server_id, t.relation_id, t.oid)
                                                  AND r.sample_id <= t.sample_id ORDER BY r.sample_id DESC LIMIT 2000)), 0))
               AS per_page
    FROM scope_sampled_tables t WHERE tuples_per_page NOT NULL AND reltuples >= 0),
estimated AS (SELECT *, relpages - ceil((tuples + n_dead_tup) / per_page) AS empty_pages FROM sparse)
SELECT iif(empty_pages * block_bytes >= :warning_mb * 1048576, 'warning', 'info') AS severity, server_id, relation_id, relation,
       empty_pages AS weight, 'samples' AS seen_in, 'table' AS object, NULL AS index_name, block_bytes * relpages AS size_bytes,
       block_bytes * empty_pages AS empty_bytes, 100.0 * empty_pages / relpages AS empty_pct, round(tuples) AS remaining_tuples,
       iif(relkind = 't', (SELECT name FROM relation WHERE id = owner_relation_id), NULL) AS owner,
       round(per_page) AS tuples_per_page, 1 AS estimated, width_is_measured OR per_page > tuples_per_page AS width_is_known,
       utc(max(coalesce(last_vacuum_us, last_analyze_us), coalesce(last_analyze_us, 0))) AS seen_at
FROM estimated
WHERE empty_pages >= :empty_share * relpages AND empty_pages * block_bytes >= :least_mb * 1048576
  AND (inserts_per_s * observed_s >= :refills * relpages * per_page / 2) IS NOT 1;

-- @evidence
-- [It is the TOAST table of {owner}.] It takes {size_bytes} for about {remaining_tuples row}[, as of {seen_at} UTC]. At
-- [{?width_is_known}about|no fewer than] {tuples_per_page row} a page, an estimated {empty_bytes} ({empty_pct}) is empty.
-- That is from the statistics; pgstattuple would measure it.
