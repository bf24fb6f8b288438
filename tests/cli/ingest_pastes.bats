#!/usr/bin/env bats
# Reports as people paste and export them.
# shellcheck disable=SC2016,SC2094 # jq and awk programs; reads_as writes no log
# Slow: one build is enough.
load ingest_common
load server

PASTES=$ROOT/tests/corpus/pastes REFUSALS=$ROOT/tests/corpus/refusals

@test "pastes and exports are read exactly, and no pid is made up" {
  while read -r file _; do
    rm -f results.db
    avreport ingest "$PASTES/$file" &>summary
    matches "$PASTES/$file"
    ! grep -q "^$file" "$PASTES/NULLS.tsv" || equals "$file $(count 'reports WHERE pid NOT NULL')" "$file 0"
  done < <(tail -n +2 "$PASTES/INDEX.tsv")
}

@test "a fragment or a fork's log gets a message that names the cause" {
  while IFS=$'\t' read -r file wanted banned _; do
    run -1 avreport ingest - <"$REFUSALS/$file"
    [[ $output =~ $wanted && ! $output =~ $banned ]] || fail "$file: $output"
  done < <(tail -n +2 "$REFUSALS/INDEX.tsv")
  equals "$(count)" 0
  log=$MADE_UP/csvlog.csv
  sed -E '/^2/s/,/;/g' "$log" >log
  run -1 avreport ingest log
  contains "$output" 'its separator is a semicolon'
  sed -E '/^2/s/,/, /g' "$log" >log
  run -1 avreport ingest log
  contains "$output" 'its separator is a comma and a space'
  { echo log_time,u,d,process_id,c,s,x,y,z,a,b,c,d,e,f,g,error_severity,h,message && cat "$REFUSALS/greenplum.csv"; } |
    avreport ingest -
  between "$(count)" 3 3
}

# random_label SEED: puts a label of a random shape before each line, with numbers that change.
random_label() {
  awk -v seed="$1" 'function below(n) { seed = seed * 16807 % 2147483647; return seed % n }
    BEGIN {
      count = split("db-1,[pod/N],N,{job=\"pg\"},host.example.com,2026-01-01T00:00:00Z,<6>,INFO,(N),app.py:N,é", words, ",")
      ends = split(" , | ,: ,> ,\t,-, - ,\033[0m ", end, ",")
      below(9)
      for (parts = 1 + below(4); parts > 0; parts--) label = label words[1 + below(count)] (parts > 1 ? " " : "")
      label = label end[1 + below(ends)]
    }
    { shown = label; sub(/\(N/, "(" NR, shown); sub(/:N/, ":" NR * 7, shown); sub(/^N /, NR " ", shown)
      print shown $0 }'
}

# random_envelope SEED: puts each line or each entry into JSON or CSV of a random shape.
random_envelope() {
  jq -Rsr --argjson seed "$1" '
    def pick($n): .[($seed / $n | floor) % length];
    (["_raw", "text", "payload", "msg", "Content"] | pick(1)) as $key
    | (rtrimstr("\n") | if [true, false] | pick(2) then split("\n") else gsub("\n\t"; "\u0001") | split("\n") | map(gsub("\u0001"; "\n\t")) end)
    | to_entries | map({host: "db", (["ts", "@timestamp", "when"] | pick(3)): (1767225600 + .key | todate), ($key): .value, n: 7})
    | if [true, false, false] | pick(5) then reverse else . end
    | [(.[0] | keys_unsorted | @csv) + "\n" + (map(map(.) | @csv) | join("\n")),
       (map({event: {fields: .}} | tojson) | join("\n")),
       ({status: "ok", data: {rows: map({id: 1, doc: .})}} | tojson),
       (map(to_entries | map({field: .key, value})) | tojson)] | pick(7)'
}

# A statement that quotes a whole report, prefix and all.
with_quoted_report() {
  cat "$1"
  echo '2026-12-25 06:02:40.000 UTC [77] app@shop LOG:  statement: SELECT $$'
  sed 's/^/\t/' "$MADE_UP/version-16.log"
}

@test "a real log gives the same rows under random labels" {
  with_quoted_report "$LOG16" >log
  for seed in {1..12}; do
    random_label $((seed * 7919)) <log >labelled
    reads_as "$LOG16" <labelled || fail "$(head -n 1 labelled)"
  done
  log=$REAL/pg18-psql-verbose.txt
  sed 's/^/job 7> /' "$log" | reads_as "$log"
}

@test "a real log gives the same rows in random envelopes" {
  with_quoted_report "$LOG16" >log
  for seed in {1..12}; do
    random_envelope $((seed * 37)) <log >wrapped
    reads_as "$LOG16" <wrapped || fail "$(head -c 300 wrapped)"
  done
}

@test "a wrapper may start in the middle of a log, and a label may show only after much other text" {
  dense 300 >first
  { cat first && jq -cR '{log: (. + "\n"), stream: "stderr"}' "$LOG16" && cat "$MADE_UP/version-13.log"; } >log
  avreport ingest --results apart.db first "$LOG16" "$MADE_UP/version-13.log"
  avreport ingest --strict log
  equals "$(count)" "$(sqlite3 apart.db 'SELECT count(*) FROM reports')"
  { yes '2026-12-25 06:00:00.000 UTC [77] LOG:  checkpoint starting: time' | head -n 3000 && cat "$LOG16"; } |
    sed 's/^/pg.log:/' | reads_as "$LOG16"
}

@test "a line broken inside a name gives a warning, not a wrong name" {
  sed '0,/automatic vacuum of table "..../s//&\n/' "$MADE_UP/version-16.log" >log
  run -0 avreport ingest log
  contains "$output" '1 report is cut short or unreadable'
  equals "$(count "reports WHERE instr(relation, char(10))")" 0
  for width in 61 80 100; do expand "$MADE_UP/version-16.log" | fold -w $width | reads_as "$MADE_UP/version-16.log"; done
}

@test "a terminal's wrapping is undone where characters take two columns" {
  sed -E 's/(of table "[^"]*\.)[^".]*"/\1注文明細履歴注文明細履歴注文明細履歴"/' "$MADE_UP/version-16.log" >wide.log
  for width in 100 101; do
    # shellcheck disable=SC2016 # Perl's variables
    expand wide.log | WIDTH=$width perl -CS -ne 'chomp; $at = 0; for (split //) {
      $size = ord > 255 ? 2 : 1; print("\n"), $at = 0 if $at + $size > $ENV{WIDTH}; $at += $size; print } print "\n"' |
      same_figures wide.log
    equals "$(grep -c 注文明細履歴注文明細履歴注文明細履歴 pasted)" "$(count)"
  done
}

@test "a huge JSON string, or a record of many values, loses no other report" {
  log=$MADE_UP/docker.json
  { printf '{"log":"' && head -c 3000000 /dev/zero | tr '\0' x && printf '%s\n' '\n","stream":"stderr"}' && cat "$log"; } |
    reads_as "$log"
  log=$MADE_UP/jsonlog.json
  { head -n 1 "$log" | sed "s/}\$/,\"x\":[$(printf '{},%.0s' {1..2000}){}]}/" && cat "$log"; } >log
  rm results.db
  run -1 avreport ingest log
  contains "$output" "limit on a jsonlog record's values"
  matches "$log"
}

@test "--encoding names the encoding of an English log" {
  sed -E 's/(of table "[^"]*\.)[^".]*"/\1заказы"/' "$MADE_UP/version-16.log" | iconv -f UTF-8 -t CP1251 >log
  run -0 avreport ingest log
  equals "$(grep -c -e --encoding <<<"$output")" 1
  equals "$(sql 'SELECT DISTINCT substr(relation, -25) FROM reports')" '.\xe7\xe0\xea\xe0\xe7\xfb'
  rm results.db
  avreport ingest --strict --encoding win1251 log
  equals "$(count "reports WHERE relation LIKE '%.заказы'")" "$(count)"
  run -2 avreport ingest --encoding WIN1521 log
  contains "$output" WIN1251
}

@test "reading a log again with --encoding corrects the names, and adds no row" {
  { cat "$LOG16" && echo '2026-12-25 07:03:00.000 CET [7] LOG:  skipping vacuum of "t" --- lock not available'; } |
    sed -E 's/(of table "[^"]*\.|^\tindex "|vacuum of ")/&заказы/' | iconv -c -f UTF-8 -t CP1251 >log
  query="SELECT * FROM reports; SELECT * FROM events; SELECT indexes FROM report"
  avreport ingest --encoding WIN1251 log
  sql "$query" >expected
  rm results.db
  avreport ingest log
  run -0 avreport ingest --encoding WIN1251 log
  contains "$output" 'Skipped 45 reports stored before'
  avreport ingest log
  sql "$query" | diff expected -
}

@test "bytes that are not valid in the given encoding stay apart as escapes, in events too" {
  for byte in '\x81' '\x8d'; do
    printf '2026-03-01 10:00:00.000 UTC [7] LOG:  skipping vacuum of "t%b" --- lock not available\n' $byte
  done >log
  run -0 avreport ingest --encoding WIN1252 log
  contains "$output" --encoding
  equals "$(sql 'SELECT relation FROM events ORDER BY 1')" 't\x81
t\x8d'
}

@test "a report that an older file holds under a Western name is not stored again" {
  sed -E 's/(of table "[^"]*\.)[^".]*"/\1œuvré"/' "$MADE_UP/version-16.log" >utf8
  iconv -f UTF-8 -t CP1252 utf8 >log
  avreport ingest utf8
  stored=$(count)
  avreport ingest log
  equals "$(count) $(count "reports WHERE relation LIKE '%.œuvré'")" "$stored $stored"
}

@test "a title above a csvlog changes nothing, and a record with an edited time or severity is warned of" {
  log=$MADE_UP/csvlog.csv
  commas=$(printf ',%.0s' {1..25})
  { echo "Vacuums$commas" && echo "$commas" && cat "$log"; } | reads_as "$log"
  sed '1s/ /\xc2\xa0/' "$log" >time.csv
  sed '1s/"LOG"/"log"/' "$MADE_UP/jsonlog.json" >severity.json
  for file in time.csv severity.json; do
    run -0 avreport ingest $file
    contains "$output" '1 report is cut short or unreadable'
  done
}

FIGURES='SELECT operation, relation, index_scans, tuples_removed, tuples_dead, elapsed_s FROM reports ORDER BY 1, 2, 3, 4, 5, 6'

# same_figures LOG: standard input gives LOG's figures, and no warning.
same_figures() {
  rm -f results.db
  avreport ingest --strict - >summary
  sql "$FIGURES" >pasted
  rm results.db
  avreport ingest "$1" >summary
  [ -s pasted ] && sql "$FIGURES" | diff - pasted
}

@test "an old VERBOSE without any tag keeps its DETAIL, and one that has none says so" {
  for log in "$MADE_UP/verbose-12.txt" "$MADE_UP/verbose-96.txt"; do
    sed -E 's/^(INFO|DETAIL):  //' "$log" | same_figures "$log"
  done
  rm results.db
  printf '%s\n' 'vacuuming "public.t"' '"t": found 5 removable, 7 nonremovable row versions in 1 out of 1 pages' >log
  run -0 avreport ingest log
  contains "$output" 'the DETAIL of 1 VERBOSE report is missing'
  equals "$(count 'reports WHERE tuples_removed = 5 AND tuples_dead IS NULL')" 1
}

@test "a mail's quote marks are taken off a wrapped report, whichever came first" {
  for log in "$MADE_UP"/version-{13,16,18}.log; do
    for width in 55 72 78; do
      expand "$log" | fold -s -w $width | sed 's/ $//; s/^/AB> /' | same_figures "$log" || fail "$log wrapped at $width"
      expand "$log" | sed 's/^/AB> /' | fold -s -w $width | sed 's/ $//' | same_figures "$log" || fail "$log quoted, then $width"
    done
  done
}

# boxed LEFT RIGHT
boxed() {
  expand | awk -v left="$1" -v right="$2" '
    BEGIN { print "┌─ Logs ───┐" } { printf "%s%-260s%s\n", left, $0, right } END { print "└──────────┘" }'
}

@test "a box and its padding are taken off, but not off a statement's text" {
  log=$MADE_UP/version-16.log
  boxed '│ ' ' │' <"$log" | reads_as "$log"
  boxed '║' '║█' <"$log" | reads_as "$log"
  boxed '|   ' '+|' <"$log" | reads_as "$log"
  boxed '> ┃ ' '┃' <"$log" | reads_as "$log"
  boxed '│ ' ' │' <"$REAL/pg18-psql-verbose.txt" | reads_as "$REAL/pg18-psql-verbose.txt"
  { cat "$log" && echo '2026-12-25 06:02:40.000 UTC [77] LOG:  statement: SELECT $$' &&
    boxed '│ ' ' │' <"$LOG16" | sed 's/^/\t/'; } | reads_as "$log"
}

@test "[%p/%l] gives the pid, and [%v] does not" {
  while read -r first second pids; do
    rm -f results.db
    printf '2026-03-01 10:00:0%d.000 UTC [%s] LOG:  skipping vacuum of "t" --- lock not available\n' 1 "$first" 2 "$second" |
      avreport ingest -
    equals "$(sql "SELECT group_concat(ifnull(pid, '-')) FROM events")" "$pids"
  done <<END
12592/1 12592/2 12592,12592
12592/7 12600/9 12592,12600
812/1 812/2 812,812
4/17 5/1 -,-
502/1234 503/77 -,-
502/1 502/0 -,-
END
}

@test "no-break spaces are read inside a wrapper too, escaped or not" {
  log=$MADE_UP/docker.json
  sed 's/ /\\u00a0/g' "$log" | reads_as "$log"
  sed 's/ /\xc2\xa0/g' "$log" | reads_as "$log"
  sed 's/ /\xc2\xa0/g' "$LOG16" | reads_as "$LOG16"
}

@test "reading a log again with --encoding corrects its warnings, and adds none" {
  printf '2026-03-01 10:00:0%d.000 UTC [7] WARNING:  %s\n' \
    1 'skipping "заказы" --- only table or database owner can vacuum it' \
    2 'skipping "заказы" --- only table or database owner can vacuum it' \
    3 'skipping "заказы" --- only table or database owner can vacuum it' \
    4 'skipping "товары" --- only table or database owner can vacuum it' \
    5 'database "склад" must be vacuumed within 1000 transactions' | iconv -f UTF-8 -t CP1251 >log
  avreport ingest --encoding WIN1251 log
  equals "$(count events)" 4
  sql 'SELECT * FROM events ORDER BY logged_at' >expected
  rm results.db
  avreport ingest log
  for options in --encoding=WIN1251 --encoding=WIN1251 --timezone=UTC; do
    avreport ingest $options - <log
    sql 'SELECT * FROM events ORDER BY logged_at' | diff expected -
  done
}

@test "an input whose reports are all lost fails, unless it merely ends inside its only one" {
  dense 9 | awk '/LOG:/ { on = /automatic vacuum/ && !n++ } on' >whole
  head -n 4 whole >start
  run -0 avreport ingest start
  contains "$output" '1 report is cut short'
  for format in csvlog jsonlog; do
    "$ROOT/tests/speed/make-log" dense $format 1 2>/dev/null >one
    head -c -200 one >"start.$format"
    run -0 avreport ingest "start.$format"
    contains "$output" '1 report is cut short'
  done
  cat start start >twice
  { cat start && echo '2026-03-01 10:00:00.000 UTC [7] LOG:  checkpoint starting: time'; } >followed
  sed '2,$s/ /_/g' whole >mangled
  for file in twice followed mangled; do
    run -1 avreport ingest $file
    contains "$output" "\"$file\" has reports, but none could be read"
  done
  equals "$(count)" 0
  cat start whole >one-of-two
  run -0 avreport ingest one-of-two
  equals "$(count)" 1
}

teardown_file() {
  stop_server
}

@test "the zone comes from --conf or --db, and the encoding from --db" {
  sed -E 's/(of table "[^"]*\.)[^".]*"/\1заказы"/; s/^[^\t]*LOG:/2025-03-01 10:00:00.000 CST [77] LOG:/' \
    "$MADE_UP/version-16.log" | iconv -f UTF-8 -t CP1251 >log
  echo "log_timezone = 'Asia/Shanghai'" >a.conf
  avreport ingest --strict --encoding WIN1251 --conf a.conf log
  start_server -c log_timezone=Asia/Shanghai
  ask "CREATE DATABASE shop ENCODING 'WIN1251' TEMPLATE template0" 'ALTER DATABASE postgres IS_TEMPLATE true'
  avreport ingest --strict --server live --db "$DB" log
  equals "$(sql "SELECT DISTINCT server, logged_at, substr(relation, -6) FROM reports ORDER BY 1")" \
    'default|2025-03-01 02:00:00.000|заказы
live|2025-03-01 02:00:00.000|заказы'
}
