\set id random(1, 42000)
INSERT INTO devices (id, token) SELECT 1 + (:id::int + g * 4001) % 42000, md5(random()::text) FROM generate_series(1, 8) g
ON CONFLICT (id) DO UPDATE SET token = excluded.token;
