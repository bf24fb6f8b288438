\set back random(1, 3000)
INSERT INTO trips DEFAULT VALUES RETURNING id \gset
UPDATE trips SET stage = stage + 1 WHERE id IN (:id::bigint - 50, :id::bigint - 300) OR id BETWEEN :id::bigint - :back::int - 7 AND :id::bigint - :back::int;
