# shellcheck shell=bash
# Each state_NAME starts a cluster and leaves it running, with that state in its log.

# shellcheck source=cluster.sh
source "$(dirname "${BASH_SOURCE[0]}")/cluster.sh"

major=$(server_major)
delay_timing=()
((major < 18)) || delay_timing=(track_cost_delay_timing=on)

# Default cost settings under pgbench's own workload, and one bulk update of a larger table.
state_healthy() {
    cluster_start autovacuum_naptime=3 track_io_timing=on
    "$BINDIR/pgbench" -i -q -s 3 2>/dev/null
    make_settled_table orders 600000
    release orders
    sql -c 'UPDATE orders SET n = 1 WHERE id % 4 = 0' -c CHECKPOINT
    "$BINDIR/pgbench" -n -c 2 -R 300 -T 40 >/dev/null
}

state_throttled() {
    cluster_start autovacuum_vacuum_cost_delay=20ms "${delay_timing[@]}"
    make_bloated_table orders 500000
    release orders
    await_vacuums 1
}

# Two tables share the budget; the third has a limit of its own.
state_balance() {
    cluster_start autovacuum_vacuum_cost_delay=20ms autovacuum_vacuum_cost_limit=100
    make_bloated_table shared_a 300000
    make_bloated_table shared_b 300000
    make_bloated_table own_limit 450000 'autovacuum_vacuum_cost_limit = 80'
    release shared_a shared_b own_limit
    await_vacuums 3
}

state_budget_hog() {
    local round table small=(carts users stock)
    cluster_start
    make_settled_table events 200000
    for table in "${small[@]}"; do make_settled_table "$table" 5000; done
    release events "${small[@]}"
    for round in 1 2 3; do
        for table in events "${small[@]}"; do sql -c "UPDATE $table SET n = $round WHERE id % 3 = 0"; done
        sql -c CHECKPOINT
        await_vacuums $((round * 4))
        sleep 4
    done
}

state_workers_saturated() {
    local table tables=(part_{1..8})
    cluster_start autovacuum_max_workers=2 autovacuum_vacuum_cost_delay=20ms
    for table in "${tables[@]}"; do make_bloated_table "$table" 150000; done
    release "${tables[@]}"
    await_vacuums 8
}

state_horizon_held() {
    local round
    cluster_start
    make_settled_table jobs 20000
    release jobs
    sql -c BEGIN -c 'SELECT txid_current()' -c 'SELECT pg_sleep(12)' >/dev/null &
    sleep 1
    for round in {1..6}; do
        sql -c "UPDATE jobs SET n = $round WHERE id % 3 = 0"
        sleep 1.2
    done
    await_vacuums 4
}

# The same, but the transaction ends and vacuum catches up.
state_horizon_released() {
    state_horizon_held
    wait
    await 1 'tuples: [1-9][0-9]{4} removed'
}

state_low_memory() {
    local memory=1MB
    ((major < 17)) || memory=256kB
    cluster_start autovacuum_work_mem=$memory autovacuum_vacuum_cost_delay=0
    make_bloated_table orders 1500000
    release orders
    await_vacuums 1
}

# Steady updates, which the default scale factor lets pile up to a fifth of the table.
state_late_trigger() {
    local step
    cluster_start autovacuum_vacuum_cost_delay=0
    make_settled_table orders 1000000
    release orders
    for step in {0..15}; do
        sql -c "UPDATE orders SET n = n + 1 WHERE id BETWEEN $((step * 30000 + 1)) AND $((step * 30000 + 30000))"
        sleep 1.2
    done
    await_vacuums 2
}

# The dead rows are few, but on too many pages for vacuum to bypass the index.
state_needless_runs() {
    local round
    cluster_start autovacuum_vacuum_scale_factor=0.0001
    make_settled_table ledger 1000000
    release ledger
    for round in {1..6}; do
        sql -c "DELETE FROM ledger WHERE id % 2000 = $round"
        await_vacuums "$round"
    done
}

# Each subtransaction that writes takes a transaction ID.
use_transaction_ids() {
    sql <<SQL
CREATE TEMP TABLE scratch (n int);
DO \$\$ BEGIN FOR i IN 1..$1 LOOP
    BEGIN INSERT INTO scratch VALUES (i); EXCEPTION WHEN OTHERS THEN RAISE; END;
END LOOP; END \$\$;
SQL
}

state_freeze_debt() {
    cluster_start
    make_table archive 300000 'autovacuum_freeze_max_age = 100000'
    sql -c CHECKPOINT
    use_transaction_ids 101000
    await_vacuums 1 archive
}

# The failsafe trips at 1.05 times autovacuum_freeze_max_age at the earliest. Only the one table's
# vacuums are logged, or the catalogs of four databases would fill the log.
state_failsafe() {
    ((major >= 14)) || return 0
    cluster_start autovacuum_freeze_max_age=100000 vacuum_failsafe_age=0 log_autovacuum_min_duration=-1
    make_bloated_table archive 300000 'log_autovacuum_min_duration = 0'
    sql -d postgres -c 'VACUUM FREEZE' -c '\connect template1' -c 'VACUUM FREEZE'
    use_transaction_ids 110000
    await_vacuums 1 archive
}

state_lock_starved() {
    local round
    cluster_start autovacuum_vacuum_cost_delay=50ms autovacuum_vacuum_cost_limit=50 deadlock_timeout=100ms
    make_bloated_table orders 300000
    make_bloated_table carts 500
    release carts
    await_vacuums 1 carts
    release orders
    for round in {1..4}; do
        until [[ $(sql -c "SELECT count(*) FROM pg_stat_progress_vacuum WHERE relid = 'orders'::regclass") == 1 ]]; do
            sleep 0.2
        done
        sql -c 'BEGIN; LOCK TABLE orders; COMMIT'
        await "$round" 'canceling autovacuum task'
    done
}

# Direct I/O (16 and later) and a small cache make every page a wait for the disk.
state_io_bound() {
    ((major >= 16)) || return 0
    cluster_start debug_io_direct=data shared_buffers=16MB track_io_timing=on autovacuum_vacuum_cost_limit=10000
    make_bloated_table orders 3000000
    release orders
    await_vacuums 1
}

make_wide_table() {
    make_table wide 30000 "$@"
    for _ in {2..20}; do sql -c 'CREATE INDEX ON wide (id)'; done
    sql -c 'DELETE FROM wide WHERE id % 10 = 0'
}

state_parallel_autovacuum() {
    ((major >= 19)) || return 0
    cluster_start autovacuum_vacuum_cost_delay=100ms autovacuum_max_parallel_workers=4 \
        max_parallel_maintenance_workers=4 min_parallel_index_scan_size=0 "${delay_timing[@]}"
    make_wide_table 'autovacuum_parallel_workers = 4'
    release wide
    await_vacuums 1
}

state_budget_overrun() {
    ((major >= 15)) || return 0 # before, VERBOSE prints no buffer counts
    cluster_start log_min_messages=info vacuum_cost_delay=100ms autovacuum=off \
        max_parallel_maintenance_workers=4 min_parallel_index_scan_size=0 "${delay_timing[@]}"
    make_wide_table
    sql -c CHECKPOINT
    sql -c 'SET client_min_messages = error' -c 'VACUUM (VERBOSE, PARALLEL 4) wide' 2>/dev/null
}

state_incomplete_log() {
    cluster_start log_autovacuum_min_duration=250ms
    make_bloated_table carts 1000
    make_bloated_table orders 250000
    release carts orders
    await_vacuums 1 orders
}

# damage_page TABLE overwrites its fourth page, and leaves the server stopped.
damage_page() {
    local file
    file=$(sql -c "SELECT pg_relation_filepath('$1')")
    server_stop
    head -c 8192 /dev/zero | tr '\0' x | dd of="$cluster/data/$file" bs=8192 seek=3 conv=notrunc status=none
}

# churn ROUNDS: has a small table vacuumed that many times.
churn() {
    local round done_before
    sql -c 'SET client_min_messages = error' \
        -c 'CREATE TABLE IF NOT EXISTS carts AS SELECT generate_series(1, 1000) AS id' 2>/dev/null
    for ((round = 0; round < $1; round++)); do
        done_before=$(vacuums_logged carts)
        sql -c 'UPDATE carts SET id = id' 2>/dev/null
        await_vacuums $((done_before + 1)) carts
    done
}

state_vacuum_failing() {
    cluster_start
    make_bloated_table ledger 20000
    damage_page ledger
    server_start
    release ledger
    churn 2
    await 3 'ERROR:  invalid page'
}

# pg_resetwal moves the next transaction ID to 8.4 million before wraparound. A damaged table keeps
# autovacuum from putting that right.
state_wraparound_near() {
    local segment=2040
    cluster_start log_autovacuum_min_duration=-1
    make_bloated_table ledger 20000
    churn 0
    sql -c 'ALTER TABLE carts SET (log_autovacuum_min_duration = 0)'
    damage_page ledger
    as_owner "$BINDIR/pg_resetwal" -x $((segment * 1048576)) -D "$cluster/data" >/dev/null
    as_owner truncate -s 256K "$cluster/data/pg_xact/$(printf %04X $segment)"
    server_start
    await 3 'ERROR:  invalid page'
    sql -c 'UPDATE carts SET id = id' 2>/dev/null
    await 2 'must be vacuumed within'
}

state_autovacuum_off() {
    cluster_start
    churn 3
    sql -c 'ALTER SYSTEM SET autovacuum = off' -c 'SELECT pg_reload_conf()' >/dev/null
    await 1 'parameter "autovacuum" changed to "off"'
}

# A lock without a snapshot lets vacuum remove the rows, but not cut off their pages.
state_truncate_blocked() {
    cluster_start log_min_messages=info
    make_table orders 100000
    sql -c 'DELETE FROM orders WHERE id > 1000'
    sql -c BEGIN -c 'LOCK TABLE orders IN ACCESS SHARE MODE' \
        -c "\! until [ -e '$cluster/unlock' ] || [ ! -e '$cluster' ]; do sleep 0.2; done" &
    until [[ $(sql -c "SELECT count(*) FROM pg_locks WHERE relation = 'orders'::regclass") == 1 ]]; do sleep 0.1; done
    sql -c 'SET client_min_messages = error' -c 'VACUUM VERBOSE orders' -c 'VACUUM VERBOSE orders' 2>/dev/null
    touch "$cluster/unlock"
}

state_bloated() {
    cluster_start autovacuum_vacuum_cost_delay=0
    make_table orders 1200000
    sql -c 'DELETE FROM orders WHERE id % 1000 > 0'
    release orders
    await_vacuums 1 orders
}

# change_wide_rows ROUNDS: each is past the low analyze trigger, and far from any other.
change_wide_rows() {
    local round
    for ((round = 1; round <= $1; round++)); do
        sql -c "UPDATE documents SET id = id WHERE id % 500 = $round"
        if [[ -z ${2:-} ]]; then await $((round + 1)) 'automatic analyze of table "shop.public.documents"'; else sleep 1; fi
    done
}

state_analyze_heavy() {
    cluster_start default_statistics_target=1000 autovacuum_analyze_scale_factor=0.001 autovacuum_vacuum_cost_delay=0
    sql -c 'CREATE TABLE documents WITH (autovacuum_vacuum_insert_threshold = -1) AS
            SELECT id, md5(id::text) AS a, md5(id || $$b$$) AS b, md5(id || $$c$$) AS c, md5(id || $$d$$) AS d,
                   md5(id || $$e$$) AS e, md5(id || $$f$$) AS f
            FROM generate_series(1, 300000) AS id'
    await 1 'automatic analyze of table "shop.public.documents"'
    change_wide_rows 5
}
