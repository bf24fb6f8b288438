#!/bin/bash
# Times the summary, the advice and each chart of logs on a million reports, and on a tenth of that.
# The best of three runs counts.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"
reports=${REPORTS:-1000000}

for size in $((reports / 10)) "$reports"; do
  "$here/make-log" dense stderr "$size" 2>/dev/null | "$avreport" ingest --results "$size.db" - >/dev/null
done
sync ./*.db
table=$(sqlite3 $((reports / 10)).db "SELECT relation FROM reports WHERE operation = 'vacuum' LIMIT 1")

# best_of_three SIZE ARGUMENT...: prints the least seconds and the most megabytes.
best_of_three() {
  local size=$1
  shift
  for _ in 1 2 3; do
    env time -f '%e %M' -o usage "$avreport" "$@" --results "$size.db" >output || exit
    cat usage
  done | awk 'NR == 1 || $1 < s { s = $1 } $2 > kb { kb = $2 } END { print s, kb / 1024 }'
}

measure() {
  local tenth whole
  tenth=$(best_of_three $((reports / 10)) "$@")
  whole=$(best_of_three "$reports" "$@")
  echo "$tenth $whole" | awk -v label="${*:1:2}" '{
    growth = $3 / ($1 > 0 ? $1 : 0.01)
    printf "%-24s %8.2f %8.2f %7.1f %8.0f%s\n", label, $1, $3, growth, $4,
           ($3 >= 3 || $4 >= 200 || growth > 12 ? "  MISSED" : "") }'
}

printf '\n%-24s %8s %8s %7s %8s\n' "$reports reports" 'tenth s' 'all s' growth 'peak MB'
measure report
measure advise
for chart in cost-ratio ms-per-vacuum budget-timeline busy-workers table-cost time-split; do
  measure plot "$chart"
done
measure plot table-history --table "$table"
