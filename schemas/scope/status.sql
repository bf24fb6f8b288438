-- scope_verdict in words, with the figures of the latest sample. `code` is the exit status of `check`,
-- and `place` puts the worst server first.
-- @needs scope_holders scope_load scope_sample scope_sampled_databases scope_sampled_runs scope_sampled_tables scope_totals scope_verdict
CREATE TEMP TABLE scope_status AS
WITH sampled AS (
    SELECT s.server_id, s.sampled_us, s.window_s, s.major AS sampled_major, s.busy_workers AS polled_workers, t.tables, t.due_tables, t.dead_tuples, d.*,
           (SELECT iif(s.in_recovery, NULL, count(*)) FROM scope_sampled_runs WHERE server_id = s.server_id AND is_running) AS running,
           (SELECT iif(s.in_recovery, NULL, coalesce(max(oldest_age), 0)) FROM scope_holders WHERE server_id = s.server_id AND lasting)
               AS horizon_age
    FROM scope_sample s
    LEFT JOIN (SELECT server_id, sum(oid >= 16384 AND relkind <> 't') AS tables, sum(due) AS due_tables, sum(n_dead_tup) AS dead_tuples
               FROM scope_sampled_tables GROUP BY server_id) t USING (server_id)
    JOIN (SELECT server_id AS of_server, sum(unread_cause IS NULL) AS databases, max(xid_age) AS xid_age,
                 max(multixact_age) AS multixact_age, min(xids_left) AS xids_left, min(multixacts_left) AS multixacts_left
          FROM scope_sampled_databases GROUP BY server_id) d ON of_server = s.server_id),
out_of_period AS (
    SELECT server_id FROM scope_servers v
    WHERE EXISTS (SELECT * FROM server_sample WHERE server_id = v.server_id)
      AND NOT EXISTS (SELECT * FROM scope_server_samples WHERE server_id = v.server_id)
      AND server_id NOT IN (SELECT server_id FROM scope_totals))
SELECT server_id, l.server AS name, status, lacking, criticals, warnings, hints, lower_bounds, unexplained, data_age_s,
       sampled_us, window_s, sampled_major, polled_workers, tables AS sampled_tables, databases, due_tables, dead_tuples, running, horizon_age,
       xid_age, multixact_age, xids_left, multixacts_left,
       CASE status WHEN 'ok' THEN 0 WHEN 'warning' THEN 1 WHEN 'critical' THEN 2 ELSE 3 END AS code,
       row_number() OVER (ORDER BY instr('critical warning unknown ok', status), criticals DESC, warnings DESC, l.server) AS place,
       CASE status
       WHEN 'critical' THEN format('Vacuum needs attention now: %s.', headline)
       WHEN 'warning' THEN format('Vacuum %s: %s.', iif(falling_behind, 'is not keeping up', 'needs attention'), headline)
       WHEN 'ok' THEN iif(sampled_us NOT NULL,
                          format('Vacuum was keeping up at %s UTC, going by %s in %s%s.', utc(sampled_us), counted(tables, 'table'),
                                 counted(databases, 'database'), iif(window_s >= 1, ' over ' || readable(window_s, 's'), '')),
                          format('Vacuum was keeping up%s from %s to %s UTC%s.',
                             iif(f.table_filter IS NULL, '', ' with these tables'), utc(first_us), utc(last_us),
                             iif(behind, ', with little of its budget to spare', '')))
       ELSE 'Whether vacuum is keeping up cannot be told: '
            || CASE WHEN lacking = 'fresh data' THEN format('the newest data is %s old.', readable(data_age_s, 's'))
                    WHEN lacking = 'samples' THEN headline || '.'
                    WHEN server_id IN out_of_period THEN 'no sample or report falls in that period.'
                    WHEN server_id NOT IN (SELECT server_id FROM scope_totals) THEN 'there is no vacuum or analyze report to judge by.'
                    WHEN lacking = 'all runs' THEN format('the log %s runs out.', iif(min_duration_ms IS NULL, 'may leave', 'leaves'))
                    WHEN lacking = 'settings' THEN 'the known settings do not explain why it is slow.'
                    WHEN lacking = 'autovacuums' THEN 'the log has no report of an automatic vacuum of your tables.'
                    WHEN lacking = 'complaints'
                    THEN 'an earlier avreport read the log, and did not store the server''s warnings and errors.'
                    WHEN lacking = 'times' THEN 'the log has no times.'
                    ELSE 'the log has too few automatic vacuums.'
               END
       END AS verdict,
       CASE WHEN status <> 'unknown' THEN NULL
            WHEN lacking = 'fresh data' THEN 'See that `avreport watch` or `ingest` is running, or allow older data with --max-age.'
            WHEN lacking = 'samples' THEN action
            WHEN server_id IN out_of_period THEN 'Widen --since and --until.'
            WHEN lacking = 'settings' THEN 'Give the real settings with `avreport settings --db CONNINFO`.'
            WHEN lacking = 'complaints' THEN 'Ingest the same logs again, or newer ones. No report is stored twice.'
            WHEN lacking = 'times' THEN 'Add %m to log_line_prefix, and ingest a day of that log.'
            WHEN lacking = 'length' OR min_duration_ms = 0 THEN 'Ingest a longer log: one that covers a full cycle of the workload.'
            ELSE 'Set log_autovacuum_min_duration to 0, and ingest a day of the server''s log.'
                 || ' Or ask the server itself: `avreport check --db CONNINFO`.'
       END AS next_step
FROM scope_load l JOIN scope_verdict USING (server_id) LEFT JOIN sampled USING (server_id), scope_filter f;
