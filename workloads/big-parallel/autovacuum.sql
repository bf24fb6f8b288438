-- Hands the table of setup.sql to autovacuum, on PostgreSQL 19 or later. The report goes to
-- the server's log.
--
--   pgbench -n -t 1 -f autovacuum.sql -D parallel=4 DATABASE

ALTER TABLE t SET (autovacuum_enabled = on,
                   autovacuum_vacuum_threshold = 0,
                   autovacuum_vacuum_scale_factor = 0,
                   autovacuum_parallel_workers = :parallel);
