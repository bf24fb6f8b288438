#!/usr/bin/env bats
# Packing, folders, bad input and limits.
# shellcheck disable=SC2094 # reads_as writes no log
load ingest_common

@test "the summary tells what was found, over what span, and what was skipped" {
  mkdir -p log/older
  gzip -c "$LOG16" >log/older/postgresql.log.1.gz
  cp "$LOG16" log/postgresql.log
  echo 'not a log' >log/README
  mkfifo log/pipe
  ln -s .. log/loop
  run -0 avreport ingest --strict log
  contains "$output" 'Skipped "log/README": not a PostgreSQL log'
  contains "$output" '52 vacuums, 38 analyzes, 2 cancellations'
  contains "$output" '2026-12-25 06:02:27 to 2026-12-25 06:02:39 UTC'
  contains "$output" '45 reports stored before, 3 files that are not logs'
  contains "$output" '45 new reports in '
}

@test "each compression is read, in several members too" {
  for packer in gzip zstd xz bzip2 lz4; do
    { head -c 20000 "$LOG16" | "$packer" -c && tail -c +20001 "$LOG16" | "$packer" -c; } | reads_as "$LOG16"
  done
}

@test "archives are read, nested and compressed" {
  head -n 300 "$LOG16" | gzip >'früh.log.gz'
  cp "$LOG16" late.log
  echo notes >notes.txt
  zip -q inner.zip late.log notes.txt
  tar -czf logs.tgz früh.log.gz inner.zip
  run -0 avreport ingest logs.tgz
  contains "$output" 'Skipped "logs.tgz:inner.zip:notes.txt"'
  matches "$LOG16"
  contains "$(sql 'SELECT path, format FROM sources')" '/logs.tgz:inner.zip:late.log|gzip, tar, zip, stderr'
}

@test "a truncated archive keeps its complete reports and exits 1" {
  dense 3000 >log
  for packer in gzip zstd 'xz -0' 'bzip2 -1' 'lz4 -B4' 'tar -cf - log' 'zip -q - log'; do
    $packer <log >whole
    head -c $(($(wc -c <whole) / 2)) whole >half
    rm -f results.db
    run -1 avreport ingest half
    contains "$output" truncated
    between "$(count)" 1000 2000
    avreport ingest whole
    equals "$(count)" 3000
  done
}

@test "a corrupt archive exits 1" {
  tar -czf whole -C "$REAL" "${LOG16##*/}"
  { head -c -8 whole && printf 'bad!' && tail -c 4 whole; } >flipped
  run -1 avreport ingest flipped
  contains "$output" '"flipped": the gzip data is corrupt: incorrect data check'
}

@test "a missing file and a stranger are named, and the others are still read" {
  printf 'INFO: started\nERROR:    not ours\n' >stranger
  run -1 avreport ingest stranger
  contains "$output" '"stranger" is not a PostgreSQL log'
  contains "$output" hint:
  [ ! -e results.db ]
  mkdir folder
  run -1 avreport ingest missing.log "$AVREPORT" folder "$LOG16"
  contains "$output" '"missing.log": No such file'
  contains "$output" '"folder" holds no PostgreSQL log'
  matches "$LOG16"
}

@test "a results file that is not ours is left alone" {
  echo precious >results.db
  run -1 avreport ingest "$LOG16"
  contains "$output" 'not an avreport results file'
  equals "$(cat results.db)" precious
}

@test "a bad setting stops before anything is read" {
  run -2 avreport ingest --set vacuum_cost_limit=lots "$LOG16"
  contains "$output" vacuum_cost_limit
  [ ! -e results.db ]
}

@test "a log without reports names the setting" {
  grep -a 'connection\|checkpoint' "$LOG16" >log
  run -0 avreport ingest --strict log
  contains "$output" 'no vacuum reports'
  contains "$output" log_autovacuum_min_duration
  contains "$output" 'Set it to 0'
  equals "$(count)" 0
  run -0 avreport ingest log --set log_autovacuum_min_duration=0 --results other.db
  contains "$output" 'log_autovacuum_min_duration is 0'
  lacks "$output" 'Set it to 0'
}

@test "a log that ends inside a report warns, in every format" {
  for log in "$MADE_UP"/{version-16.log,csvlog.csv,jsonlog.json,docker.json,verbose-15.txt}; do
    head -c 500 "$log" >short
    run -0 avreport ingest short
    contains "$output" '1 report is cut short'
    run -1 avreport ingest --strict short
  done
  head -n 3 "$MADE_UP/verbose-12.txt" >short
  run -0 avreport ingest short
  contains "$output" 'ends inside a VERBOSE report'
  equals "$(count)" 0
}

filler() {
  head -c "$1" /dev/zero | tr '\0' x
}

# peak_mb BEFORE AFTER LOG: with a statement of 200 MB between the two texts, and then the log.
peak_mb() {
  rm -f results.db
  { printf '%s' "$1" && filler 200000000 && printf '%s\n' "$2" && cat "$3"; } |
    ASAN_OPTIONS=quarantine_size_mb=1 env time -f %M -o memory "$AVREPORT" ingest - >/dev/null
  matches "$3" && echo $(($(cat memory) / 1024))
}

@test "a 200 MB statement is passed over without being held" {
  at='2026-01-01 00:00:00 UTC'
  between "$(peak_mb "$at LOG:  statement: " '' "$MADE_UP/version-16.log")" 1 100
  between "$(peak_mb "$at,,,1,,,1,,,,0,LOG,00000,\"statement: " '",,,,,,,,,' "$MADE_UP/csvlog.csv")" 1 100
  between "$(peak_mb '2026-01-01T00:00:00Z stderr F LOG:  statement: ' '' "$MADE_UP/cri.log")" 1 100
  between "$(peak_mb '{"textPayload":"LOG:  statement: ' '"}' "$MADE_UP/cloudsql-lines.json")" 1 100
}

report_with_indexes() {
  echo 'LOG:  automatic vacuum of table "d.s.t": index scans: 1'
  seq -f $'\tindex "i%.0f": pages: 1 in total, 0 newly deleted, 0 currently deleted, 0 reusable' "$1"
  printf '\tsystem usage: CPU: user: 0.00 s, system: 0.00 s, elapsed: 0.00 s\n'
}

@test "a report past the size limit is refused by name" {
  { report_with_indexes 20000 && report_with_indexes 9000; } >log
  run -1 avreport ingest log
  contains "$output" "refused 1 report past the limit on a report's size, 1 MB"
  equals "$(count)/$(count index_reports)" 1/9000
}

@test "JSON past the limits on nesting and size is refused by name" {
  deep="$(filler 40 | tr x '[')$(filler 40 | tr x ']')"
  for log in "$MADE_UP"/{docker,jsonlog}.json; do
    rm -f results.db
    { head -n 1 "$log" | sed "s/}\$/,\"x\":$deep}/" && cat "$log"; } >log
    run -1 avreport ingest log
    contains "$output" 'refused 1 record past the limit on JSON nesting, 32 levels'
    matches "$log"
  done
  { printf '{"log":"","x":[' && filler 9000000 | tr x 1 && echo ']}'; } >log
  run -1 avreport ingest log
  contains "$output" "limit on a JSON record's size, 8 MB"
}

@test "packing and wrappers past their limits are refused by name" {
  cp "$LOG16" packed
  for _ in 1 2 3 4 5 6 7 8; do gzip packed && mv packed.gz packed; done
  reads_as "$LOG16" <packed
  gzip packed
  run -1 avreport ingest packed.gz
  contains "$output" 'archives and compression are nested deeper than the limit of 8'
  sed 's/^/> > > > > > > > > /' "$LOG16" >quoted
  run -1 avreport ingest quoted
  contains "$output" 'wrappers are nested deeper than the limit of 8'
}

@test "a long ingest shows progress on a terminal, and nowhere else" {
  dense 400 >log
  slowly="{ cat log; sleep 1; cat log; } | '$AVREPORT' ingest -"
  contains "$(TERM=xterm checked script -qec "$slowly" /dev/null)" ' reports: standard input'
  lacks "$(checked sh -c "$slowly" 2>&1)" ' reports: standard input'
}

@test "the results file may lie in the folder that is read" {
  cp "$LOG16" .
  avreport ingest .
  run -0 avreport ingest .
  lacks "$output" 'Skipped "./results.db'
  matches "$LOG16"
}

@test "a large compression window is read, and one past the limit is refused by name" {
  zstd -q --long=28 <"$LOG16" | reads_as "$LOG16"
  zstd -q --long=31 <"$LOG16" >log.zst
  xz --lzma2=dict=512MiB,mf=hc3 <"$LOG16" >log.xz
  for log in log.zst log.xz; do
    run -1 avreport ingest $log
    contains "$output" 'past the limit on a compression window, 256 MB'
  done
}

@test "a cancellation that was cut before its CONTEXT gets its table from the whole log" {
  grep -m 1 -A 2 'canceling autovacuum task' "$LOG16" >log
  head -n 1 log | avreport ingest -
  equals "$(sql 'SELECT relation FROM events')" NULL
  avreport ingest log
  equals "$(sql 'SELECT count(*), count(relation), name FROM events')" '1|1|vacuum'
}

@test "without pids, two tables that were cancelled in one second stay two, from any files" {
  for table in a b c; do
    printf '2026-03-01 11:00:00 UTC %s\n' 'ERROR:  canceling autovacuum task' \
      "CONTEXT:  automatic vacuum of table \"d.s.$table\"" >$table.log
  done
  avreport ingest a.log b.log c.log
  cat c.log a.log b.log | avreport ingest -
  head -n 1 b.log | avreport ingest -
  equals "$(sql 'SELECT relation FROM events ORDER BY 1' | xargs)" 'd.s.a d.s.b d.s.c'
}

@test "a paste with one space after its tags names a format" {
  sed 's/LOG:  /LOG: /' "$MADE_UP/version-16.log" >log
  run -0 avreport ingest log
  contains "$output" '(pasted text)'
}

@test "equal reports without times are each stored once, also when more follow" {
  for _ in {1..40}; do cat "$MADE_UP/verbose-15.txt"; done >log
  avreport ingest log
  once=$(count)
  cat log log | avreport ingest -
  avreport ingest log
  equals "$(count)" $((2 * once))
}

@test "export stops counting soon after its limit, and names the cause when it cannot write" {
  dense 10100 | avreport ingest -
  contains "$(avreport export --limit 5)" '... and over 10,000 more'
  contains "$(avreport export --limit 100)" '... and 10,000 more'
  for format in csv text; do
    contains "$(may_fail avreport export --format $format 2>&1 >/dev/full)" 'No space left on device'
  done
}

@test "a user's file with a byte order mark is read, and one in UTF-16 or with bare CRs is refused" {
  avreport ingest "$LOG16"
  printf '\xef\xbb\xbf-- Mine\r\nSELECT 6 * 7 AS answer;\r\n' >mine.sql
  contains "$(avreport report ./mine.sql)" 42
  printf '# Mine\rvacuum_cost_limit = 1000\r' >cr.conf
  run -1 avreport settings --conf cr.conf
  contains "$output" '"cr.conf" has bare CR line ends'
  echo 'SELECT 1;' | iconv -t UTF-16 >mine.sql
  run -1 avreport report ./mine.sql
  contains "$output" 'saved as UTF-16'
  printf 'build=base\xc2\xa0server_cpu_s=25.2\n' | avreport import -
  equals "$(sql 'SELECT variant, value FROM measurements')" 'base|25.2'
}
