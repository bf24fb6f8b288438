#!/usr/bin/env bats
# The charts of the page in a real browser: no text overlaps or is cut, and marks have tips.
# Slow: one build is enough.
load common
load server
load states
load results
load browser

setup_file() {
  browser_start "$BATS_FILE_TMPDIR"
}

teardown_file() {
  browser_stop
  [ ! -e "$BATS_FILE_TMPDIR/server" ] || stop_server
}

# is_readable LEAST: page.html has at least so many charts, without a fault at either width, and opens with one.
is_readable() {
  local width found
  opens_with_verdict_and_chart page.html
  for width in 1366 390; do
    resize "$width"
    in_page 'all("details").forEach(part => part.open = true)' >/dev/null
    found=$(in_page "$(grep -v '^//' "$ROOT/tests/cli/chart_text.js")")
    equals "$(sed '$d' <<<"$found")" ''
    between "${found% pictures}" "$1" 100
    equals "$(in_page 'document.documentElement.scrollWidth - document.documentElement.clientWidth')" 0
  done
}

# picture CHART wide|narrow: its SVG.
picture() {
  in_page "decodeURIComponent(one('[data-chart=$1] .$2').getAttribute('src'))"
}

# tip: the words of the one that is shown.
tip() {
  in_page 'all(".tip").map(tip => tip.innerText).join()' | tr -s '\n' ' '
}

# Three hours of 25 tables with long names, whose vacuums take from 10 ms to a minute. One at 12:00 is ten times as dear.
production_log() {
  made_up @TIME @TABLE hits=@HITS elapsed=@ELAPSED removed=@REMOVED pages=@PAGES | awk '{ report = report $0 "\n" }
    END {
      for (i = 0; i < 540; i++) {
        text = report
        spike = i == 360
        sub(/@TIME/, sprintf("%02d:%02d:%02d.000", 10 + i / 180, i / 3 % 60, i % 3 * 20), text)
        sub(/@TABLE/, spike ? "shop.public.spike" : i % 5 ? "shop.public.t" i % 25 : "WAREHOUSE.MANAGEMENT.WWW_MOMENTUM_OF_MEMBERS_" i % 25, text)
        sub(/@HITS/, spike ? 900000 : 3000 + i * 7919 % 60000, text)
        sub(/@ELAPSED/, sprintf("%.2f", spike ? 19 : 0.01 * 10 ^ (i * 37 % 33 / 10)), text)
        sub(/@REMOVED/, i * i * 9, text)
        gsub(/@PAGES/, 100 + i * 400, text)
        printf "%s", text
      }
    }'
}

# PRODUCTION_LOG may name a real one, such as pg_vacuums.log.gz of pgBadger's tests.
@test "a production log's charts are readable" {
  if [ -n "${PRODUCTION_LOG:-}" ]; then avreport ingest "$PRODUCTION_LOG"; else production_log | ingest_made_up; fi
  avreport report --timezone America/Sao_Paulo -o page.html
  is_readable 10
}

@test "a spike gives its table and its values, on hover and by keyboard" {
  { made_up 10:00:00.000 'shop.public.<b>"x"&amp;' hits=2000 elapsed=1.00 && production_log | sed -n 2561,3200p; } | ingest_made_up
  avreport report -o page.html
  for width in 1366 390; do
    visit page.html $width
    # The pointer goes to the topmost dot that gnuplot drew.
    image="all('[data-chart=ms-per-vacuum] img').find(image => image.checkVisibility())"
    devtools Input.dispatchMouseEvent "$(in_page "(image => {
      image.scrollIntoView({block: 'center'});
      const box = image.getBoundingClientRect(), scale = box.width / image.naturalWidth;
      const dots = [...decodeURIComponent(image.src).matchAll(/translate\((\S+),(\S+)\) scale[^>]*opacity/g)].sort((a, b) => a[2] - b[2]);
      return {type: 'mouseMoved', x: box.left + dots[0][1] * scale, y: box.top + dots[0][2] * scale};
    })($image)")" >/dev/null
    equals "$(tip)" 'shop.public.spike autovacuum, 2026-03-01 12:00:00 UTC duration: 19.0 s '
    between "$(in_page 'one(".tip").getBoundingClientRect().right')" 100 $width
  done
  devtools Input.dispatchMouseEvent '{"type": "mouseMoved", "x": 1, "y": 1}' >/dev/null
  equals "$(tip)" ' '
  press '[data-chart=ms-per-vacuum] .narrow' '\uE011'
  contains "$(tip)" 'shop.public.<b>"x"&amp; autovacuum, 2026-03-01 10:00:00 UTC duration: 1.00 s 1 of '
  press '[data-chart=ms-per-vacuum] .narrow' '\uE014'
  contains "$(tip)" ' 2 of '
  press '[data-chart=table-cost] .narrow' '\uE011\uE014'
  contains "$(tip)" 'shop.public.spike cost share: '
  # The highest column of the timeline names the table too.
  contains "$(in_page 'one("[data-chart=budget-timeline]").dataset.tips.replaceAll(",", "").split("\t\t")
    .map(tip => [tip.match(/second: ([\d.]+)/)?.[1] ?? 0, tip]).sort((a, b) => b[0] - a[0])[0][1]')" 'most by shop.public.spike'
  equals "$(console_messages)" ''
}

@test "the charts of thirteen servers over several years are readable" {
  year=2013
  for state in 18/{healthy,throttled,bloated,budget-hog,horizon-held,late-trigger,low-memory,wraparound-near,workers-saturated} \
    15/{failsafe,lock-starved,freeze-debt} 13/vacuum-failing; do
    year=$((year + 1))
    sed "s/^20[0-9][0-9]-/$year-/" "$STATES/$state.log" |
      avreport ingest - --conf "$STATES/$state.conf" --server "production-cluster-${state#*/}" >/dev/null
  done
  avreport report --timezone Europe/Berlin -o page.html
  is_readable 12
  contains "$(picture ms-per-vacuum narrow)" '>2020<'
}

@test "the charts of a watch with two close changes are readable, and its tables have a history" {
  start_server -c autovacuum_naptime=1d
  ask 'CREATE TABLE orders AS SELECT generate_series(1, 20000) AS id' 'VACUUM ANALYZE'
  for setting in '' autovacuum_vacuum_scale_factor=0.1 autovacuum_vacuum_cost_limit=400; do
    [ -z "$setting" ] || { sleep 1 && ask "ALTER SYSTEM SET $setting" 'SELECT pg_reload_conf()'; }
    avreport watch --db "$DB" --once --server shop
  done
  # An hour of made-up samples follows, in which the age passes the first two limits.
  sql "CREATE TEMP TABLE s AS SELECT * FROM server_sample ORDER BY id DESC LIMIT 1;
    CREATE TEMP TABLE r AS SELECT * FROM relation_sample
      WHERE relation_id = (SELECT id FROM relation WHERE table_name = 'orders') ORDER BY sample_id DESC LIMIT 1;
    $(for step in {1..12}; do
    echo "UPDATE s SET id = id + 1, sampled_us = sampled_us + 300000000, next_xid = next_xid + 150000000, interval_s = 300;
      UPDATE r SET sample_id = (SELECT id FROM s), n_dead_tup = $((step * 100)), n_tup_upd = $((step * 100));
      INSERT INTO server_sample SELECT * FROM s; INSERT INTO relation_sample SELECT * FROM r;"
  done)"
  avreport report -o page.html
  is_readable 3
  equals "$(picture dead-tuples narrow | grep -o '>\[.\]<' | xargs)" '>[1]< >[2]<'
  click '.names a'
  history='[...all(":target h3").find(h => h.textContent == "History by the samples").nextElementSibling.querySelectorAll("tbody tr")]'
  equals "$(in_page "$history.map(row => row.cells[2].textContent).join(' ').split(' ', 1)[0]") $(in_page "$history.length > 4")" '1,200 true'
}

@test "the charts of three variants are readable, and each keeps its name and its colour" {
  for rep in 1 2 3; do
    for build in base:1 vacuum_cost_delay_patch:3000 WITH_MORE_WORKERS:40; do
      echo "build=${build%:*} parallel=4 cost_delay=100 cost_limit=200 when=random vacuums=1000 server_cpu_s=1$rep" \
        "workload_cpu_s=7 autovacuum_cpu_s=2.$rep cancel_ms=$((${build#*:} * rep))e-2 cost_ratio=${#build}.$rep"
    done
  done | avreport import -
  avreport report --run 1 -o page.html
  is_readable 5
  for chart in compare cost-ratio ms-per-vacuum cpu-split cancel-latency; do
    contains "$(picture $chart narrow)" '>vacuum_cost_delay_patch<'
  done
  # The third variant's green is drawn only if the colours count from the baseline.
  for chart in compare ms-per-vacuum cancel-latency; do contains "$(picture $chart wide)" 'rgb(  0, 158, 115)'; done
  lacks "$(picture compare wide)$(picture cpu-split wide)" 'rgb(  0, 114, 178)'
}
