-- Applies plan_change to the plan. At -1, autovacuum's limit or delay is that of a manual VACUUM,
-- and a table's is autovacuum's.
-- @needs scope_settings scope_simulated
CREATE TEMP VIEW planned_setting AS
SELECT server_id, name,
       coalesce((SELECT value FROM plan_change c WHERE c.relation IS NULL AND c.name = s.name
                 ORDER BY rowid DESC), value) AS value
FROM scope_settings s;

UPDATE plan
SET cost_limit = CAST(inherit_limit(iif(budget_kind = 'shared', auto_limit, NULL), manual_limit) AS INTEGER),
    delay_ms = inherit_delay(iif(budget_kind = 'shared', auto_delay_ms, NULL), manual_delay_ms),
    workers = CAST(min(max_workers, coalesce((SELECT value FROM scope_settings s WHERE s.server_id = id AND NOT assumed
                                              AND name = 'autovacuum_worker_slots'), max_workers)) AS INTEGER)
FROM (SELECT server_id AS id,
             max(value) FILTER (WHERE name = 'vacuum_cost_limit') AS manual_limit,
             max(value) FILTER (WHERE name = 'vacuum_cost_delay') AS manual_delay_ms,
             max(value) FILTER (WHERE name = 'autovacuum_vacuum_cost_limit') AS auto_limit,
             max(value) FILTER (WHERE name = 'autovacuum_vacuum_cost_delay') AS auto_delay_ms,
             max(value) FILTER (WHERE name = 'autovacuum_max_workers') AS max_workers
      FROM planned_setting GROUP BY server_id)
WHERE id = server_id AND budget_kind <> 'own';

UPDATE plan_override SET cost_limit = NULL
WHERE server_id IN (SELECT server_id FROM planned_setting WHERE name = 'autovacuum_vacuum_cost_limit' AND value > 0);
UPDATE plan_override SET delay_ms = NULL
WHERE server_id IN (SELECT server_id FROM planned_setting WHERE name = 'autovacuum_vacuum_cost_delay' AND value >= 0);

CREATE TEMP VIEW planned_option AS
SELECT server_id, r.id AS relation_id, c.name, c.value, max(c.rowid)
FROM plan_change c JOIN relation r ON r.name = c.relation, scope_servers
GROUP BY server_id, r.id, c.name;

INSERT OR IGNORE INTO plan (server_id, budget_kind, relation_id)
SELECT server_id, 'own', relation_id FROM planned_option;

UPDATE plan SET cost_limit = inherit_limit(o.value, NULL)
FROM planned_option o
WHERE (o.server_id, o.relation_id, o.name) = (plan.server_id, plan.relation_id, 'autovacuum_vacuum_cost_limit');

UPDATE plan SET delay_ms = inherit_delay(o.value, NULL)
FROM planned_option o
WHERE (o.server_id, o.relation_id, o.name) = (plan.server_id, plan.relation_id, 'autovacuum_vacuum_cost_delay');

DELETE FROM plan WHERE budget_kind = 'own' AND cost_limit IS NULL AND delay_ms IS NULL;

-- The logged runs are replayed only for a cost setting. The triggers are simulated for any other, and
-- for a cost setting too where samples show the rates.
INSERT INTO scope_choices
SELECT server_id, 'set', r.id, c.name, c.value
FROM scope_servers s, plan_change c LEFT JOIN relation r ON r.name = c.relation
WHERE EXISTS (SELECT * FROM plan_change WHERE NOT of_cost) OR EXISTS (SELECT * FROM server_sample WHERE server_id = s.server_id)
ORDER BY c.rowid;
INSERT INTO scope_choices (server_id, choice) SELECT DISTINCT server_id, 'present' FROM scope_choices;

DELETE FROM plan WHERE NOT EXISTS (SELECT * FROM plan_change WHERE of_cost);
