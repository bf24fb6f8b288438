-- Vacuums the table of setup.sql. The report goes to pgbench's standard error.
--
--   PGOPTIONS='-c vacuum_freeze_min_age=2000 -c vacuum_freeze_table_age=6000' \
--   pgbench -n -t 1 -r -f vacuum.sql DATABASE

VACUUM (VERBOSE) event;
