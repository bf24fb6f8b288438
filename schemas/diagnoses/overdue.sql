-- A table has been past a trigger for longer than autovacuum should take to come. Being due is normal
-- for a naptime. A table that the horizon holds, or that is switched off, has its own diagnosis.
-- @needs scope_holders scope_sample scope_sampled_runs scope_sampled_tables scope_load
-- @threshold naptimes 3
-- @threshold least_s 10
-- @threshold least_tuples 1000       fewer dead rows harm nothing
-- @threshold long_naptime_s 600      then a table that is twice past its trigger need not be waited for
-- @threshold far_past 6              times the trigger,
-- @threshold many_tuples 10000       with this many rows, leaves the verdict open until it has been watched

-- due_from_id is the first sample of the window since which it has been due with no vacuum.
CREATE TEMP TABLE waiting_table AS
WITH due AS (
    SELECT t.*, (SELECT max(sample_id) FROM relation_sample r
                 WHERE (r.server_id, r.relation_id) = (t.server_id, t.relation_id)
                   AND r.sample_id BETWEEN t.start_row_id AND t.sample_id
                   AND (r.last_vacuum_us IS NOT t.last_vacuum_us
                        OR (t.due_by = 'dead rows' AND r.n_dead_tup <= t.dead_threshold)
                        OR (t.due_by = 'inserts' AND r.n_ins_since_vacuum <= t.insert_threshold)
                        OR r.reltuples IS NOT t.reltuples)) AS last_other_id
    FROM scope_sampled_tables t
    WHERE CASE due_by WHEN 'dead rows' THEN enabled AND n_dead_tup >= :least_tuples WHEN 'inserts' THEN enabled
                      ELSE due AND NOT is_temporary END
      AND NOT EXISTS (SELECT * FROM scope_sampled_runs r
                      WHERE (r.server_id, r.relation_id) = (t.server_id, t.relation_id) AND is_running)
      AND (server_id, relation_id) NOT IN (SELECT server_id, relation_id FROM scope_held_tables WHERE locked_by IS NULL)),
dated AS (
    SELECT d.*, naptime_s, s.saturated_share, s.sees_all_sessions, max(:naptimes * naptime_s, :least_s) AS usual_s,
           (d.sampled_us - locked_since_us) / 1e6 AS locked_s,
           min((d.sampled_us - e.sampled_us) / 1e6,
               coalesce(iif(due_by = 'age', (xid_age - freeze_max_age) / nullif(xids_per_s, 0), NULL), 1e9),
               coalesce(iif(due_by = 'multixact age', (multixact_age - multixact_freeze_max_age) / nullif(multixacts_per_s, 0), NULL), 1e9),
               -- A trigger that was lowered counts from then.
               coalesce((d.sampled_us - (SELECT max(observed_us) FROM given_setting g
                                         WHERE g.server_id = d.server_id AND coalesce(g.relation_id, d.relation_id) = d.relation_id
                                           AND g.observed_us <= d.sampled_us)) / 1e6, 1e9)) AS due_s
    FROM due d JOIN scope_sample s USING (server_id) JOIN scope_load USING (server_id)
    CROSS JOIN server_sample e
        ON e.id = max(d.start_id, coalesce((SELECT min(sample_id) FROM relation_sample r
                                            WHERE (r.server_id, r.relation_id) = (d.server_id, d.relation_id)
                                              AND r.sample_id > d.last_other_id), 0)))
SELECT *, CASE WHEN locked_by NOT NULL AND max(due_s, coalesce(locked_s, 1e9)) >= min(usual_s, :least_s) THEN 'locked'
               WHEN naptime_s >= :long_naptime_s AND due_by = 'dead rows' AND n_dead_tup >= 2 * dead_threshold THEN 'naptime'
               WHEN due_s >= usual_s THEN iif(saturated_share > 0.5, 'workers', 'unknown')
               WHEN due_by = 'dead rows' AND sees_all_sessions
                    AND n_dead_tup - usual_s * coalesce(dead_per_s + hot_per_s, 0) >= max(:far_past * dead_threshold, :many_tuples)
               THEN 'not watched'
          END AS cause
FROM dated;

-- @figures
SELECT iif(cause = 'not watched', 'info', 'warning') AS severity, server_id, relation_id, relation, n_dead_tup AS weight,
       iif(cause = 'not watched', 'undecided', 'behind') AS tag, 'samples' AS seen_in, cause, due_by,
       iif(due_s >= 1, due_s, NULL) AS due_s, n_dead_tup AS dead_tuples, round(dead_threshold) AS dead_threshold,
       n_ins_since_vacuum AS inserted_tuples, round(insert_threshold) AS insert_threshold,
       iif(due_by = 'age', xid_age, multixact_age) AS age,
       iif(due_by = 'age', freeze_max_age, multixact_freeze_max_age) AS freeze_max_age, utc(last_vacuum_us) AS last_vacuum_at,
       locked_by, locked_s, naptime_s, ceil(usual_s) + 5 AS watch_s,
       iif(cause = 'naptime', setting_default('autovacuum_naptime', major), NULL) AS new_naptime_s
FROM waiting_table WHERE cause NOT NULL;

-- @headline
-- [{?cause not watched}a table is far past its trigger, and may or may not be about to be vacuumed
-- |{?cause locked}a lock keeps autovacuum off a table that is due|a table is due, and autovacuum does not come]

-- @evidence
-- [{?due_by dead rows}It has {dead_tuples dead row} against a trigger of {dead_threshold}
-- |{?due_by inserts}It has had {inserted_tuples insert} against a trigger of {insert_threshold}
-- |Its {due_by} is {age} against a limit of {freeze_max_age}][, and has been due for at least {due_s}].
-- [It was last vacuumed at {last_vacuum_at} UTC.|No vacuum of it is on record.] The naptime is {naptime_s}.
-- [{?locked_by prepared}A prepared transaction has a lock on it.
-- |The session with pid {locked_by} has a lock on it[, in a transaction of {locked_s}].]
-- [{?cause workers}The workers were all busy for most of the time.]

-- @action
-- [{?cause locked}End the transaction that has the lock, or move that job.
-- |{?cause naptime}Lower the naptime to {new_naptime_s}.
-- |{?cause workers}Give autovacuum more workers and a higher budget. Until then, vacuum the table by hand.
-- |{?cause not watched}Sample for longer, with `--duration {=watch_s}`, or check again after that many seconds with a results file.
-- |Look for errors of autovacuum in the server's log. A VACUUM by hand shows the same error, or does the work.]

-- @statements
SELECT CASE :cause
       WHEN 'locked' THEN iif(:locked_by = 'prepared', 'SELECT * FROM pg_prepared_xacts;',
                              format('SELECT state, xact_start, query FROM pg_stat_activity WHERE pid = %d;', :locked_by))
       WHEN 'naptime' THEN alter_system('autovacuum_naptime', :new_naptime_s) || 'SELECT pg_reload_conf();'
       WHEN 'not watched' THEN NULL
       ELSE on_table('VACUUM', :relation)
       END;
