-- What a live server showed. Columns that come from PostgreSQL keep its names. Ages are stored as
-- 64-bit transaction ids, which stand still while a table is idle.

-- One look at a server.
CREATE TABLE server_sample (
    id                  INTEGER PRIMARY KEY AUTOINCREMENT,
    server_id           INTEGER NOT NULL REFERENCES server,
    sampled_us          INTEGER NOT NULL, -- by the server's clock
    postmaster_start_us INTEGER,
    in_recovery         INTEGER NOT NULL,
    next_xid            INTEGER,
    next_multixact      INTEGER,
    sees_all_sessions   INTEGER NOT NULL  -- 0 if the role lacks pg_read_all_stats
);
CREATE INDEX server_sample_by_time ON server_sample (server_id, sampled_us);

-- The next two have a row only when something in it has changed. It holds until the next row.
CREATE TABLE database_sample (
    server_id     INTEGER NOT NULL REFERENCES server,
    database_name TEXT NOT NULL,
    sample_id     INTEGER NOT NULL REFERENCES server_sample,
    dropped       INTEGER NOT NULL DEFAULT 0,
    datallowconn  INTEGER,
    datfrozenxid  INTEGER,
    datminmxid    INTEGER,
    unread_reason TEXT, -- why its tables could not be sampled
    PRIMARY KEY (server_id, database_name, sample_id)
) WITHOUT ROWID;

CREATE TABLE relation_sample (
    server_id           INTEGER NOT NULL REFERENCES server,
    relation_id         INTEGER NOT NULL REFERENCES relation,
    sample_id           INTEGER NOT NULL REFERENCES server_sample,
    dropped             INTEGER NOT NULL DEFAULT 0,
    oid                 INTEGER,
    relkind             TEXT,
    owner_relation_id   INTEGER REFERENCES relation, -- of a TOAST table or a partition
    reltuples           REAL,
    relpages            INTEGER,
    relallfrozen        INTEGER,
    relfrozenxid        INTEGER,
    relminmxid          INTEGER,
    n_live_tup          INTEGER,
    n_dead_tup          INTEGER,
    n_ins_since_vacuum  INTEGER,
    n_mod_since_analyze INTEGER,
    n_tup_ins           INTEGER,
    n_tup_upd           INTEGER,
    n_tup_hot_upd       INTEGER,
    n_tup_del           INTEGER,
    vacuum_count        INTEGER,
    autovacuum_count    INTEGER,
    analyze_count       INTEGER,
    autoanalyze_count   INTEGER,
    last_vacuum_us      INTEGER, -- manual or automatic, whichever is later
    last_analyze_us     INTEGER,
    total_autovacuum_ms REAL,
    PRIMARY KEY (server_id, relation_id, sample_id)
) WITHOUT ROWID;

-- A vacuum or an analyze that was running.
CREATE TABLE progress_sample (
    sample_id          INTEGER NOT NULL REFERENCES server_sample,
    pid                INTEGER NOT NULL,
    relation_id        INTEGER REFERENCES relation,
    operation          INTEGER NOT NULL, -- as in `report`
    automatic          INTEGER,
    wraparound         INTEGER,
    started_us         INTEGER,
    phase              TEXT,
    asleep             INTEGER,          -- 1 if it was waiting in VacuumDelay
    delay_ms           REAL,
    heap_blks_total    INTEGER,
    heap_blks_scanned  INTEGER,
    heap_blks_vacuumed INTEGER,
    index_vacuum_count INTEGER,
    PRIMARY KEY (sample_id, pid)
) WITHOUT ROWID;

-- What kept vacuum from removing dead rows.
CREATE TABLE horizon_sample (
    sample_id     INTEGER NOT NULL REFERENCES server_sample,
    holder_kind   TEXT NOT NULL, -- session, prepared, slot or standby
    holder        TEXT NOT NULL, -- the pid, the gid or the slot's name
    database_name TEXT,
    xid           INTEGER,
    xmin          INTEGER,
    catalog_xmin  INTEGER,
    since_us      INTEGER,
    state         TEXT,
    PRIMARY KEY (sample_id, holder_kind, holder)
) WITHOUT ROWID;
