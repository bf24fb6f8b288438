-- Those that are large enough to waste space, and GIN's, whose pending list relpages does not show.
SELECT current_database()::text AS database_name, indrelid::int8 AS table_oid, relname::text AS index_name,
       c.oid::int8 AS oid, amname::text, relpages, reltuples::float8, indpred IS NOT NULL AS is_partial,
       indisunique AS is_unique,
       -- A build that the role may not see has no relid. REINDEX TABLE also does the TOAST table.
       NOT indisvalid AND NOT EXISTS (
           SELECT FROM pg_stat_progress_create_index p LEFT JOIN pg_class t ON t.oid = p.relid
           WHERE p.datname = current_database()
             AND (t.oid IS NULL OR indrelid IN (t.oid, t.reltoastrelid)
                  OR t.oid = (SELECT reltoastrelid FROM pg_class WHERE oid = indrelid))) AS is_abandoned,
       coalesce(fillfactor::float8::int, :default_fillfactor) AS fillfactor,
       CASE WHEN relispartition THEN pg_partition_root(c.oid)::oid::int8 END AS root_oid,
       CASE WHEN amname = 'gin' THEN coalesce(fastupdate::bool, true)::int END AS fastupdate,
       CASE WHEN amname = 'gin'
            THEN coalesce(pending_list_limit::float8::int8, pg_size_bytes(current_setting('gin_pending_list_limit')) / 1024)
       END AS pending_list_limit_kb,
       CASE WHEN c.oid >= :first_user_oid THEN pg_stat_get_numscans(c.oid) END AS idx_scan
FROM pg_class c JOIN pg_am a ON a.oid = relam JOIN pg_index ON indexrelid = c.oid,
     LATERAL (SELECT max(option_value) FILTER (WHERE option_name = 'fillfactor') AS fillfactor,
                     max(option_value) FILTER (WHERE option_name = 'fastupdate') AS fastupdate,
                     max(option_value) FILTER (WHERE option_name = 'gin_pending_list_limit') AS pending_list_limit
              FROM pg_options_to_table(reloptions)) o
WHERE relkind = 'i' AND relpersistence <> 't' AND (relpages >= :least_estimated_pages OR amname = 'gin')
