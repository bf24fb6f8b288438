\set a random(1, 30000)
\set b random(1, 30000)
\set c random(1, 30000)
\set d random(1, 30000)
UPDATE vehicles SET seen = seen + 1, zone = zone + (random() < 0.4)::int WHERE id IN (:a, :b, :c, :d);
INSERT INTO pings (vehicle) SELECT (:a::int * g) % 30000 FROM generate_series(1, 10) g;
