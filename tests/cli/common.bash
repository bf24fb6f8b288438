# Loaded by every command test. Each test runs in an empty folder, so results.db is its own.
bats_require_minimum_version 1.5.0

ROOT=$(cd "$BATS_TEST_DIRNAME/../.." && pwd)
export ROOT AVREPORT=${AVREPORT:-$ROOT/avreport}
unset AVREPORT_RESULTS NO_COLOR "${!PG@}"

setup() {
  cd "$BATS_TEST_TMPDIR" || return
}

avreport() {
  "$AVREPORT" "$@"
}

# as_reader ARGUMENT...: avreport on a copy of results.db, in a folder that it may only read.
as_reader() {
  local folder status=0 as_user=(env)
  folder=$(mktemp -d /tmp/avreport-test.XXXXXX)
  cp "$AVREPORT" results.db* "$folder"
  chmod a=rX -R "$folder"
  [ "$(id -u)" != 0 ] || as_user=(setpriv --reuid=nobody --regid=nogroup --clear-groups)
  "${as_user[@]}" "$folder/avreport" "$@" --results "$folder/results.db" || status=$?
  chmod u+w -R "$folder" && rm -r "$folder"
  return $status
}

# sql QUERY: asks results.db through the plain sqlite3 shell.
sql() {
  sqlite3 -cmd '.timeout 20000' -nullvalue NULL results.db "$1"
}

fail() {
  printf '%s\n' "$@" >&2
  return 1
}

# equals ACTUAL EXPECTED
equals() {
  [ "$1" = "$2" ] || fail "expected: $2" "     got: $1"
}

# contains TEXT PART
contains() {
  [[ $1 = *"$2"* ]] || fail "expected to find: $2" "in: $1"
}

# lacks TEXT PART
lacks() {
  [[ $1 != *"$2"* ]] || fail "expected not to find: $2" "in: $1"
}

# between NUMBER LOW HIGH
between() {
  awk -v n="$1" -v low="$2" -v high="$3" \
    'BEGIN { exit !(n ~ /^-?[0-9.]+(e[-+]?[0-9]+)?$/ && n + 0 >= low && n + 0 <= high) }' ||
    fail "expected $2 to $3, got: $1"
}

# eventually COMMAND...: tries it for half a minute. A failure shows what a bench in the background said.
eventually() {
  for _ in {1..600}; do
    "$@" >/dev/null 2>&1 && return
    sleep 0.05
  done
  "$@" || fail "never came true: $*" "$(cat said 2>/dev/null)"
}

# prints EXPECTED COMMAND...: for `eventually`, which must run the command anew each time.
prints() {
  equals "$("${@:2}")" "$1"
}

# The length of the longest line of standard input.
widest() {
  awk '{ if (length > most) most = length } END { print most }'
}
