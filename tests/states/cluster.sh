# shellcheck shell=bash
# A throwaway cluster for the scripts of this folder: one for each shell that calls cluster_start,
# with a socket in a private folder and no TCP port. BINDIR names the server's programs.

BINDIR=${BINDIR:-$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)}
unset "${!PG@}"

# The server refuses to run as root.
as_owner() {
    if ((EUID == 0)); then
        (cd / && setpriv --reuid nobody --regid "$(id -g nobody)" --clear-groups "$@")
    else
        "$@"
    fi
}

server_major() {
    "$BINDIR/postgres" --version | sed -E 's/^[^0-9]*([0-9]+).*/\1/'
}

# cluster_start [NAME=VALUE...] sets $cluster, $server_log and $server_conf, and creates the
# database "shop".
cluster_start() {
    cluster=$(mktemp -d)
    server_log=$cluster/server.log
    server_conf=$cluster/data/postgresql.conf
    trap cluster_remove EXIT
    trap 'exit 130' INT TERM
    ((EUID != 0)) || chown nobody "$cluster"
    as_owner "$BINDIR/initdb" -D "$cluster/data" -U postgres -A trust -E UTF8 --locale=C -N >/dev/null
    printf '%s\n' "listen_addresses=''" fsync=off autovacuum_naptime=1 log_checkpoints=off \
        log_autovacuum_min_duration=0 "$@" >"$server_conf"
    server_start
    export PGHOST=$cluster PGUSER=postgres PGDATABASE=shop
    sql -d postgres -c 'CREATE DATABASE shop'
}

server_start() {
    as_owner "$BINDIR/pg_ctl" -D "$cluster/data" -l "$server_log" -o "-k '$cluster'" -s -w start
}

server_stop() {
    as_owner "$BINDIR/pg_ctl" -D "$cluster/data" -m fast -s -w stop
}

cluster_remove() {
    as_owner "$BINDIR/pg_ctl" -D "$cluster/data" -m immediate -s stop 2>/dev/null || true
    rm -rf "$cluster"
}

sql() {
    "$BINDIR/psql" -X -q -A -t -v ON_ERROR_STOP=1 "$@"
}

# start_beside FILE SECONDS: each line of FILE, if there is one, has a period in seconds and a
# statement. That is run in the background, the first time after half of its period.
start_beside() {
    local every statement next end=$((SECONDS + $2))
    [[ -f $1 ]] || return 0
    while read -r every statement; do
        for ((next = SECONDS + every / 2; next < end; next += every)); do
            sleep $((next > SECONDS ? next - SECONDS : 0))
            sql -c "$statement" >/dev/null
        done &
    done <"$1"
}

# make_table NAME ROWS [OPTIONS]: one index, and hidden from autovacuum until `release`.
make_table() {
    sql <<SQL
CREATE TABLE $1 (id int, n int DEFAULT 0)
    WITH (autovacuum_enabled = off, autovacuum_analyze_threshold = 2000000000 ${3:+, $3});
INSERT INTO $1 SELECT generate_series(1, $2);
CREATE INDEX ON $1 (id);
SQL
}

# make_settled_table NAME ROWS [OPTIONS]: the same, with nothing for vacuum to do.
make_settled_table() {
    make_table "$@"
    sql -c "SET vacuum_cost_delay = 0" -c "VACUUM (FREEZE) $1"
}

# make_bloated_table NAME ROWS [OPTIONS]: the same, with every third row dead.
make_bloated_table() {
    make_table "$@"
    sql -c "DELETE FROM $1 WHERE id % 3 = 0"
}

# release TABLE... hands the tables to autovacuum at one moment. Only a clean page is charged for
# being dirtied, hence the checkpoint.
release() {
    sql -c CHECKPOINT -c "$(printf 'ALTER TABLE %s RESET (autovacuum_enabled);' "$@")"
}

# await COUNT PATTERN waits until that many lines of the log match.
await() {
    local deadline=$((SECONDS + 180))
    until (($(grep -c -E -- "$2" "$server_log") >= $1)); do
        if ((SECONDS > deadline)); then
            echo "the log never had $1 lines matching $2; it ends:" >&2
            tail "$server_log" >&2
            return 1
        fi
        sleep 0.2
    done
}

# await_vacuums COUNT [TABLE] waits for autovacuum's reports on the tables of "shop".
await_vacuums() {
    await "$1" "LOG:  automatic .*vacuum .*of table \"shop\.public\.${2:-.*}\""
}

# vacuums_logged [TABLE]: how many await_vacuums would count now.
vacuums_logged() {
    grep -c -E "LOG:  automatic .*vacuum .*of table \"shop\.public\.${1:-.*}\"" "$server_log" || true
}
