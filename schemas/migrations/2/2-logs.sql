-- Only columns are added: renaming or rebuilding a table would rewrite or break users' own views.

-- pg_control_system()'s, so that two clusters are never stored under one name.
ALTER TABLE server ADD COLUMN system_identifier TEXT;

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
-- Whatever deletes reports or events must set it to NULL for all of the server's sources.
ALTER TABLE source ADD COLUMN bookmark_key INTEGER; -- a hash of its start and how it was read
ALTER TABLE source ADD COLUMN bookmark BLOB;
CREATE INDEX source_by_path ON source (server_id, path);

-- For an event that is a WARNING or an ERROR of the server.
ALTER TABLE event ADD COLUMN severity TEXT;
ALTER TABLE event ADD COLUMN database_name TEXT;
ALTER TABLE event ADD COLUMN message TEXT;
ALTER TABLE event ADD COLUMN amount INTEGER; -- the number that it gives, such as transactions left

-- A setting is the server's unless it has a relation_id, a database or a role.
ALTER TABLE given_setting ADD COLUMN database_name TEXT;
ALTER TABLE given_setting ADD COLUMN role_name TEXT;
ALTER TABLE given_setting ADD COLUMN observed_us INTEGER; -- when it was given or read
CREATE INDEX given_setting_by_source ON given_setting (source_id);
