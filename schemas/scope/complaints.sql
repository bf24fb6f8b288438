-- The server's warnings and errors about vacuum. One that gives a table's bare name gets the full
-- name, if only one logged table has it.
CREATE TEMP TABLE scope_complaints AS
SELECT id, server_id, kind, logged_us, pid, relation_id, name, value, severity, database_name, message, amount
FROM scope_events
WHERE kind IN ('wraparound', 'old-cutoff', 'failed', 'terminated', 'worker-failed', 'truncate-blocked', 'warning',
               'failsafe');

UPDATE scope_complaints SET relation_id = whole_id
FROM (SELECT bare.id AS bare_id, whole.id AS whole_id
      FROM relation bare JOIN relation whole ON whole.table_name = bare.name
      WHERE bare.id IN (SELECT relation_id FROM scope_complaints) AND bare.table_name IS NULL
      GROUP BY bare.id HAVING count(*) = 1)
WHERE relation_id = bare_id;

-- The message about a crashed worker leaves out the database. It is known if the server has reports
-- of that table in only one.
UPDATE scope_complaints SET relation_id = whole_id
FROM (SELECT c.server_id AS its_server_id, part.id AS part_id, whole.id AS whole_id
      FROM (SELECT DISTINCT server_id, relation_id FROM scope_complaints WHERE value = 'auto') c
      JOIN relation part ON part.id = c.relation_id AND part.database_name IS NULL
      JOIN relation whole USING (schema_name, table_name)
      WHERE whole.database_name NOT NULL
        AND (c.server_id, whole.id) IN (SELECT server_id, relation_id FROM report)
      GROUP BY c.server_id, part.id HAVING count(*) = 1)
WHERE (server_id, relation_id, value) = (its_server_id, part_id, 'auto');
CREATE INDEX temp.scope_complaints_by_kind ON scope_complaints (kind, server_id, pid);
