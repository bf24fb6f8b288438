-- Brings :server's rows of reading_state up to date with the reports from :first_new on.
INSERT OR IGNORE INTO reading_state (reading_id, server_id)
SELECT id, server_id FROM setting_reading WHERE server_id = :server;

UPDATE reading_state SET any_older = max(any_older, older), any_untimed = max(any_untimed, untimed)
FROM (SELECT g.id, coalesce(max(r.logged_us <= g.log_before_us), 0) AS older, max(r.logged_us IS NULL) AS untimed
      FROM (SELECT *, lead(first_report_id, 1, 1 << 62) OVER (ORDER BY first_report_id, id) AS end_id
            FROM setting_reading WHERE server_id = :server AND first_report_id > 0) g
      CROSS JOIN report r ON r.id >= max(g.first_report_id, :first_new) AND r.id < g.end_id
                         AND +r.server_id = :server
      GROUP BY g.id)
WHERE id = reading_id AND (older > any_older OR untimed > any_untimed);

UPDATE reading_state SET any_newer = 1
WHERE server_id = :server AND NOT any_newer
  AND (SELECT max(logged_us) FROM report WHERE server_id = :server)
      > (SELECT log_before_us FROM setting_reading WHERE id = reading_id);
