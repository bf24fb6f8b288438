-- Leaves in incoming_setting only what differs from the stored value, or is newer than the last
-- reading: an ingest gives its settings again after another program has written.
DELETE FROM incoming_setting AS i
WHERE EXISTS (
        SELECT * FROM former_setting f
        WHERE (f.relation_id, f.name, f.database_name, f.role_name) = (i.relation_id, i.name, i.database_name, i.role_name)
          AND (f.value, f.origin, f.is_reset) = (i.value, i.origin, i.is_reset) AND f.source_id IS NULL)
   OR (origin = 'db' AND :read_us <= (SELECT at_us FROM last_reading
                                      WHERE (server_id, origin, database_name) = (:server, 'db', '')));
