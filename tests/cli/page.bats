#!/usr/bin/env bats
# The HTML page, in a real browser.
# Slow: one build is enough.
# shellcheck disable=SC2016 # backticks are meant literally here
load common
load states
load results
load browser

HOSTILE='d.s.</td></pre></script><img src=x onerror=document.title=1><script>document.title=2</script>`a`; --x"'

setup_file() {
  cd "$BATS_FILE_TMPDIR" || return
  {
    for n in {1..30}; do
      made_up "10:00:$((n + 10)).000" "shop.public.t$n" hits=$((n * 100)) removed=$((n * n * 20))
    done
    for minute in 1 2 3 4; do
      for table in shop.public.held "$HOSTILE"; do
        made_up "10:${minute}0:00.000" "$table" dead=$((minute * 100000)) remain=$((minute * 100000 + 5000)) cutoff=900 age=500000 removed=0
      done
      [ $minute != 2 ] || echo '2026-03-01 10:25:00.000 UTC [1] LOG:  parameter "autovacuum_vacuum_cost_delay" changed to "5ms"'
    done
  } | ingest_made_up --server main --set shop.public.held:autovacuum_vacuum_scale_factor=0.01
  avreport report -o page.html
  browser_start "$BATS_FILE_TMPDIR"
}

teardown_file() {
  browser_stop
}

setup() {
  begin_test
  PAGE=$BATS_FILE_TMPDIR/page.html
  console_messages >/dev/null
  requested_urls >/dev/null
}

# The page as it stands has said nothing, fetched nothing, and shows all of itself.
is_sound() {
  equals "$(console_messages)" ''
  equals "$(requested_urls | grep -vE '^(data:|file:.*\.html)')" ''
  equals "$(in_page '(all("details").forEach(part => part.open = true), JSON.stringify({
    sideways: document.documentElement.scrollWidth - document.documentElement.clientWidth,
    broken_images: all("img").filter(image => !image.naturalWidth).map(image => image.alt),
    broken_links: all("a").map(link => link.hash).filter(hash => !document.getElementById(hash.slice(1))),
    leftovers: document.body.innerText.match(/`avreport|--limit|--table pick/g)}))')" \
    '{"sideways":0,"broken_images":[],"broken_links":[],"leftovers":null}'
}

COSTS='#tables-by-cost .scroll'

# costs COLUMN: its cells in the table of costs, from the top.
costs() {
  in_page "[...one('$COSTS').querySelectorAll('td:nth-child($1)')].map(cell => cell.textContent).join(' ')"
}

@test "the first screen has the server, the period, the verdict, the duties, a chart and the first step" {
  for look in '390 dark' '1366 light'; do
    visit "$PAGE" "${look% *}" "${look#* }"
    first=$(in_page 'all("#overview :is(h1, h3, p)").filter(e => e.getBoundingClientRect().top < 700).map(e => e.textContent).join(" ")')
    for part in 'server "main"' 'to 2026-03-01 10:40:00 UTC' 'Vacuum is not keeping up' 'What to do first' '400,000 dead rows'; do
      contains "$first" "$part"
    done
    equals "$(in_page '[...new Set(all("figure .wide, figure .narrow").filter(e => e.checkVisibility()).map(e => e.matches(".wide")))].join()')" \
      "$([ "${look% *}" = 390 ] && echo false || echo true)"
    equals "$(in_page '(scrollTo(0, 2000), one("nav").getBoundingClientRect().top)')" 0
    is_sound
  done
  contains "$(in_page document.title)" 'Vacuum on server "main", 2026-03-01'
  equals "$(in_page 'all(".duties h3").map(e => e.firstChild.data).join("")')" 'Space Statistics Visibility Wraparound Progress '
  equals "$(in_page 'one(".duties b").textContent')" 400,000
  contains "$(in_page 'one("#terms").textContent')" 'cost units'
  opens_with_verdict_and_chart "$PAGE"
}

@test "where nothing is needed, the first screen leads to the hints" {
  avreport ingest "$STATES/18/budget-hog.log" --conf "$STATES/18/budget-hog.conf"
  avreport report -o page.html
  visit page.html 1366
  contains "$(in_page 'one(".first").textContent')" 'Nothing is needed. There '
  click '.hint a'
  equals "$(in_page '[one(":target").open, one(":target b").textContent].join()')" true,shop.public.events
}

@test "a server without a name is called by its log, and all times follow --timezone" {
  avreport ingest "$STATES/18/throttled.log" --conf "$STATES/18/throttled.conf"
  avreport report --timezone Asia/Tokyo -o page.html
  opens_with_verdict_and_chart page.html
  equals "$(in_page 'one("h1").textContent')" 'Vacuum in throttled.log'
  contains "$(in_page 'one("header p").textContent')" JST
  equals "$(in_page 'one("main").textContent.match(/\d UTC/g)')" null
}

@test "a table sorts by value and filters, by mouse and by keyboard" {
  visit "$PAGE" 1366
  column=$(in_page "[...one('$COSTS').querySelectorAll('th')].findIndex(cell => cell.textContent == 'removed') + 1")
  click "$COSTS th:nth-child($column) button"
  equals "$(costs "$column" | cut -d' ' -f1-3,10-)" '18,000 16,820 15,680 8,820 8,000 7,220'
  equals "$(in_page 'all("[aria-sort]").map(cell => cell.textContent + " " + cell.ariaSort).join()')" 'removed descending'
  press "$COSTS th:nth-child($column) button" '\uE007'
  equals "$(costs "$column" | cut -d' ' -f1-5)" '0 0 20 80 180'
  equals "$(in_page 'one("[aria-sort]").ariaSort')" ascending
  click "$COSTS + button"
  equals "$(costs "$column" | wc -w)" 32
  press '#tables-by-cost .tools input' 'PUBLIC.t3'
  equals "$(costs 1)" 'shop.public.t3 shop.public.t30'
  equals "$(in_page 'one("#tables-by-cost .tools output").value')" '2 of 32 rows'
  is_sound
}

@test "a remedy is copied, and a table opens over the page, which keeps its place" {
  visit "$PAGE" 390
  devtools Browser.grantPermissions '{"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]}' >/dev/null
  click '.first .copy button'
  contains "$(in_page 'navigator.clipboard.readText()')" 'FROM pg_prepared_xacts'
  equals "$(in_page 'navigator.clipboard.readText()')" "$(in_page 'one(".first pre").textContent')"
  press '#tables-by-cost .tools input' held
  place=$(in_page '(one("#tables-by-cost td a").focus(), scrollY)')
  between "$place" 800 20000
  press "$COSTS td a" '\uE007'
  equals "$(in_page 'one(":target").getBoundingClientRect().top')" 0
  part=$(in_page 'one(":target").innerText' | tr -s '\n\t' '  ')
  for words in 'shop.public.held' '50 dead rows plus 1% of its rows (assumed): about 100 for its 5,000 rows.' \
    'autovacuum_vacuum_scale_factor 0.01 the table' '2026-03-01 10:40:00 vacuum' 'The vacuums of shop.public.held'; do
    contains "$part" "$words"
  done
  browser /back '{}'
  equals "$(in_page '[all(".panel:target").length, scrollY].join()')" "0,$place"
  press "$COSTS td a" '\uE007'
  press :target '\uE00C'
  equals "$(in_page '[all(".panel:target").length, scrollY].join()')" "0,$place"
  is_sound
}

@test "of 2,500 tables each opens, and the cheap one with the most vacuums sorts first" {
  {
    made_up 10:00:00.000 shop.public.tNUMBER | awk '{ report = report $0 "\n" }
      END { for (n = 1; n < 2500; n++) { one = report; sub(/NUMBER/, n, one); printf "%s", one } }'
    for minute in 1 2 3; do made_up "10:0$minute:00.000" shop.public.queue hits=1; done
  } | ingest_made_up
  avreport report -o page.html
  between "$(wc -c <page.html)" 500000 4000000
  visit page.html 1366
  click "$COSTS th:nth-child(2) button"
  equals "$(costs 1 | cut -d' ' -f1) $(in_page 'all(".panel").length')" 'shop.public.queue 2500'
  click "$COSTS td a"
  contains "$(in_page 'one(":target").innerText')" 'The log has 3 vacuums'
}

@test "like findings are one list with one explanation, and each row has its SQL" {
  for n in {1..12}; do
    made_up "10:00:$((n + 10)).000" "shop.public.t$n" pages=$((100000 + n)) remain=10 removed=1
  done | ingest_made_up
  avreport report -o page.html
  visit page.html 1366
  note='all(".note").find(note => note.textContent.includes("mostly empty"))'
  equals "$(in_page "$note.textContent.match(/makes this space reusable/g).length")" 1
  equals "$(in_page "[...$note.querySelectorAll('pre')].map(code => code.textContent.match(/\"t(\\d+)\"/)[1]).join()")" 12,11,10,9,8,7,6,5,4,3,2,1
  contains "$(in_page 'one("#overview [data-chart=health]").dataset.tips')" $'shop.public.t12\twasted: 781 MB of 781 MB'
  is_sound
}

@test "printing unfolds every list, and a list that is cut short does not sort" {
  visit "$PAGE" 1366
  in_page 'one("details").open = false'
  state="[one('$COSTS tbody').rows.length, all('details:not([open])').length > 0].join()"
  equals "$(in_page "(dispatchEvent(new Event('beforeprint')), $state)")" 32,false
  equals "$(in_page "(dispatchEvent(new Event('afterprint')), $state)")" 12,true
  avreport report --results "$BATS_FILE_TMPDIR/results.db" --limit 5 -o page.html
  visit page.html 1366
  equals "$(in_page "[one('$COSTS tbody').rows.length, all('$COSTS th button').length].join()")" 5,0
}

@test "a hostile name stays text, and the policy runs no other script" {
  visit "$PAGE" 390
  in_page 'all("a, summary b").map(element => element.textContent).join("\n")' >names
  between "$(grep -cxF "$HOSTILE" names)" 3 12
  equals "$(in_page '[document.scripts.length, all("[onerror]").length, document.title.length > 1].join()')" 1,0,true
  is_sound
  sed 's|</main>|<script>document.title = "ran"</script>&|' "$PAGE" >added.html
  visit added.html 390
  lacks "$(in_page document.title)" ran
  contains "$(console_messages)" 'Content Security Policy'
}

@test "without its script the page has every row, and a change is compared and marked" {
  sed '/^<script/,/^<\/script>/d' "$PAGE" >plain.html
  visit plain.html 390
  equals "$(in_page '[document.scripts.length, all("button, input").length].join()')" 0,0
  equals "$(costs 2 | wc -w)" 32
  click '.names a'
  contains "$(in_page 'one(":target").innerText')" 'Recent runs'
  click .close
  contains "$(in_page 'one("#before-and-after p").textContent')" 'Split at 2026-03-01 10:25:00 UTC'
  contains "$(in_page 'one("[data-chart=budget-timeline]").textContent')" 'to 5ms, at 2026-03-01 10:25:00'
  contains "$(in_page 'one(".first [href*=before]").parentElement.textContent')" 'what a change of settings gained'
  equals "$(in_page 'all("[data-chart=budget-timeline] img").map(image => decodeURI(image.src).includes(">[1]<")).join()')" true,true
  is_sound
}

@test "a run's page has its verdict, its pairs and its circumstances" {
  pairs vacuums=100 cpu_ms_per_vacuum 3:4 3.1:4.1 2.9:3.9 | avreport import -
  avreport report --run 1 -o page.html
  opens_with_verdict_and_chart page.html
  visit page.html 390
  contains "$(in_page 'one("#matrix").textContent')" cpu_ms_per_vacuum
  contains "$(in_page 'one(".verdict").textContent')" 'worse than base: cpu_ms_per_vacuum, 3.00 ms to 4.00 ms, +33.'
  equals "$(in_page '[...one("#the-pairs tbody").rows].map(row => row.cells[6].textContent).join()')" 33.3%,32.3%,34.5%
  contains "$(in_page 'one("nav").innerText')" 'Builds and circumstances'
  is_sound
}

@test "each of several servers has a row, ordered by harm, and a part of its own" {
  for state in healthy throttled; do
    avreport ingest "$STATES/18/$state.log" --conf "$STATES/18/$state.conf" --server "db-$state"
  done
  avreport ingest "$STATES/18/wraparound-near.log" --server old
  avreport report -o page.html
  opens_with_verdict_and_chart page.html
  visit page.html 390
  contains "$(in_page 'one(".verdict").textContent')" 'Of 3 servers, 1 critical, 1 with a warning, 1 ok. On old'
  names='[...one("#servers tbody").rows].map(row => row.cells[0].textContent).join()'
  equals "$(in_page "$names")" old,db-throttled,db-healthy
  click '#servers th:nth-child(2) button'
  equals "$(in_page "$names")" old,db-throttled,db-healthy
  click '#servers tr:nth-child(2) a'
  equals "$(in_page '[one(":target").open, one(":target b").textContent].join()')" true,db-throttled
  contains "$(in_page 'one(":target .note small").textContent')" throttled
  equals "$(in_page '[...new Set(all(":target tbody tr").map(row => row.cells[0].textContent))].join()')" db-throttled
  is_sound
}
