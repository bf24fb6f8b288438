-- Only columns are added: renaming or rebuilding a table would rewrite or break users' own views.

-- pg_control_system()'s, so that two clusters are never stored under one name.
ALTER TABLE server ADD COLUMN system_identifier TEXT;

-- As the server last gave them, for reading its log while it is down.
ALTER TABLE server ADD COLUMN log_timezone TEXT;
ALTER TABLE server ADD COLUMN encoding TEXT; -- of all databases that are not UTF8

-- The latest `remove --until`. What was logged before it is not stored again.
ALTER TABLE server ADD COLUMN removed_until_us INTEGER;

-- The parts of `name`, where it can be split for certain. A log does not quote them, so a.b.c.d
-- has none. VERBOSE before 15 leaves the database out.
ALTER TABLE relation ADD COLUMN database_name TEXT;
ALTER TABLE relation ADD COLUMN schema_name TEXT;
ALTER TABLE relation ADD COLUMN table_name TEXT;

UPDATE relation
SET (database_name, schema_name, table_name) = (
    SELECT iif(dots = 2, first, NULL), iif(dots = 2, substr(rest, 1, instr(rest, '.') - 1), first),
           substr(rest, instr(rest, '.') + 1)
    FROM (SELECT length(name) - length(replace(name, '.', '')) AS dots,
                 substr(name, 1, instr(name, '.') - 1) AS first, substr(name, instr(name, '.') + 1) AS rest))
WHERE name GLOB '*.*' AND name NOT GLOB '*.*.*.*' AND instr('.' || name || '.', '..') = 0;

-- Where to go on reading a file (reporter/ingest/bookmark.h). NULL or empty: from its start.
-- Whatever deletes facts that may be stored again must set it to NULL for all
-- of the server's sources.
ALTER TABLE source ADD COLUMN bookmark_key INTEGER; -- a hash of its start and how it was read
ALTER TABLE source ADD COLUMN bookmark BLOB;
CREATE INDEX source_by_path ON source (server_id, path);

-- Format 1 did not store the server's warnings and errors. This is the source's last report of that
-- time, and NULL once an ingest has read it again.
ALTER TABLE source ADD COLUMN last_unchecked_id INTEGER;
UPDATE source SET last_unchecked_id = last_id
FROM (SELECT source_id, max(id) AS last_id FROM report GROUP BY source_id)
WHERE source_id = source.id AND server_id IN (SELECT id FROM server WHERE trial_id IS NULL);

-- For an event that is a WARNING or an ERROR of the server.
ALTER TABLE event ADD COLUMN severity TEXT;
ALTER TABLE event ADD COLUMN database_name TEXT;
ALTER TABLE event ADD COLUMN message TEXT;
ALTER TABLE event ADD COLUMN amount INTEGER; -- the number that it gives, such as transactions left

-- An occasion on which settings were given that differed from the stored ones. They hold for the
-- reports from first_report_id on, which is 0 for the server's first reading and for a correction.
CREATE TABLE setting_reading (
    id              INTEGER PRIMARY KEY AUTOINCREMENT,
    server_id       INTEGER NOT NULL REFERENCES server,
    first_report_id INTEGER NOT NULL,
    first_event_id  INTEGER NOT NULL,
    log_before_us   INTEGER, -- where the stored log ended before that ingest
    log_after_us    INTEGER  -- and after it, which the next ingest fills in
);
CREATE INDEX setting_reading_by_report ON setting_reading (server_id, first_report_id);

-- When settings were last read, changed or not. A file has no time, so its at_us is where the log
-- ended after that ingest, and NULL until the next one.
CREATE TABLE last_reading (
    server_id     INTEGER NOT NULL REFERENCES server,
    origin        TEXT NOT NULL, -- db or conf
    database_name TEXT NOT NULL, -- for its tables' options; '' for all else
    at_us         INTEGER,
    PRIMARY KEY (server_id, origin, database_name)
) WITHOUT ROWID;

INSERT INTO last_reading
SELECT g.server_id, 'db', '', max(s.ingested_us)
FROM given_setting g JOIN source s ON s.id = g.source_id WHERE g.origin = 'db' GROUP BY g.server_id;

-- A setting is the server's unless it has a relation_id, a database or a role. The role is ALL or
-- the one that autovacuum runs as. A row of format 1 has no reading_id, and no later one a source_id.
ALTER TABLE given_setting ADD COLUMN database_name TEXT;
ALTER TABLE given_setting ADD COLUMN role_name TEXT;
ALTER TABLE given_setting ADD COLUMN reading_id INTEGER REFERENCES setting_reading;
ALTER TABLE given_setting ADD COLUMN is_reset INTEGER NOT NULL DEFAULT 0; -- `value` was the former one
ALTER TABLE given_setting ADD COLUMN observed_us INTEGER; -- when it was given or read
ALTER TABLE given_setting ADD COLUMN previous_us INTEGER; -- last_reading.at_us until then
CREATE INDEX given_setting_by_source ON given_setting (source_id);
