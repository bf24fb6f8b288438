-- The present settings of :server, and then the options of its simulated tables.
-- @needs scope_simulated scope_overrides scope_settings scope_table_settings
SELECT NULL AS relation_id, name, value FROM scope_settings
WHERE server_id = :server AND value NOT NULL AND NOT (name = 'autovacuum_worker_slots' AND assumed)
UNION ALL
SELECT o.relation_id, name, value
FROM scope_simulated_tables t CROSS JOIN scope_overrides o USING (server_id, relation_id)
WHERE t.server_id = :server AND value NOT NULL
UNION ALL
-- What a worker takes from its database or its role.
SELECT t.relation_id, s.name, s.value
FROM scope_worker_settings s CROSS JOIN scope_simulated_tables t USING (server_id) CROSS JOIN relation r ON r.id = t.relation_id
WHERE s.server_id = :server AND s.level <> 'server' AND s.name IN ('vacuum_cost_limit', 'vacuum_cost_delay')
  AND s.database_name = coalesce((SELECT max(database_name) FROM scope_worker_settings
                                  WHERE server_id = :server AND database_name = substr(r.name, 1, instr(r.name, '.') - 1)), '');
