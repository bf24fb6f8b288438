#!/usr/bin/env bats
# Multixact members on a real server.
# Slow: one build is enough.
load common
load server
load live

setup_file() {
  start_watched_server -c autovacuum_naptime=1h
  ask 'CREATE TABLE t AS SELECT generate_series(1, 3000) AS id'
  save_server
}

teardown_file() {
  stop_server
}

setup() {
  begin_test
  restore_server
  # shellcheck disable=SC2034 # for check_gives
  BRIEFLY=(--duration 0)
}

# make_multixacts COUNT: of two members each.
make_multixacts() {
  ask "DO \$\$BEGIN FOR i IN 1..$1 LOOP PERFORM FROM t WHERE ctid = '(0,1)' FOR SHARE;
         BEGIN PERFORM FROM t WHERE ctid = '(0,1)' FOR UPDATE; EXCEPTION WHEN others THEN RAISE; END;
         COMMIT; END LOOP; END\$\$"
}

members() {
  avreport report wraparound --db "$WATCHED" --duration 0 --format json | jq -r '.[0].multixact_members'
}

@test "the members in use are counted before and after a checkpoint, and fall once all is frozen" {
  equals "$(members)" 0
  make_multixacts 1500
  equals "$(members)" 3000
  ask CHECKPOINT
  make_multixacts 100
  between "$(members)" 3200 3201
  ask 'ALTER DATABASE template0 ALLOW_CONNECTIONS true'
  "$BINDIR/vacuumdb" -q --all --freeze --maintenance-db "$DB"
  make_multixacts 10
  equals "$(members)" 20
}

@test "with their space used up, the verdict is critical, and Prometheus has the share" {
  make_multixacts 2
  control stop
  as_server "$BINDIR/pg_resetwal" -O 4294914943 "$SERVER/data" >/dev/null
  as_server truncate -s 256K "$SERVER/data/pg_multixact/members/14077"
  control restart 2>/dev/null
  run -1 make_multixacts 1
  contains "$output" 'limit exceeded'
  check_gives 2
  equals "$(found wraparound-near counter stopped)" 'members 1'
  run -2 avreport check --db "$WATCHED" --duration 0 --format prometheus
  contains "$(grep '^avreport_multixact_members_used' <<<"$output")" '} 0.9999'
}

@test "a role that may not read them is told the GRANT, and they are not taken for none" {
  ask 'REVOKE EXECUTE ON FUNCTION pg_get_multixact_members FROM PUBLIC'
  equals "$(members)" null
  run -0 avreport check --db "$WATCHED" --duration 0
  contains "${lines[0]}" 'Not judged: the space for multixact members'
  set_server autovacuum=off
  check_gives 1
  set_server autovacuum=DEFAULT
  check_gives 0
  found members-unread remedy | psql -Xq -v ON_ERROR_STOP=1 "$DB"
  equals "$(members)" 0

  ask 'REVOKE EXECUTE ON FUNCTION pg_get_multixact_members FROM watcher' 'GRANT EXECUTE ON FUNCTION pg_ls_dir(text) TO watcher'
  equals "$(members)" 52352
}

@test "an age past a low limit is stuck once the samples show a vacuum that left it there" {
  set_server autovacuum_freeze_max_age=100000
  control restart 2>/dev/null
  await "count(*) = 0 FROM pg_stat_activity WHERE backend_type = 'autovacuum worker'"
  old=$(ask 'SELECT (txid_current() - 500000 + (1::int8 << 32)) % (1::int8 << 32)')
  make_old() {
    ask "UPDATE pg_class SET relfrozenxid = '$old' WHERE relname = 't'" \
      "UPDATE pg_database SET datfrozenxid = '$old' WHERE datname = 'postgres'"
  }
  make_old
  may_fail avreport check --db "$WATCHED" --duration 0 --results results.db --format json >check.json || true
  equals "$(jq -s length check.json) $(found wraparound-near id)" '1 '
  ask 'VACUUM t'
  make_old
  check_gives 1 --results results.db
  equals "$(found wraparound-near reason holding_relation)" 'not-freezing postgres.public.t'
}
