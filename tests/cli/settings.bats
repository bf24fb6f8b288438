#!/usr/bin/env bats
# Where settings come from, and which of them wins.
# Slow: one build is enough.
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

@test "a configuration file that sets nothing gets a warning" {
  : >empty.conf
  run -0 avreport settings --conf empty.conf
  contains "$output" '"empty.conf" sets nothing'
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

budgets() {
  sql 'SELECT CAST(budget_per_s AS INTEGER) FROM reports ORDER BY logged_at, report_id' | xargs
}

@test "--conf judges only a setting's last line, and refuses bare CR line ends" {
  printf 'autovacuum_vacuum_cost_delay = %s\n' 500ms 2ms >twice.conf
  avreport settings --conf twice.conf
  equals "$(setting autovacuum_vacuum_cost_delay)" '2ms|conf|twice.conf:2'
  printf '# comment\rvacuum_cost_limit = 1000\nvacuum_cost_delay = 1\n' >cr.conf
  run -1 avreport settings --conf cr.conf
  contains "$output" 'cr.conf:1: a line ends in a bare CR'
  contains "$output" 'LF or CRLF'
}

@test "--conf names a no-break space, but for one in a comment or in quotes" {
  printf "cluster_name = 'a\xc2\xa0b' # \xc2\xa0\n\xc2\xa0vacuum_cost_limit = 1000\n" >pasted.conf
  run -1 avreport settings --conf pasted.conf
  contains "$output" 'pasted.conf:2: the line has a no-break space'
}

@test "a configuration that is read again leaves the runs before a reload as they were" {
  vacuum 10:00:10.000 11 orders 100000 9.99 >pg.log
  for delay in 20ms 2ms 20ms; do
    echo "autovacuum_vacuum_cost_delay = $delay" >pg.conf
    avreport ingest pg.log --conf pg.conf
    hour=$((${hour:-10} + 1))
    {
      vacuum "$hour:00:10.000" 11 orders 100000 9.99
      reload "$hour:10:00.000" autovacuum_vacuum_cost_delay "$([ $delay = 2ms ] && echo 20ms || echo 2ms)"
      vacuum "$hour:20:10.000" 11 orders 100000 9.99
    } >>pg.log
  done
  equals "$(budgets)" '10000 10000 100000 100000 10000'
  equals "$(sql 'SELECT sum(delay_assumed), sum(settings_in_doubt) FROM report_decoded')" '0|0'
}

@test "a configuration that a restart brought holds from that restart" {
  vacuum 10:00:10.000 11 orders 100000 9.99 >pg.log
  echo 'autovacuum_vacuum_cost_delay = 20ms' >pg.conf
  avreport ingest pg.log --conf pg.conf
  for hour in 11 12; do
    vacuum "$hour:00:10.000" 11 orders 100000 9.99
    postmaster "$hour:10:00.000" 'database system is ready to accept connections'
    vacuum "$hour:20:10.000" 11 orders 100000 9.99
  done >later.log
  head -21 later.log >>pg.log
  echo 'autovacuum_vacuum_cost_delay = 2ms' >pg.conf
  cp results.db once.db
  avreport ingest pg.log --conf pg.conf
  equals "$(budgets)" '10000 10000 100000'
  equals "$(ask_scope 'SELECT name, utc(at_us), exact FROM scope_setting_changes')" \
    'autovacuum_vacuum_cost_delay,2026-03-01 11:10:00,1'
  # With two restarts, either may have brought it.
  mv once.db results.db
  avreport ingest later.log --conf pg.conf
  equals "$(sql 'SELECT settings_in_doubt FROM report_decoded ORDER BY logged_us' | xargs)" '0 0 1 1 0'
  equals "$(disagreements)" '5|0.0'
}

@test "--set holds for the reports that an ingest adds to a file of the same name" {
  for round in 1 2 3; do
    vacuum "1$round:00:10.000" 11 orders 100000 9.99 >>pg.log
    vacuum "1$round:01:10.000" 11 own 100000 9.99 >>pg.log
    avreport ingest pg.log --set autovacuum_vacuum_cost_limit=${round}00 \
      --set shop.public.own:autovacuum_vacuum_cost_limit=${round}000
  done
  equals "$(budgets)" '50000 500000 100000 1000000 150000 1500000'
  equals "$(sql "SELECT value, since, until FROM settings WHERE relation NOT NULL ORDER BY number")" \
    '1000|NULL|2026-03-01 11:01:10
2000|2026-03-01 11:01:10|2026-03-01 12:01:10
3000|2026-03-01 12:01:10|NULL'
  limit=autovacuum_vacuum_cost_limit
  equals "$(table_setting orders $limit) $(table_setting own $limit)" '300,the server 3000,the table'
  earlier=(--until '2026-03-01 12:01:05')
  equals "$(table_setting orders $limit "${earlier[@]}")" '200,the server'
  equals "$(table_setting own $limit "${earlier[@]}")" '2000,the table'
  equals "$(disagreements)" '6|0.0'
  avreport upgrade
  equals "$(budgets)" '50000 500000 100000 1000000 150000 1500000'
  avreport settings --set shop.public.own:autovacuum_vacuum_cost_limit=10
  equals "$(budgets)" '50000 5000 100000 5000 150000 5000'
}

@test "--set holds for reports without a time, and for a log older than the stored one" {
  for limit in 100 200 300; do
    vacuum 10:00:10.000 11 "t$limit" 100000 9.99 | sed 's/^2026[^[]*\[11\] //' >out.txt
    avreport ingest --server untimed out.txt --set autovacuum_vacuum_cost_limit=$limit
  done
  equals "$(budgets)" '50000 100000 150000'
  rm results.db
  { reload 09:00:00.000 autovacuum_vacuum_cost_limit 400 && vacuum 12:00:10.000 11 orders 100000 9.99; } >new.log
  vacuum 10:00:10.000 11 orders 100000 9.99 >old.log
  avreport ingest new.log --set autovacuum_vacuum_cost_delay=2
  avreport ingest old.log --set autovacuum_vacuum_cost_limit=100
  equals "$(budgets)" '50000 200000'
  equals "$(ask_scope "SELECT value FROM scope_settings WHERE name = 'autovacuum_vacuum_cost_limit'")" 400
  equals "$(setting autovacuum_vacuum_cost_limit | sort | xargs)" '-1|assumed|NULL 100|set|NULL 400|log|NULL'
}

@test "the first settings reach back, yet override an earlier reload for the new reports" {
  { vacuum 09:00:10.000 11 orders 100000 9.99 && reload 09:30:00.000 autovacuum_vacuum_cost_limit 400 &&
    vacuum 10:00:10.000 11 orders 100000 9.99; } >a.log
  vacuum 11:00:10.000 11 orders 100000 9.99 >b.log
  avreport ingest a.log
  avreport ingest b.log --set autovacuum_vacuum_cost_limit=100
  equals "$(budgets)" '50000 200000 50000'
}

@test "settings still hold for new reports after the last ones were removed" {
  for hour in 10 11 12; do vacuum "$hour:00:10.000" 11 orders 100000 9.99 >$hour.log; done
  avreport ingest 10.log 11.log --set autovacuum_vacuum_cost_limit=100
  avreport ingest 11.log --set shop.public.orders:autovacuum_vacuum_cost_limit=400
  avreport remove --source 2
  avreport ingest 12.log
  equals "$(budgets)" '50000 200000'
}

@test "the same settings again, or for many files, add no row and redo no figure" {
  mkdir logs
  for minute in $(seq 10 49); do vacuum "10:$minute:10.000" 11 orders 100000 9.99 >"logs/$minute.log"; done
  echo 'autovacuum_vacuum_cost_limit = 100' >pg.conf
  given=(--conf pg.conf --set shop.public.orders:autovacuum_vacuum_cost_delay=5)
  rows='SELECT count(*) FROM given_setting; SELECT count(*) FROM setting_reading'
  avreport ingest logs "${given[@]}"
  equals "$(sql "$rows" | xargs)" '2 1'
  sql 'UPDATE report_cache SET cost = -1'
  vacuum 10:50:10.000 11 orders 100000 9.99 >logs/50.log
  avreport ingest logs "${given[@]}"
  avreport settings "${given[@]}"
  equals "$(sql "$rows; SELECT sum(cost = -1) FROM reports" | xargs)" '2 1 40'
  vacuum 10:51:10.000 11 orders 100000 9.99 >logs/51.log
  avreport ingest logs --conf pg.conf --set shop.public.orders:autovacuum_vacuum_cost_delay=1
  equals "$(sql "$rows; SELECT sum(cost = -1), max(budget_per_s) FROM reports" | xargs)" '3 2 40|100000.0'
}

@test "the present settings are those at the log's end, or at --until" {
  { vacuum 10:00:10.000 11 orders 100000 9.99 && reload 10:01:00.000 autovacuum_vacuum_cost_delay 2ms; } >log
  ingest_known log
  present="SELECT text, utc(since_us) FROM scope_settings WHERE name = 'autovacuum_vacuum_cost_delay'"
  equals "$(ask_scope "$present")" '2ms,2026-03-01 10:01:00'
  equals "$(ask_scope "$present" --until '2026-03-01 10:00:30')" '20ms,'
  lacks "$(avreport advise --format json | jq -r '.[] | .id + " " + .severity')" 'throttled warning'
}

@test "a table that has only options can be named" {
  vacuum 10:00:10.000 11 orders 100000 9.99 >log
  avreport ingest log --set shop.public.sessions:autovacuum_enabled=off
  equals "$(table_setting sessions autovacuum_enabled)" 'off,the table'
}
