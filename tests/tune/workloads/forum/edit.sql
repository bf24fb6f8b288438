\set back random_exponential(1, 4000, 4)
UPDATE posts SET edits = edits + 1 WHERE id BETWEEN (SELECT max(id) FROM posts) - :back - 2 AND (SELECT max(id) FROM posts) - :back;
