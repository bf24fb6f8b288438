#!/bin/bash
# What sampling costs: one sample of 10,000 tables, the file's growth, and `check` on a week of it.
# BINDIR picks the server. The week repeats a minute of real samples, under pgbench on 20 tables.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
BATS_FILE_TMPDIR=$(mktemp -d)
TESTED_BINDIR=${BINDIR-}
# shellcheck source=../cli/server.bash
. "$here/../cli/server.bash"
checked() { "$@"; } # for `ask`; set -e already stops at a failure
cd "$BATS_FILE_TMPDIR"
trap 'stop_server; rm -rf "$BATS_FILE_TMPDIR"' EXIT
start_server -c autovacuum_naptime=3600 -c autovacuum_max_workers=1
ask 'CREATE ROLE watcher LOGIN IN ROLE pg_monitor'
watched="$DB user=watcher"

seq 10000 | sed 's/.*/CREATE TABLE t& (id int PRIMARY KEY, body text); INSERT INTO t& VALUES (1);/' | psql -Xq "$DB"
ask 'VACUUM ANALYZE'

# Each sample's backend has ended by then, so the postmaster has its CPU among its children's.
children_ticks() {
  sleep 1
  awk '{ print $16 + $17 }' "/proc/$(head -1 "$SERVER/data/postmaster.pid")/stat"
}

before=$(children_ticks)
for _ in {1..10}; do
  /usr/bin/time -a -o times -f '%U %S %M' "$AVREPORT" watch --db "$watched" --once --duration 0 2>/dev/null
done
echo "PostgreSQL $(ask 'SHOW server_version'), 10,000 tables, each with an index and a TOAST table"
awk -v ticks=$(($(children_ticks) - before)) -v hz="$(getconf CLK_TCK)" '
  NR > 1 { cpu += $1 + $2 } $3 > peak { peak = $3 }
  END { printf "one sample: %.0f ms of the server'"'"'s CPU; %.0f ms and %.0f MB of avreport'"'"'s\n",
          100 * ticks / hz, 1000 * cpu / 9, peak / 1024 }' times
{ /usr/bin/time -f 'check --db: %e s, %M kB' "$AVREPORT" check --db "$watched" >/dev/null; } 2>&1 || true

seq 20 | sed 's/.*/UPDATE t& SET body = random()::text;/' >load.sql
"$BINDIR/pgbench" -n -f load.sql --rate 5 -T 65 "$DB" >/dev/null 2>&1 &
"$AVREPORT" watch --db "$watched" --duration 60 2>/dev/null
wait

size_mb() {
  sqlite3 results.db 'SELECT (page_count - freelist_count) * page_size / 1048576.0
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size'
}

# Copies the last sample, with counters that go on rising, once for each 15 s. A vacuum every five
# minutes makes a whole row.
first_mb=$(size_mb)
sqlite3 results.db "
  CREATE TEMP TABLE step AS SELECT value AS n FROM generate_series(1, 7 * 5760);
  CREATE TEMP TABLE last AS SELECT max(id) AS id FROM server_sample;
  CREATE TEMP TABLE busy AS SELECT relation_id FROM counter_change WHERE base_id + step IN last
    UNION SELECT relation_id FROM relation_sample WHERE sample_id IN last;
  CREATE TEMP TABLE copy AS SELECT r.*, n FROM step, busy JOIN relation_sample r USING (relation_id)
  WHERE n % 20 = 1 AND sample_id = (SELECT max(sample_id) FROM relation_sample WHERE (server_id, relation_id) = (r.server_id, r.relation_id));
  UPDATE copy SET sample_id = (SELECT id FROM last) + n, n_tup_upd = n_tup_upd + 7500 * n, n_tup_hot_upd = n_tup_hot_upd + 7000 * n,
    vacuum_count = vacuum_count + n / 20 + 1,
    last_vacuum_us = (SELECT sampled_us FROM server_sample WHERE id IN last) + 15000000 * n - 7 * 86400000000;
  ALTER TABLE copy DROP COLUMN n;
  INSERT INTO relation_sample SELECT * FROM copy ORDER BY sample_id;
  INSERT INTO counter_change (server_id, base_id, relation_id, step, n_live_tup, n_dead_tup, n_ins_since_vacuum, n_mod_since_analyze,
                              n_tup_ins, n_tup_upd, n_tup_hot_upd, n_tup_del, seq_scan, idx_scan)
  SELECT server_id, sample_id, relation_id, value, 0, 500 * value, 0, 7500 * value, 0, 7500 * value, 7000 * value, 0, 7500 * value, 0
  FROM copy, generate_series(1, 19) ORDER BY sample_id, value;
  DROP TABLE copy;
  CREATE TEMP TABLE copy AS SELECT s.*, n FROM step, server_sample s WHERE id IN last;
  UPDATE copy SET id = id + n, sampled_us = sampled_us + 15000000 * n, next_xid = next_xid + 1500 * n;
  ALTER TABLE copy DROP COLUMN n;
  INSERT INTO server_sample SELECT * FROM copy;
  UPDATE server_sample SET sampled_us = sampled_us - 7 * 86400000000"
busy=$(sqlite3 results.db 'SELECT count(*) FROM counter_change WHERE base_id + step = (SELECT max(id) FROM server_sample)')
awk -v first="$first_mb" -v week="$(size_mb)" -v busy="$busy" \
  'BEGIN { printf "the file: %.1f MB at first, then %.1f MB a day with %d busy tables\n", first, (week - first) / 7, busy }'
{ /usr/bin/time -f 'check on a week of it: %e s, %M kB' "$AVREPORT" check >verdict; } 2>&1 || true
head -1 verdict
