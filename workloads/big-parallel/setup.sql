-- One table with many indexes and some dead rows.
--
--   pgbench -n -t 1 -f setup.sql -D rows=60000 -D indexes=20 -D deleted_pct=10 DATABASE
--   psql -c CHECKPOINT DATABASE
--
-- Without the checkpoint the pages are still dirty, and vacuum is not charged for them.

CREATE TABLE t (id int) WITH (autovacuum_enabled = off);
INSERT INTO t SELECT generate_series(1, :rows);

DO $$
BEGIN
    FOR n IN 1 .. :indexes LOOP
        EXECUTE format('CREATE INDEX t_%s ON t (id)', n);
    END LOOP;
END
$$;

-- Evenly spread, so that every page has some.
DELETE FROM t WHERE id::numeric * :deleted_pct % 100 < :deleted_pct;
