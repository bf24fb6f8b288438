#!/usr/bin/env bats
# check's deadline, and watch beside other programs.
# Slow: one build is enough.
load common
load server
load live

setup_file() { start_watched_server -c autovacuum_naptime=500; }
teardown_file() { stop_server; }
teardown() { end_clients; }

# listen [ARGUMENT...]: of slow-link.pl. Sets LINK to a conninfo.
listen() {
  perl "$BATS_TEST_DIRNAME/../monitor/slow-link.pl" port "$@" >/dev/null 2>&1 3>&- &
  CLIENTS+=($!)
  eventually test -s port
  LINK="host=127.0.0.1 port=$(<port) user=watcher dbname=postgres sslmode=disable gssencmode=disable"
}

# in_shell SQL: leaves a sqlite3 shell open after that.
in_shell() {
  mkfifo shell.in
  sqlite3 -cmd '.timeout 20000' results.db <>shell.in >shell.out 3>&- &
  CLIENTS+=($!)
  printf '%s\n' "$1;" '.once ready' 'SELECT 1;' >shell.in
  eventually test -s ready
}

start_watch() {
  "$AVREPORT" watch --db "$WATCHED" --interval 0.1 2>watch.out 3>&- &
  WATCH=$!
  CLIENTS+=("$WATCH")
  eventually grep -q Sampling watch.out
}

has_samples() { (($(sql 'SELECT count(*) FROM server_samples') >= $1)); }
sample() { avreport watch --db "$WATCHED" --once --duration 0; }

@test "check answers at its timeout, whatever it waits for" {
  listen
  run -3 avreport check --db "$LINK connect_timeout=60" --duration 0 --timeout 3
  contains "$output" 'UNKNOWN: no verdict within 3'
  contains "$output" 'still connecting to the server'
  run -3 avreport check --db "$LINK connect_timeout=60" --duration 0 --timeout 3 --format prometheus -o metrics
  contains "$(cat metrics)" '} 3'
  run -3 avreport check --db "$WATCHED" --duration 5 --timeout 5
  contains "$output" '--timeout must be longer'
  run -3 avreport check --db "$WATCHED" --timeout 2
  contains "$output" 'from 3'
}

@test "a link that trickles gives unknown" {
  listen "$SERVER/.s.PGSQL.5432" 0.05 200
  run -3 avreport check --db "$LINK" --duration 0 --timeout 3
  contains "$output" 'UNKNOWN: no verdict within 3'
}

@test "a database whose login hangs is left for the time, after those with more writes" {
  ask 'CREATE DATABASE hangs' 'CREATE DATABASE written'
  psql -Xq "$DB dbname=written" -c 'CREATE TABLE t AS SELECT generate_series(1, 200000) AS id' -c 'VACUUM ANALYZE t'
  await "pg_stat_get_db_tuples_inserted(oid) > 200000 FROM pg_database WHERE datname = 'written'"
  mkfifo -m 666 "$SERVER/never.so"
  ask "ALTER DATABASE hangs SET session_preload_libraries = '$SERVER/never.so'"
  may_fail avreport check --db "$WATCHED connect_timeout=60" --duration 0 --timeout 6 --results results.db >out || true
  : <>"$SERVER/never.so"
  ask 'DROP DATABASE hangs (FORCE)' 'DROP DATABASE written'
  contains "$(cat out)" UNKNOWN
  equals "$(sql "SELECT database_name, unread_cause FROM database_sample WHERE database_name IN ('hangs', 'written')" | xargs)" \
    'hangs|time written|NULL'
}

@test "a reader does not hold up watch, which leaves one file with a rollback journal" {
  start_watch
  in_shell 'BEGIN; SELECT count(*) FROM table_samples'
  eventually has_samples $(($(sql 'SELECT count(*) FROM server_samples') + 3))
  run -0 avreport report duties
  end_clients
  avreport list
  equals "$(echo results.db*) $(sql 'PRAGMA journal_mode')" 'results.db delete'
}

@test "a killed watch loses no sample, and the next command tidies up" {
  start_watch
  in_shell 'BEGIN; SELECT count(*) FROM table_samples'
  stored=$(($(sql 'SELECT count(*) FROM server_samples') + 2))
  eventually has_samples "$stored"
  kill -9 "${CLIENTS[@]}"
  end_clients
  [ -s results.db-wal ]
  avreport list
  equals "$(echo results.db*) $(sql 'PRAGMA journal_mode; PRAGMA integrity_check' | xargs)" 'results.db delete ok'
  has_samples "$stored"
}

@test "a writer does not hold up check" {
  start_watch
  eventually has_samples 2
  in_shell 'BEGIN EXCLUSIVE; DELETE FROM server_sample'
  equals "$(may_fail avreport check --format json | jq -r '.[].server')" default
  may_fail avreport check --db "$WATCHED" --duration 0 --results results.db --format json >out 2>err || true
  contains "$(cat err)" 'from new samples alone'
  equals "$(jq -r '.[].server' out)" default
  kill -9 "$WATCH"
}

@test "check keeps its warning when it does without a locked file" {
  sample
  in_shell 'BEGIN EXCLUSIVE'
  set_server autovacuum=off
  run avreport check --db "$WATCHED" --duration 0 --results results.db
  set_server autovacuum=DEFAULT
  contains "$output" 'from new samples alone'
  lacks "$output" UNKNOWN
  equals "$status" 1
}

@test "a verdict that cannot be written is unknown" {
  sample
  # shellcheck disable=SC2016
  run -3 sh -c '"$AVREPORT" check >/dev/full'
  contains "$output" 'could not write the output'
}

@test "a writer that waits for a reader of the file at rest does not hold up check" {
  sample
  in_shell 'BEGIN; SELECT count(*) FROM table_samples'
  "$AVREPORT" watch --db "$WATCHED" --once --duration 0 2>watch.out 3>&- &
  writer=$!
  eventually grep -q 'Waiting for another program' watch.out
  equals "$(may_fail avreport check --format json | jq -r '.[].server')" default
  end_clients
  wait "$writer"
  has_samples 2
}

@test "a file that was left in WAL mode is read from a read-only folder" {
  sample
  sql 'PRAGMA journal_mode = WAL'
  folder=$SERVER/"odd?%#"
  mkdir "$folder" && cp results.db "$AVREPORT" "$folder" && chmod -R a=rX "$folder"
  run -0 as_server "$folder/avreport" export server_samples --results "$folder/results.db"
  chmod u+w "$folder"
  contains "$output" default
  equals "$(cd "$folder" && echo *)" 'avreport results.db'
}

@test "between vacuums only the counters' changes are stored" {
  filled counted 100 'WITH (autovacuum_enabled = off)'
  for rows in 0 10 30; do
    ask "DELETE FROM counted WHERE id <= $rows"
    await "n_tup_del = $rows FROM pg_stat_all_tables WHERE relname = 'counted'"
    sample
  done
  ask 'VACUUM counted'
  await "n_dead_tup = 0 FROM pg_stat_all_tables WHERE relname = 'counted'"
  sample
  equals "$(sql "SELECT n_live_tup, n_dead_tup, n_tup_del, reltuples FROM table_samples WHERE relation LIKE '%.counted' ORDER BY sample_id" | xargs)" \
    '100|0|0|100.0 90|10|10|100.0 70|30|30|100.0 70|0|30|70.0'
  equals "$(sql "SELECT n_tup_del FROM counter_change JOIN relation ON id = relation_id WHERE table_name = 'counted'" | xargs)" '10 30'
  equals "$(avreport report due --format json --table counted --limit 0 | jq length)" 1
}
