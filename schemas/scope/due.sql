-- Each table against its triggers. trigger_ratio is over 1 for one that is due, and `state` says
-- what that means for it.
-- @needs scope_holders scope_sampled_runs scope_sampled_tables
CREATE TEMP VIEW scope_due AS
SELECT t.*, (SELECT name FROM server WHERE id = t.server_id) AS server,
       max(n_dead_tup / max(dead_threshold, 0.5), coalesce(n_ins_since_vacuum / max(insert_threshold, 0.5), 0),
           coalesce(xid_age / freeze_max_age, 0), coalesce(multixact_age / multixact_freeze_max_age, 0)) AS trigger_ratio,
       CASE WHEN EXISTS (SELECT * FROM scope_sampled_runs r
                         WHERE (r.server_id, r.relation_id) = (t.server_id, t.relation_id) AND is_running AND NOT is_analyze)
            THEN 'running'
            WHEN NOT enabled AND (is_temporary OR (due_by GLOB '*age') IS NOT 1) THEN 'off'
            WHEN NOT due THEN NULL
            WHEN locked_by NOT NULL THEN 'locked'
            WHEN (t.server_id, t.relation_id) IN (SELECT server_id, relation_id FROM scope_held_tables) THEN 'held'
            ELSE 'due'
       END AS state
FROM scope_sampled_tables t WHERE relkind <> 'p';
