#!/usr/bin/env bats
# Help, suggestions, terminals and pipes; the manual, the completions and installing.
load common
load made_up

commands() {
  avreport --help | sed -n '/^Commands:/,/^$/s/^  \([a-z][a-z]*\) .*/\1/p'
}

@test "every command's help has an example and fits 80 columns" {
  between "$(commands | wc -l)" 12 50
  for command in $(commands); do
    run -0 avreport "$command" --help
    contains "${output#*Examples:}" "avreport $command"
    between "$(wc -L <<<"${output%Examples:*}")" 1 80
  done
}

# The program's file holds every message, with the C literals joined and the SQL and charts built in.
@test "every command that a message names exists" {
  named=$(grep -aoP '`avreport \K[a-z][a-z-]*' "$AVREPORT" | sort -u)
  contains "$named" settings
  for word in $named; do
    commands | grep -qx -e "$word" ||
      fail "\"avreport $word\" is no command."
  done
}

@test "the build names the oldest SQLite that will do" {
  printf 'Name: SQLite\nDescription: an old one\nVersion: 3.37.1\n' >sqlite3.pc
  PKG_CONFIG_PATH=$PWD run -2 env -u MAKEFLAGS make -sC "$ROOT" libraries
  contains "$output" 'SQLite 3.40 or later is needed, and this system has 3.37.1.'
  grep -qF 'libsqlite3-0 (>= 3.40)' "$ROOT/debian/control"
}

@test "--version names the packaged version" {
  contains "$(head -1 "$ROOT/debian/changelog")" "($(avreport --version | cut -d' ' -f2))"
}

@test "a mistyped command, option or value gets a suggestion and status 2" {
  run -2 avreport reprot
  contains "$output" 'Did you mean "report"?'
  run -2 avreport export --fromat csv
  contains "$output" 'Did you mean "--format"?'
  run -2 avreport export --form csv
  run -2 avreport export --format jsno
  contains "$output" 'Did you mean "json"?'
  run -2 avreport settings --bd=postgresql://me:hunter2@localhost
  lacks "$output" hunter2
  run -2 avreport export --limit
  run -2 avreport export one two
  run -2 avreport ingest
  run -2 avreport
}

@test "colour appears only on a terminal, and not under NO_COLOR" {
  run -2 avreport reprot
  lacks "$output" $'\e'
  TERM=xterm run script -qec "\"\$AVREPORT\" reprot" /dev/null
  contains "$output" $'\e[1;31m'
  TERM=xterm NO_COLOR=1 run script -qec "\"\$AVREPORT\" reprot" /dev/null
  lacks "$output" $'\e'
}

export_to_full_disk() {
  avreport export >/dev/full
}

@test "a closed pipe is quiet, and a full output is an error" {
  for second in $(seq 10 59); do
    for pid in $(seq 10); do vacuum "10:00:$second.000" "$pid" orders 100 0.10; done
  done >log
  avreport ingest log
  avreport export --format json 2>errors | head -1
  equals "$(cat errors)" ''
  run -1 export_to_full_disk
  contains "$output" 'No space left'
}

@test "the reference in docs/ is in step with --help" {
  avreport manual markdown | diff "$ROOT/docs/reference.md" - || fail 'Run make reference.'
}

@test "the man page renders without a warning and has every option" {
  avreport manual man >page
  LC_ALL=C MANWIDTH=100 man --warnings -l page >shown 2>warnings
  equals "$(cat warnings)" ''
  for command in $(commands); do
    for option in $(avreport "$command" --help | grep -oE '^  (-., )?--[a-z-]+' | grep -o -- '--.*'); do
      grep -qe "$option" shown || fail "the man page lacks $option"
    done
  done
}

complete_in_bash() {
  bash -c 'source completion; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _avreport; echo "${COMPREPLY[*]}"' \
    - avreport "$@"
}

@test "bash completes commands, options, their values and built-in names" {
  avreport manual bash >completion
  equals "$(complete_in_bash ing)" ingest
  equals "$(complete_in_bash export --for)" --format
  equals "$(complete_in_bash export --format j)" json
  equals "$(complete_in_bash plot cost-r)" cost-ratio
}

@test "zsh completes commands, options and their values" {
  avreport manual zsh >_avreport
  cat >try.zsh <<'END'
zmodload zsh/zpty
zpty shell zsh -fi
zpty -w shell 'fpath=($PWD $fpath); autoload compinit; compinit -uD; avreport() { echo "$*" >typed; exit }'
zpty -w shell $'avreport exp\t--for\tjs\tmeas\t'
zpty -r shell >/dev/null
END
  TERM=xterm timeout 20 zsh -f try.zsh || true
  equals "$(cat typed)" 'export --format=json measurements'
}

@test "make install and uninstall honour PREFIX and DESTDIR" {
  mkdir tree
  cp -r "$ROOT"/{Makefile,README.md,debian,docs,examples,mk,plots,schemas,scripts,tests,workloads} "$AVREPORT" tree
  for target in install uninstall; do
    env -u MAKEFLAGS make -sC tree -o avreport $target DESTDIR="$PWD/a stage" PREFIX=/opt/x
    find 'a stage' -type f >$target.list
  done
  for file in bin/avreport share/man/man1/avreport.1 share/bash-completion/completions/avreport \
    share/zsh/site-functions/_avreport share/doc/avreport/{README.md,examples/avreport.cron}; do
    grep -qx "a stage/opt/x/$file" install.list || fail "$file was not installed"
  done
  equals "$(cat uninstall.list)" ''
}
