#!/usr/bin/env bats
# `check --db` on a real server with default logging, in one trouble after another.
# Slow: one build is enough.
load common
load server
load pooler
load live

setup_file() {
  start_watched_server
  set_server autovacuum_naptime=1
  save_server
}

setup() {
  begin_test
  restore_server
}

teardown_file() {
  stop_server
}

teardown() {
  end_clients
  stop_pooler
  [ ! -e "$SERVER/standby/postmaster.pid" ] || control -D "$SERVER/standby" -m immediate stop
}

start_standby() {
  as_server "$BINDIR/pg_basebackup" -d "$DB" -D "$SERVER/standby" -R -N -c fast
  control -D "$SERVER/standby" -l "$SERVER/standby.log" start -o "-k $SERVER -p 5433 -c listen_addresses= \
    -c hot_standby_feedback=on -c wal_receiver_status_interval=1 -c max_prepared_transactions=2"
}

@test "a healthy server is ok, idle or under pgbench, and nothing is left behind" {
  run -0 avreport check --db "$WATCHED" "${BRIEFLY[@]}"
  equals "${#lines[@]} ${output%% at *}" '1 OK: Vacuum was keeping up'
  equals "$(ls)" ''
  "$BINDIR/pgbench" -iq "$DB" 2>/dev/null
  start_pgbench -c 2
  await "sum(n_tup_upd) > 0 FROM pg_stat_user_tables"
  check_gives 0
  end_clients
  "$BINDIR/pgbench" -i -I d "$DB" 2>/dev/null
}

@test "an idle transaction is named, and not the session that inherited its xmin" {
  filled t 20000
  in_open_transaction holder 'SELECT txid_current()'
  holder=$PID
  in_open_transaction heir 'SELECT 1'
  await "bool_and(xact_start < now() - interval '2 s') FROM pg_stat_activity WHERE state = 'idle in transaction'"
  check_gives 0
  churned t
  echo 'SELECT pg_sleep(0.05)' >brief.sql
  start_pgbench -f brief.sql
  check_gives 1
  equals "$(found horizon-held holder_kind holder inheritors relation kept_tuples)" "session $holder 1 postgres.public.t 20000"
  equals "$(live_report horizon '.[] | "\(.holder) \(.application)"')" "$holder holder"

  found horizon-held remedy | psql -Xq -v ON_ERROR_STOP=1 "$DB" >/dev/null
  equals "$(ask "SELECT count(*) FROM pg_stat_activity WHERE pid = $holder")" 1
  equals "$(found horizon-held remedy | sed -n 's/^--   //p' | psql -XAt "$DB")" t
  end_clients
  await "n_dead_tup = 0 FROM pg_stat_user_tables WHERE relname = 't'"
  check_gives 0
}

@test "a short pause in a transaction is not blamed for a table that is always past its trigger" {
  set_server autovacuum_naptime=500
  filled t 100
  echo 'INSERT INTO t SELECT -generate_series(1, 200); DELETE FROM t WHERE id < 0;' >queue.sql
  start_pgbench -R 20 -f queue.sql
  await "n_dead_tup > 1000 FROM pg_stat_user_tables WHERE relname = 't'"
  in_open_transaction pause 'SELECT txid_current()'
  BRIEFLY=(--duration 2)
  check_gives 0
}

@test "a prepared transaction is named, whatever its name holds" {
  filled t 20000
  ask "BEGIN; SELECT txid_current(); PREPARE TRANSACTION E'it''s\n; DROP TABLE t; --'" >/dev/null
  churned t
  await "prepared < now() - interval '2 s' FROM pg_prepared_xacts"
  check_gives 1
  equals "$(found horizon-held holder_kind holder)" $'prepared it\'s\n; DROP TABLE t; --'
  found horizon-held remedy | sed 's/^--   //' | psql -Xq -v ON_ERROR_STOP=1 "$DB" >/dev/null
  equals "$(ask 'SELECT count(*) FROM pg_prepared_xacts' 'SELECT count(*) FROM t')" $'0\n20000'
}

@test "a standby gets no verdict, and its feedback is named, as is the slot that it leaves behind" {
  set_server autovacuum_naptime=500
  filled t 20000
  start_standby
  WATCHED="$WATCHED port=5433" check_gives 3
  contains "$(jq -r '.[].verdict' check.json)" 'the server is a standby'
  DB="$DB port=5433" in_open_transaction report 'SELECT 1'
  await 'backend_xmin IS NOT NULL FROM pg_stat_replication'
  avreport watch --db "$WATCHED" --once --duration 0
  churned t
  avreport watch --db "$WATCHED" --once --duration 0
  # It held nothing while no transaction had ended.
  equals "$(sql 'SELECT group_concat(first_seen_us = sampled_us) FROM horizon_sample JOIN server_sample ON id = sample_id')" 1,1
  # It may only be late with its report, until a vacuum shows otherwise.
  check_gives 3
  equals "$(found horizon-held holder_kind cause)" 'standby not watched'
  ask 'VACUUM ANALYZE t'
  await "analyze_count = 2 FROM pg_stat_user_tables WHERE relname = 't'"
  check_gives 1
  equals "$(found horizon-held holder_kind holder)" "standby $(ask 'SELECT pid FROM pg_stat_replication')"

  ask "SELECT pg_create_physical_replication_slot('gone')" >/dev/null
  DB="$DB port=5433" set_server primary_slot_name=gone
  await 'xmin IS NOT NULL FROM pg_replication_slots'
  control -D "$SERVER/standby" -m immediate stop
  await 'NOT active FROM pg_replication_slots'
  check_gives 1
  equals "$(found horizon-held holder_kind holder state)" 'slot gone inactive'
}

@test "vacuum_defer_cleanup_age is a holder, in the versions that have it" {
  filled t 20000
  if [ "$(ask 'SHOW server_version_num')" -ge 160000 ]; then
    equals "$(live_report horizon length)" 0
    return
  fi
  set_server vacuum_defer_cleanup_age=1000000
  churned t
  await "autoanalyze_count > 0 AND last_autovacuum IS NOT NULL FROM pg_stat_user_tables WHERE relname = 't'"
  check_gives 1
  equals "$(found horizon-held holder_kind holder kept_tuples)" 'setting vacuum_defer_cleanup_age 20000'
  found horizon-held remedy | psql -Xq -v ON_ERROR_STOP=1 "$DB" >/dev/null
  await "n_dead_tup = 0 FROM pg_stat_user_tables WHERE relname = 't'"
  check_gives 0
}

@test "a table that is mostly dead is not ok because its trigger is higher still" {
  # An ANALYZE during an update could count both versions of a row as live.
  filled t 60000 'WITH (autovacuum_vacuum_scale_factor = 20, autovacuum_vacuum_threshold = 5000000,
    autovacuum_analyze_threshold = 5000000)'
  churned t
  check_gives 0
  equals "$(found late-trigger severity)" info
  ask 'UPDATE t SET n = 0'
  await "n_tup_upd = 120000 FROM pg_stat_user_tables WHERE relname = 't'"
  ask 'UPDATE t SET n = 1; UPDATE t SET n = 2'
  await "n_tup_upd = 240000 FROM pg_stat_user_tables WHERE relname = 't'"
  check_gives 1
  equals "$(found late-trigger remaining_tuples new_dead_tuples)" '60000 4000'
  found late-trigger remedy | psql -Xq -v ON_ERROR_STOP=1 "$DB" >/dev/null
  await "n_dead_tup = 0 FROM pg_stat_user_tables WHERE relname = 't'"
  check_gives 0
}

@test "a logical slot holds only the catalogs" {
  filled t 20000
  ask "SELECT pg_create_logical_replication_slot('unused', 'pgoutput')" >/dev/null
  churned t
  check_gives 0
  equals "$(live_report horizon '.[] | "\(.holder) \(.held_tables)"')" 'unused 0'
  ask "DO \$\$ BEGIN FOR i IN 1..900 LOOP CREATE TEMP TABLE x (a int, b int, c int, d int, e int, f int); DROP TABLE x; END LOOP; END \$\$"
  await "n_dead_tup > 10000 FROM pg_stat_all_tables WHERE relname = 'pg_attribute'"
  check_gives 1
  equals "$(found horizon-held holder relation)" 'unused postgres.pg_catalog.pg_attribute'
}

@test "other databases are read, and one that cannot be is not passed as healthy" {
  ask 'CREATE DATABASE shop'
  DB="$DB dbname=shop" filled t 20000 'WITH (autovacuum_enabled = off)'
  DB="$DB dbname=shop" churned t
  check_gives 1
  equals "$(found autovacuum-off relation dead_tuples)" 'shop.public.t 20000'

  start_pooler transaction default_pool_size=1
  WATCHED="$POOLED" check_gives 1
  equals "$(found autovacuum-off relation)" shop.public.t
  equals "$(psql -XAt "$POOLED" -c "SELECT name FROM pg_settings WHERE source = 'session'
    AND name NOT IN ('application_name', 'client_encoding', 'TimeZone', 'DateStyle') AND name !~ '^transaction_'" \
    -c 'SHOW transaction_read_only')" off
  stop_pooler

  ask 'REVOKE CONNECT ON DATABASE shop FROM PUBLIC'
  check_gives 3
  equals "$(found incomplete-sample database cause)" 'shop privilege'
  found incomplete-sample remedy | psql -Xq -v ON_ERROR_STOP=1 "$DB"
  check_gives 1
}

@test "a role without pg_monitor is told what it lacks" {
  ask 'CREATE ROLE "Plain" LOGIN'
  WATCHED="$DB user=Plain" check_gives 3
  found incomplete-sample remedy | psql -Xq -v ON_ERROR_STOP=1 "$DB"
  WATCHED="$DB user=Plain" check_gives 0
}

@test "throttled vacuums and the tables that wait behind them are named" {
  for table in t u v; do filled $table 40000 'WITH (autovacuum_vacuum_cost_delay = 100, autovacuum_vacuum_cost_limit = 1)'; done
  filled waiting 10000
  for table in t u v; do churned $table; done
  await 'count(*) = 3 FROM pg_stat_progress_vacuum'
  churned waiting
  check_gives 1
  equals "$(found throttled relation budget_per_s | sort | xargs)" 'postgres.public.t 10 postgres.public.u 10 postgres.public.v 10'
  equals "$(found workers-saturated max_workers)" 3
  between "$(live_report running '.[].asleep_share' --table t)" 0.7 1
  equals "$(live_report running '.[] | "\(.relation) \(.phase)"' --table t)" 'postgres.public.t scanning heap'
  ask 'SET deadlock_timeout = 10' 'DROP TABLE t, u, v, waiting'
}

@test "reading the tables does not use up the time for watching the vacuums" {
  check_gives 0 --results results.db
  # The poll that ends each sample is not one of those between the readings.
  between "$(sql 'SELECT sum(polls) - count(*) FROM server_sample')" 2 20
  between "$(sql 'SELECT sum(polled_s) FROM server_sample')" 0.4 10
}

@test "a throttle is traced to ALTER DATABASE" {
  ask 'ALTER DATABASE postgres SET vacuum_cost_limit = 1'
  set_server autovacuum_vacuum_cost_delay=100
  filled t 40000
  churned t
  await "count(*) = 1 FROM pg_stat_progress_vacuum"
  check_gives 1
  set_server autovacuum_vacuum_cost_delay=DEFAULT
  equals "$(found throttled budget_per_s set_for)" '10 database'
}

@test "a lock is no trouble for a table that was only loaded, nor is a half dropped database listed" {
  set_server autovacuum_naptime=500
  ask 'CREATE TABLE t AS SELECT generate_series(1, 20000) AS id' "BEGIN; LOCK t IN SHARE MODE; PREPARE TRANSACTION 'index'" \
    'CREATE DATABASE shop' "UPDATE pg_database SET datconnlimit = -2 WHERE datname = 'shop'"
  await "n_tup_ins > 0 FROM pg_stat_user_tables WHERE relname = 't'"
  check_gives 0 --results results.db
  ask "ROLLBACK PREPARED 'index'"
  lacks "$(avreport report wraparound)" shop
  run -3 avreport check --until 2020-01-01 --max-age 0
  contains "$output" 'no sample or report falls in that period'
}

@test "a bloated TOAST table is named with its owner" {
  ask 'CREATE TABLE t (id int, body text)' 'ALTER TABLE t ALTER body SET STORAGE EXTERNAL' \
    "INSERT INTO t SELECT generate_series(1, 500), repeat('x', 20000)" 'DELETE FROM t WHERE id % 50 <> 0'
  await "n_tup_del > 0 FROM pg_stat_user_tables WHERE relname = 't'"
  ask 'VACUUM ANALYZE t'
  check_gives 0
  equals "$(found bloated owner)" postgres.public.t
  between "$(found bloated empty_pct)" 95 98.1
}

@test "a locked table does not delay the sample, and is overdue" {
  filled t 20000 'WITH (autovacuum_enabled = off)'
  churned t
  set_server autovacuum=off
  ask 'ALTER TABLE t RESET (autovacuum_enabled)' "BEGIN; LOCK t; PREPARE TRANSACTION 'lock'"
  set_server autovacuum=DEFAULT
  check_gives 1
  ask "ROLLBACK PREPARED 'lock'"
  equals "$(found overdue relation cause locked_by)" 'postgres.public.t locked prepared'
}

@test "a partitioned table that was never analyzed, and a bloated one, are named" {
  ask 'CREATE TABLE t (id int) PARTITION BY RANGE (id)' 'CREATE TABLE u PARTITION OF t DEFAULT' \
    'INSERT INTO t SELECT generate_series(1, 20000)' 'CREATE TABLE v (id int, name name)' \
    "INSERT INTO v SELECT generate_series(1, 120000), 'x'" 'DELETE FROM v WHERE id % 50 <> 0'
  await "n_tup_del > 0 FROM pg_stat_user_tables WHERE relname = 'v'"
  ask 'VACUUM ANALYZE v'
  check_gives 1
  equals "$(found never-analyzed relation partitions)" 'postgres.public.t 1'
  equals "$(found bloated relation estimated)" 'postgres.public.v 1'
  between "$(found bloated empty_pct)" 95 98.1
  { found never-analyzed remedy && found bloated remedy | sed 's/^--   //'; } | psql -Xq -v ON_ERROR_STOP=1 "$DB"
  await "last_analyze IS NOT NULL FROM pg_stat_user_tables WHERE relname = 'u'"
  check_gives 0
  equals "$(jq '.[].findings | length' check.json)" 0
}

@test "a parent by inheritance whose children have grown is not called current, until its ANALYZE" {
  ask 'CREATE TABLE t (id int)' 'CREATE TABLE u () INHERITS (t)' 'INSERT INTO u SELECT generate_series(1, 10000)'
  await "last_autoanalyze IS NOT NULL FROM pg_stat_user_tables WHERE relname = 'u'"
  check_gives 1
  equals "$(found never-analyzed relation reason)" 'postgres.public.t inheritance-parent'
  found never-analyzed remedy | psql -Xq -v ON_ERROR_STOP=1 "$DB"
  await "last_analyze IS NOT NULL FROM pg_stat_user_tables WHERE relname = 't'"
  check_gives 0 --results kept.db
  ask 'INSERT INTO u SELECT generate_series(1, 140000)'
  await "autoanalyze_count > 1 AND n_live_tup > 100000 FROM pg_stat_user_tables WHERE relname = 'u'"
  check_gives 0
  contains "$(jq -r '.[].verdict' check.json)" 'Not judged: the statistics of postgres.public.t,'
  check_gives 1 --results kept.db
  equals "$(found stale-statistics relation analyzed_tuples live_tuples)" 'postgres.public.t 10000 150000'
  found stale-statistics remedy | psql -Xq -v ON_ERROR_STOP=1 "$DB"
  await "analyze_count > 1 FROM pg_stat_user_tables WHERE relname = 't'"
  check_gives 0 --results kept.db
  equals "$(found stale-statistics reason)" ''
}

@test "counters that were reset leave the verdict open until an ANALYZE" {
  filled t 20000
  ask 'SELECT pg_stat_reset()' >/dev/null
  await "n_live_tup = 0 FROM pg_stat_user_tables WHERE relname = 't'"
  check_gives 3
  found never-analyzed remedy | psql -Xq -v ON_ERROR_STOP=1 "$DB"
  await "n_live_tup > 0 FROM pg_stat_user_tables WHERE relname = 't'"
  check_gives 0
}

@test "no server, a refused login and wrong usage are unknown, and print no password" {
  run -3 --separate-stderr avreport check --db "host=$PWD password=secret"
  contains "$output" 'UNKNOWN: could not connect'
  run -3 avreport check --db "$DB user=alice password=secret"
  contains "$output" 'UNKNOWN: '
  lacks "$output" secret
  run -3 --separate-stderr avreport check --db "host=$PWD" --server prod --format prometheus
  contains "$output" 'avreport_status{server="prod"} 3'
  run -3 avreport check --no-such-option
  run -3 avreport check
  [ ! -e results.db ]
}

# restart_at SEGMENT: of pg_xact, each of which has 2^20 transactions.
restart_at() {
  control stop
  as_server "$BINDIR/pg_resetwal" -x $(($1 * 1048576)) -D "$SERVER/data" >/dev/null
  as_server truncate -s 256K "$SERVER/data/pg_xact/$(printf %04X "$1")"
  control start -o "-k $SERVER -p 5432 -c listen_addresses= -c wal_level=logical -c fsync=off"
}

@test "an age that autovacuum does not bring down is a warning, and near wraparound critical" {
  filled t 1000
  ask "SELECT pg_create_logical_replication_slot('old', 'pgoutput')" >/dev/null
  set_server autovacuum_naptime=500
  restart_at 300
  # No other worker follows for a naptime.
  await "array_agg(lower(wait_event)) = '{autovacuummain}' FROM pg_stat_activity WHERE backend_type LIKE 'autovacuum%'"
  check_gives 1
  equals "$(found wraparound-near database cause)" 'postgres not freezing'

  restart_at 2000
  check_gives 2
  between "$(found wraparound-near age)" 2097100000 2097152100
  equals "$(found horizon-held holder)" old
  equals "$(live_report wraparound '.[] | select(.database == "postgres") | .xid_age')" \
    "$(ask "SELECT age(datfrozenxid) FROM pg_database WHERE datname = 'postgres'")"
}
