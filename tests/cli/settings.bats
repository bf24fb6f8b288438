#!/usr/bin/env bats
# Where settings come from, and which of them wins.
load common
load made_up

setting() {
  sql "SELECT value, origin, place FROM settings WHERE name = '$1' ORDER BY since"
}

@test "--conf follows includes, units and postgresql.auto.conf" {
  mkdir -p etc/conf.d data
  printf '%s\r\n' '# comment' "data_directory = '../data'" 'VACUUM_COST_LIMIT 300 # no sign' \
    "log_line_prefix = '%m ''#'' '" "include_dir 'conf.d'" "include_if_exists = 'absent.conf'" \
    'autovacuum_max_workers=4' >etc/postgresql.conf
  echo "autovacuum_vacuum_cost_delay = 1ms" >etc/conf.d/10.conf
  echo "autovacuum_vacuum_cost_delay = '500 us'" >etc/conf.d/20.conf
  echo "autovacuum_max_workers = '6'" >data/postgresql.auto.conf
  avreport settings --conf etc/postgresql.conf
  equals "$(setting vacuum_cost_limit)" '300|conf|etc/postgresql.conf:3'
  equals "$(setting autovacuum_vacuum_cost_delay)" '0.5ms|conf|etc/conf.d/20.conf:1'
  equals "$(setting autovacuum_max_workers)" '6|conf|etc/../data/postgresql.auto.conf:1'
}

@test "a configuration line that cannot be read is named, and never quoted" {
  printf '%s\n' 'vacuum_cost_limit = 300' "primary_conninfo = 'password=hunter2" >bad.conf
  run -1 avreport settings --conf bad.conf
  contains "$output" 'bad.conf:2: the closing quote is missing'
  lacks "$output" hunter2
  echo 'vacuum_cost_limit = 0' >bad.conf
  run -1 avreport settings --conf bad.conf
  contains "$output" 'bad.conf:1: invalid value for vacuum_cost_limit'
  echo "include 'bad.conf'" >bad.conf
  run -1 avreport settings --conf bad.conf
  contains "$output" 'includes itself'
  [ ! -e results.db ]
}

@test "a bad --set is wrong usage, with a suggestion or the range" {
  run -2 avreport settings --set vacuum_cost_limt=300
  contains "$output" 'Did you mean "vacuum_cost_limit"?'
  run -2 avreport settings --set vacuum_cost_delay=1s
  contains "$output" 'from 0 to 100ms'
  run -2 avreport settings --set vacuum_cost_delay
  run -2 avreport settings --set orders:autovacuum_vacuum_cost_limit=5
  [ ! -e results.db ]
}

@test "settings given with a log stay with it, pass to later logs, and can be corrected" {
  vacuum 10:00:10.000 11 a 100000 9.99 >a.log
  vacuum 11:00:10.000 12 b 100000 9.99 >b.log
  vacuum 12:00:10.000 13 c 100000 9.99 >c.log
  avreport ingest --set autovacuum_vacuum_cost_limit=100 a.log
  avreport ingest --set autovacuum_vacuum_cost_limit=400 b.log
  avreport ingest c.log
  equals "$(sql 'SELECT budget_per_s FROM reports ORDER BY relation' | xargs)" '50000.0 200000.0 200000.0'
  rm ./*.log
  avreport settings --set autovacuum_vacuum_cost_limit=1000
  equals "$(sql 'SELECT DISTINCT budget_per_s FROM reports')" 500000.0
}

@test "a file that shows a reload's outcome says nothing of the time before it" {
  {
    vacuum 10:00:10.000 11 before 100000 9.99
    reload 10:01:00.000 autovacuum_vacuum_cost_limit 1000
    vacuum 10:02:10.000 12 after 100000 9.99
  } >log
  printf '%s\n' 'autovacuum_vacuum_cost_limit = 1000' 'autovacuum_vacuum_cost_delay = 2' >now.conf
  avreport ingest --conf now.conf log
  equals "$(sql 'SELECT budget_per_s, ratio_caveat FROM reports ORDER BY logged_at')" \
    "100000.0|assumed budget
500000.0|NULL"
}

@test "with several servers, new settings must name one that exists" {
  vacuum 10:00:10.000 11 orders 100000 9.99 >log
  avreport ingest --server east log
  avreport ingest --server west log
  run -2 avreport settings --set vacuum_cost_limit=400
  contains "$output" 'east, west'
  run -1 avreport settings --server est --set vacuum_cost_limit=400
  avreport settings --server west --set vacuum_cost_limit=400
  equals "$(sql 'SELECT budget_per_s FROM reports ORDER BY server' | xargs)" '100000.0 200000.0'
}

@test "settings shows each value with its origin" {
  vacuum 10:00:10.000 11 orders 100000 9.99 >log
  avreport ingest --set vacuum_cost_limit=400 log
  avreport settings --format json >shown
  equals "$(jq -r '.[] | select(.name | test("^vacuum_cost_(limit|delay)")) | .value + " " + .origin' shown)" \
    "0 assumed
400 set"
}

@test "a line taken out of the configuration is forgotten when it is read again" {
  vacuum 10:00:10.000 11 a 100000 9.99 >a.log
  vacuum 11:00:10.000 12 b 100000 9.99 >b.log
  echo 'autovacuum_vacuum_cost_limit = 1000' >old.conf
  echo 'shared_buffers = 1GB' >new.conf
  avreport ingest --conf old.conf a.log
  avreport ingest --conf new.conf b.log
  equals "$(sql 'SELECT budget_per_s FROM reports ORDER BY relation' | xargs)" '500000.0 100000.0'
  avreport settings --conf old.conf --set autovacuum_vacuum_cost_delay=1
  equals "$(sql 'SELECT DISTINCT budget_per_s FROM reports')" 1000000.0
  avreport settings --conf new.conf
  equals "$(sql 'SELECT DISTINCT budget_per_s FROM reports')" 200000.0
}

@test "a version or a table that the reports speak against gets a warning" {
  vacuum 10:00:10.000 11 orders 100000 9.99 >log
  avreport ingest log
  run -0 avreport settings --set server_version=16.4 --set shop.public.orders:autovacuum_vacuum_cost_limit=5
  lacks "$output" warning
  run -0 avreport settings --set server_version=12 --set shop.public.order:autovacuum_vacuum_cost_limit=5
  contains "$output" 'server_version is 12, but reports are worded like 16 to 17'
  contains "$output" 'no report is about "shop.public.order"'
}

@test "a page cost that changes during a vacuum leaves it no ratio" {
  {
    reload 10:00:05.000 vacuum_cost_page_hit 2
    vacuum 10:00:10.000 11 during 100000 9.99
    vacuum 10:01:10.000 12 after 50000 9.99
  } >log
  ingest_known log
  equals "$(sql 'SELECT round(cost_ratio, 2) FROM reports ORDER BY logged_at' | xargs)" 'NULL 1.0'
}
