#!/usr/bin/env bats
# `report health` on a real server, against what a rewrite gives back.
# Slow: one build is enough.
load common
load server
load live

setup_file() {
  start_watched_server -c autovacuum=off
  ask 'CREATE ROLE reader LOGIN IN ROLE pg_monitor'
  export READER="$DB user=reader"
}

setup() {
  begin_test
  ask 'DROP TABLE IF EXISTS t' 'CREATE TABLE t (id int PRIMARY KEY, kind int, note text)' 'CREATE INDEX t_kind ON t (kind)' \
    "INSERT INTO t SELECT g, g % 40, 'secret-' || g % 7 || repeat('x', g % 50) FROM generate_series(1, 60000) g" \
    'GRANT SELECT ON t TO reader'
  await "n_tup_ins > 0 FROM pg_stat_user_tables WHERE relname = 't'"
  ask 'VACUUM ANALYZE t'
}

teardown() {
  end_clients
}

teardown_file() {
  stop_server
}

thin_out() {
  ask 'DELETE FROM t WHERE id % 3 <> 0'
  await "n_tup_del > 0 FROM pg_stat_user_tables WHERE relname = 't'"
  ask 'VACUUM ANALYZE t'
}

# health OPTION...: leaves the rows in health.json.
health() {
  avreport report health --table t --limit 0 --format json "$@" >health.json
}

# of OBJECT JQ_FILTER
of() {
  jq -r --arg name "$1" ".[] | select((.index // \"t\") == \$name) | $2" health.json
}

# estimates_hold POINTS: rewrites the table. Each range must hold the truth, and each estimate be so close.
estimates_hold() {
  local object size wasted
  ask 'VACUUM FULL t'
  for object in t t_pkey t_kind; do
    size=$(of $object .size_bytes)
    wasted=$((size - $(ask "SELECT pg_relation_size('$object')")))
    between $wasted "$(of $object .wasted_low_bytes)" "$(of $object .wasted_high_bytes)"
    between "$(of $object .wasted_bytes)" $((wasted - size * $1 / 100)) $((wasted + size * $1 / 100))
  done
}

@test "the estimates hold what a rewrite gives back, and take no lock on the table" {
  thin_out
  in_open_transaction locker 'LOCK t'
  health --db "$READER"
  end_clients
  equals "$(of t '[.relation, .statistics, .all_visible_pct] | join(" ")')" 'postgres.public.t current 100'
  equals "$(jq '[.[].wasted_bytes] | . == (sort | reverse)' health.json)" true
  estimates_hold 4
}

@test "simple expressions are estimated from their column, and others are withheld" {
  local object
  ask 'CREATE INDEX t_lower ON t (lower(note))' 'CREATE INDEX t_pair ON t ((id % 50::bigint), md5(note))' \
    'CREATE INDEX t_twice ON t ((id * 2))' 'CREATE INDEX t_zero ON t ((id * 0))' 'CREATE INDEX t_sum ON t ((id + kind))' \
    'CREATE INDEX t_left ON t (repeat(note, 3), upper(note))'
  thin_out
  health --db "$READER"
  ask 'REINDEX TABLE t'
  for object in t_lower t_pair t_twice t_zero t_sum t_left; do
    between $(($(of $object .size_bytes) - $(ask "SELECT pg_relation_size('$object')"))) \
      "$(of $object .wasted_low_bytes)" "$(of $object .wasted_high_bytes)"
  done
  equals "$(of t_lower .withheld) $(of t_twice .withheld)" 'null null'
  equals "$(of t_sum .withheld), $(of t_left .withheld)" 'may not read statistics, may not read statistics'
}

@test "an index without a fillfactor has its method's default" {
  ask 'CREATE INDEX t_hash ON t USING hash (id)' 'CREATE INDEX t_spgist ON t USING spgist (note)' 'CREATE INDEX t_tree ON t (id)'
  avreport watch --once --db "$READER"
  equals "$(sql "SELECT fillfactor FROM index_sample WHERE index_name IN ('t_hash', 't_spgist', 't_tree') ORDER BY index_name" | xargs)" \
    '75 80 90'
}

@test "a GiST index is bounded by its widths, and --table takes in the TOAST table" {
  ask 'DROP TABLE t' 'CREATE TABLE t (id int, during int4range, note text)' 'ALTER TABLE t ALTER note SET STORAGE EXTERNAL' \
    'CREATE INDEX t_during ON t USING gist (during) INCLUDE (note)' 'GRANT SELECT ON t TO reader' \
    "INSERT INTO t SELECT g, int4range(g, g + 1), (SELECT string_agg(md5((g * j)::text), '') FROM generate_series(1, 70) j)
     FROM generate_series(1, 300) g"
  await "n_tup_ins > 0 FROM pg_stat_user_tables WHERE relname = 't'"
  ask 'VACUUM ANALYZE t'
  health --db "$READER"
  equals "$(jq -r '.[] | select(.kind == "toast") | .owner' health.json)" postgres.public.t
  equals "$(of t_during .wasted_low_bytes)" 0
  ask 'DELETE FROM t' "INSERT INTO t SELECT g, int4range(g, g + 1), repeat('x', 200) FROM generate_series(1, 10000) g" \
    'DELETE FROM t WHERE id > 300'
  await "n_tup_del = 10000 FROM pg_stat_user_tables WHERE relname = 't'"
  ask 'VACUUM ANALYZE t'
  health --db "$READER"
  ask 'REINDEX TABLE t'
  local size
  size=$(of t_during .size_bytes)
  between "$(of t_during .wasted_low_bytes)" $((size * 8 / 10)) $((size - $(ask "SELECT pg_relation_size('t_during')")))
}

@test "without SELECT it gives the reason, and --exact measures all but a locked table" {
  thin_out
  health --db "$WATCHED"
  equals "$(of t '"\(.wasted_bytes) \(.withheld)"')" 'null may not read statistics'
  health --db "$WATCHED" --exact 2>warnings
  contains "$(cat warnings)" 'CREATE EXTENSION'
  ask 'CREATE SCHEMA "Odd one"' 'GRANT USAGE ON SCHEMA "Odd one" TO watcher' 'CREATE EXTENSION pgstattuple SCHEMA "Odd one"' \
    'CREATE EXTENSION pg_visibility'
  in_open_transaction locker 'LOCK t'
  health --db "$WATCHED" --exact 2>warnings
  end_clients
  contains "$(cat warnings)" 'postgres.public.t is not measured: the server said: canceling statement due to lock timeout'
  equals "$(of t .measured)" 0
  health --db "$WATCHED" --exact
  equals "$(of t .measured) $(of t_kind .measured)" '1 1'
  estimates_hold 10
  run -2 avreport report due --exact --db "$WATCHED"
}

@test "history says since when, forgets a dropped index, and holds no value" {
  health --db "$READER" --results r.db
  thin_out
  ask 'DROP INDEX t_kind'
  health --db "$READER" --results r.db
  health --results r.db
  equals "$(of t '.wasted_since == .sampled_at') $(of t_pkey '.wasted_since == .sampled_at') $(of t_kind .index)" 'true true '
  lacks "$(sqlite3 r.db .dump)" secret-
  contains "$(avreport plot health --results r.db --terminal)" 'index t_pkey'
}

@test "columns are read once, and an unchanged index is stored once" {
  set_server "log_statement='all'"
  avreport watch --db "$READER" --results r.db --duration 0.8 >/dev/null
  set_server log_statement=DEFAULT
  between "$(sqlite3 r.db 'SELECT count(*) FROM server_sample')" 2 9
  equals "$(grep -c "FROM unnest('{.*\b$(ask "SELECT 't'::regclass::oid")\b" "$SERVER/log")" 1
  equals "$(sqlite3 r.db "SELECT count(*) FROM index_sample WHERE index_name = 't_kind'")" 1
}

@test "a verdict on a table takes in its partitions, and their TOAST tables" {
  ask 'CREATE TABLE whole (id int, note text) PARTITION BY LIST (id)' \
    'CREATE TABLE middle PARTITION OF whole DEFAULT PARTITION BY LIST (id)' \
    'CREATE TABLE leaf PARTITION OF middle DEFAULT' "INSERT INTO whole SELECT generate_series(1, 20000)"
  await "n_tup_ins > 0 FROM pg_stat_user_tables WHERE relname = 'leaf'"
  avreport advise --db "$DB" --duration 0.1 --results results.db --table whole --format json >advice.json
  contains "$(jq -r '.[] | select(.id == "never-analyzed") | .relation' advice.json)" postgres.public.whole
  equals "$(avreport report due --table whole --format json | jq '[.[] | select(.relation | test("leaf|pg_toast"))] | length')" 2
  ask 'DROP TABLE whole'
}
