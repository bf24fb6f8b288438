# Writes key=value result lines for `avreport import`.

# pairs REST KEY BASE:PATCHED...: one pair of lines for each, in an order that flips.
pairs() {
  local rest=$1 key=$2 flip=0 pair lines
  for pair in "${@:3}"; do
    lines=("build=base $rest $key=${pair%:*}" "build=patched $rest $key=${pair#*:}")
    printf '%s\n' "${lines[flip]}" "${lines[1 - flip]}"
    flip=$((1 - flip))
  done
}

# posted_run NDB FIRST SECOND CPU VACUUMS CPU VACUUMS
posted_run() {
  printf 'load: 1.50 1.20 1.10 | build=%s ndb=%s server_cpu_s=%s vacuums=%s\n' \
    "$2" "$1" "$4" "$5" "$3" "$1" "$6" "$7"
}

# The CPU and vacuum counts are those of a comparison of two builds under a changing autovacuum
# balance, which its author posted to pgsql-hackers.
posted_runs() {
  posted_run 3 pbase pv3 25.20 15522 28.43 15337
  posted_run 3 pbase pv3 25.22 15766 25.67 15384
  posted_run 3 pbase pv3 25.80 15633 25.69 15404
  posted_run 3 pbase pv3 25.70 15039 25.99 15697
  posted_run 10 pbase pv3 125.34 23643 126.33 23213
  posted_run 10 pbase pv3 124.91 24138 126.28 23771
  posted_run 10 pbase pv3 126.60 24658 125.69 23555
  posted_run 10 pbase pv3 126.27 24415 126.24 23929
  posted_run 3 pv3 pbase 25.67 15426 25.33 15222
  posted_run 3 pv3 pbase 25.50 15436 25.90 15642
  posted_run 3 pv3 pbase 25.81 15755 26.26 15395
  posted_run 3 pv3 pbase 26.39 15514 26.63 15988
}

# one_line TEXT: undoes the wrapping.
one_line() {
  tr -s ' \n' ' ' <<<"$1"
}
