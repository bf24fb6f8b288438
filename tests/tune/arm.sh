# shellcheck shell=bash disable=SC2154 # tests/tune/run and cluster.sh set the variables
# One arm of an experiment: a workload of tests/tune/workloads on a new server, sampled and logged.

# run_arm FOLDER WORKLOAD SECONDS SEED [SQL_FILE] [SETTING...] leaves in FOLDER:
#   samples.db    what `watch` saw, without the log
#   server.log    from the start of the load
#   counters.csv  time, table, n_dead_tup, n_live_tup, autovacuum_count, bytes with indexes
#   pgbench.txt   pgbench's summary
# SQL_FILE, unless it is empty, is applied before the load starts. SETTINGs go into postgresql.conf.
run_arm() (
    local folder=$1 workload=$here/workloads/${2#small-} seconds=$3 seed=$4 changes=${5:-} shrink='' arguments
    cluster_start autovacuum_naptime=60 synchronous_commit=off full_page_writes=off wal_level=minimal \
        max_wal_senders=0 max_connections=15 jit=off "$(<"$workload/postgresql.conf")" "${@:6}" autovacuum=off
    [[ $2 != small-saas ]] || shrink='/INTO orders/s/1000000/120000/'
    sed "$shrink" "$workload/schema.sql" | sql >/dev/null
    [[ -z $changes ]] || sql -f "$changes" >/dev/null
    sql -c 'VACUUM ANALYZE'
    server_stop
    sed -i '$d' "$server_conf"
    : >"$server_log"
    server_start
    mkdir -p "$folder"
    rm -f "$folder/samples.db"
    read -ra arguments <"$workload/pgbench.args"
    [[ $2 != *saas ]] || arguments+=(-M simple) # its variables have no casts
    (cd "$workload" && "$BINDIR/pgbench" -n -M prepared -T $((seconds + 2)) --random-seed="$seed" "${arguments[@]}") \
        >"$folder/pgbench.txt" 2>&1 &
    start_beside "$workload/beside.txt" "$seconds"
    printf '%s\n' "SELECT extract(epoch FROM now()), current_database() || '.' || relnamespace::regnamespace || '.' || relname,
                          pg_stat_get_dead_tuples(oid), pg_stat_get_live_tuples(oid), pg_stat_get_autovacuum_count(oid),
                          pg_relation_size(oid) + pg_indexes_size(oid)
                   FROM pg_class WHERE relkind IN ('r', 'm', 't') AND oid >= 16384" '\watch 1' |
        { timeout "$seconds" "$BINDIR/psql" -XqAt -F , || true; } | grep , >"$cluster/counters.csv" &
    "$AVREPORT" watch --db dbname=shop --interval 5 --duration "$seconds" --server live --results "$folder/samples.db" >/dev/null
    wait
    cp "$server_log" "$cluster/counters.csv" "$folder"
)
