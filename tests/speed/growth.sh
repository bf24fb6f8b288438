#!/bin/bash
# Times the ingest of 20 new reports into a file that has many, beside the ingest of those many.
# The best of five additions counts.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"

# Prints the wall time and the CPU time.
timed_ingest() {
  local TIMEFORMAT='%R %U %S'
  { time "$avreport" ingest --set autovacuum_vacuum_cost_limit=400 "$1" >/dev/null; } 2>&1 | awk '{ print $1, $2 + $3 }'
}

printf '\n%-16s %12s %14s %14s %10s\n' 'reports stored' 'their CPU s' '20 more, CPU s' '20 more, wall s' 'CPU share'
for stored in ${STORED:-170000 1000000}; do
  rm -f ./*.db ./*.log
  "$here/make-log" dense stderr $((stored + 100)) 2>/dev/null |
    awk -v stored="$stored" '/LOG:  automatic/ { file = ++n <= stored ? "first.log" : "more" int((n - stored - 1) / 20) ".log" }
      file { print >file }'
  first=$(timed_ingest first.log)
  sync results.db
  for more in more*.log; do timed_ingest "$more"; done | sort -n | head -1 |
    awk -v stored="$stored" -v first="${first#* }" \
      '{ printf "%-16s %12.2f %14.3f %15.3f %9.1f%%\n", stored, first, $2, $1, 100 * $2 / first }'
  [ "$(sqlite3 results.db 'SELECT count(cost) FROM reports')" = $((stored + 100)) ]
done
