-- Written after the model was frozen: reads that empty the cache, upserts, rollbacks, updates by
-- a secondary key, a batch job and a purge, and hash, BRIN and expression indexes.
CREATE TABLE places (id int PRIMARY KEY, about text DEFAULT repeat('p', 700));
INSERT INTO places SELECT generate_series(1, 50000);

CREATE TABLE vehicles (id int PRIMARY KEY, zone int, seen int DEFAULT 0, plate text DEFAULT repeat('v', 120)) WITH (fillfactor = 80);
INSERT INTO vehicles SELECT g, g % 400 FROM generate_series(1, 30000) g;
CREATE INDEX ON vehicles (zone);

CREATE TABLE trips (id bigserial PRIMARY KEY, began timestamptz DEFAULT clock_timestamp(), stage int DEFAULT 0,
                    route text DEFAULT repeat('r', 600));
INSERT INTO trips (stage) SELECT 2 FROM generate_series(1, 40000);
CREATE INDEX ON trips USING brin (began);
CREATE INDEX ON trips (stage, id);

CREATE TABLE devices (id int PRIMARY KEY, token text, agent text DEFAULT repeat('d', 60));
INSERT INTO devices SELECT g, md5(g::text) FROM generate_series(1, 40000) g;
CREATE INDEX ON devices USING hash (token);
CREATE INDEX ON devices (upper(token));

CREATE TABLE bookings (id serial PRIMARY KEY, customer int, price int DEFAULT 0, note text DEFAULT repeat('b', 250));
INSERT INTO bookings (customer) SELECT g % 12000 FROM generate_series(1, 48000) g;
CREATE INDEX ON bookings (customer, price);

CREATE TABLE invoices (id int PRIMARY KEY, round int DEFAULT 0, lines text DEFAULT repeat('i', 400));
INSERT INTO invoices SELECT generate_series(1, 24000);
CREATE INDEX ON invoices (round);
CREATE SEQUENCE billing;

CREATE TABLE pings (id bigserial PRIMARY KEY, vehicle int, payload text DEFAULT repeat('g', 80));
INSERT INTO pings (vehicle) SELECT g % 30000 FROM generate_series(1, 60000) g;
CREATE INDEX ON pings (vehicle);
