-- A log also tells of tables that are not the workload's, such as a user's. Not even their names stay,
-- unless the file had them before.
UPDATE server SET stale = 1 WHERE id = :server;
UPDATE source SET path = :origin WHERE server_id = :server;

CREATE TEMP TABLE scope_foreign_relation AS
SELECT id FROM relation
WHERE name NOT GLOB :pattern
  AND id IN (SELECT relation_id FROM report WHERE server_id = :server
             UNION SELECT relation_id FROM event WHERE server_id = :server);

DELETE FROM report WHERE server_id = :server AND relation_id IN scope_foreign_relation;
DELETE FROM event WHERE server_id = :server AND relation_id IN scope_foreign_relation;
DELETE FROM relation WHERE id IN scope_foreign_relation AND id > :last_name;

DROP TABLE scope_foreign_relation;
