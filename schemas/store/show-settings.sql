-- The settings of the logs' servers, or of :server. Of the assumed ones, only those that the cost
-- model and the reports rest on are shown, unless :all.
SELECT server, relation, name, value, origin, place, since, until
FROM settings
WHERE server_id IN (SELECT id FROM server WHERE iif(:server IS NULL, trial_id IS NULL, name = :server))
  AND (:all OR origin <> 'assumed' OR name GLOB '*vacuum_cost_*'
       OR name IN ('server_version', 'autovacuum_max_workers', 'log_autovacuum_min_duration'))
ORDER BY server, relation, name <> 'server_version', name, since;
