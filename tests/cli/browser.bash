# Drives headless Chromium through chromedriver's WebDriver protocol.

# browser_start FOLDER: exports BROWSER_PID and BROWSER_SESSION. The folder holds all its files.
browser_start() {
  local port='' flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update '--host-resolver-rules=MAP * ~NOTFOUND'
    "--user-data-dir=$1/profile")
  [ "$(id -u)" != 0 ] || flags+=(--no-sandbox)
  : >"$1/driver.log"
  HOME=$1 chromedriver --port=0 >>"$1/driver.log" 2>&1 3>&- &
  export BROWSER_PID=$!
  for _ in {1..300}; do
    port=$(sed -n 's/.*started successfully on port \([0-9]*\).*/\1/p' "$1/driver.log")
    [ -z "$port" ] || break
    sleep 0.1
  done
  [ -n "$port" ] || { cat "$1/driver.log" >&2 && return 1; }
  export BROWSER_SESSION=http://127.0.0.1:$port/session
  BROWSER_SESSION+=/$(browser '' "$(jq -n --arg binary "$(command -v chromium)" '{capabilities: {alwaysMatch: {
    "goog:loggingPrefs": {browser: "ALL", performance: "ALL"},
    "goog:chromeOptions": {binary: $binary, args: $ARGS.positional,
      prefs: {session: {restore_on_startup: 4, startup_urls: ["about:blank"]}}}}}}' --args -- "${flags[@]}")" | jq -r .sessionId)
}

browser_stop() {
  curl -s --noproxy '*' -X DELETE "$BROWSER_SESSION" >/dev/null || true
  kill "$BROWSER_PID"
}

# browser PATH JSON: sends a command, and prints the answer's value.
browser() {
  local answer
  answer=$(curl -s --noproxy '*' --fail-with-body --data-binary "$2" "$BROWSER_SESSION$1") ||
    { echo "$1: ${answer:0:600}" >&2 && return 1; }
  jq -r .value <<<"$answer"
}

# devtools COMMAND JSON
devtools() {
  browser /goog/cdp/execute "{\"cmd\": \"$1\", \"params\": $2}"
}

# resize WIDTH
resize() {
  devtools Emulation.setDeviceMetricsOverride \
    "{\"width\": $1, \"height\": 768, \"deviceScaleFactor\": 1, \"mobile\": false}" >/dev/null
}

# visit FILE WIDTH [light|dark]
visit() {
  resize "$2"
  devtools Emulation.setEmulatedMedia \
    "{\"features\": [{\"name\": \"prefers-color-scheme\", \"value\": \"${3:-light}\"}]}" >/dev/null
  browser /url "{\"url\": \"file://$(realpath "$1")\"}" >/dev/null
}

# in_page EXPRESSION: its value. one() and all() take a CSS selector.
in_page() {
  browser /execute/sync "$(jq -n --arg code "$1" '{args: [], script: (
    "const one = s => document.querySelector(s), all = s => [...document.querySelectorAll(s)]; return " + $code)}')"
}

# act_on SELECTOR click|value JSON
act_on() {
  local element
  element=$(browser /element "$(jq -n --arg css "$1" '{using: "css selector", value: $css}')") || return
  browser "/element/$(jq -r '.[]' <<<"$element")/$2" "$3" >/dev/null
}

click() {
  act_on "$1" click '{}'
}

# press SELECTOR KEYS: the keys are a JSON string's contents, in which \uE007 is Enter.
press() {
  act_on "$1" value "{\"text\": \"$2\"}"
}

# At 1366 by 768, a verdict and at least 300 pixels of a chart need no scrolling.
opens_with_verdict_and_chart() {
  visit "$1" 1366
  between "$(in_page 'one(".verdict").getBoundingClientRect().bottom')" 50 768
  between "$(in_page 'one("#overview figure .wide").getBoundingClientRect().top')" 50 468
}

# These two print what has happened since they were last called.
console_messages() {
  browser /se/log '{"type": "browser"}' | jq -r '.[].message'
}

requested_urls() {
  browser /se/log '{"type": "performance"}' |
    jq -r '.[].message | fromjson | .message | select(.method == "Network.requestWillBeSent") | .params.request.url[:200]'
}
