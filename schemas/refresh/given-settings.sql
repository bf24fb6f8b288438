-- What was given for :server, its databases and its roles, as reporter/model/setting_steps.h has it.
SELECT v.*,
       iif(origin = 'set' AND first_report_id = 0 AND any_newer, log_before_us + 1, NULL) AS restated_us,
       CASE WHEN reading_id IS NULL THEN NULL WHEN origin = 'db' THEN observed_us ELSE log_after_us END AS read_us,
       (SELECT at_us FROM last_reading
        WHERE (server_id, origin, database_name) = (:server, v.origin, '')) AS last_read_us
FROM setting_versions v
WHERE server_id = :server AND relation_id IS NULL
ORDER BY id;
