# A real PgBouncer in front of the server of server.bash, on a socket in the same private folder.
PGBOUNCER=$(PATH=$PATH:/usr/sbin command -v pgbouncer || echo pgbouncer)

# start_pooler MODE [LINE...]: listens on port 6432.
start_pooler() {
  echo '"postgres" ""' >"$SERVER/pooler.users"
  printf '%s\n' '[databases]' "* = host=$SERVER port=5432" '[pgbouncer]' 'listen_addr =' \
    'listen_port = 6432' "unix_socket_dir = $SERVER" 'auth_type = trust' \
    "auth_file = $SERVER/pooler.users" "pool_mode = $1" "${@:2}" >"$SERVER/pooler.ini"
  local as_user=()
  [ "$(id -u)" != 0 ] || as_user=(--user postgres)
  "$PGBOUNCER" "${as_user[@]}" "$SERVER/pooler.ini" >pooler.log 2>&1 3>&- &
  POOLER_PID=$!
  POOLED="host=$SERVER port=6432 user=postgres dbname=postgres"
  eventually psql -Xq "$POOLED" -c '' || fail 'PgBouncer did not start' "$(cat pooler.log)"
}

stop_pooler() {
  [ -z "${POOLER_PID-}" ] || { kill -KILL "$POOLER_PID" && wait "$POOLER_PID" 2>/dev/null; } || true
  POOLER_PID=
  rm -f "$SERVER"/.s.PGSQL.6432*
}
