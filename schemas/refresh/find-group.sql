-- The id of a settings group, which is made if need be.
INSERT OR IGNORE INTO settings_group
VALUES (NULL, :server, :given_to, :min, :max, :reading, :untimed, :database, :of_worker);

SELECT id FROM settings_group
WHERE (server_id, given_to, major_min, major_max, reading_id, untimed, database_name, of_worker)
    = (:server, :given_to, :min, :max, :reading, :untimed, :database, :of_worker);
