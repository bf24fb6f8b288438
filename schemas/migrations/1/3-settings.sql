-- What a user or a bench run said of a server's settings.
CREATE TABLE given_setting (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    server_id   INTEGER NOT NULL REFERENCES server,
    source_id   INTEGER REFERENCES source,   -- set if it was given along with that source
    relation_id INTEGER REFERENCES relation, -- set for a table's option
    name        TEXT NOT NULL,
    value       REAL NOT NULL,               -- in the setting's own unit
    origin      TEXT NOT NULL,               -- set, conf, db or bench
    place       TEXT                         -- a file and line, or a server
);
CREATE INDEX given_setting_by_name ON given_setting (server_id, relation_id, name, source_id);
