-- A fleet of taxis: positions in a GiST index, trips in hash partitions, batch jobs, and queries
-- that compete for the cache.
CREATE TABLE streets (id int PRIMARY KEY, name text);
INSERT INTO streets SELECT g, repeat(md5(g::text), 8) FROM generate_series(1, 160000) g;

CREATE TABLE vehicles (id int PRIMARY KEY, place point, plate text, notes text) WITH (fillfactor = 90);
INSERT INTO vehicles SELECT g, point(random() * 100, random() * 100), 'P' || g, repeat('n', g % 200) FROM generate_series(1, 20000) g;
CREATE INDEX ON vehicles USING gist (place);
CREATE INDEX ON vehicles USING hash (plate);

CREATE TABLE trips (id bigserial PRIMARY KEY, vehicle int, legs int DEFAULT 0, route text DEFAULT '') PARTITION BY HASH (id);
SELECT format('CREATE TABLE trips_%s PARTITION OF trips FOR VALUES WITH (MODULUS 3, REMAINDER %1$s)', g) FROM generate_series(0, 2) g \gexec
INSERT INTO trips (vehicle, legs, route) SELECT random() * 20000, 5, repeat('r', 150) FROM generate_series(1, 45000);
CREATE INDEX ON trips (vehicle) WHERE legs < 4;

CREATE TABLE positions (at timestamptz DEFAULT now(), vehicle int, place point);
INSERT INTO positions SELECT now() - g * interval '10 ms', g % 20000, point(g, g) FROM generate_series(40000, 1, -1) g;
CREATE INDEX ON positions USING brin (at);

CREATE TABLE invoices (id int PRIMARY KEY, reminded int DEFAULT 0, due date, lines text);
INSERT INTO invoices SELECT g, 0, current_date + g % 90, repeat('l', 300) FROM generate_series(1, 36000) g;
CREATE INDEX ON invoices (due);
CREATE SEQUENCE invoice_batches;

CREATE UNLOGGED TABLE uploads (vehicle int, body text);
