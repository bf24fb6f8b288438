#!/usr/bin/env bats
# Before and after a reload, and what a watch leaves behind, on a real server.
# Slow: one build is enough.
load common
load server
load live
load states

setup_file() {
  start_watched_server -c log_autovacuum_min_duration=0
  ask 'ALTER SYSTEM SET autovacuum_naptime = 86400' 'VACUUM ANALYZE'
  save_server
}

teardown_file() {
  stop_server
}

setup() {
  begin_test
  restore_server
}

teardown() {
  end_clients
}

# updated TABLE ROWS: and waits until the statistics show that.
updated() {
  local before
  before=$(ask "SELECT pg_stat_get_tuples_updated('$1'::regclass)")
  ask "UPDATE $1 SET n = id WHERE id <= $2"
  await "pg_stat_get_tuples_updated('$1'::regclass) = $before + $2"
}

# autovacuumed TIMES: a and b, each.
autovacuumed() {
  await "min(autovacuum_count) >= $1 FROM pg_stat_user_tables WHERE relname IN ('a', 'b')"
}

sample() {
  avreport watch --db "$WATCHED" --once --duration 0 2>/dev/null
}

@test "a reload while two vacuums run gets its whole gain, and a later one of track_io_timing gets none" {
  for table in a b; do filled $table 30000 'WITH (autovacuum_analyze_threshold = 1000000000)'; done
  rewrite() { ask 'UPDATE a SET n = id; UPDATE b SET n = id'; }
  set_server autovacuum_vacuum_cost_delay=20 autovacuum_vacuum_cost_limit=100 vacuum_cost_page_hit=20 autovacuum_naptime=1
  control restart -l "$SERVER/new.log"
  cp "$SERVER/data/postgresql.auto.conf" first.conf
  rewrite
  autovacuumed 1
  ask 'ALTER SYSTEM SET autovacuum_vacuum_cost_limit = 1000'
  rewrite
  await "pg_reload_conf() FROM pg_stat_progress_vacuum WHERE relid IN ('a'::regclass, 'b'::regclass) HAVING count(*) = 2"
  autovacuumed 2
  rewrite
  autovacuumed 3
  set_server track_io_timing=on
  rewrite
  autovacuumed 4
  control stop
  avreport ingest "$SERVER/new.log" --conf first.conf

  words=$(said report periods --table 'postgres.public.*')
  contains "$words" 'when autovacuum_vacuum_cost_limit went from 100 to 1000.'
  contains "$words" 'Neither side has the 2 vacuums that ran at the split.'
  lacks "$words" track_io_timing
  for table in a b; do
    equals "$(avreport report periods --table $table --format json |
      jq -r '.[] | "\(.vacuums_before) \(.vacuums_after) \(.mean_before_ms * 100 | round) \(.mean_after_ms * 100 | round)"')" \
      "$(sql "SELECT printf('1 2 %d %d', round(100 * sum(ms * (n = 1))), round(50 * sum(ms * (n > 2))))
              FROM (SELECT duration_ms AS ms, row_number() OVER (ORDER BY logged_at) AS n FROM reports
                    WHERE relation = 'postgres.public.$table' AND operation = 'vacuum')")"
  done
  # They sleep for a third of a second, however long a busy machine makes the rest.
  between "$(avreport report periods --table 'postgres.public.*' | grep -m1 '^after' | grep -o '[0-9.]*%' | head -1 | tr -d %)" 5 100
}

@test "a plan that is applied between two readings is one change, with all earlier vacuums before it" {
  for table in a b; do filled $table 2000; done
  set_server autovacuum_naptime=1
  control restart -l "$SERVER/plan.log"
  vacuumed() {
    ask 'UPDATE a SET n = id; UPDATE b SET n = id'
    autovacuumed "$1"
    await "count(*) = 0 FROM pg_stat_activity WHERE backend_type = 'autovacuum worker'"
  }
  vacuumed 1
  vacuumed 2
  avreport ingest "$SERVER/plan.log" --db "$WATCHED"
  vacuumed 3
  ask 'ALTER TABLE a SET (autovacuum_vacuum_scale_factor = 0.01)'
  set_server autovacuum_vacuum_scale_factor=0.05
  vacuumed 4
  avreport ingest "$SERVER/plan.log" --db "$WATCHED"

  words=$(said report periods)
  contains "$words" 'autovacuum_vacuum_scale_factor went from 0.2 to 0.05'
  contains "$words" 'of postgres.public.a was set to 0.01'
  lacks "$words" '"Before" starts'
  equals "$(avreport report periods --table a --format json | jq -c '.[] | [.vacuums_before, .vacuums_after]')" '[2,1]'
}

@test "each table that was written in a watch has a chart, even if it was just vacuumed, and an idle one does not lead" {
  ask "$(printf 'CREATE TABLE %s AS SELECT generate_series(1, 2000) AS id, 0 AS n;' idle t{1..7})" 'VACUUM ANALYZE'
  updated idle 440
  sample
  ask "$(for n in {1..7}; do echo "UPDATE t$n SET n = id WHERE id <= ${n}0;"; done)"
  updated t7 2000
  sample
  ask 'VACUUM t7'
  sample
  words=$(said plot dead-tuples --terminal)
  contains "$words" 'The dead rows of postgres.public.t7'
  contains "$words" 'It is the busiest, with 2,070 rows updated or deleted'
  avreport report -o page.html
  for n in {1..7}; do contains "$(sed 's/<[^>]*>//g' page.html)" "The dead rows of postgres.public.t$n"; done

  ask 'ALTER TABLE idle SET (autovacuum_enabled = off)'
  updated idle 500
  sample
  contains "$(said plot dead-tuples --terminal)" 'The dead rows of postgres.public.idle'
}

@test "samples alone give before and after" {
  filled t 2000
  updated t 1000
  sample
  updated t 1000
  sample
  set_server autovacuum_vacuum_scale_factor=0.01
  await "current_setting('autovacuum_vacuum_scale_factor') = '0.01'"
  for _ in 1 2; do
    ask 'VACUUM t'
    updated t 150
    sample
  done
  words=$(said report periods)
  contains "$words" 'autovacuum_vacuum_scale_factor went from 0.2 to 0.01'
  contains "$words" 'the busy table held 1,500 dead rows before and 150 after: -90%.'
  equals "$(avreport report periods --format json |
    jq -c '.[] | [.table, .vacuums_before, .vacuums_after, .mean_dead_rows_before, .mean_dead_rows_after, .mean_after_ms]')" \
    '["postgres.public.t",0,1,1500,150,null]'
  avreport report -o page.html
  grep -q 'the busy table held' page.html
}

@test "a hold that ended during a watch leaves a trace, and small ages fill their chart" {
  filled t 2000
  in_open_transaction forgotten 'SELECT txid_current()'
  updated t 100
  await "now() - xact_start > '1.1 s' FROM pg_stat_activity WHERE pid = $PID"
  sample
  sample
  lacks "$(said report horizon)" 'Holds that have ended'
  end_clients
  await "count(*) = 0 FROM pg_stat_activity WHERE pid = $PID"
  sample
  words=$(said report horizon)
  contains "${words#*Holds that have ended}" " session $PID "
  contains "$words" forgotten
  equals "$(avreport report horizon --format json | jq length)" 0
  contains "$(said report)" "1 hold of the horizon ended earlier, by session $PID"

  contains "$(said plot ages --terminal)" 'transaction ID age is under 0.1% of the next limit, autovacuum_freeze_max_age at 200,000,000'
  avreport plot ages -o chart.gp
  between "$(sed -n 's/^panel_height\[1\] = //p' chart.gp)" 5 "$((2 * $(avreport report wraparound --format json | jq 'map(.xid_age) | max')))"
}
