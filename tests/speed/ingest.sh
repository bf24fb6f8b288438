#!/bin/bash
# Times `avreport ingest` into a new results file, beside grep or the decompressor on the same cached
# log. The two take turns, and the best of each counts. Fails if a report is not stored.
# shellcheck source=common.bash
. "$(dirname "$0")/common.bash"
size_mb=${SIZE_MB:-200}

# Prints the microseconds that a command takes. Not to /dev/null, where grep stops at a match.
microseconds() {
  local start=${EPOCHREALTIME/./}
  "$@" >output
  echo $((${EPOCHREALTIME/./} - start))
}

# measure LABEL FILE BASELINE...
measure() {
  local label=$1 file=$2
  shift 2
  sync "$file"
  for _ in 1 2 3 4 5; do
    rm -f results.db
    echo "$(microseconds "$@" "$file") $(microseconds "$avreport" ingest --results results.db "$file")"
  done >timings
  rm results.db
  env time -f %M -o memory "$avreport" ingest --results results.db "$file" >output
  [ "$(sqlite3 results.db 'SELECT count(*) FROM reports')" = "$(cat count)" ] ||
    { echo "$label: reports are missing" >&2 && exit 1; }
  awk -v label="$label" -v baseline="$1" -v bytes="$(wc -c <"$file")" -v kb="$(cat memory)" '
    NR == 1 || $1 < theirs { theirs = $1 }
    NR == 1 || $2 < ours { ours = $2 }
    END { printf "%-20s %7.0f %7.0f  %-5s %5.0f %6.2f %8.0f\n", label, bytes / 1e6, ours / 1000, baseline,
          theirs / 1000, ours / theirs, kb / 1024 }' timings
}

printf '%-20s %7s %7s  %-5s %5s %6s %8s\n' log 'file MB' 'wall ms' with ms times 'peak MB'
for case in mixed:stderr mixed:csvlog mixed:jsonlog dense:stderr; do
  IFS=: read -r profile format <<<"$case"
  "$here/make-log" "$profile" "$format" "${size_mb}MB" >log 2>count
  measure "$profile $format" log grep -c 'automatic vacuum'
  [ "$profile $format" = 'mixed stderr' ] || continue
  for kind in docker journald cloudwatch syslog; do
    awk -v kind=$kind -f "$here/wrap.awk" log >wrapped
    measure "mixed, $kind" wrapped grep -c 'automatic vacuum'
  done
  rm wrapped
  for packer in gzip zstd; do
    "$packer" -c log >packed
    measure "mixed stderr, $packer" packed "$packer" -t -q
  done
done
