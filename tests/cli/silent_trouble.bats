#!/usr/bin/env bats
# Trouble that leaves the reports looking healthy.
load common
load states

verdict() {
  avreport report --format json "$@" | jq -r '.[0].status'
}

# server_says TIME SEVERITY MESSAGE
server_says() {
  printf '2026-03-01 %s UTC [1] %s:  %s\n' "$@"
}

# at_work HOUR [VARIABLE=VALUE...]
at_work() {
  for minute in 10 20 30 40; do made_up "$1:$minute:00" shop.public.t cutoff="$1$minute" "${@:2}"; done
}

# as_format_1 LOG: a file of format 1 whose only log is LOG, with its reports and without its events.
as_format_1() {
  avreport ingest --results new.db "$1" >/dev/null
  gzip -dc "$ROOT/tests/formats/1.db.gz" >results.db
  columns=$(sql "SELECT group_concat(name) FROM pragma_table_info('report')")
  sql "ATTACH 'new.db' AS new;
    DELETE FROM report; DELETE FROM event; DELETE FROM given_setting; DELETE FROM relation; DELETE FROM source;
    DELETE FROM server; INSERT INTO server (id, name) SELECT id, name FROM new.server;
    INSERT INTO source SELECT id, server_id, path, format, ingested_us FROM new.source;
    INSERT INTO relation SELECT id, name FROM new.relation; INSERT INTO report SELECT $columns FROM new.report"
}

@test "a log that was read in format 1 earns no ok until it is read again, under any name" {
  at_work 10 >old.log
  as_format_1 old.log
  equals "$(verdict)" unknown
  avreport upgrade
  contains "$(said report)" 'Ingest the same logs again'
  at_work 09 | avreport ingest -
  equals "$(verdict)" unknown
  avreport ingest - <old.log
  equals "$(verdict) $(sql 'SELECT count(*) FROM reports')" 'ok 8'
}

@test "a newer log earns ok after format 1, but not for the time before it" {
  at_work 10 >server.log
  as_format_1 server.log
  at_work 11 >server.log
  avreport ingest server.log
  equals "$(verdict) $(verdict --until '2026-03-01 11:00Z')" 'ok unknown'
}

@test "reading a log of format 1 again finds its warnings" {
  {
    at_work 10
    server_says 10:41:00 WARNING 'database "shop" must be vacuumed within 1000000 transactions'
  } >old.log
  as_format_1 old.log
  avreport ingest old.log
  equals "$(verdict) $(alarms)" 'critical wraparound-near'
}

# crash TIME MESSAGE ACTIVITY
crash() {
  server_says "$1" LOG "$2" "$1" DETAIL "Failed process was running: $3"
}

@test "a crashed worker is a failed vacuum, until a vacuum of the table finishes" {
  {
    at_work 10
    crash 10:41:00 'autovacuum worker (PID 5) was terminated by signal 9: Killed' 'autovacuum: VACUUM ANALYZE public.t'
    crash 10:42:00 'server process (PID 6) was terminated by exception 0xC0000005' 'autovacuum: VACUUM public.t'
    crash 10:43:00 'server process (PID 7) exited with exit code 2' 'autovacuum: VACUUM public.t (to prevent wraparound)'
  } | ingest_made_up
  equals "$(verdict) $(finding vacuum-failing relation)" 'critical shop.public.t'
  equals "$(verdict --table shop.public.t)" critical
  equals "$(figures vacuum-failing failures message)" '3 server process (PID 7) exited with exit code 2'
  at_work 11 | avreport ingest -
  equals "$(verdict) $(figures vacuum-failing ended)" 'ok 1'
}

@test "a crash of any other process is not stored" {
  {
    at_work 10
    crash 10:41:00 'server process (PID 5) was terminated by signal 9: Killed' "SELECT 'autovacuum: VACUUM my.secret'"
    crash 10:42:00 'server process (PID 6) was terminated by signal 9: Killed' 'VACUUM my.secret'
    crash 10:43:00 'autovacuum worker (PID 7) exited with exit code 2' 'autovacuum: ANALYZE public.t'
  } | ingest_made_up
  equals "$(sql 'SELECT kind, name, value FROM events')" 'failed|analyze|auto'
  run -1 grep -a secret results.db
}

@test "track_counts = off stops autovacuum" {
  {
    at_work 10
    server_says 10:41:00 LOG 'parameter "track_counts" changed to "off"'
  } | ingest_made_up
  equals "$(verdict) $(figures autovacuum-off setting source)" 'warning track_counts log'
  contains "$(said advise)" 'ALTER SYSTEM SET track_counts = '
  at_work 10 | ingest_made_up --set track_counts=off
  equals "$(alarms)" autovacuum-off
}

@test "ordinary runs after a restart show that autovacuum is on again" {
  off_then_restart() {
    server_says 09:00:00 LOG 'parameter "autovacuum" changed to "off"'
    server_says 09:30:00 LOG 'database system is ready to accept connections'
    at_work 10 "$@"
  }
  off_then_restart | ingest_made_up
  equals "$(alarms)" ''
  server_says 11:00:00 LOG 'parameter "autovacuum" changed to "off"' | avreport ingest -
  equals "$(alarms)" autovacuum-off
  off_then_restart kind='aggressive vacuum to prevent wraparound' | ingest_made_up
  contains "$(alarms)" autovacuum-off
  off_then_restart | ingest_made_up --set autovacuum=off
  equals "$(alarms)" autovacuum-off
  off_then_restart | tail -n +2 | ingest_made_up --set autovacuum=off
  equals "$(alarms)" autovacuum-off
}
