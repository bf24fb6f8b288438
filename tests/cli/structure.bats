#!/usr/bin/env bats
# The rules of docs/architecture.md that a program can check.
load common

@test "includes point one way, and folders of one rank keep apart" {
  declare -A rank=([base]=0 [autovacuum]=1 [model]=2 [stats]=2 [input]=3 [parse]=3 [store]=4
    [health]=3 [output]=3 [pg]=3 [settings]=3 [ingest]=5 [live]=5 [compare]=5 [script]=5 [state]=6 [bench]=6
    [simulate]=7 [advise]=8 [twin]=8 [diagnoses]=9 [chart]=9 [tune]=9
    [report]=10 [cli]=11)
  cd "$ROOT/reporter"
  checked=0
  while read -r file from to; do
    [ "$from" = "$to" ] || ((${rank[$to]:?} < ${rank[$from]:?})) || fail "$file includes $to/"
    checked=$((checked + 1))
  done < <(grep -ro '^#include "[a-z]*/' . | sed -E 's|^\./(([a-z]+)/[^:]*):.*"(.*)/|\1 \2 \3|')
  between $checked 100 100000
}

@test "only store/ uses SQLite, and only pg/ uses libpq" {
  cd "$ROOT/reporter"
  equals "$(grep -rlE 'sqlite3\.h|store/internal\.h' . | cut -d/ -f2 | sort -u)" store
  equals "$(grep -rl 'libpq-fe\.h' . | cut -d/ -f2 | sort -u)" pg
}

@test "no program is started through a shell" {
  run -1 grep -rnE '\b(system|popen|execlp|execvp)\(' "$ROOT/reporter"
}

@test "a comment of several lines opens on a line of its own" {
  run -1 grep -rnP --include='*.[ch]' '^\s*/\* (?!.*\*/)' "$ROOT/reporter" "$ROOT/tests"
}

@test "every stored view works in the plain sqlite3 shell" {
  avreport settings --set vacuum_cost_limit=200
  for view in $(sql "SELECT name FROM sqlite_schema WHERE type = 'view'"); do
    sql "SELECT * FROM $view" >/dev/null
  done
}

@test "the docs' links lead somewhere" {
  for page in "$ROOT/README.md" "$ROOT"/docs/*.md; do
    while IFS='#' read -r file anchor; do
      target=$(dirname "$page")/${file:-$(basename "$page")}
      [ -e "$target" ] || fail "$page links to $file"
      [ -z "$anchor" ] ||
        sed -nE '/^#+ /{s///; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p}' "$target" | grep -x -e "$anchor" ||
        fail "$page links to $file#$anchor"
    done < <(grep -oE '\]\([^):]+\)' "$page" | sed 's/^](//; s/.$//')
  done
}

@test "each page that the code names exists" {
  cd "$ROOT"
  pages=$(grep -rhoI 'docs/[a-z-]*\.md' examples mk plots reporter schemas scripts tests workloads | sort -u)
  between "$(wc -l <<<"$pages")" 5 100
  for page in $pages; do
    [ -f "$page" ] || fail "$page is named, and does not exist"
  done
}

@test "docs/diagnoses.md has the thresholds of the code" {
  "$ROOT/scripts/write-diagnoses" >written
  diff "$ROOT/docs/diagnoses.md" written || fail 'Run make reference.'
}

@test "each sample query of docs/views.md gives rows" {
  avreport ingest --conf "$ROOT"/tests/states/logs/15/throttled.{conf,log}
  echo 'build=a parallel=4 cost_ratio=3.7' | avreport import -
  awk '/^```sql/ { file = "query" ++n; next } /^```/ { file = "" } file { print >file }' "$ROOT/docs/views.md"
  for query in query*; do
    [ -n "$(sqlite3 results.db <"$query")" ] || fail "no rows from: $(cat "$query")"
  done
}

@test "each built-in file declares the scope tables that it reads" {
  cd "$ROOT"
  checked=0
  for name in $(basename -s .sql schemas/scope/*.sql | sed 's/^/scope_/') \
    $(sed -n 's/^-- @\(scope_.*\)/\1/p' schemas/state/results.sql); do
    while read -r file; do
      [[ $file = "schemas/scope/${name#scope_}.sql" || $file = schemas/state/results.sql ]] && continue
      grep -qE "^(-- @|#: )needs .*\b$name\b" "$file" || fail "$file does not declare $name"
      checked=$((checked + 1))
    done < <(grep -rlE "^([^-#]|#  ).*\b$name\b" schemas plots --include='*.sql' --include='*.gp')
  done
  between $checked 40 10000
}

@test "each temporary table and view has a reserved prefix, so that it hides none of a user's" {
  cd "$ROOT"
  # A released migration never changes, and drops its own.
  names=$(grep -rhozPi --exclude-dir=migrations \
    'CREATE\s+(TEMP(ORARY)?\s+(TABLE|VIEW)\s+(IF NOT EXISTS\s+)?|(TABLE|VIEW)\s+(IF NOT EXISTS\s+)?temp\.)\K\S+' \
    reporter schemas plots | tr '\0' '\n')
  between "$(wc -l <<<"$names")" 100 10000
  run -1 grep -vE '^(scope|chart|incoming)_' <<<"$names"
}

@test "each diagnosis has its templates, its unit test and its place in the docs" {
  cd "$ROOT"
  for file in reporter/diagnoses/*.c; do
    id=$(basename "$file" .c)
    [ -f "reporter/diagnoses/$id.txt" ] || fail "$id has no templates"
    grep -q "test_diagnosis(&${id//-/_}_diagnosis" "tests/unit/judge/test_$id.c" || fail "$id has no test"
    grep -qx "### \`$id\`" docs/diagnoses.md || fail "reporter/diagnoses/manual.in lacks $id"
  done
}
