#!/usr/bin/env bats
# Remedies pasted into a real server, and hostile names through every output.
# Slow: one build is enough.
load common
load states
load server

# shellcheck disable=SC2016  # the point is that nothing expands them
NAMES=('a"; DROP TABLE canary; --' "it's \\ :x \$\$ %s" '`touch pwned`$(touch pwned)' $'two\nDROP TABLE canary;'
  $'two\n\\! touch pwned' '</pre><script>alert(1)</script>&#x' '=cmd|[x](http://e)*b*' $'\e[31mred\e]0;x\a'
  $'dots.in.it\'\r\\gexec' 'größe_注文' $'rtl\xe2\x80\xae' Order)

setup_file() {
  start_server -c autovacuum=off
  ask 'CREATE TABLE canary ()' "CREATE DATABASE shop ENCODING UTF8 TEMPLATE template0"
  export SHOP="$DB dbname=shop client_encoding=UTF8"
  save_server
}

setup() {
  begin_test
  restore_server
}

teardown_file() {
  stop_server
}

# paste_remedies ID
paste_remedies() {
  finding "$1" remedy | psql -Xq -v ON_ERROR_STOP=1 "$SHOP" >/dev/null
}

in_shop() {
  psql -XAtq -v ON_ERROR_STOP=1 "$SHOP" "$@"
}

# Each table is vacuumed needlessly, slowly, and then cancelled; its name is also an index's.
hostile_log() {
  local name n pid=1000
  for name in "$@"; do
    for n in 1 2 3; do
      made_up 10:0$n:00.000 "$name" removed=1 remain=100000 hits=5900000 elapsed=60.00 pid=$((++pid)) \
        extra="index \"${name//$'\n'/$'\n\t'}\": pages: 9 in total, 0 newly deleted, 0 currently deleted, 0 reusable"
      cancelled 11:0$n:00.000 "$name"
    done
  done
}

@test "every remedy for the real states runs" {
  for table in orders events jobs ledger archive wide own_limit documents; do in_shop -c "CREATE TABLE $table (id int)"; done
  for log in "$STATES"/1[35]/*.log; do
    ingest_state "$(basename "$(dirname "$log")")/$(basename "$log" .log)"
    avreport advise --format json | jq -r '.[].remedy'
  done >"$BATS_TEST_TMPDIR/remedies.sql"
  in_shop -f - <remedies.sql >/dev/null
  equals "$(in_shop -c "SELECT reloptions FROM pg_class WHERE relname = 'ledger'" | grep -o 'scale_factor=[0-9.]*')" \
    scale_factor=0.02
  equals "$(in_shop -c 'SHOW autovacuum_vacuum_cost_delay' -c 'SHOW autovacuum_work_mem' | xargs)" '2ms 64MB'
  in_shop -c 'ALTER SYSTEM RESET ALL' -c 'SELECT pg_reload_conf()'
}

@test "a remedy's undo puts the settings and the options back" {
  in_shop -c 'CREATE TABLE own (id int) WITH (autovacuum_vacuum_cost_limit = 100, fillfactor = 90)' \
    -c 'CREATE TABLE plain (id int)' -c 'CREATE TABLE wide (body text)' \
    -c "ALTER SYSTEM SET autovacuum_vacuum_cost_delay = '7ms'" \
    -c 'ALTER SYSTEM SET autovacuum_vacuum_scale_factor = 0.001' -c 'SELECT pg_reload_conf()'
  eventually prints 7ms ask 'SHOW autovacuum_vacuum_cost_delay'
  toast=$(in_shop -c "SELECT reltoastrelid::regclass FROM pg_class WHERE relname = 'wide'")
  settings() { ask "SELECT string_agg(name || '=' || setting, ' ') FROM pg_settings WHERE name ~ 'vacuum'"; }
  options() { in_shop -c "SELECT relname, ARRAY(SELECT unnest(reloptions) ORDER BY 1) FROM pg_class
    WHERE reloptions IS NOT NULL AND relkind <> 'v' ORDER BY 1"; }
  settings=$(settings) options=$(options)
  for table in public.plain "$toast" public.own; do
    for n in 1 2 3; do
      made_up "10:$((++minute + 10)):0$n.000" "shop.$table" removed=1 remain=100000 elapsed=60.00 \
        hits="$([ "$table" = public.own ] && echo 800000 || echo 1600000)"
    done
  done | ingest_made_up
  avreport settings --db "$SHOP" >/dev/null
  avreport advise --format json | jq -r '.[] | select(.id | IN("throttled", "needless-runs", "incomplete-log")) | .remedy' \
    >remedies.sql

  in_shop <remedies.sql >/dev/null
  eventually prints 2ms ask 'SHOW autovacuum_vacuum_cost_delay'
  contains "$(options)" 'own|{autovacuum_vacuum_cost_delay=2,autovacuum_vacuum_cost_limit=200,'
  contains "$(options)" 'plain|{autovacuum_vacuum_scale_factor='
  contains "$(options)" "${toast#*.}|{autovacuum_vacuum_scale_factor="

  sed -n '/^-- To undo/,/^\/\*/s/^--   //p' remedies.sql | in_shop >/dev/null
  eventually prints "$settings" settings
  equals "$(options)" "$options"
}

@test "every finding has a reason, no remedy destroys or blocks, and each step on a table says what it cancels" {
  for log in "$STATES"/*/*.log "$STATES"/../stories/*.{log,txt,csv}; do
    avreport ingest --server "$log" "$log" >/dev/null 2>&1
  done
  avreport advise --format json >found.json
  equals "$(jq -c 'map(.figures.reason | test("^[a-z]+(-[a-z]+)*$")) | unique' found.json)" '[true]'
  jq -r '.[].remedy' found.json >remedies.sql
  run -1 grep -iE 'DROP|terminate|ROLLBACK|FULL|FREEZE\)|log_line_prefix =' <(grep -v '^--\|^/\*' remedies.sql)
  lacks "$(<remedies.sql)" 'VACUUM (FREEZE)'
  equals "$(jq '[.[].remedy | select(test("(?m)^(ALTER TABLE|VACUUM|REINDEX)")) | test("cancels a running autovacuum")]
    | unique' -c found.json)" '[true]'
}

@test "a remedy never lowers memory or a budget that was only assumed" {
  ask "ALTER SYSTEM SET maintenance_work_mem = '1GB'" 'ALTER SYSTEM SET vacuum_cost_limit = 5000' \
    "ALTER SYSTEM SET autovacuum_vacuum_cost_delay = 1" 'SELECT pg_reload_conf()'
  eventually prints 5000 ask 'SHOW vacuum_cost_limit'
  written() { ask "SELECT string_agg(setting, ' ' ORDER BY name) FROM pg_file_settings WHERE name LIKE 'autovacuum%'"; }
  made_up 10:00:00 shop.public.t hits=27000000 elapsed=300.00 scans=3 removed=30000000 remain=900000000 | ingest_made_up
  paste_remedies throttled
  paste_remedies low-memory
  equals "$(written)" 1
  ingest_made_up <"$STATES/18/low-memory.log"
  equals "$(figures low-memory new_memory_bytes)" null
  paste_remedies low-memory
  between "$(written | cut -d' ' -f2)" 2097152 16777216
  ask 'ALTER SYSTEM RESET ALL' 'SELECT pg_reload_conf()'
  eventually prints 200 ask 'SHOW vacuum_cost_limit'
  made_up 10:00:00 shop.public.t hits=27000000 elapsed=300.00 | ingest_made_up
  paste_remedies throttled
  equals "$(written)" 1000
  ask 'ALTER SYSTEM RESET ALL' 'SELECT pg_reload_conf()'
}

@test "the query for unused indexes lists only the table's own, and none that a constraint or a replica needs" {
  in_shop -c 'CREATE TABLE t (a int PRIMARY KEY, b int NOT NULL, c int, d box, EXCLUDE USING gist (d WITH &&))' \
    -c 'CREATE UNIQUE INDEX identity ON t (b)' -c 'ALTER TABLE t REPLICA IDENTITY USING INDEX identity' \
    -c 'CREATE INDEX spare ON t (c)' -c 'CREATE TABLE other (a int)' -c 'CREATE INDEX ON other (a)'
  made_up 10:00:00 shop.public.t elapsed=10.00 cpu=9.00 \
    extra='index "i": pages: 900 in total, 0 newly deleted, 0 currently deleted, 0 reusable' | ingest_made_up
  equals "$(finding io-bound remedy | in_shop | cut -d'|' -f1)" spare
}

@test "the horizon query gives the holder first, not those who inherited its xmin" {
  sleepers() { ask "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"; }
  in_shop -c BEGIN -c 'SELECT txid_current()' -c 'SELECT pg_sleep(60)' >/dev/null 2>&1 3>&- &
  eventually prints 1 sleepers
  holder=$(ask 'SELECT pid FROM pg_stat_activity WHERE backend_xid IS NOT NULL')
  ask 'SELECT txid_current()'
  for _ in {1..11}; do in_shop -c 'SELECT pg_sleep(60)' >/dev/null 2>&1 3>&- & done
  eventually prints 12 sleepers
  ingest_state 15/horizon-held
  first=$(finding horizon-held remedy | in_shop | head -1)
  ask "SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE wait_event = 'PgSleep'"
  equals "${first%%|*}" "$holder"
}

@test "a catalog's TOAST table gets a comment in place of options" {
  hostile_log shop.pg_toast.pg_toast_2619 | ingest_made_up
  contains "$(finding needless-runs remedy)" 'A system catalog takes no options'
  paste_remedies needless-runs
}

@test "a remedy reaches the table with the hostile name, and nothing else" {
  in_shop -c 'CREATE SCHEMA odd' -c 'CREATE TABLE canary ()'
  for name in "${NAMES[@]}"; do in_shop -v name="$name" <<<'CREATE TABLE odd.:"name" (id int)'; done
  hostile_log "${NAMES[@]/#/shop.odd.}" | ingest_made_up --set autovacuum_max_workers=20
  avreport advise --format json | jq -r '.[] | select(.id != "throttled") | .remedy' | in_shop >/dev/null
  equals "$(in_shop -c "SELECT count(*) FROM pg_class c WHERE relnamespace = 'odd'::regnamespace
    AND reloptions @> '{autovacuum_vacuum_scale_factor=0.02}' AND reltuples = 0")" ${#NAMES[@]}
  in_shop -c 'TABLE canary'
  [ ! -e pwned ]
}

@test "a TOAST table's remedy goes to its owner, and a skipped table is found by its bare name" {
  in_shop -c 'CREATE TABLE IF NOT EXISTS documents ()' -c 'ALTER TABLE documents ADD body text'
  toast=$(in_shop -c "SELECT reltoastrelid::regclass FROM pg_class WHERE relname = 'documents'")
  { hostile_log "shop.$toast" &&
    printf '2026-03-01 12:00:0%s UTC [3] LOG:  skipping vacuum of "documents" --- lock not available\n' 1 2 3; } |
    ingest_made_up
  paste_remedies needless-runs
  equals "$(in_shop -c "SELECT reloptions FROM pg_class WHERE oid = '$toast'::regclass")" \
    '{autovacuum_vacuum_scale_factor=0.02}'
  finding lock-starved remedy --table documents | in_shop
  equals "$(in_shop -c "SELECT reltuples FROM pg_class WHERE relname = 'documents'")" 0
}

@test "hostile names stay text in every report, format and chart" {
  hostile_log "${NAMES[@]/%/.s.t}" | ingest_made_up --server "${NAMES[5]}${NAMES[7]}"
  made_up 10:00:00 shop.public.t | avreport ingest - --server "${NAMES[6]}"
  for format in text markdown csv json; do
    {
      avreport advise --format $format --limit 0
      avreport advise --format $format --set autovacuum_vacuum_cost_limit=1000
      for name in summary tables slowest indexes timeline cancellations periods settings; do
        avreport report $name --format $format
      done
      avreport report history --table '*' --format $format
      avreport export --format $format
      avreport settings --format $format
    } >all.$format
  done
  avreport report --format html --limit 0 -o all.html

  # No control character or direction override reaches a terminal, except that JSON is exact.
  run -1 env LC_ALL=C grep -P '[\x00-\x08\x0b\x0c\x0e-\x1f]|\r.|\xe2\x80\xae' all.{text,markdown,csv,html}
  for name in "${NAMES[@]}"; do
    jq -se --arg name "$name.s.t" 'any(.[][]; .relation == $name) and any(.[][]; .table == $name)' all.json
  done
  contains "$(<all.text)" '\x1b[31mred'
  # Indented lines are code, which Markdown shows as it is.
  run -1 grep -E '<script|[^\\]\[x\]|[^\\]`touch' <(grep -v '^    ' all.markdown)
  run -1 grep -E '(^|,)"?=cmd' all.csv
  equals "$(grep -io '<script.\{0,21\}' all.html)" '<script type="module" async>'
  contains "$(<all.html)" '&lt;/pre&gt;&lt;script&gt;'
  [ ! -e pwned ]
}

@test "columns align whatever the script" {
  hostile_log shop.public.größe_注文 shop.public.plain | ingest_made_up
  equals "$(avreport report cancellations | grep -E '^(table|---|shop)' |
    while IFS= read -r line; do LC_ALL=C.UTF-8 wc -L <<<"${line%%2026*}"; done | tail -2 | uniq | wc -l)" 1
}

@test "settings --db reads the server, its databases' options and the TOAST rule, and keeps no password" {
  ask "CREATE ROLE alice LOGIN PASSWORD 'sesame' IN ROLE pg_read_all_settings" \
    'CREATE TABLE elsewhere (id int) WITH (autovacuum_vacuum_cost_delay = 7)'
  in_shop -c 'CREATE TABLE inherits (body text) WITH (autovacuum_vacuum_cost_limit = 300)' \
    -c 'CREATE TABLE stands_apart (body text)
        WITH (autovacuum_vacuum_cost_limit = 400, toast.autovacuum_vacuum_threshold = 9)'
  option() { sql "SELECT group_concat(name || '=' || value) FROM settings WHERE relation = '$1'"; }
  toast() { in_shop -c "SELECT 'shop.' || reltoastrelid::regclass FROM pg_class WHERE relname = '$1'"; }
  made_up 10:00:00 shop.public.inherits | ingest_made_up
  run -0 avreport settings --db "$SHOP user=alice password=sesame"
  lacks "$output" sesame
  run -1 grep -a sesame results.db
  equals "$(sql "SELECT value, origin FROM settings WHERE name = 'autovacuum'")" 'off|db'
  equals "$(option shop.public.inherits)" autovacuum_vacuum_cost_limit=300
  equals "$(option "$(toast inherits)")" autovacuum_vacuum_cost_limit=300
  equals "$(option "$(toast stands_apart)")" autovacuum_vacuum_threshold=9
  equals "$(option postgres.public.elsewhere)" autovacuum_vacuum_cost_delay=7
  equals "$(sql 'SELECT budget_per_s FROM reports')" 150000.0
}

@test "the undo leaves a TOAST table's options as they were, its own or inherited" {
  options() { in_shop -c "SELECT reloptions FROM pg_class WHERE oid = '$letters_toast'::regclass"; }
  in_shop -c 'CREATE TABLE letters (body text) WITH (autovacuum_vacuum_cost_limit = 100)'
  letters_toast=$(in_shop -c "SELECT reltoastrelid::regclass FROM pg_class WHERE relname = 'letters'")
  made_up 10:00:00 "shop.$letters_toast" hits=5900000 elapsed=120.00 | ingest_made_up --db "$SHOP"
  for former in '' '{autovacuum_vacuum_cost_limit=100}'; do
    paste_remedies throttled
    contains "$(options)" cost_limit=500
    finding throttled remedy | sed -n '/^-- To undo/,$s/^--   //p' | in_shop -f -
    equals "$(options)" "$former"
    in_shop -c 'ALTER TABLE letters SET (toast.autovacuum_vacuum_cost_limit = 100)'
    avreport settings --db "$SHOP"
  done
}
