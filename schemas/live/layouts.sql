-- The columns of these tables and indexes, with their statistics but no value. live/layouts.c reduces
-- each one's to tuples_per_page, tuples_per_page_low, tuples_per_page_high, fewest_tuples_per_page,
-- most_tuples_per_page, width_is_measured, statistics_hidden, shrinks_in_rewrite and key_groups.
WITH object AS MATERIALIZED (
    SELECT c.oid, t.oid AS table_oid, nspname, c.relname, t.relname AS table_name, indkey, indclass, indexprs::text,
           indpred IS NOT NULL AS is_partial, indisunique AND indnkeyatts = 1 AS is_sole_key,
           CASE WHEN c.relkind = 'i' THEN (SELECT amname::text FROM pg_am WHERE oid = c.relam) END AS amname,
           c.reltuples, t.reltuples AS table_tuples, o.fillfactor, t.reltoastrelid = 0 OR o.toast_target IS NOT NULL AS is_untoasted,
           t.relrowsecurity AND row_security_active(t.oid) AS has_row_security,
           -- As _bt_allequalimage decides. Before 15 it leaves catalogs out.
           NOT indisunique AND indnatts = indnkeyatts AND coalesce(o.deduplicate_items::bool, true)
           AND (t.oid >= :first_user_oid OR current_setting('server_version_num')::int >= 150000)
           AND (SELECT bool_and((SELECT true FROM pg_opclass k JOIN pg_amproc p
                                     ON (amprocfamily, amproclefttype, amprocrighttype, amprocnum) = (opcfamily, opcintype, opcintype, 4)
                                 WHERE k.oid = class_oid) IS TRUE
                                AND (SELECT collisdeterministic FROM pg_collation WHERE oid = collation_oid) IS NOT FALSE)
                FROM unnest(indclass::oid[], indcollation::oid[]) key (class_oid, collation_oid)) AS deduplicates
    FROM unnest(:oids::oid[]) wanted (oid),
         LATERAL (SELECT * FROM pg_class WHERE oid = wanted.oid OFFSET 0) c
         LEFT JOIN LATERAL (SELECT * FROM pg_index WHERE indexrelid = c.oid OFFSET 0) i ON true,
         LATERAL (SELECT p.*, nspname FROM pg_class p JOIN pg_namespace n ON n.oid = relnamespace
                  WHERE p.oid = coalesce(indrelid, c.oid) OFFSET 0) t,
         LATERAL (SELECT max(option_value) FILTER (WHERE option_name = 'fillfactor') AS fillfactor,
                         max(option_value) FILTER (WHERE option_name = 'toast_tuple_target') AS toast_target,
                         max(option_value) FILTER (WHERE option_name = 'deduplicate_items') AS deduplicate_items
                  FROM pg_options_to_table(c.reloptions)) o)
SELECT current_database()::text AS database_name, o.oid::int8, amname, current_setting('block_size')::int AS block_bytes,
       coalesce(fillfactor::float8, :default_fillfactor) AS fillfactor,
       reltuples::float8 AS tuples, table_tuples::float8, is_partial, deduplicates AND amname = 'btree' AS deduplicates,
       attisdropped AS is_dropped, attlen::int, CASE attalign WHEN 'd' THEN 8 WHEN 'i' THEN 4 WHEN 's' THEN 2 ELSE 1 END AS align,
       CASE WHEN atttypid = ANY ('{int4range,daterange}'::regtype[]) THEN 17
            WHEN atttypid = ANY ('{int8range,tsrange,tstzrange,inet,cidr}'::regtype[]) THEN 25
            WHEN atttypmod < 0 THEN NULL
            WHEN atttypid IN ('bpchar'::regtype, 'varchar'::regtype)
            THEN 4 + (atttypmod - 4) * pg_encoding_max_length(pg_char_to_encoding(getdatabaseencoding()))
            WHEN atttypid = 'numeric'::regtype THEN 10 + (atttypmod >> 17) END AS widest_bytes,
       attlen < 0 AND (SELECT opckeytype NOT IN (0, opcintype) FROM pg_opclass WHERE amname <> 'btree' AND oid = indclass[attnum - 1]) AS is_summary,
       coalesce(k.attnotnull, a.attnotnull) OR nspname = 'pg_toast' AS not_null, attstorage IN ('p', 'm') OR is_untoasted AS stays_inline,
       amname IS NOT NULL AND k.attname IS NULL AS is_expression, atthasmissing OR k.hasmissing AS has_default,
       CASE WHEN e.source_attnum > 0 THEN indexprs END AS expressions, e.place, e.source_attnum,
       300 * coalesce(nullif(coalesce(k.target, e.target, attstattarget), -1), current_setting('default_statistics_target')::int) AS sampled_rows,
       -- Times and serial numbers ascend even where reused space has spoilt their correlation.
       atttypid = ANY ('{date,timestamp,timestamptz}'::regtype[])
       OR atttypid = ANY ('{int4,int8}'::regtype[]) AND (is_sole_key OR n_distinct = -1)
       OR abs(correlation) > 0.9 AND n_distinct <> 1 AS ascends,
       null_frac::float8, avg_width, n_distinct::float8, CASE WHEN deduplicates THEN most_common_freqs::text END AS common_freqs,
       (null_frac IS NULL OR e.attname IS NOT NULL) AND NOT attisdropped
       AND (has_row_security OR NOT CASE WHEN k.attname IS NULL THEN has_column_privilege(o.oid, attnum, 'select')
                                         ELSE has_column_privilege(table_oid, k.attname, 'select') END) AS is_hidden
FROM object o,
     LATERAL (SELECT attname, attnum, attlen, attalign, attstorage, atttypid, atttypmod, attnotnull, attisdropped, atthasmissing, attstattarget
              FROM pg_attribute WHERE attrelid = o.oid AND attnum > 0 ORDER BY attnum OFFSET 0) a
     LEFT JOIN LATERAL (SELECT attname, attnotnull, atthasmissing AS hasmissing, attstattarget AS target FROM pg_attribute
                        WHERE indkey IS NOT NULL AND (attrelid, attnum) = (table_oid, indkey[a.attnum - 1]) OFFSET 0) k ON true
     -- A hidden expression gets the statistics of the column that it seems to be of. health/expression.c decides.
     LEFT JOIN LATERAL (SELECT place, attname, attnum AS source_attnum, attstattarget AS target
                        FROM (SELECT cardinality(array_positions(indkey[0:a.attnum - 1], 0::int2)) AS place
                              WHERE indkey[a.attnum - 1] = 0 AND NOT has_column_privilege(o.oid, a.attnum, 'select') OFFSET 0) p,
                             pg_attribute
                        WHERE (attrelid, attnum) = (table_oid, substring(split_part(indexprs, ':varattno ', place + 1) FROM '^[0-9]+')::int2)
                        OFFSET 0) e ON true
     -- With coalesce() in the test of tablename, it would not be pushed into the view.
     LEFT JOIN LATERAL (SELECT null_frac, avg_width, n_distinct, correlation, most_common_freqs FROM pg_stats
                        WHERE (schemaname, tablename, attname, inherited)
                              = (nspname, CASE WHEN k.attname IS NULL AND e.attname IS NULL THEN relname ELSE table_name END,
                                 coalesce(k.attname, e.attname, a.attname), false)
                        LIMIT 1) s ON true
ORDER BY o.oid, attnum
