-- What `watch` shows on a terminal. It is made for 80 columns and 24 lines.
-- @needs scope_check_lines scope_due scope_load scope_running scope_status

-- @lines
SELECT format('%s  %s UTC  %s', upper(status), utc(sampled_us), name)
       || iif(polled_workers IS NULL, '', format('  workers %.1f/%d', polled_workers, max_workers))
       || coalesce('  due ' || due_tables, '') || coalesce('  xid age ' || readable(xid_age), '')
FROM scope_status JOIN scope_load USING (server_id);

-- @prose
SELECT line FROM scope_check_lines ORDER BY rank LIMIT 3;

-- @prose
SELECT format('... and %s; `avreport check` lists them.', counted(count(*) - 3, 'more finding')) FROM scope_check_lines HAVING count(*) > 3;

-- @table
SELECT coalesce(relation, 'in ' || database_name) AS running, phase, round(elapsed_s) AS for_s, 100 * asleep_share AS asleep_pct,
       round(scan_left_s) AS scan_left_s, previous_ms
FROM scope_running ORDER BY elapsed_s DESC;

-- @table
SELECT relation AS "table", state, trigger_ratio, n_dead_tup AS dead, round(dead_per_s) AS dead_per_s,
       round((sampled_us - last_vacuum_us) / 1e6) AS since_vacuum_s
FROM scope_due WHERE oid >= 16384 AND relkind <> 't' OR due ORDER BY trigger_ratio DESC, relation LIMIT 100;
