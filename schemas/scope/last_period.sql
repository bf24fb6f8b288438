-- For each server, the row of settings_period that its last report in the period falls in.
-- first_us and last_us are the times of its first and last reports there, on any table.
CREATE TEMP TABLE scope_last_period AS
WITH period AS NOT MATERIALIZED (
    SELECT r.server_id, r.id, r.logged_us FROM report r
    WHERE r.logged_us >= (SELECT coalesce(since_us, -1 << 62) FROM scope_filter)
      AND r.logged_us < (SELECT coalesce(until_us, 1 << 62) FROM scope_filter))
SELECT g.*, s.server,
       (SELECT min(logged_us) FROM period WHERE server_id = s.server_id) AS first_us,
       (SELECT max(logged_us) FROM period WHERE server_id = s.server_id) AS last_us
FROM scope_servers s
JOIN settings_period g ON g.id = coalesce(
    (SELECT period_id FROM report_cache WHERE report_id = coalesce(
        (SELECT id FROM period WHERE server_id = s.server_id ORDER BY logged_us DESC, id DESC LIMIT 1),
        (SELECT max(id) FROM report WHERE server_id = s.server_id AND logged_us IS NULL))),
    (SELECT id FROM settings_period WHERE server_id = s.server_id ORDER BY from_us DESC LIMIT 1));
