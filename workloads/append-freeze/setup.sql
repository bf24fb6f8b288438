-- An empty table, to which append.sql adds.
--
--   pgbench -n -t 1 -f setup.sql DATABASE

CREATE TABLE event (id bigserial PRIMARY KEY, kind int, payload varchar(40))
WITH (autovacuum_enabled = off);
