#!/usr/bin/env bats
# remove --until.
# Slow: one build is enough.
# shellcheck disable=SC2030,SC2031 # each test has its own $reader
load ingest_common
load made_up

CUT='2026-03-01 11:00'

teardown() {
  [ -z "${reader-}" ] || kill -9 "$reader" 2>/dev/null || true
}

@test "later figures stay as they were, and the next ingest does not bring the rest back" {
  {
    vacuum 09:00:00.000 7 gone 1000 1.00
    reload 09:30:00 autovacuum_vacuum_cost_limit 400
    vacuum 10:00:00.000 8 orders 1000 1.00
    vacuum 11:00:00.000 9 orders 1000 1.00
  } >log
  ingest_known log
  ingest_known --server other log
  later=$(sql "SELECT * FROM reports WHERE server = 'default' AND logged_at >= '$CUT'")
  contains "$later" '|20000'
  run -0 avreport remove --until "$CUT" --server default
  contains "$output" 'Removed 2 reports, 1 event and 0 samples from before 2026-03-01 11:00:00 UTC, and 0 table names.'
  equals "$(count)" 4
  run -0 avreport remove --until "$CUT"
  contains "$output" 'and 1 table name.'
  run -1 grep -a gone results.db
  avreport remove --until 2020-01-01
  gzip log
  run -0 avreport ingest log.gz
  contains "$output" '2 reports from before'
  equals "$(sql "SELECT * FROM reports WHERE server = 'default'")" "$later"
  equals "$(count "events WHERE kind = 'reload'")" 0
  equals "$(disagreements)" '2|0.0'
}

@test "the file shrinks, and runs, users' tables and reports without a time stay" {
  dense 2000 >big
  avreport ingest big
  vacuum 10:00:00.000 7 timeless 100 1.00 | sed 's/^.*LOG:/LOG:/' | avreport ingest -
  vacuum 10:00:00.000 7 of_trial 100 1.00 | avreport ingest --server bench -
  echo 'build=a cost_ratio=3.7' | avreport import -
  sql "UPDATE server SET trial_id = 1 WHERE name = 'bench'; CREATE TABLE mine AS SELECT 'kept' AS note"
  before=$(wc -c <results.db)
  run -0 avreport remove --until today
  contains "$output" 'Kept 1 report without a time'
  between "$(wc -c <results.db)" 1 $((before - 400000))
  equals "$(sql 'SELECT relation FROM reports ORDER BY 1; SELECT * FROM mine; SELECT count(*) FROM measurements' | xargs)" \
    'shop.public.of_trial shop.public.timeless kept 1'
  equals "$(count "sources WHERE path LIKE '%big'")" 0
  # Today's date does not keep out what is logged from now on.
  vacuum 10:00:00.000 7 orders 100 1.00 | sed 's/^2026/2998/' | avreport ingest -
  holds 3
}

@test "the file is rewritten only if it cannot shrink in place" {
  {
    for hour in 06 07 08 09 10; do vacuum "$hour:00:00.000" 7 orders 100 1.00; done
    vacuum 09:00:00.000 8 gone 100 1.00
  } | avreport ingest -
  # removes_hour HOUR REWRITES: a rewrite adds one to schema_version.
  removes_hour() {
    sql 'CREATE TABLE filler AS SELECT zeroblob(1e6); DROP TABLE filler'
    local version size
    version=$(sql 'PRAGMA schema_version') size=$(wc -c <results.db)
    avreport remove --until "2026-03-01 $1:30"
    between "$(wc -c <results.db)" 1 $((size - 900000))
    equals "$(($(sql 'PRAGMA schema_version') - version))" "$2"
  }
  removes_hour 06 0
  sql 'PRAGMA auto_vacuum = NONE; VACUUM'
  removes_hour 07 1
  removes_hour 08 0
  removes_hour 09 0
  run -1 grep -a gone results.db
  holds 1
  equals "$(sql 'PRAGMA integrity_check; SELECT needs_rewrite FROM schema_state' | xargs)" 'ok 0'
}

@test "what stood unchanged at the cut moves to the first sample that stays" {
  avreport settings --set vacuum_cost_limit=200
  sql "INSERT INTO relation (id, name) VALUES (1, 'idle'), (2, 'busy'), (3, 'dropped'), (4, 'late'), (5, 'owner');
    INSERT INTO server_sample (id, server_id, sampled_us, stored_us, unbroken_since_id, in_recovery, sees_all_sessions, polls, polled_s)
    SELECT value, 1, unixepoch('$CUT') * 1000000 + value - 3, 0, 1, 0, 1, 1, 0 FROM generate_series(1, 4);
    INSERT INTO relation_sample (server_id, relation_id, sample_id, dropped, unbroken_since_id, owner_relation_id, n_dead_tup)
    VALUES (1, 1, 1, 0, 1, 5, 10), (1, 1, 2, 0, 1, 5, 11), (1, 2, 2, 0, 2, NULL, 20), (1, 2, 3, 0, 2, NULL, 21),
      (1, 3, 1, 0, 1, NULL, 30), (1, 3, 2, 1, NULL, NULL, NULL), (1, 4, 1, 0, 1, NULL, 40), (1, 4, 4, 0, 4, NULL, 41);
    INSERT INTO database_sample (server_id, database_name, sample_id, dropped) VALUES (1, 'shop', 1, 0), (1, 'old', 1, 0), (1, 'old', 2, 1)"
  avreport remove --until "$CUT"
  equals "$(sql 'SELECT relation_id, sample_id, n_dead_tup FROM relation_sample' | xargs)" \
    '1|3|11 2|3|21 4|3|40 4|4|41'
  equals "$(sql 'SELECT id FROM server_sample; SELECT database_name, sample_id FROM database_sample' | xargs)" \
    '3 4 shop|3'
  equals "$(sql 'SELECT name FROM relation ORDER BY id' | xargs)" 'idle busy late owner'
  equals "$(sql 'PRAGMA foreign_key_check')" ''
  avreport remove --until now
  equals "$(count relation_sample) $(count database_sample) $(count server_sample) $(count relation)" '0 0 0 0'
}

@test "a stored plan keeps the names of its tables, whose ids would go to others" {
  { vacuum 09:00:00.000 7 gone 1000 1.00 && vacuum 09:30:00.000 8 planned 1000 1.00; } | avreport ingest -
  sql "INSERT INTO tuning_change (plan_id, relation_id, relation, setting, value, reason)
    SELECT 1, id, name, 'autovacuum_vacuum_scale_factor', 0.01, '' FROM relation WHERE table_name = 'planned'"
  avreport remove --until "$CUT"
  equals "$(sql 'SELECT name FROM relation')" shop.public.planned
}

@test "an ingest that runs meanwhile does not use the ids of removed names" {
  mkfifo pipe
  "$AVREPORT" ingest pipe >out 2>&1 3>&- &
  reader=$!
  exec 5>pipe
  { dense 300 && vacuum 10:00:00.000 7 orders 100 1.00; } >&5
  eventually holds 301
  avreport remove --until now
  vacuum 10:30:00.000 7 orders 100 1.00 >&5
  { vacuum 12:00:00.000 7 items 100 1.00 && vacuum 13:00:00.000 7 orders 100 1.00; } | sed 's/^2026/2998/' >&5
  exec 5>&-
  wait "$reader"
  equals "$(sql 'SELECT relation FROM reports ORDER BY logged_at' | xargs)" 'shop.public.items shop.public.orders'
}

@test "--until refuses a bad time, an unknown server and other targets" {
  avreport ingest "$LOG16"
  before=$(count)
  run -2 avreport remove --until soon
  run -2 avreport remove --until now --run 1
  run -1 avreport remove --until now --server nobody
  holds "$before"
}

@test "--until refuses the future, and changes nothing" {
  vacuum 10:00:00.000 7 orders 100 1.00 | avreport ingest -
  sum=$(cksum results.db)
  for when in 2999-01-01 "$(date -u -d '2 days' +%F)" "$(date -u -d '1 hour' '+%F %T')"; do
    run -2 avreport remove --until "$when"
    contains "$output" 'is in the future'
  done
  equals "$(cksum results.db)" "$sum"
}
