-- The time that each server's data in view cover: its reports, its samples, and its messages about vacuum.
-- Both ends are NULL if none of them has a time.
-- @needs scope_complaints scope_load
CREATE TEMP TABLE scope_covered AS
SELECT server_id, min(first_us) AS first_us, max(last_us) AS last_us, sum(messages) AS messages
FROM (SELECT server_id, first_us, last_us, 0 AS messages FROM scope_load
      UNION ALL
      SELECT server_id, (SELECT min(sampled_us) FROM scope_server_samples WHERE server_id = s.server_id),
             (SELECT max(sampled_us) FROM scope_server_samples WHERE server_id = s.server_id), 0
      FROM scope_servers s
      UNION ALL
      SELECT server_id, min(logged_us), max(logged_us), count(*) FROM scope_complaints GROUP BY server_id
      UNION ALL
      SELECT server_id, min(logged_us), max(logged_us), count(*) FROM scope_events WHERE kind IN ('cancelled', 'skipped')
      GROUP BY server_id)
GROUP BY server_id;
