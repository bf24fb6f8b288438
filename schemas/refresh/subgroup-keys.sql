-- :server's subgroups, by their group. A database is known by its first subgroup's id.
SELECT base.id, v.reading_id, v.untimed,
       iif(v.database_name = '', 0, min(v.id) OVER (PARTITION BY v.database_name)), v.of_worker,
       v.id AS group_id
FROM settings_group v
JOIN settings_group base USING (server_id, given_to, major_min, major_max)
WHERE server_id = :server AND v.is_subgroup
  AND (base.reading_id, base.untimed, base.database_name, base.of_worker) = (0, 0, '', 0)
ORDER BY 1, 2, 3, 4, 5;
