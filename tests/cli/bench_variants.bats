#!/usr/bin/env bats
# What sets variants apart: a plan's file, and what differs between builds unasked.
# Slow: one build is enough.
load bench
load results

@test "a plan's file gives a variant its settings and its tables' options" {
  printf '%s\n' "ALTER SYSTEM SET vacuum_cost_page_dirty = '40';" '\connect shop' \
    'ALTER TABLE public.t SET (vacuum_index_cleanup = off);' 'ALTER TABLE gone SET (fillfactor = 50);' >up.sql
  run -0 avreport bench "${BRIEF[@]}" --param parallel=0 --reps 1 --variant now --variant plan:@up.sql
  contains "$output" 'plan: options are not applied to tables that the workload lacks: gone'
  equals "$(sql 'SELECT index_scans FROM reports ORDER BY server' | xargs)" '1 0'
  contains "$(one_line "$(avreport compare)")" 'vacuum_cost_page_dirty=40'
  run -2 avreport bench --db "host=$PWD/none" --variant plan:@up.sql
  contains "$output" 'bench leaves those of your server alone'
}

@test "a table's options go to the database that a plan connects to, where the workload names its originals" {
  mkdir copies
  printf '%s\n' '[workload]' 'sample_seconds = 1' '[params]' 'databases = 2' 'duration = 1' '[originals]' 'd1 = shop' 'd2 = my%20db' \
    '[metrics]' "options = last SELECT 'n', cardinality(reloptions) FROM pg_class WHERE relname = 't'" >copies/workload.ini
  echo 'CREATE TABLE t (n int) WITH (fillfactor = 90);' >copies/setup.sql
  echo '\sleep 200 ms' >copies/script.sql
  printf '%s\n' '\connect "my db"' 'ALTER TABLE t SET (autovacuum_enabled = off);' >up.sql
  run -0 avreport bench ./copies --reps 1 --variant plan:@up.sql
  equals "$(sql "SELECT DISTINCT label || '=' || value FROM series WHERE metric = 'options' AND label NOT NULL ORDER BY 1" | xargs)" 'd1.n=1.0 d2.n=2.0'
}

@test "what initdb chose is evened out, unless it was asked for" {
  # A build whose initdb chooses otherwise.
  mkdir -p "$TMPDIR/other/bin"
  ln -s "$BINDIR"/{postgres,pgbench} "$TMPDIR/other/bin"
  printf '#!/bin/sh\n%s/initdb "$@" && echo "work_mem = 9MB" >>template/postgresql.conf\n' "$BINDIR" >"$TMPDIR/other/bin/initdb"
  chmod -R a+rx "$TMPDIR/other"
  run -0 avreport bench "${BRIEF[@]}" --param parallel=0 --reps 1 --pg a="$BINDIR" --pg b="$TMPDIR/other/bin" \
    --pg c="$BINDIR" --initdb c/--wal-segsize=1
  top=$(one_line "$(avreport compare | sed '/^---/q')")
  contains "$top" 'b was set up like a, with work_mem=4MB (its initdb chose 9MB)'
  contains "$top" 'wal_segment_size=1MB (not 16MB)'
  equals "$(sql "SELECT count(*) FROM trial_fact WHERE name = 'work_mem' AND value = '9MB'")" 0
  run -2 avreport bench --initdb --waldir=/tmp
  run -2 avreport bench --initdb data-checksums
}
