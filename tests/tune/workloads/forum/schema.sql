-- Written after the models of tune and of the twin were frozen: edits of recent rows, skewed updates of an
-- indexed column, upserts, a queue, and a table that only grows.
CREATE TABLE members (id int PRIMARY KEY, karma int DEFAULT 0, seen timestamptz, profile text DEFAULT repeat('m', 420));
INSERT INTO members SELECT generate_series(1, 50000);
CREATE INDEX ON members (karma);

CREATE TABLE threads (id int PRIMARY KEY, replies int DEFAULT 0, bumped timestamptz DEFAULT now(), title text DEFAULT repeat('t', 90));
INSERT INTO threads SELECT generate_series(1, 25000);
CREATE INDEX ON threads (bumped);

CREATE TABLE posts (id bigserial PRIMARY KEY, thread int, edits int DEFAULT 0, body text DEFAULT repeat('p', 500));
INSERT INTO posts (thread) SELECT 1 + g % 25000 FROM generate_series(1, 30000) g;
CREATE INDEX ON posts (thread, edits);

CREATE TABLE bookmarks (member int, thread int, place int DEFAULT 0, PRIMARY KEY (member, thread));
INSERT INTO bookmarks SELECT m, t FROM generate_series(1, 3000) m, generate_series(1, 10) t;

CREATE TABLE notices (id bigserial PRIMARY KEY, member int, words text DEFAULT repeat('n', 240));
INSERT INTO notices (member) SELECT g FROM generate_series(1, 12000) g;
CREATE INDEX ON notices (member);

CREATE TABLE visits (at timestamptz DEFAULT now(), member int, agent text DEFAULT repeat('a', 60));
INSERT INTO visits (member) SELECT g FROM generate_series(1, 40000) g;
