-- The tables of those of :server's databases that have a subgroup, with the database as
-- subgroup-keys.sql numbers it. A name may have more dots than two, so it is not split.
SELECT r.id, d.number, max(length(d.database_name))
FROM (SELECT database_name, min(id) AS number FROM settings_group
      WHERE server_id = :server AND database_name <> '' GROUP BY database_name) d
CROSS JOIN relation r
    ON r.name > d.database_name || '.' AND r.name < d.database_name || '/' AND r.name GLOB '*.*.*'
GROUP BY r.id ORDER BY r.id;
