-- What `watch` shows on a terminal. It is made for 80 columns and 24 lines, and longer lines are cut.
-- @needs scope_due scope_duties scope_holders scope_last_period scope_load scope_running scope_status scope_waiting

-- @lines
SELECT format('%s  %s UTC  %s', upper(status), time(sampled_us / 1000000, 'unixepoch'), name)
       || iif(polled_workers IS NULL, '', format('  workers %.1f/%d', polled_workers, max_workers))
       || coalesce('  due ' || due_tables, '') || coalesce('  xid age ' || readable(xid_age), '')
FROM scope_status JOIN scope_load USING (server_id)
UNION ALL
SELECT format('%s %s: %s', upper(status), duty, reason) FROM (SELECT * FROM scope_duties WHERE status <> 'ok' ORDER BY status <> 'critical', status <> 'warning')
UNION ALL
SELECT 'ok: ' || group_concat(duty, ', ') FROM scope_duties WHERE status = 'ok' HAVING count(*) > 0;

-- @table
SELECT who || iif(count(*) > 1, format(' +%d', count(*) - 1), '') AS waiting, relation AS "table", max(waited_s) AS for_s, blocked_by
FROM scope_waiting GROUP BY relation, blocked_by ORDER BY for_s DESC LIMIT 3;

-- @table
SELECT holder_kind || ' ' || holder AS holding, application_name AS application, state, round(held_s) AS for_s, oldest_age AS age
FROM scope_holders WHERE held_tables > 0 OR held_s >= 10 AND oldest_age > 0 ORDER BY oldest_age DESC LIMIT 2;

-- @table
SELECT coalesce(relation, 'in ' || database_name) AS running, phase, round(elapsed_s) AS for_s, 100 * asleep_share AS asleep_pct,
       round(scan_left_s) AS scan_left_s
FROM scope_running ORDER BY elapsed_s DESC;

-- @table
-- Those in some state come first, and then those with the most pages of dead rows.
SELECT relation AS "table", relpages * block_bytes AS size_bytes, state, n_dead_tup AS dead, nearest_trigger AS nearest, trigger_ratio
FROM scope_due JOIN (SELECT server_id, CAST(1048576 * block_mb AS INTEGER) AS block_bytes FROM scope_last_period) USING (server_id)
WHERE due OR oid >= 16384 AND (relpages >= 128 OR relkind <> 't' AND n_dead_tup > 0)
ORDER BY due DESC, 1.0 * relpages * n_dead_tup / max(n_live_tup + n_dead_tup, 1) DESC, relpages DESC, relation LIMIT 100;
