-- Vacuums the table of setup.sql. The report goes to pgbench's standard error.
--
--   PGOPTIONS='-c vacuum_cost_delay=100 -c vacuum_cost_limit=200
--              -c max_parallel_maintenance_workers=16 -c min_parallel_index_scan_size=0' \
--   pgbench -n -t 1 -r -f vacuum.sql -D parallel=4 DATABASE

VACUUM (VERBOSE, PARALLEL :parallel) t;
