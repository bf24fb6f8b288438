-- The subgroups that each of :server's settings groups needs. The first is the group itself. A
-- database or a role gets one only for a cost setting, since no cached figure rests on another.
WITH override AS MATERIALIZED (
    SELECT DISTINCT database_name, role_name FROM given_setting
    WHERE server_id = :server AND relation_id IS NULL AND name GLOB 'vacuum_cost_*')
SELECT *
FROM (SELECT 0 AS reading_id, 0 AS untimed
      UNION ALL SELECT reading_id, 0 FROM reading_state WHERE server_id = :server AND any_older
      UNION ALL SELECT reading_id, 1 FROM reading_state WHERE server_id = :server AND any_untimed),
     (SELECT NULL AS database_name UNION SELECT database_name FROM override),
     (SELECT 0 AS of_worker UNION SELECT 1 FROM override WHERE role_name <> 'ALL')
ORDER BY reading_id, untimed, database_name, of_worker;
