-- The settings that the figures rest on, as they were at the last report.
-- @needs scope_settings

-- @table Settings in force
SELECT server, name AS setting, text AS value, origin AS source,
       datetime(since_us / 1000000, 'unixepoch') AS since
FROM scope_settings JOIN scope_servers USING (server_id)
WHERE name GLOB '*vacuum_cost_*'
   OR name IN ('server_version', 'autovacuum_max_workers', 'autovacuum_naptime', 'autovacuum_work_mem',
               'maintenance_work_mem', 'autovacuum_vacuum_scale_factor', 'log_autovacuum_min_duration')
ORDER BY server_id, name;
