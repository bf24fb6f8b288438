-- Stores one given setting, or with :relation one table option, in place of its former value.

-- A configuration is read whole, and replaces the one before it.
DELETE FROM given_setting
WHERE :name = 'config_file' AND server_id = :server AND origin = 'conf'
  AND (source_id = :source OR :source IS NULL);

DELETE FROM given_setting
WHERE server_id = :server AND name = :name AND relation_id IS :relation
  AND (source_id = :source OR :source IS NULL OR :relation NOT NULL);

INSERT INTO given_setting (server_id, source_id, relation_id, name, value, origin, place, observed_us)
VALUES (:server, iif(:relation IS NULL, :source, NULL), :relation, :name, :value, :origin, :place, :now);
