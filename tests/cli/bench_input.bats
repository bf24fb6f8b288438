#!/usr/bin/env bats
# What bench finds out before its first trial.
load bench

@test "a dry run prints the trials and their time, and stores nothing" {
  run -0 avreport bench big-parallel --param parallel=0,4 --reps 2 --dry-run \
    --pg a="$BINDIR" --pg b="$BINDIR" --variant x --variant y:work_mem=8MB
  equals "$(awk '$2 == "big-parallel" && /parallel=0/ { printf "%s ", $3 }' <<<"$output")" \
    'a/x a/y b/x b/y b/y b/x a/y a/x '
  contains "$output" '16 trials, expected to take about 3 min'
  equals "$(ls)" ''
  nothing_is_left
}

@test "a mistyped workload, parameter or setting gets a suggestion" {
  run -2 avreport bench big-paralel
  contains "$output" big-parallel
  run -2 avreport bench big-parallel --param paralel=4
  contains "$output" 'unknown parameter "paralel"'
  run -2 avreport bench big-parallel --variant a --variant b:vacum_cost_limit=5
  contains "$output" 'variant b'
  contains "$output" 'Did you mean vacuum_cost_limit?'
  equals "$(ls)" ''
  nothing_is_left
}

@test "a bad value shows the server's own words, and the cluster's privacy is not negotiable" {
  run -2 avreport bench big-parallel --variant a:shared_buffers=lots
  contains "$output" 'invalid value for parameter "shared_buffers"'
  run -2 avreport bench big-parallel --variant 'a:listen_addresses=localhost'
  contains "$output" 'listen_addresses cannot be changed'
  nothing_is_left
}

@test "a missing server, pgbench or gnuplot is named" {
  mkdir empty partial
  run -1 avreport bench --pg a="$BINDIR" --pg b=empty
  contains "$output" 'no postgres program in "empty"'
  ln -s "$BINDIR/postgres" "$BINDIR/initdb" partial/
  run -1 avreport bench --pg a=partial
  contains "$output" 'no pgbench program'
  run -1 env PATH="$(only_on_path sh)" "$AVREPORT" bench
  contains "$output" gnuplot
  [ ! -e results.db ]
}

@test "a results file that is not ours is left as it is" {
  echo 'my notes' >results.db
  run -1 avreport bench "${BRIEF[@]}"
  equals "$(cat results.db)" 'my notes'
  nothing_is_left
}

@test "a SQLite file as the database points to RESULTS=" {
  sqlite3 mine 'CREATE TABLE t (x)'
  run -2 avreport bench --db mine
  contains "$output" RESULTS=
  run -2 avreport bench --db results.db
  contains "$output" RESULTS=
}

@test "an unreachable server is an error that shows no password" {
  run -1 avreport bench --db "host=$TMPDIR password=hunter2"
  contains "$output" 'could not connect'
  lacks "$output" hunter2
  nothing_is_left
}

@test "a fault in a workload's folder names the file" {
  mkdir mine
  run -1 avreport bench ./mine
  contains "$output" mine/workload.ini
  printf '[workload]\nscirpt = a.sql\n' >mine/workload.ini
  run -1 avreport bench ./mine
  contains "$output" 'mine/workload.ini: unknown key "scirpt"'
  printf '[workload]\nno value\n' >mine/workload.ini
  run -1 avreport bench ./mine
  contains "$output" 'line 2'
  printf '[params if :size > 1]\nn = 1\n' >mine/workload.ini
  run -1 avreport bench ./mine
  contains "$output" 'there is no variable :size'
  printf '[workload]\n' >mine/workload.ini
  run -1 avreport bench ./mine
  contains "$output" mine/setup.sql
  nothing_is_left
}
