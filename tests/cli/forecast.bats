#!/usr/bin/env bats
# tests/states/forecast sets these forecasts against real servers.
# Slow: one build is enough.
load common
load states

NOW=(--until '2026-03-02 00:02:20 UTC')

# sampled SAMPLES [SETTING...]: they are 15 s apart, and 1,000 ids a second reach 101,000,000 at the ninth.
sampled() {
  made_up 00:00:00 shop.public.old | ingest_made_up --set server_version=18 "${@:2}"
  sql "INSERT INTO server_sample (id, server_id, sampled_us, stored_us, unbroken_since_id, in_recovery,
                                  sees_all_sessions, polls, polled_s, worker_polls, major, next_xid, next_multixact)
       SELECT value, 1, (unixepoch('2026-03-02') + 15 * value) * 1000000, 0, 10 - $1, 0, 1, 15, 15, 0, 18,
              101000000 + 15000 * (value - 9), 1
       FROM generate_series(10 - $1, 9);
       INSERT INTO database_sample (server_id, database_name, sample_id, datfrozenxid, datminmxid) VALUES (1, 'shop', 10 - $1, 1000000, 1)"
}

# at_rest NAME RELFROZENXID RELALLFROZEN: 100,000 pages.
at_rest() {
  sql "INSERT OR IGNORE INTO relation (name, database_name) VALUES ('shop.public.$1', 'shop');
       UPDATE relation SET schema_name = 'public', table_name = '$1' WHERE name = 'shop.public.$1';
       INSERT INTO relation_sample (server_id, relation_id, sample_id, unbroken_since_id, oid, relkind, reltuples, relpages,
           relallvisible, relallfrozen, relfrozenxid, relminmxid, n_live_tup, n_dead_tup, n_ins_since_vacuum, n_tup_ins, n_tup_upd, n_tup_del)
       SELECT 1, r.id, min(s.id), min(s.id), 20000 + r.id, 'r', 1e7, 1e5, 1e5, $3, $2, 1, 1e7, 0, 0, 0, 0, 0
       FROM relation r, server_sample s WHERE name = 'shop.public.$1'"
}

# forecast TABLE FIELD [ARGUMENT...]
forecast() {
  avreport report forecast --format json "${NOW[@]}" "${@:3}" | jq -r ".[] | select(.relation == \"shop.public.$1\") | $2"
}

@test "the forecast dates each table, groups those that coincide, and spreads them" {
  sampled 9 --set shop.public.own:autovacuum_freeze_max_age=160000000
  at_rest a 1000000 0
  at_rest b 1000000 50000
  at_rest own 1000000 0
  equals "$(forecast a '"\(.due_at) \(.cause) \(.read_bytes) \(.group)"')" '2026-03-03 03:48:55 age 819200000 2'
  equals "$(forecast b '"\(.read_bytes) \(.group)"')" '409600000 2'
  between "$(forecast own .due_in_s)" 60000 60001
  between "$(forecast own .duration_s)" 22 26
  equals "$(forecast a .duration_s --table a)" "$(forecast a .duration_s)"
  text=$(said report forecast "${NOW[@]}")
  contains "$text" '2 tables would read 1.14 GB'
  contains "$text" 'VACUUM (FREEZE) "public"."a"; -- in shop, at about 2026-03-02 00:02:15 UTC'
  contains "$text" 'for a day to narrow them'
  between "$(avreport report wraparound --format json "${NOW[@]}" | jq '.[0].xid_freeze_in_s')" 60000 60001
  contains "$(avreport plot forecast --terminal "${NOW[@]}")" '2 tables together'
}

@test "a single sample gives sizes but no dates, and says how long to watch" {
  sampled 1
  at_rest a 1000000 NULL
  equals "$(forecast a '"\(.due_at) \(.cause) \(.read_low_bytes) \(.read_high_bytes)"')" 'null null 0 819200000'
  text=$(said report forecast "${NOW[@]}")
  contains "$text" 'There are no dates'
  contains "$text" '--duration 120'
  contains "$text" 'does not tell which pages are frozen'
  contains "$(said advise --set autovacuum_freeze_max_age=400000000 "${NOW[@]}")" 'nothing to predict for the freeze ages'
}

@test "freeze ages and the write rate move the forced vacuums" {
  sampled 9
  at_rest a 1000000 0
  due() { avreport advise --format json "${NOW[@]}" "$@" | jq '.[] | select(.quantity == "forced_in_s") | .predicted'; }
  between "$(due --set autovacuum_freeze_max_age=400000000)" 300000 300001
  between "$(due --set a:autovacuum_freeze_max_age=150000000)" 50000 50001
  between "$(due --write-rate 4)" 25000 25001
  contains "$(said advise --set a:autovacuum_freeze_max_age=400000000 "${NOW[@]}")" "No table's next forced vacuum would move."
}

@test "a single sample of a table that is past its freeze age says that its vacuum is due" {
  sampled 1 --set shop.public.a:autovacuum_freeze_max_age=100000
  at_rest a 1000000 0
  equals "$(forecast a '"\(.cause) \(.due_in_s)"')" 'age 0'
  avreport advise --set autovacuum_vacuum_scale_factor=0.01 --write-rate 2 "${NOW[@]}"
  avreport report --format html -o page.html "${NOW[@]}"
  run -1 avreport tune "${NOW[@]}"
  contains "$output" 'too little data'
}
