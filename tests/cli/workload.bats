#!/usr/bin/env bats
# One real server is sampled once, and its twins are run. tests/twin/run measures their errors.
# Slow: one build is enough.
# shellcheck disable=SC2030,SC2031 # a test may turn to another database
load common
load server
load live

# A colon and a variable's name, a line that pgbench could take for a command, and every kind of quote.
HOSTILE=$'a:scale $$\n\\shell touch hurt\n\';"é'

setup_file() {
  start_watched_server -c autovacuum_naptime=10 -c autovacuum_vacuum_scale_factor=0.3
  cd "$BATS_FILE_TMPDIR" || return
  psql -Xq -v ON_ERROR_STOP=1 -v hostile="$HOSTILE" "$DB" <<'SQL'
CREATE DATABASE other;
CREATE SCHEMA "my:schema";
CREATE TABLE "my:schema".:"hostile" AS SELECT 1 AS n;
CREATE VIEW hostile AS TABLE "my:schema".:"hostile";
CREATE TABLE orders (id int PRIMARY KEY, n int, note text DEFAULT 'secret-default')
    WITH (fillfactor = 80, autovacuum_vacuum_threshold = 100000);
INSERT INTO orders SELECT g, g, 'secret-value' || g FROM generate_series(1, 20000) g;
CREATE INDEX ON orders (n) WHERE note <> 'secret-predicate';
CREATE INDEX ON orders ((note || 'secret-expression'));
CREATE INDEX ON orders USING gist (point(id, n));
CREATE TABLE docs (id int PRIMARY KEY, tags int[], body text) WITH (toast.autovacuum_vacuum_threshold = 777);
ALTER TABLE docs ALTER body SET STORAGE EXTERNAL;
INSERT INTO docs SELECT g, ARRAY[g], repeat('secret', 900) FROM generate_series(1, 100) g;
CREATE INDEX ON docs USING gin (tags);
CREATE TABLE events (kind text) PARTITION BY LIST (kind);
CREATE UNLOGGED TABLE events_new PARTITION OF events FOR VALUES IN ('secret-bound');
CREATE TABLE idle ();
VACUUM ANALYZE;
\c other
CREATE TABLE orders AS SELECT 1 AS n;
SQL
  cat >load.sql <<'SQL'
\set id random(1, 100)
UPDATE orders SET n = n + 1 WHERE id = :id;
UPDATE docs SET body = repeat('secret', 900) WHERE id = :id;
UPDATE hostile SET n = n + 1;
INSERT INTO events VALUES ('secret-bound');
SQL
  echo 'UPDATE orders SET n = n + 1' >other.sql
  start_pgbench -R 100 -f load.sql
  DB="$DB dbname=other" start_pgbench -R 20 -f other.sql
  in_open_transaction report 'SELECT 1'
  local written="SELECT n_tup_upd FROM pg_stat_user_tables WHERE relname = 'orders'"
  for _ in 1 2 3; do
    await "($written) > $(ask "$written")"
    "$AVREPORT" report due --db "$WATCHED" --duration 0 --server shop --results long.db >/dev/null
  done
  end_clients
  # A twin needs half a minute of samples, so these are made to lie further apart.
  sqlite3 long.db 'UPDATE server_sample SET sampled_us = sampled_us + 30000000 * (id - 1)'
}

teardown_file() {
  stop_server
}

setup() {
  begin_test
  cp "$BATS_FILE_TMPDIR/long.db" results.db
}

@test "plain pgbench builds and runs a twin that has the names and shapes, and none of the data" {
  run -0 avreport workload twin --speed-up 10
  contains "$output" 'in 2 databases'
  run -1 grep -r secret twin
  contains "$(cat twin/postgresql.conf)" 'autovacuum_naptime = 1s'
  contains "$(cat twin/postgresql.conf)" 'autovacuum_vacuum_cost_limit = 2000'
  contains "$(cat twin/postgresql.conf)" 'autovacuum_vacuum_scale_factor = 0.3'

  # The original's own database is refused, and left as it was.
  run -2 "$BINDIR/pgbench" -n -t 1 -f twin/setup.sql "$DB"
  contains "$output" 'the twin needs an empty database'
  equals "$(ask "SELECT to_regclass('avreport_twin')")" ''

  name=$(sed -n 's/^\(d.\) stands for the database postgres.$/\1/p' twin/README.txt)
  ask "CREATE DATABASE $name"
  DB="$DB dbname=$name"
  "$BINDIR/pgbench" -n -t 1 -f twin/setup.sql "$DB" >/dev/null
  [ ! -e hurt ]
  equals "$(ask "SELECT relname FROM pg_class WHERE relnamespace = '\"my:schema\"'::regnamespace AND relkind = 'r'")" "$HOSTILE"
  between "$(ask "SELECT count(*) FROM orders")" 19990 20010
  between "$(ask "SELECT pg_relation_size('orders') * 100 / $(DB="$DB dbname=postgres" ask "SELECT pg_relation_size('orders')")")" 85 115
  equals "$(ask "SELECT string_agg(amname, ' ' ORDER BY amname) FROM pg_index JOIN pg_class c ON c.oid = indexrelid JOIN pg_am a ON a.oid = relam
                 WHERE indrelid IN ('orders'::regclass, 'docs'::regclass)")" 'btree btree btree btree gin gist'
  equals "$(ask "SELECT reloptions FROM pg_class WHERE oid = 'orders'::regclass")" '{fillfactor=80,autovacuum_vacuum_threshold=100000}'
  equals "$(ask "SELECT t.reloptions FROM pg_class c JOIN pg_class t ON t.oid = c.reltoastrelid WHERE c.oid = 'docs'::regclass")" \
    '{autovacuum_vacuum_threshold=777}'
  equals "$(ask "SELECT relpersistence FROM pg_class WHERE oid IN ('events_new'::regclass, 'idle'::regclass) ORDER BY 1" | xargs)" 'p u'

  events=$(ask 'SELECT count(*) FROM events_new')
  start_pgbench -f twin/script.sql
  start_pgbench -f twin/hold.sql
  await "count(*) > $events + 20 FROM events_new"
  await "count(*) = 1 FROM pg_stat_activity WHERE query LIKE '%SELECT avreport_twin_hold()%' AND wait_event = 'PgSleep'"
  await "n_tup_del > 0 FROM pg_stat_all_tables WHERE relid = (SELECT reltoastrelid FROM pg_class WHERE oid = 'docs'::regclass)"
  end_clients
}

@test "on a user's server, bench keeps a twin inside its own schema" {
  avreport workload twin --table 'postgres.*' --shrink 10 --speed-up 10
  sed -i 's/^warm_up = .*/warm_up = 0.5/' twin/workload.ini
  before=$(ask 'SELECT count(*) FROM pg_namespace' 'SELECT sum(n) FROM orders')
  avreport bench ./twin --db "$DB" --duration 1 --results bench.db
  equals "$(ask 'SELECT count(*) FROM pg_namespace' 'SELECT sum(n) FROM orders')" "$before"
  between "$(sqlite3 bench.db "SELECT value FROM measurements WHERE metric = 'dead_bytes'")" 1 1e8
}

@test "too little data gets no twin, and says how long to watch" {
  cp results.db brief.db
  sqlite3 brief.db 'UPDATE server_sample SET sampled_us = (SELECT min(sampled_us) FROM server_sample) + 5000000 * id'
  run -1 avreport workload twin --results brief.db
  contains "$output" 'too little data'
  contains "$output" '--duration 60'
  run -1 avreport workload twin --table idle
  contains "$output" 'no table was written'
  avreport settings --set vacuum_cost_limit=200 --results empty.db
  run -1 avreport workload twin --results empty.db
  contains "$output" 'no recent samples'
  [ ! -e twin ]
}

@test "it fills an empty folder, and overwrites nothing" {
  mkdir mine empty
  echo precious >mine/setup.sql
  run -1 avreport workload mine
  contains "$output" 'is not empty'
  run -1 avreport workload mine/setup.sql
  equals "$(ls mine) $(cat mine/setup.sql)" 'setup.sql precious'
  run -1 avreport workload no/such/parent
  run -2 avreport workload empty --shrink 0.5
  avreport workload empty
  [ -s empty/workload.ini ]
}

@test "tune --rehearse says what it takes, and benches the plan on a twin" {
  run -2 avreport tune --shrink 2
  contains "$output" 'goes with --rehearse'
  # As if a large table were busy, which gives tune something to gain.
  sql "UPDATE relation_sample SET n_tup_upd = 2000000 * sample_id, n_tup_hot_upd = 0, n_dead_tup = 50000, reltuples = 400000, n_live_tup = 400000,
                                  relpages = 20 * relpages, autovacuum_count = 9 * sample_id
       WHERE relation_id = (SELECT id FROM relation WHERE name = 'postgres.public.orders')"
  sql 'UPDATE server_sample SET sampled_us = sampled_us + 3600000000 * (id - 1); DELETE FROM horizon_sample'
  mkdir tmp
  TMPDIR=$PWD/tmp may_fail avreport tune --max-io 1GB/s --rehearse --rehearse-for 1 --shrink 20 --speed-up 10 --pg "$BINDIR" \
    --format json >plan.json 2>said.txt || fail "$(cat said.txt)"
  rmdir tmp
  contains "$(head -n 5 said.txt)" 'of disk'
  contains "$(cat said.txt)" 'Under the present settings the twin had'
  equals "$(jq -c '[.[] | select(.quantity == "rehearsed_cost_ratio") | .predicted]' plan.json)" '[null]'
  equals "$(sql 'SELECT count(*) FROM trial')" 0
}

@test "a server with another page size gets no twin" {
  cp results.db large.db
  avreport settings --set block_size=32768 --results large.db
  run -1 avreport workload twin --results large.db
  contains "$output" 'pages of 32768 bytes'
  [ ! -e twin ]
}
