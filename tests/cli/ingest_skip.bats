#!/usr/bin/env bats
# Routine messages of a wrapped log are skipped by their raw bytes, and no row may depend on that.
# Slow: one build is enough.
load ingest_common

# busy KIND SEED <LOG
busy() {
  LC_ALL=C awk -v kind="$1" -v seed="$2" -v lead=3000 -f "$ROOT/tests/cli/busy_log.awk" |
    LC_ALL=C sort -s -n -k1,1 | cut -f2-
}

# A journal's first 8 MB are sorted before anything is known of their format.
journal_start() {
  yes "{\"MESSAGE\":\"2026-01-01 00:00:00.000 UTC [7] LOG:  duration: $(printf '%9000s' 1) ms\"}" | head -n 1000
}

rows_of() {
  rm -f results.db
  avreport ingest --timezone UTC - | sed -n 's/^Found//p'
  sql "SELECT $COLUMNS_LOGGED FROM reports; SELECT logged_at, pid, kind, relation, message FROM events" | sort
}

same_rows() {
  rows_of >rows 2>&1
  diff expected rows || fail "$1"
}

# stays_the_same SEED <LOG
stays_the_same() {
  cat >log
  rows_of <log >expected 2>&1
  between "$(wc -l <expected)" 20 10000
  for kind in bare syslog cri compose; do busy $kind "$1" <log | same_rows $kind; done
  busy docker "$1" <log >docker.json
  same_rows docker <docker.json
  jq -ac . docker.json | same_rows 'docker, in ASCII'
  busy cloudwatch "$1" <log | jq -s '{events: .}' | same_rows cloudwatch
  busy journald "$1" <log >journal.json
  { journal_start && cat journal.json; } | same_rows journald
  { journal_start && tac journal.json; } | same_rows 'journald, newest first'
}

@test "reports among routine messages give the same rows in every wrapper" {
  stays_the_same 1 <"$LOG16"
}

@test "so do errors and warnings, and translated ones" {
  xz -dc "$ROOT/tests/corpus/trouble/pg18.log.xz" | stays_the_same 2
  xz -dc "$ROOT/tests/corpus/trouble/pg15-ru.log.xz" | stays_the_same 3
}
