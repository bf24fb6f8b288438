-- How far each database is from the age at which the server refuses writes.
-- @needs scope_sample scope_sample_notes scope_sampled_databases scope_sampled_tables

-- Of equally old tables the largest is named: its pages add less than 1 to its age.
CREATE TEMP TABLE scope_database_age AS
SELECT d.*, s.server, s.sampled_us, s.window_s, s.multixact_members, s.members_used_pct,
       t.relation AS oldest_relation, max(xids_to_force, 0) / s.xids_per_s AS xid_freeze_in_s,
       max(multixacts_to_force, 0) / s.multixacts_per_s AS multixact_freeze_in_s
FROM scope_sampled_databases d JOIN scope_sample s USING (server_id)
LEFT JOIN (SELECT server_id, database_name, relation, max(xid_age + min(relpages, 1e9) / 2e9) FROM scope_sampled_tables GROUP BY 1, 2) t
    USING (server_id, database_name)
LEFT JOIN (SELECT server_id, database_name, min(freeze_max_age - xid_age) AS xids_to_force,
                  min(multixact_freeze_max_age - multixact_age) AS multixacts_to_force FROM scope_sampled_tables GROUP BY 1, 2)
    USING (server_id, database_name)
ORDER BY max(xid_age, multixact_age) DESC, database_name;

-- @table Transaction IDs
SELECT server, database_name AS database, xid_age AS age, 100.0 * xid_age / (xid_age + xids_left) AS used_pct, xids_per_s,
       iif(xid_freeze_in_s < 3.2e8, xid_freeze_in_s, NULL) AS freeze_age_in_s, iif(xid_left_s < 3.2e8, xid_left_s, NULL) AS time_left_s,
       oldest_relation AS oldest_table
FROM scope_database_age ORDER BY xid_age DESC, database_name;

-- @table Multixacts
SELECT server, database_name AS database, multixact_age AS age, 100.0 * multixact_age / (multixact_age + multixacts_left) AS used_pct,
       multixacts_per_s, iif(multixact_freeze_in_s < 3.2e8, multixact_freeze_in_s, NULL) AS freeze_age_in_s,
       iif(multixact_left_s < 3.2e8, multixact_left_s, NULL) AS time_left_s
FROM scope_database_age ORDER BY multixact_age DESC, database_name;

-- @table Multixact members
SELECT server, multixact_members AS members, members_used_pct AS used_pct FROM scope_sample ORDER BY server;

-- @prose
SELECT iif(min(window_s) > 0,
           format('The time left is until the server refuses writes, if nothing is frozen and the pace of the last %s goes on.'
                  || ' It is left out beyond ten years. Long before, a table reaches its freeze age, which forces a vacuum:'
                  || ' `avreport report forecast` says when, and what that takes.', readable(min(window_s), 's')),
           'A rate and the time left need two samples.')
       || iif(count(multixact_members) < count(*), ' The multixact members could not be read.', '')
       || iif(count(members_used_pct) > 0, ' The members are an estimate. When their space runs out, shared row locks fail.', '')
FROM scope_sample HAVING count(*) > 0
UNION ALL
SELECT note FROM scope_sample_notes;

-- @records
SELECT server, database_name AS database, xid_age, xids_left, xids_per_s, xid_left_s, multixact_age, multixacts_left,
       multixacts_per_s, multixact_left_s, oldest_relation, window_s, datetime(sampled_us / 1000000, 'unixepoch') AS sampled_at,
       multixact_members, members_used_pct, xid_freeze_in_s, multixact_freeze_in_s
FROM scope_database_age ORDER BY rowid;
