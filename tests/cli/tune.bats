#!/usr/bin/env bats
# One real sample gives the settings and the tables; the hour after it is made up.
# tests/tune/run sets the predictions against real servers.
# Slow: one build is enough.
load common
load server
load states

FACTOR=autovacuum_vacuum_scale_factor
ODD_DATABASE=$'o\'dd="d\\b'

setup_file() {
  start_server
  ask 'ALTER SYSTEM SET autovacuum_naptime = 10' 'ALTER SYSTEM SET autovacuum_analyze_scale_factor = 0.1' \
    'CREATE ROLE watcher LOGIN IN ROLE pg_monitor' 'CREATE DATABASE "o'\''dd=""d\b"' 'SELECT pg_reload_conf()' \
    'CREATE TABLE uniform (id int)' 'CREATE TABLE twin (id int)' 'CREATE TABLE queue (id int)' \
    "CREATE TABLE tail (id int, body text) WITH (fillfactor = 90, $FACTOR = 0.25)" >/dev/null
  in_odd -c 'CREATE TABLE "t""; DROP TABLE x; --" (id int)'
  cd "$BATS_FILE_TMPDIR" || return
  avreport watch --db "$DB user=watcher" --duration 0.1 --results results.db >/dev/null 2>&1
  sql "DELETE FROM relation_sample WHERE sample_id > 1; DELETE FROM server_sample WHERE id > 1"
}

teardown_file() {
  stop_server
}

setup() {
  begin_test
  cp "$BATS_FILE_TMPDIR/results.db" .
}

in_odd() {
  PGDATABASE=$ODD_DATABASE checked psql -XAtq -v ON_ERROR_STOP=1 -h "$SERVER" -p 5432 -U postgres "$@"
}

# sampled_for SECONDS: more samples, 30 s apart. Other sessions read enough to empty the cache every few seconds.
sampled_for() {
  sql "CREATE TEMP TABLE later AS
       SELECT s.*, value FROM server_sample s, generate_series(1, $1 / 30) WHERE id = (SELECT max(id) FROM server_sample);
       UPDATE later SET id = id + value, sampled_us = sampled_us + value * 30000000, blks_read = blks_read + value * 300000,
                        autovacuum_reads = NULL, worker_polls = NULL;
       ALTER TABLE later DROP COLUMN value;
       INSERT INTO server_sample SELECT * FROM later"
}

# written TABLE UPDATES_A_SECOND PAGES_WRITTEN [FACTOR] [FROM_SAMPLE]: a million rows in 20,000 pages, with 5,000 of indexes.
# It is analyzed half way between two vacuums. With $QUEUE, its rows are inserted and deleted instead.
written() {
  local cycle="((50 + ${4:-0.2} * 1e6) / $2 + 6)" rows="$2 * s"
  sql "CREATE TEMP TABLE later AS
       SELECT r.*, s.id, sampled_us, 30 * (s.id - ${5:-1}) AS s, 0 AS age FROM relation_sample r, server_sample s
       WHERE relation_id = (SELECT id FROM relation WHERE name GLOB '*.public.$1') AND r.sample_id = 1 AND s.id >= ${5:-1};
       UPDATE later SET age = s - $cycle * CAST(s / $cycle AS INTEGER);
       UPDATE later SET sample_id = id, unbroken_since_id = ${5:-1}, reltuples = 1e6, n_live_tup = 1e6, relpages = 20000, index_pages = 5000,
                        n_tup_upd = ${QUEUE:+0 *} $rows, n_tup_ins = ${QUEUE:-0} * $rows, n_tup_del = ${QUEUE:-0} * $rows,
                        n_dead_tup = $2 * age, autovacuum_count = CAST(s / $cycle AS INTEGER), autoanalyze_count = CAST(s * $2 / 1e5 AS INTEGER),
                        last_vacuum_us = sampled_us - age * 1000000, relallvisible = 20000 - iif(age > $cycle / 2, $3, 0),
                        last_analyze_us = sampled_us - 1000000 * iif(age > $cycle / 2, age - $cycle / 2, age);
       ALTER TABLE later DROP COLUMN id; ALTER TABLE later DROP COLUMN sampled_us;
       ALTER TABLE later DROP COLUMN s; ALTER TABLE later DROP COLUMN age;
       INSERT OR REPLACE INTO relation_sample SELECT * FROM later"
}

# Vacuuming the tail costs little, and the other table much.
unequal_tables() {
  sampled_for 3600
  written tail 400 1000 0.25
  written uniform 400 20000
}

# figure QUANTITY FIELD [TABLE]: of plan.json.
figure() {
  jq -r --arg quantity "$1" --arg table "${3-}" \
    ".[] | select(.quantity == \$quantity and (.relation // \"\" | sub(\".*public.\"; \"\")) == \$table) | .$2" plan.json
}

# io FIELD
io() {
  jq "[.[] | select(.relation == null and .quantity != \"dead_bytes\") | .$1] | add" plan.json
}

# changed SETTING [TABLE]: its new value, or nothing.
changed() {
  figure dead_bytes "changes[] | select(.setting == \"$1\") | .value" "${2-}"
}

plan() {
  avreport tune --format json "$@" >plan.json
}

@test "the plan moves I/O to where it removes the most, within the present I/O" {
  unequal_tables
  plan
  equals "$(figure dead_bytes outcome)" planned
  between "$(changed $FACTOR tail)" 0.005 0.1
  between "$(io predicted)" "$(($(io present) * 8 / 10))" "$(io present)"
  between "$(figure dead_bytes predicted)" 1 "$(($(figure dead_bytes observed) * 7 / 10))"
  # 100,000 dead rows on average, of 186 bytes each.
  between "$(figure dead_bytes present uniform)" 18000000 20000000
  equals "$(figure read_bytes_per_s observed)" null
  equals "$(jq 'all(.low <= .predicted and .predicted <= .high)' plan.json)" true
  run -0 avreport tune
  contains "$output" "postgres.public.tail: $FACTOR = $(changed $FACTOR tail) (now 0.25). It has"
  contains "$output" '+ plan'
  contains "$output" 'not disk space'
  contains "$(avreport plot tune -o -)" 'as planned'
  avreport report -o page.html
  contains "$(sed -n '/To apply it/,/To take it back/p' page.html)" "SET ($FACTOR = $(changed $FACTOR tail))"
  contains "$(sed -n '/To take it back/,/<\/section>/p' page.html)" "SET ($FACTOR"

  plan --keep $FACTOR --keep autovacuum_analyze_scale_factor
  equals "$(figure dead_bytes outcome)" 'little to gain'
}

@test "tables that are alike leave little to gain, and the files do nothing" {
  sampled_for 3600
  written uniform 400 20000
  written twin 400 20000
  run -0 avreport tune -o up.sql --rollback down.sql
  contains "$output" 'There is little to gain, so the plan changes nothing.'
  contains "$(said tune)" 'With --max-io it may use more I/O.'
  run -1 grep -v '^--' up.sql down.sql
  # More I/O does buy something, by one value for the server.
  plan --max-io 10MB/s
  between "$(changed $FACTOR)" 0.01 0.1
  between "$(jq '[.[] | select(.relation) | .changes[]?] | length' plan.json)" 0 1
  # Without a log, the whole range keeps the limit.
  between "$(io high)" 7000000 $((10 * 1024 * 1024))
  contains "$(said tune --max-io 10MB/s)" 'The plan stays well under it'
  run -1 grep 'well under' <(said tune --max-io 10GB/s)
}

@test "a server whose pages stay cached and dirty still gets a plan, which says what it costs" {
  sampled_for 3600
  written uniform 4000 20000
  sql 'UPDATE server_sample SET blks_read = 0, shared_buffers = 1e6, checkpoint_timeout_s = 1e7'
  text=$(said tune)
  contains "$text" 'which any disk can spare'
  contains "$text" 'takes CPU and WAL: its cost would be about'
}

@test "a TOAST table is taken to be written as its owner is, and no option makes it bypass its index" {
  sampled_for 3600
  written tail 400 1000 0.25
  sql "UPDATE relation SET name = 'postgres.public.chunks' WHERE id = (
         SELECT relation_id FROM relation_sample WHERE relkind = 't' AND owner_relation_id = (SELECT id FROM relation WHERE name GLOB '*.tail'))"
  QUEUE=1 written chunks 400 0 0.25
  sql "UPDATE relation_sample SET last_analyze_us = NULL, autoanalyze_count = 0 WHERE relkind = 't'"
  plan --max-io 1GB/s
  # The updates free chunks all over it, so each vacuum reads all 20,000 pages and then returns to them.
  between "$(figure read_bytes_per_s present chunks)" $((35000 * 8192 / 510)) $((45000 * 8192 / 510))
  between "$(changed $FACTOR tail)" 0.001 0.005
  # With a hundred chunks to a value, it takes 13,000 to reach 2% of the pages.
  written tail 4 1000 0.25
  plan --max-io 1GB/s
  between "$(changed $FACTOR tail)" 0.01 0.05
  contains "$(figure dead_bytes 'changes[0].reason' tail)" 'A vacuum of its TOAST table every'
}

@test "a plan can suppose other writes or another version, and is then not one to verify" {
  unequal_tables
  QUEUE=1 written queue 400 4000
  avreport tune --write-rate 2 --format json >doubled.json
  run -1 avreport tune --verify
  contains "$output" 'no plan for'
  plan
  reads=$(figure read_bytes_per_s present uniform) dead=$(figure dead_bytes present uniform)
  queued=$(figure dead_bytes present queue)
  mv doubled.json plan.json
  between "$(figure read_bytes_per_s present uniform)" $((reads * 18 / 10)) $((reads * 21 / 10))
  between "$(figure dead_bytes present uniform)" "$dead" $((dead * 11 / 10))
  text=$(said tune --write-rate 2 -o up.sql)
  contains "$text" '2 times the writes'
  contains "$text" 'Run the plan with psql -f.'

  # From 18 the insert trigger leaves out frozen pages, so it comes sooner.
  sql 'UPDATE relation_sample SET relallfrozen = NULL; UPDATE server_sample SET major = 15, checkpoint_timeout_s = 30'
  plan --as-version 18
  between "$(figure dead_bytes present queue)" 1 $((queued * 3 / 10))
  between "$(figure dead_bytes present uniform)" $((dead * 95 / 100)) $((dead * 105 / 100))
  # Without a checkpoint between a write and its vacuum, nothing is frozen early.
  sql 'UPDATE server_sample SET checkpoint_timeout_s = 86400'
  plan --as-version 18
  between "$(figure dead_bytes present queue)" $((queued * 95 / 100)) $((queued * 105 / 100))
  contains "$(said tune --as-version 18)" 'This supposes PostgreSQL 18:'
}

@test "a limit that cannot be met fails with the lowest that can, and writes nothing" {
  unequal_tables
  QUEUE=1 written queue 400 4000
  run -1 avreport tune --max-io 10kB/s -o up.sql --rollback down.sql
  [ ! -e up.sql ] && [ ! -e down.sql ]
  contains "$output" 'of which analyze takes'
  lowest=$(grep -o 'the lowest that can is [0-9.]*MB/s' <<<"$output")
  plan --max-io "${lowest##* }"
  equals "$(figure dead_bytes outcome)" planned
  # The others go up to 0.4, but a queue stays.
  between "$(figure dead_bytes predicted uniform)" 36000000 40000000
  between "$(figure dead_bytes predicted queue)" 1 20000000

  run -1 avreport tune --max-peak 100kB/s
  contains "$output" 'vacuum would fall behind'
  lowest=$(grep -o 'The lowest that can is [0-9.]*MB/s' <<<"$output")
  plan --max-peak "${lowest##* }"
  plan --max-peak 20MB/s
  equals "$(changed autovacuum_vacuum_cost_limit)" 100
}

@test "too few workers, too little memory and a low budget are cured" {
  unequal_tables
  sql "UPDATE given_setting SET value = CASE name WHEN 'autovacuum_max_workers' THEN 1 WHEN 'autovacuum_work_mem' THEN 256 ELSE 15 END
       WHERE name IN ('autovacuum_max_workers', 'autovacuum_work_mem', 'autovacuum_vacuum_cost_limit')"
  avreport upgrade >/dev/null
  plan
  equals "$(changed autovacuum_max_workers) $(changed autovacuum_work_mem) $(changed autovacuum_vacuum_cost_limit)" '3 65536 200'
}

@test "too little data gets no plan, and says how long to watch" {
  run -1 avreport tune -o up.sql
  contains "$output" 'too little data'
  sampled_for 120
  written uniform 400 20000
  run -1 avreport tune -o up.sql
  contains "$output" 'and it takes 9 min'
  contains "$output" 'watch --db CONNINFO --duration 1800'
  [ ! -e up.sql ]
  run -1 avreport tune --verify
  contains "$output" 'no plan for'
}

@test "bad options name the cause" {
  for rate in 20 fast 0MB/s -1MB/s 20MB/h; do
    run -2 avreport tune --max-io "$rate"
    contains "$output" 'is not a rate, such as 20MB/s'
  done
  run -2 avreport tune --keep autovacuum_naptim
  contains "$output" autovacuum_naptime
  run -2 avreport tune -o same.sql --rollback same.sql
  run -2 avreport tune --rollback results.db
  run -2 avreport tune --verify --max-io 1MB/s
  unequal_tables
  plan --max-io '5 mb/S'
  run -0 as_reader tune
  contains "$output" 'the plan is not stored'
}

snapshot() {
  ask "SELECT name, setting, source, sourcefile FROM pg_settings WHERE name ~ 'vacuum' ORDER BY 1" \
    "SELECT name, setting, sourcefile FROM pg_file_settings ORDER BY 1, 2"
  for run in ask 'in_odd -c'; do $run 'SELECT relname, reloptions FROM pg_class WHERE reloptions IS NOT NULL ORDER BY 1'; done
}

@test "the files make the changes and restore what was there, and --verify follows them" {
  unequal_tables
  written 't"*' 400 1000
  plan --max-io 6MB/s --max-peak 20MB/s -o up.sql --rollback down.sql
  before=$(snapshot)
  run -1 avreport tune --verify
  contains "$output" 'has not been seen in effect'

  checked psql -Xq "$DB" -f up.sql >/dev/null
  eventually is_true "current_setting('autovacuum_vacuum_cost_limit') = '100'"
  equals "$(ask 'SHOW autovacuum_analyze_scale_factor')" 0.2
  tail_factor=$(changed $FACTOR tail)
  contains "$(snapshot)" "tail|{fillfactor=90,$FACTOR=$tail_factor}"
  contains "$(snapshot)" "DROP TABLE x; --|{$FACTOR="

  # The made-up hour moves into the past, and another follows the change.
  sql 'UPDATE server_sample SET sampled_us = sampled_us - 3700000000'
  avreport settings --db "$DB" >/dev/null
  run -1 avreport tune --verify
  contains "$output" 'too early'
  sampled_for 7200
  written tail 400 1000 "$tail_factor" 125
  written uniform 800 20000 0.4 125
  avreport tune --max-io 100MB/s >/dev/null
  avreport tune --verify --format json >plan.json
  equals "$(figure dead_bytes range tail) $(figure dead_bytes range uniform) $(figure read_bytes_per_s range)" 'within above null'
  contains "$(avreport tune --verify)" 'Tables outside their ranges'

  checked psql -Xq "$DB" -f down.sql >/dev/null
  eventually prints "$before" snapshot
}

@test "a managed server gets its own commands, and a lock stops the file before any setting" {
  unequal_tables
  avreport tune -o up.sql >/dev/null
  contains "$(cat up.sql)" $'\\connect postgres\nSET lock_timeout'
  before=$(snapshot)
  sed -i "s/'5s'/'50ms'/" up.sql
  run -3 psql -Xq "$DB" -v ON_ERROR_STOP=1 -f <(echo "BEGIN; LOCK tail;" && echo "\\! psql -Xq '$DB' -f up.sql; echo status \$?" && echo 'SELECT 1 / 0;')
  contains "$output" 'lock timeout'
  contains "$output" 'status 3'
  equals "$(snapshot)" "$before"

  sql "UPDATE server SET configured_by = 'rds'"
  run -0 avreport tune -o up.sql --rollback down.sql
  contains "$output" 'ALTER SYSTEM does not work'
  run -1 grep 'ALTER SYSTEM' up.sql down.sql
  contains "$(cat up.sql)" 'ParameterName=autovacuum_analyze_scale_factor,ParameterValue=0.2,'
  contains "$(cat down.sql)" 'ParameterName=autovacuum_analyze_scale_factor,ParameterValue=0.1,'
}
