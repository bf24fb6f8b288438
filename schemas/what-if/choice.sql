-- The changes of one :choice on :server, in order. A TOAST table takes its owner's options unless it
-- has its own, in which case the two differ.
-- @needs scope_simulated scope_overrides
WITH change AS MATERIALIZED (
    SELECT rowid AS place, relation_id, name, value FROM scope_choices
    WHERE (server_id, choice) = (:server, :choice) AND name NOT NULL),
option AS NOT MATERIALIZED (SELECT relation_id, name, value FROM scope_overrides WHERE server_id = :server AND value NOT NULL)
SELECT * FROM change
UNION ALL
SELECT c.place, t.relation_id, c.name, c.value
FROM scope_simulated_tables t JOIN change c ON c.relation_id = t.owner_id
WHERE t.server_id = :server
  AND NOT EXISTS (SELECT name, value FROM option WHERE relation_id = t.relation_id
                  EXCEPT SELECT name, value FROM option WHERE relation_id = t.owner_id)
ORDER BY place;
