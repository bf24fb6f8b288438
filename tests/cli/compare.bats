#!/usr/bin/env bats
load common
load results

# compared FIELDS [ARGUMENT...]: those of each JSON row, with numbers to two decimals.
compared() {
  avreport compare --format json "${@:2}" |
    jq -r ".[] | [$1] | map(if type == \"number\" then (. * 100 | round) / 100 else . end | tostring)
           | join(\" \")"
}

@test "the posted runs give the known table" {
  posted_runs | avreport import -
  equals "$(compared '.params.ndb, .metric, .n, .change_pct, .ci_low_pct, .ci_high_pct, .verdict')" \
    '3 cpu_ms_per_vacuum 8 1.66 -2.82 6.35 no detectable difference
3 server_cpu_s 8 1.47 -2.27 5.35 no detectable difference
3 vacuums 8 -0.19 -2.3 1.96 no detectable difference
10 cpu_ms_per_vacuum 4 2.81 1.54 4.1 higher
10 server_cpu_s 4 0.28 -1.01 1.6 no detectable difference
10 vacuums 4 -2.46 -4.62 -0.25 lower'
  run -0 avreport compare
  contains "$output" 'cpu_ms_per_vacuum*  1.659 +-0.037  1.688 +-0.069  +1.66%  -2.82 to +6.35'
  contains "$output" '(could detect 6.4%; 2% needs 61 pairs)'
  contains "$output" 'load average before the trials: 1.50 to 1.50'
  between "$(widest <<<"$output")" 60 72
}

@test "order, an outlying run and unequal work are pointed out where they occur" {
  posted_runs | avreport import -
  equals "$(compared '.params.ndb, (.warnings | test("unbalanced order: pbase ran first in 4 of 4"),
    test("outlying run: pv3 .* pair 1"), test("unequal work: vacuums"))' --metric server_cpu_s)" \
    $'3 false true false\n10 true false true'
  posted_runs | head -8 | avreport import -
  contains "$(one_line "$(avreport compare)")" 'outlying run: pv3 gave server_cpu_s 28.43 in pair 1'
}

@test "clean runs in an odd number of pairs get no warning" {
  pairs '' cost_ratio 1.00:1.01 1.02:1.00 1.01:1.02 | avreport import -
  run -0 avreport compare
  lacks "$output" Warning
}

@test "one pair, identical values, a zero and the load each get what they can" {
  {
    pairs case=one cost 10:20
    pairs case=same cost 5:5 7:7
    pairs case=zero cost 0:9 0:10 0:11
  } | sed 's/^/load: 0.5 | /' | avreport import -
  equals "$(compared '.change_pct, .ci_low_pct, .baseline_sd, .verdict')" \
    $'100 null null too few runs\n0 0 1.41 no detectable difference\nnull null 0 higher'
  equals "$(compared .verdict --metric load_avg | uniq)" null
}

@test "--fail-above goes by the low end of the interval, for the main metric or those picked" {
  posted_runs | avreport import -
  run -3 avreport compare --fail-above 1.5
  contains "$output" 'regression: cpu_ms_per_vacuum of pv3 (imported ndb=10) changed by at least +1.54%'
  run -0 avreport compare --fail-above 1.6
  run -0 avreport compare --fail-above 0 --metric server_cpu_s
  run -3 avreport compare --fail-above -1.5 --metric server_cpu_s --format json
  run -2 avreport compare --fail-above lots
  pairs '' server_cpu_s 10:12 10.1:12.2 9.9:12.1 | avreport import -
  run -3 avreport compare --fail-above 5
}

@test "a gate that cannot judge says so" {
  pairs '' cost_ratio 1:9 | avreport import -
  run -0 avreport compare --fail-above 1
  contains "$output" 'cannot judge cost_ratio of patched (imported): too few runs'
  pairs '' vacuums 1:9 2:9 | avreport import -
  run -1 avreport compare --fail-above 1
  contains "$output" 'no pair has the main metric'
}

@test "the latest run is compared, unless --run names another" {
  pairs '' cost 1:2 1:2 | avreport import -
  pairs '' signals 1:2 1:2 | avreport import -
  equals "$(compared .metric)" signals
  equals "$(compared .metric --run 1)" cost
  run -1 avreport compare --run 7
  contains "$output" 'has no run 7'
  run -2 avreport compare --metric signal
  contains "$output" signals
  echo 'build=alone cost=1' | avreport import -
  run -1 avreport compare
  contains "$output" 'run 3 has only one variant'
  contains "$output" '--run 2'
}

@test "the text states the builds, the settings that differ, and what was not measured" {
  pairs '' cost_ratio 1:2 1.1:2.1 | avreport import -
  sql "UPDATE run SET kind = 'bench', machine = 'a laptop', finished_us = NULL;
       INSERT INTO trial_fact SELECT id, 'build', 'version', 'PostgreSQL 18 ' || variant FROM trial;
       INSERT INTO trial_fact SELECT id, 'build', 'cflags', '-Wall -O2 -I/' || variant FROM trial;
       INSERT INTO trial_fact SELECT id, 'setting', 'fsync', 'off' FROM trial;
       INSERT INTO trial_fact SELECT id, 'setting', 'jit', 'off' FROM trial WHERE variant = 'patched';
       INSERT INTO trial_fact VALUES (2, 'warning', 'load', 'a busy machine'),
                                     (1, 'unmeasured', 'signals', 'no strace')"
  run -0 avreport compare
  for line in '- base: version PostgreSQL 18 base' '- all variants: cflags -O2' '- a laptop' \
    '- imported: fsync=off' '- imported, only patched: jit=off' '- signals: no strace' \
    '- a busy machine (1 of 4 trials: patched)' '- the run is unfinished'; do
    contains "$output" "$line"
  done
}

@test "long and hostile names stay text within 72 columns, and the command still pastes" {
  long=$(printf 'x%.0s' {1..90})
  file="it's $long \$(touch ran) --a.txt"
  pairs "note=$long" "$long" 1e-9:2e12 2e-9:3e12 |
    sed $'s/=patched/="\e[31m|<b> '"$long\"/" >"$file"
  avreport import "$file" --metric "$long"
  run -0 avreport compare
  between "$(widest <<<"$output")" 60 72
  lacks "$output" $'\e'
  command=$(sed '1,/^To repeat:/d' <<<"$output")
  equals "$(eval "printf '%s\n' $command")" "$(printf '%s\n' avreport import "$file" --metric "$long")"
  run -0 avreport compare --format markdown
  contains "$output" '\\x1b\[31m\|&lt;b'
}

@test "a bench run leads with a few metrics, and points to --duet if its CPU is uncertain" {
  for rep in 0 1 2; do
    echo "build=base autovacuum_cpu_ms_per_vacuum=1.$rep cost=10$rep other_cpu_s=1.$rep window_s=5"
    echo "build=new autovacuum_cpu_ms_per_vacuum=1.1 cost=20$rep other_cpu_s=1.1 window_s=6"
  done | avreport import -
  contains "$(avreport compare)" $'\nother_cpu_s '
  sql "UPDATE run SET kind = 'bench'; UPDATE trial SET main_metric = 'autovacuum_cpu_ms_per_vacuum'"
  run -0 avreport compare
  contains "$(one_line "$output")" 'Of 2 more metrics (--all shows them), these differ: cost +99.0'
  contains "$(one_line "$output")" 'some will differ by chance'
  contains "$(one_line "$output")" 'run bench with --duet'
  lacks "$output" window_s
  contains "$(avreport compare --all)" $'\nother_cpu_s '
  equals "$(compared .metric | wc -l)" 4
  sql "INSERT INTO run_option VALUES (1, 0, 'db', 'shop')"
  lacks "$(avreport compare)" --duet
}

@test "only a duet's interval leaves out the effect of the order, in the chart too" {
  pairs '' cost 100:100 100:102 100:100.1 100:102.1 | avreport import -
  equals "$(compared '.change_pct, .ci_low_pct, .verdict')" '1.05 -0.78 no detectable difference'
  lacks "$(one_line "$(avreport compare)")" 'started first'
  sql "INSERT INTO trial_fact SELECT id, 'design', 'duet', 'a duet' FROM trial"
  equals "$(sql 'SELECT group_concat(duet_baseline_first) FROM (SELECT * FROM pairs ORDER BY rep)')" 1,0,1,0
  equals "$(compared '.change_pct, .ci_low_pct, .verdict')" '1.05 0.89 higher'
  contains "$(one_line "$(avreport compare)")" 'which server started first'
  contains "$(avreport plot compare --terminal)" '+1.05% higher'
}

@test "two scattered pairs give no absurd figures" {
  pairs '' cancel_ms 139:10 12:110 | avreport import -
  for text in "$(avreport compare)" "$(avreport compare --format markdown)" \
    "$(avreport plot compare --terminal)"; do
    contains "$text" 'too wide'
    run -1 grep -E 'e\+[0-9]|[0-9]{6}|-100\.00' <<<"$text"
  done
  contains "$(avreport compare)" 'too noisy to detect a tenfold change'
}
