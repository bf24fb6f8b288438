#!/usr/bin/env bats
# Input that pauses or never ends, and signals.
# shellcheck disable=SC2030,SC2031 # each test has its own $reader
load ingest_common

teardown() {
  [ -z "${reader-}" ] || kill -9 "$reader" 2>/dev/null || true
}

# start_reader: an ingest of the FIFO `pipe`, whose pid is $reader.
start_reader() {
  mkfifo pipe
  "$AVREPORT" ingest pipe >out 2>&1 3>&- &
  reader=$!
}

is_waiting() {
  [ "$(find /proc/"$reader"/fd -lname '*/pipe' | wc -l)" -gt 0 ]
}

@test "an open pipe's reports can be queried, the last one too, in every format and packing" {
  iconv -t UTF-16 "$LOG16" >utf16
  tar -cf archive.tar -C "$REAL" "${LOG16##*/}"
  cp "$LOG16.expected.csv" utf16.expected.csv
  cp "$LOG16.expected.csv" archive.tar.expected.csv
  pids=()
  logs=("$PWD"/{utf16,archive.tar} "$REAL"/pg16-{csvlog-autovacuum.csv,jsonlog-autovacuum.json}
    "$REAL"/pg{10-vacuumdb-j2.txt,12-syslog-traditional-default-prefix.log}
    "$MADE_UP"/{version-13.log,docker.json,journal.json,cloudsql-array.json,compressed.log.zst})
  for i in "${!logs[@]}"; do
    mkdir "$BATS_TEST_TMPDIR/$i" && cd "$BATS_TEST_TMPDIR/$i"
    start_reader
    exec {fd}>pipe
    cat "${logs[i]}" >&$fd
    pids+=("$reader")
  done
  for i in "${!logs[@]}"; do
    cd "$BATS_TEST_TMPDIR/$i"
    eventually holds $(($(sqlite3 :memory: ".import --csv '${logs[i]}.expected.csv' e" 'SELECT count(*) FROM e')))
    eventually matches "${logs[i]}"
    reader=${pids[i]}
    stops_on TERM
  done
}

@test "reports are stored, with their costs, while input trickles on and a VERBOSE stays open" {
  start_reader
  exec 5>pipe
  printf '2020-01-01 00:00:00.000 UTC [%s] INFO:  %s\n' 7 'vacuuming "public.open"' \
    8 'analyzing "public.t"' \
    8 '"t": scanned 1 of 1 pages, containing 1 live rows and 0 dead rows; 1 rows in sample, 1 estimated total rows' >&5
  dense 600 >&5
  trickle() {
    echo 'LOG:  checkpoint starting: time' >&5
    holds 600 'reports WHERE cost NOT NULL'
  }
  eventually trickle
  exec 5>&-
  wait "$reader"
  reader=
  contains "$(<out)" '601 new reports'
}

@test "a line that comes after a pause amends the row" {
  start_reader
  exec 5>pipe
  head -n 6 "$MADE_UP/version-13.log" >&5
  eventually holds 1 'reports WHERE wal_records IS NULL'
  tail -n +7 "$MADE_UP/version-13.log" >&5
  eventually matches "$MADE_UP/version-13.log"
  equals "$(count 'reports WHERE duration_ms IS NULL')" 0
  stops_on INT
}

@test "a signal loses no report that a pipe was given, and says what is stored" {
  for signal in INT TERM HUP; do
    rm -f pipe results.db
    start_reader
    exec 5>pipe
    cat "$LOG16" >&5
    stops_on $signal
    exec 5>&-
    matches "$LOG16"
    contains "$(<out)" '45 new reports'
    contains "$(<out)" 'interrupted; the reports read until then are stored'
  done
}

@test "a signal ends the wait for a FIFO's writer" {
  start_reader
  eventually is_waiting
  stops_on TERM
  contains "$(<out)" 'no report was stored'
  [ ! -e results.db ]
}

@test "a file that a signal cut short is completed by the same command" {
  dense 10000 >big
  gzip -1 <big >big.gz
  avreport ingest --results clean.db big
  for file in big big.gz; do
    rm -f results.db
    # The decompressor's thread reads big.gz, so it is the one that gets the signal.
    ASAN_OPTIONS=detect_leaks=0 run -143 strace -f -o /dev/null -P "$PWD/$file" -e trace=read \
      -e inject=read:signal=TERM:when=3 "$AVREPORT" ingest $file
    lacks "$output" truncated
    [ ! -e results.db-journal ]
    between "$(count)" 1 9999
    avreport ingest $file
    equals "$(sql "SELECT $COLUMNS_LOGGED, cost FROM reports" | cksum)" \
      "$(sqlite3 -nullvalue NULL clean.db "SELECT $COLUMNS_LOGGED, cost FROM reports" | cksum)"
  done
}
