#!/usr/bin/env bats
# The results file: what is refused, what is listed and removed, and how it is filtered.
load common
load made_up

two_servers() {
  vacuum 10:00:10.000 11 orders 100000 9.99 >east.log
  vacuum 11:00:10.000 12 order_lines 100000 9.99 >>east.log
  vacuum 12:00:10.000 13 users 100000 9.99 >west.log
  avreport ingest --server east east.log
  avreport ingest --server west west.log
}

tables() {
  avreport export --format json "$@" | jq -r '.[].relation | ltrimstr("shop.public.")' | sort | xargs
}

@test "a file that is not ours, or is newer, is refused untouched" {
  vacuum 10:00:10.000 11 orders 100 1.00 >log
  sqlite3 theirs.db 'CREATE TABLE precious (x)'
  cp log text.db
  avreport ingest --results newer.db log
  sqlite3 newer.db 'PRAGMA user_version = 1000'
  sums=$(cksum ./*.db)
  for file in theirs.db text.db; do
    run -1 avreport ingest --results $file log
    contains "$output" "\"$file\" is not an avreport results file"
  done
  run -1 avreport export --results newer.db
  contains "$output" 'newer than this program'
  equals "$(cksum ./*.db)" "$sums"
}

@test "commands that only read never create a results file" {
  for command in export report advise compare list settings 'plot cost-ratio' 'remove --run 1'; do
    # shellcheck disable=SC2086 # some have an operand
    run -1 avreport $command
    contains "$output" 'no results file "results.db"'
  done
  equals "$(ls)" ''
}

@test "a read-only file is read, even one that an interrupted command left stale" {
  folder=$(mktemp -d /tmp/avreport-test.XXXXXX)
  vacuum 10:00:10.000 11 orders 100000 9.99 >log
  avreport ingest log
  sql 'DELETE FROM report_cache; UPDATE server SET stale = 1'
  cp "$AVREPORT" results.db "$folder"
  chmod a=rX -R "$folder"
  as_user=(env)
  [ "$(id -u)" != 0 ] || as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
  run "${as_user[@]}" "$folder/avreport" export --results "$folder/results.db" --format json
  cmp results.db "$folder/results.db"
  chmod u+w -R "$folder" && rm -r "$folder"
  equals "$(grep -v profiling: <<<"$output" | jq '.[0].cost')" 100000
}

@test "views from another version of the program are made anew, and a user's own survive" {
  two_servers
  sql 'DROP VIEW reports; CREATE VIEW reports AS SELECT 1; UPDATE schema_state SET views_hash = 0;
    CREATE VIEW mine AS SELECT server, relation FROM reports'
  equals "$(tables mine --server east)" 'order_lines orders'
  equals "$(sql 'SELECT sum(cost) FROM reports')" 300000
}

@test "AVREPORT_RESULTS names the file, and --results wins over it" {
  vacuum 10:00:10.000 11 orders 100 1.00 >log
  AVREPORT_RESULTS=from-env.db avreport ingest log
  AVREPORT_RESULTS=unused.db avreport ingest --results :memory: log
  [ -s :memory: ] && [ -s from-env.db ] && [ ! -e unused.db ]
}

@test "filters narrow by server, table and time" {
  two_servers
  equals "$(tables --server west)" users
  equals "$(tables --table orders)" orders
  equals "$(tables --table 'public.order*')" 'order_lines orders'
  equals "$(tables --since '2026-03-01 12:30 +02:00' --until '1 March 2026 12:00')" order_lines
  equals "$(tables --until 2026-03-01)" 'order_lines orders users'
}

@test "a filter that matches nothing says what is there" {
  two_servers
  run -1 avreport export --server north
  contains "$output" 'east, west'
  run -1 avreport export --table user
  contains "$output" shop.public.users
  run -1 avreport export --since 2026-04-01
  contains "$output" 'from 2026-03-01 10:00:10 to 2026-03-01 12:00:10 UTC'
  run -2 avreport export --since 01/03/2026
  contains "$output" '--since: "01/03/2026" is ambiguous'
}

@test "sources are listed, and one can be removed" {
  two_servers
  equals "$(avreport list sources --format json | jq -r '.[] | "\(.server) \(.reports)"' | xargs)" 'east 2 west 1'
  run -1 avreport remove --source 9
  avreport remove --source 1
  equals "$(tables)" users
  avreport remove --server west
  equals "$(sql 'SELECT count(*) FROM reports; SELECT count(*) FROM timeline; PRAGMA foreign_key_check')" "0
0"
}

@test "a run is listed, and removed with its trials" {
  printf '%s\n' 'build=a server_cpu_s=1' 'build=b server_cpu_s=2' >lines
  avreport import lines
  equals "$(avreport list runs --format json | jq -c '.[] | [.run_id, .kind, .trials]')" '[1,"import",2]'
  avreport remove --run 1
  equals "$(sql 'SELECT count(*) FROM measurements; PRAGMA foreign_key_check')" 0
}

@test "--table finds a table under both its full name and the bare one of a skipped vacuum" {
  {
    vacuum 10:00:10.000 11 orders 100000 9.99
    postmaster 10:01:00.000 'skipping vacuum of "orders" --- lock not available'
  } >skipped.log
  avreport ingest --results skipped.db skipped.log
  for name in orders public.orders shop.public.orders 'ord*'; do
    for view in reports events; do
      equals "$(avreport export "$view" --results skipped.db --table "$name" --format json | jq length)" 1
    done
  done
}

@test "export filters sources by server and time, and runs by when they began" {
  two_servers
  printf 'build=%s server_cpu_s=1\n' a b | avreport import -
  rows() { avreport export "$@" --format json | jq length; }
  equals "$(rows sources --server east)" 1
  equals "$(rows sources --since '2026-03-01 10:30' --until '2026-03-01 11:30')" 1
  equals "$(rows runs --since '1 hour ago')" 1
  equals "$(rows measurements --since '1 hour ago')" 2
  equals "$(rows measurements --since 2026-03-01 --until 2026-03-01)" 0
}
