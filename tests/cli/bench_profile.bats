#!/usr/bin/env bats
# --profile with the real perf, and the report on made-up samples.
# Slow: one build is enough.
load bench
load results

# made_up PAIRS SQL: a run whose trials have a thousand functions of 3 to 7 samples, and those that
# the SQL selects as (function, samples) from `trial`.
made_up() {
  for ((rep = 0; rep < $1; rep++)); do printf 'build=%s cost=1\n' base patched; done | avreport import -
  sql "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 1000)
       INSERT INTO trial_profile SELECT id, 'f' || i, 3 + (i * i + id * id * i) % 5 FROM trial, n;
       INSERT INTO trial_profile $2;
       INSERT INTO measurement SELECT trial_id, 'profile_samples', sum(samples) FROM trial_profile
       GROUP BY trial_id"
}

named() {
  avreport report profile --format json | jq -r '.[].function' | xargs
}

@test "a new function is named, but not one that is too rare or that jumps about" {
  made_up 6 "SELECT id, 'burn', 100 + id FROM trial WHERE variant = 'patched'
    UNION ALL SELECT id, 'rare', 2 FROM trial WHERE variant = 'patched'
    UNION ALL SELECT id, 'gone', 40 FROM trial WHERE variant = 'base'
    UNION ALL SELECT id, 'jumpy', iif(id IN (2, 4), 150, 20) FROM trial"
  equals "$(named)" 'burn gone'
  share=$(sql "SELECT 100 * avg(samples / value) FROM trial_profile JOIN measurement USING (trial_id)
               WHERE function = 'burn' AND metric = 'profile_samples'")
  between "$(avreport report profile --format json | jq ".[0].change_points - $share")" -1e-6 1e-6
  contains "$(one_line "$(avreport report profile)")" '2 of 1,004 functions differ beyond noise'
  contains "$(avreport plot profile --terminal)" burn
  avreport report --run 1 -o page.html
  equals "$(grep -cE '^<tr><td class="short">burn<|data-chart="profile"' page.html)" 2
}

@test "equal profiles name nothing" {
  made_up 6 "SELECT id, 'same', 500 FROM trial"
  equals "$(named)" ''
  contains "$(one_line "$(avreport report profile)")" 'none of 1,001 functions differs'
  run -1 avreport plot profile
  contains "$output" 'no function differs'
}

@test "perf samples the workers and not the clients" {
  run -0 avreport bench small-churn --duet --profile --reps 1 --duration 2 --param databases=1 \
    --param tables=100 --param rows=100 --param big_rows=0 --variant a --variant b
  # At 4,999 samples a second. The clients would more than double it.
  between "$(sql "SELECT $(metric profile_samples) / 4999 / $(metric autovacuum_cpu_s)")" 0.3 1.8
  equals "$(sql "SELECT count(*) FROM trial_profile WHERE function GLOB 'ExecUpdate*'")" 0
  between "$(sql 'SELECT count(DISTINCT function) FROM trial_profile')" 10 5000
  nothing_is_left
}

@test "without perf, nothing runs" {
  run -1 env PATH="$(only_on_path gnuplot)" "$AVREPORT" bench --profile
  contains "$output" 'apt install linux-perf'
  [ ! -e results.db ]
}
