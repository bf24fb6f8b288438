-- One table with one index, in which dirty_pct percent of the pages have dead rows.
--
--   pgbench -n -t 1 -f setup.sql -D rows=1000000 -D index=btree -D dirty_pct=100 DATABASE
--
-- Then restart the server and drop its files from the kernel's cache.

CREATE TABLE t (id int, key int, spot point) WITH (autovacuum_enabled = off);
-- The keys are scattered, so that the index's order is not the table's.
INSERT INTO t SELECT n, key, point(key % 1000, key / 1000)
FROM generate_series(1, :rows) AS n, LATERAL (SELECT (n::bigint * 7919 % :rows)::int) AS k (key);

DO $$
BEGIN
    IF ':index' = 'bloom' THEN
        CREATE EXTENSION bloom;
    END IF;
    IF ':index' <> 'none' THEN
        EXECUTE format('CREATE INDEX t_index ON t USING :index (%s)',
                       CASE WHEN ':index' = 'gin' THEN '(ARRAY[key % 1000, key % 997 + 1000])'
                            WHEN ':index' IN ('gist', 'spgist') THEN 'spot' ELSE 'key' END);
    END IF;
END
$$;

-- This makes every page all-visible, so that the measured VACUUM may skip the clean ones.
VACUUM (FREEZE) t;

-- The dirty pages are spread by a hash of their number, which leaves clean gaps of all lengths.
DELETE FROM t WHERE id % 4 = 0
  AND hashint4((ctid::text::point)[0]::int) & 65535 < :dirty_pct / 100.0 * 65536;
