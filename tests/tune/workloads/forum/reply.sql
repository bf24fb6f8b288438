\set thread random_zipfian(1, 25000, 1.05)
\set member random(1, 49990)
INSERT INTO posts (thread) VALUES (:thread);
UPDATE threads SET replies = replies + 1, bumped = now() WHERE id = :thread;
INSERT INTO notices (member) SELECT :member + g FROM generate_series(1, 4) g;
DELETE FROM notices WHERE id IN (SELECT id FROM notices ORDER BY id LIMIT 4);
