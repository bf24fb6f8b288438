-- The functions cost a third of what pg_stat_all_tables does. Autovacuum cannot reach a temporary
-- table, which matters only once it holds the database's age or has many dead rows.
-- Version 13 keeps no record of a partitioned table's ANALYZE, but that also does its partitions.
WITH RECURSIVE analyzed_below AS (
    SELECT inhparent AS oid, pg_stat_get_last_analyze_time(inhrelid) AS analyzed_at FROM pg_inherits
    WHERE current_setting('server_version_num')::int < 140000
    UNION
    SELECT inhparent, analyzed_at FROM pg_inherits JOIN analyzed_below ON inhrelid = oid)
SELECT current_database()::text AS database_name, nspname::text AS schema_name, c.relname::text AS table_name,
       c.oid::int8 AS oid, c.relkind::text, c.relpersistence = 't' AS is_temporary, c.relisshared AS is_shared,
       nullif(c.reltoastrelid, 0)::int8 AS toast_oid, h.parent_oid,
       c.relpersistence = 'u' AS is_unlogged, c.relfilenode <> c.oid AS was_rewritten, coalesce(i.indexes, 0) AS index_count,
       c.reltuples::float8, c.relpages, c.relallvisible, coalesce(i.pages, 0) AS index_pages,
       coalesce(CASE WHEN c.reloptions IS NOT NULL
                     THEN (SELECT option_value::float8::int FROM pg_options_to_table(c.reloptions) WHERE option_name = 'fillfactor')
                END, 100) AS fillfactor,
       CASE WHEN c.oid >= :first_user_oid THEN pg_stat_get_numscans(c.oid) END AS seq_scan,
       CASE WHEN c.oid >= :first_user_oid THEN coalesce(i.scans, 0) END AS idx_scan,
       CASE WHEN c.relpages >= :least_estimated_pages THEN pg_stat_get_blocks_fetched(c.oid) - pg_stat_get_blocks_hit(c.oid) END AS heap_blks_read,
       CASE WHEN c.oid >= :first_user_oid -- from 16
            THEN (date_part('epoch', greatest(pg_stat_get_lastscan(c.oid), i.scanned_at)) * 1e6)::int8 END AS last_scan_us, -- from 16
       c.relallfrozen, pg_stat_get_total_autovacuum_time(c.oid) AS total_autovacuum_ms, -- from 18
       nullif(c.relfrozenxid::text::int8, 0) AS relfrozenxid, nullif(c.relminmxid::text::int8, 0) AS relminmxid,
       pg_stat_get_live_tuples(c.oid) AS n_live_tup, pg_stat_get_dead_tuples(c.oid) AS n_dead_tup,
       pg_stat_get_ins_since_vacuum(c.oid) AS n_ins_since_vacuum,
       pg_stat_get_mod_since_analyze(c.oid) AS n_mod_since_analyze,
       pg_stat_get_tuples_inserted(c.oid) AS n_tup_ins, pg_stat_get_tuples_updated(c.oid) AS n_tup_upd,
       pg_stat_get_tuples_hot_updated(c.oid) AS n_tup_hot_upd, pg_stat_get_tuples_deleted(c.oid) AS n_tup_del,
       pg_stat_get_tuples_newpage_updated(c.oid) AS n_tup_newpage_upd, -- from 16
       pg_stat_get_vacuum_count(c.oid) AS vacuum_count, pg_stat_get_autovacuum_count(c.oid) AS autovacuum_count,
       pg_stat_get_autoanalyze_count(c.oid) AS autoanalyze_count,
       (date_part('epoch', greatest(pg_stat_get_last_vacuum_time(c.oid), pg_stat_get_last_autovacuum_time(c.oid)))
        * 1e6)::int8 AS last_vacuum_us,
       (date_part('epoch', greatest(pg_stat_get_last_analyze_time(c.oid), pg_stat_get_last_autoanalyze_time(c.oid),
                                    b.analyzed_at))
        * 1e6)::int8 AS last_analyze_us,
       CASE WHEN h.parent_oid IS NOT NULL AND NOT c.relispartition
            THEN (date_part('epoch', pg_stat_get_last_autoanalyze_time(c.oid)) * 1e6)::int8 END AS last_autoanalyze_us,
       i.indrelid IS NOT NULL AND c.reloptions IS NOT NULL
       AND lower(c.reloptions::text) ~ 'vacuum_index_cleanup=(of|f|n|0)' AS index_cleanup_off,
       -- With last_analyze_us, it tells when layouts.sql must be run anew. ANALYZE reports before it commits.
       CASE WHEN greatest(c.relpages, i.pages) >= :least_estimated_pages
                 OR pg_stat_get_live_tuples(c.oid) + pg_stat_get_dead_tuples(c.oid) > c.reltuples + 1000
            THEN concat_ws(' ', c.relfilenode, c.relnatts, c.reloptions, has_table_privilege(c.oid, 'select'),
                           greatest(pg_stat_get_last_analyze_time(c.oid), pg_stat_get_last_autoanalyze_time(c.oid))
                           > now() - interval '1 minute')
       END AS layout_version
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN (SELECT indrelid, count(*) AS indexes, sum(relpages) FILTER (WHERE relpages > :empty_index_pages) AS pages,
                  max(pg_stat_get_lastscan(oid)) AS scanned_at, -- from 16
                  sum(pg_stat_get_numscans(oid))::int8 AS scans
           FROM pg_index JOIN pg_class ON oid = indexrelid GROUP BY 1) i ON indrelid = c.oid
LEFT JOIN (SELECT DISTINCT ON (inhrelid) inhrelid, inhparent::int8 AS parent_oid FROM pg_inherits ORDER BY inhrelid, inhseqno) h
    ON h.inhrelid = c.oid
LEFT JOIN (SELECT oid, max(analyzed_at) AS analyzed_at FROM analyzed_below GROUP BY 1) b ON b.oid = c.oid AND c.relkind = 'p'
WHERE c.relkind IN ('r', 'm', 't', 'p')
  AND (c.relpersistence <> 't'
       OR c.relkind = 'r' AND (pg_stat_get_dead_tuples(c.oid) >= :many_dead_rows
                               OR age(c.relfrozenxid) > current_setting('autovacuum_freeze_max_age')::int
                               OR mxid_age(c.relminmxid) > current_setting('autovacuum_multixact_freeze_max_age')::int))
