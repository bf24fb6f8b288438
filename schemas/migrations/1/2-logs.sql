-- What was logged. Times are microseconds since 1970, UTC. Unknown is NULL.

-- Each bench trial is a server of its own.
CREATE TABLE server (
    id       INTEGER PRIMARY KEY,
    name     TEXT NOT NULL UNIQUE,
    trial_id INTEGER REFERENCES trial,
    stale    INTEGER NOT NULL DEFAULT 1 -- set with every change of its facts, until store_refresh
);

-- One file, archive member or stream.
CREATE TABLE source (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    server_id   INTEGER NOT NULL REFERENCES server,
    path        TEXT NOT NULL,
    format      TEXT,
    ingested_us INTEGER NOT NULL
);

-- Tables' names as logged, in UTF-8.
CREATE TABLE relation (
    id   INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE
);

-- One finished vacuum or analyze. SQLite decodes a row from the left, so the columns that
-- every query reads come first.
CREATE TABLE report (
    id                   INTEGER PRIMARY KEY,
    server_id            INTEGER NOT NULL REFERENCES server,
    source_id            INTEGER NOT NULL REFERENCES source,
    relation_id          INTEGER NOT NULL REFERENCES relation,
    operation            INTEGER NOT NULL, -- 0 vacuum, 1 analyze, 2 vacuum full
    automatic            INTEGER NOT NULL,
    logged_us            INTEGER,
    logged_digits        INTEGER,          -- digits of the log's fraction of a second: 0 to 6
    pid                  INTEGER,
    major_min            INTEGER NOT NULL, -- the major versions that word a report like this one
    major_max            INTEGER NOT NULL, -- (9 stands for 9.6 and older)
    elapsed_s            REAL,
    buffer_hits          INTEGER,
    buffer_misses        INTEGER,
    buffer_dirtied       INTEGER,
    read_mb_s            REAL,
    write_mb_s           REAL,
    -- The whole statement as pg_stat_statements saw it, where the report leaves workers out.
    statement_hits       INTEGER,
    statement_misses     INTEGER,
    statement_dirtied    INTEGER,
    statement_ms         REAL,
    failsafe             INTEGER,          -- 1 after `bypassed by failsafe` or its WARNING
    aggressive           INTEGER,
    wraparound           INTEGER,
    index_scans          INTEGER,
    index_count          INTEGER,          -- the number of indexes that the report lists
    index_pages          INTEGER,          -- and their pages together
    workers_planned      INTEGER,          -- for one pass over the indexes
    workers_launched     INTEGER,
    pages_removed        INTEGER,
    pages_remain         INTEGER,
    pages_scanned        INTEGER,
    tuples_removed       INTEGER,
    tuples_remain        INTEGER,
    tuples_dead          INTEGER,
    tuples_missed        INTEGER,
    removable_cutoff     INTEGER,          -- `oldest xmin` before 15
    cutoff_age           INTEGER,
    new_relfrozenxid     INTEGER,
    delay_ms             REAL,
    io_read_ms           REAL,
    io_write_ms          REAL,
    cpu_user_s           REAL,
    cpu_system_s         REAL,
    wal_records          INTEGER,
    wal_fpi              INTEGER,
    wal_bytes            INTEGER,
    memory_resets        INTEGER,
    memory_limit_mb      REAL,
    memory_mb            REAL,
    wal_fpi_bytes        INTEGER,
    wal_buffers_full     INTEGER,

    pages_scanned_pct     REAL,
    pages_eagerly_scanned INTEGER,
    pages_skipped_pinned  INTEGER,
    pages_skipped_frozen  INTEGER,
    pages_missed          INTEGER,         -- those that hold tuples_missed
    pages_empty           INTEGER,
    pages_total           INTEGER,         -- before the work, where VERBOSE tells it
    relfrozenxid_advance  INTEGER,
    new_relminmxid        INTEGER,
    relminmxid_advance    INTEGER,
    pages_frozen          INTEGER,
    pages_frozen_pct      REAL,
    tuples_frozen         INTEGER,
    pages_set_all_visible  INTEGER,
    pages_set_all_frozen   INTEGER,
    pages_were_all_visible INTEGER,
    index_outcome         INTEGER,         -- 0 not needed, 1 needed, 2 bypassed, 3 by failsafe
    dead_item_pages       INTEGER,
    dead_item_pages_pct   REAL,
    dead_items            INTEGER,
    unused_items          INTEGER,
    tuples_nonremovable   INTEGER,         -- in the scanned pages, where VERBOSE tells it

    vacuum_workers_planned   INTEGER,      -- from 19, summed over the index passes
    vacuum_workers_launched  INTEGER,
    cleanup_workers_planned  INTEGER,
    cleanup_workers_launched INTEGER,

    sample_live_rows INTEGER,              -- ANALYZE VERBOSE; summed over a tree's children
    sample_dead_rows INTEGER,
    sample_rows      INTEGER,
    estimated_rows   INTEGER,

    unknown_line_count INTEGER,
    unknown_lines      TEXT,
    -- [[name, pages, newly deleted, deleted, reusable, tuples, tuples removed], ...], each without
    -- its trailing nulls. A row for each index would take as long to store as the reports do.
    indexes            TEXT,

    -- A message is known by its second, its pid and `identity`, a hash of its figures. One whose
    -- time is unknown or rests on a guess is found by `loose_key` instead.
    identity  INTEGER NOT NULL DEFAULT 0,
    loose_key INTEGER
);
CREATE INDEX report_by_time ON report (server_id, logged_us);
CREATE INDEX report_by_loose_key ON report (server_id, loose_key) WHERE loose_key IS NOT NULL;

-- Everything else that bears on vacuum, by kind:
--   cancelled, skipped  an autovacuum of the relation; name is vacuum or analyze
--   failsafe            the failsafe WARNING about the relation
--   reload              a SIGHUP
--   setting             a reload line that bears on vacuum: name, and value as written, or NULL
--                       for a reset
--   version             value is the server's, such as 16.2 or 19rc1
--   start, stop         the server's
CREATE TABLE event (
    id          INTEGER PRIMARY KEY,
    server_id   INTEGER NOT NULL REFERENCES server,
    source_id   INTEGER NOT NULL REFERENCES source,
    kind        TEXT NOT NULL,
    logged_us   INTEGER,
    pid         INTEGER,
    relation_id INTEGER REFERENCES relation,
    name        TEXT,
    value       TEXT,
    logged_digits INTEGER,
    identity      INTEGER NOT NULL DEFAULT 0,
    loose_key     INTEGER
);
CREATE INDEX event_by_time ON event (server_id, logged_us);
CREATE INDEX event_by_loose_key ON event (server_id, loose_key) WHERE loose_key IS NOT NULL;
