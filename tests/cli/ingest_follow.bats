#!/usr/bin/env bats
# ingest --follow, on files that logrotate rotates.
# Slow: one build is enough.
# shellcheck disable=SC2030,SC2031 # each test has its own $reader
load ingest_common
load made_up

teardown() {
  [ -z "${reader-}" ] || kill -9 "$reader" 2>/dev/null || true
}

follow() {
  "$AVREPORT" ingest --follow "$@" >>out 2>&1 3>&- &
  reader=$!
}

# logs MINUTE: one report.
logs() {
  vacuum "10:$1:00.000" 7 orders 100 1.00
}

# rotate DIRECTIVE...
rotate() {
  printf '%s\n' "$PWD/logs/db.log {" 'rotate 9' "su $(id -un) $(id -gn)" "$@" '}' >rotate.conf
  PATH=$PATH:/usr/sbin logrotate --force --state state rotate.conf
}

@test "a file is followed through both kinds of rotation, compression and kill -9" {
  mkdir logs
  logs 01 >logs/db.log
  logs 59 >logs/db.logic
  follow logs/db.log
  eventually holds 1
  # The server goes on writing to a renamed file, and a pass may end inside a report.
  logs 02 >>logs/db.log
  rotate create
  logs 03 >>logs/db.log.1
  { logs 04 && logs 05 | head -c 400; } >>logs/db.log
  eventually holds 4
  logs 05 | tail -c +401 >>logs/db.log
  rotate copytruncate compress
  logs 06 >>logs/db.log
  eventually holds 6
  kill -9 "$reader"
  logs 07 >>logs/db.log
  rotate copytruncate compress
  logs 08 >>logs/db.log
  follow logs/db.log
  eventually holds 8
  stops_on TERM
  equals "$(sql 'SELECT count(DISTINCT logged_at), min(elapsed_s) FROM reports')" '8|1.0'
  equals "$(sql 'SELECT count(*) - count(DISTINCT path) FROM sources')" 0
  equals "$(cat out)" 'Stored  2 new reports in results.db, server "default"'
}

@test "a followed folder's old files are not read again, and a half-written archive is no error" {
  logs 01 | sed 's/ UTC / CST /' >old.log
  touch -d yesterday old.log
  avreport ingest old.log
  # The same size and date hide the edit.
  sed 's/10:01/10:59/' old.log >edited && touch -r old.log edited
  cat edited >old.log && touch -r edited old.log && rm edited
  logs 02 | gzip >"$BATS_FILE_TMPDIR/whole.gz"
  head -c 100 "$BATS_FILE_TMPDIR/whole.gz" >new.gz
  logs 03 | sed 's/ UTC / CST /' >current.log
  follow .
  eventually holds 2
  tail -c +101 "$BATS_FILE_TMPDIR/whole.gz" >>new.gz
  logs 04 | sed 's/ UTC / CST /' >>current.log
  eventually holds 4
  stops_on INT
  equals "$(count)" 4
  lacks "$(cat out)" error
  equals "$(grep -c 'CST is ambiguous' out)" 1
}

@test "--follow refuses what it cannot follow" {
  run -1 avreport ingest --follow missing.log
  contains "$output" 'could not open "missing.log"'
  run -2 avreport ingest --follow -
  contains "$output" 'Leave --follow out'
  run -2 timeout 20 "$AVREPORT" ingest --follow --strict .
  run -2 avreport ingest --follow
  [ ! -e results.db ]
}
