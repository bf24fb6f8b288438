#!/usr/bin/env bats
# Results files of every released format open whole.
load common

@test "each format's file gives its rows, and gives them again from its facts alone" {
  for packed in "$ROOT"/tests/formats/*.db.gz; do
    gzip -dc "$packed" >results.db
    avreport list
    sqlite3 results.db <"$ROOT/tests/formats/questions.sql" | diff "${packed%.db.gz}.expected" -
    sql 'UPDATE schema_state SET views_hash = NULL'
    avreport list
    sqlite3 results.db <"$ROOT/tests/formats/questions.sql" | diff "${packed%.db.gz}.expected" -
  done
}

@test "a file of format 1 can be compared, reported on and added to" {
  gzip -dc "$ROOT/tests/formats/1.db.gz" >results.db
  equals "$(avreport compare --run 1 --metric server_cpu_s --format json | jq '.[0].variant_mean')" 27.5
  contains "$(avreport report tables --server shop)" shop.public.own_limit
  before=$(sql 'SELECT count(*) FROM reports')
  avreport ingest --server locks "$ROOT/tests/formats/1.log"
  equals "$(sql 'SELECT count(*) FROM reports')" "$before"
}

@test "today's format has its file, with the same tables as a new one" {
  avreport settings --set vacuum_cost_limit=200
  gzip -dc "$ROOT/tests/formats/$(sql 'PRAGMA user_version').db.gz" >released.db
  avreport list --results released.db
  columns="SELECT t.name, c.name, c.type FROM sqlite_schema t, pragma_table_info(t.name) c ORDER BY 1, 2"
  equals "$(sqlite3 released.db "$columns")" "$(sql "$columns")"
}
