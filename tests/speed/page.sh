#!/bin/bash
# Times the HTML page of a million reports on 2,000 tables against their ingest, and weighs it.
# The best of three runs counts.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"
reports=${REPORTS:-1000000}

"$here/make-log" dense stderr "$reports" >log 2>/dev/null
for _ in 1 2 3; do
  rm -f results.db
  env time -f '%e %U %S' -a -o ingest.times "$avreport" ingest --results results.db log >/dev/null
  sync results.db
  env time -f '%e %U %S' -a -o page.times "$avreport" report --results results.db -o page.html 2>errors ||
    { cat errors >&2 && exit 1; }
done

printf '\n%-32s %8s %8s %8s %8s %8s\n' "$reports reports" 'ingest s' 'CPU s' 'page s' 'CPU s' 'page MB'
echo "$(sort -n ingest.times | sed -n 1p) $(sort -n page.times | sed -n 1p) $(wc -c <page.html)" |
  awk -v tables="$(sqlite3 results.db 'SELECT count(*) FROM relation')" '{
    printf "%-32s %8.2f %8.2f %8.2f %8.2f %8.2f%s\n", "the page, of " tables " tables", $1, $2 + $3, $4, $5 + $6,
           $7 / 1e6, ($4 > $1 || $7 >= 5e6 ? "  MISSED" : "") }'
