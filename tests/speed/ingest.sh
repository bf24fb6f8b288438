#!/bin/bash
# Times `avreport ingest` into a new results file, beside grep or the decompressor on the same cached
# log. The two take turns, and the best of each counts. Fails if a report is not stored.
set -euo pipefail
export LC_ALL=C
here=$(cd "$(dirname "$0")" && pwd)
avreport=${AVREPORT:-$here/../../avreport}
size_mb=${SIZE_MB:-200}
mb=$size_mb
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Prints the microseconds that a command takes. Not to /dev/null, where grep stops at a match.
microseconds() {
  local start=${EPOCHREALTIME/./}
  "$@" >output
  echo $((${EPOCHREALTIME/./} - start))
}

# measure LABEL TARGET FILE BASELINE...
measure() {
  local label=$1 target=$2 file=$3
  shift 3
  sync "$file"
  for _ in 1 2 3 4 5; do
    rm -f results.db
    echo "$(microseconds "$@" "$file") $(microseconds "$avreport" ingest --results results.db "$file")"
  done >timings
  rm results.db
  env time -f %M -o memory "$avreport" ingest --results results.db "$file" >output
  [ "$(sqlite3 results.db 'SELECT count(*) FROM reports')" = "$(cat count)" ] ||
    { echo "$label: reports are missing" >&2 && exit 1; }
  awk -v label="$label" -v baseline="$1" -v target="$target" -v mb="$mb" -v kb="$(cat memory)" '
    NR == 1 || $1 < theirs { theirs = $1 }
    NR == 1 || $2 < ours { ours = $2 }
    END { printf "%-20s %6.0f  %-5s %6.0f  %6.2f %6s  %7.0f%s\n", label, mb * 1e6 / ours, baseline,
          mb * 1e6 / theirs, ours / theirs, target, kb / 1024, (ours > target * theirs ? "  MISSED" : "") }' timings
}

printf '%-20s %6s  %-5s %6s  %6s %6s  %7s\n' "ingest, $size_mb MB" MB/s with MB/s times target 'peak MB'
for case in mixed:stderr:0.9 mixed:csvlog:2 mixed:jsonlog:2 dense:stderr:11; do
  IFS=: read -r profile format target <<<"$case"
  "$here/make-log" "$profile" "$format" "${size_mb}MB" >log 2>count
  measure "$profile $format" "$target" log grep -c 'automatic vacuum'
  [ "$profile $format" = 'mixed stderr' ] || continue
  for kind in docker journald cloudwatch syslog; do
    awk -v kind=$kind -f "$here/wrap.awk" log >wrapped
    mb=$(($(wc -c <wrapped) / 1000000)) measure "mixed, $kind" 5 wrapped grep -c 'automatic vacuum'
  done
  for packer in gzip zstd; do
    "$packer" -c log >packed
    measure "mixed stderr, $packer" 1.2 packed "$packer" -t -q
  done
done
