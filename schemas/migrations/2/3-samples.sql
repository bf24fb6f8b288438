-- What a live server showed. Columns that come from PostgreSQL keep its names. Transaction and
-- multixact ids are stored, not their ages, since an id stands still while its table is idle.

-- One reading of every table, and the sum of the polls of the running vacuums since the last one.
CREATE TABLE server_sample (
    id                  INTEGER PRIMARY KEY AUTOINCREMENT,
    server_id           INTEGER NOT NULL REFERENCES server,
    sampled_us          INTEGER NOT NULL, -- by the server's clock
    stored_us           INTEGER NOT NULL, -- by ours
    interval_s          REAL,             -- until the next sample is due; NULL if none is
    major               INTEGER,
    postmaster_start_us INTEGER,
    conf_load_us        INTEGER,          -- the last reload of its settings
    unbroken_since_id   INTEGER NOT NULL, -- the first sample since the last restart or failover
    in_recovery         INTEGER NOT NULL,
    next_xid            INTEGER,          -- with its epoch; all other ids have 32 bits
    next_multixact      INTEGER,
    role_name           TEXT,
    sees_all_sessions   INTEGER NOT NULL, -- 0 if the role lacks pg_read_all_stats
    polls               INTEGER NOT NULL,
    polled_s            REAL NOT NULL,    -- the time over which they were spread
    worker_polls        INTEGER,          -- busy autovacuum workers, summed over the polls
    saturated_polls     INTEGER           -- those that found no worker free
);
CREATE INDEX server_sample_by_time ON server_sample (server_id, sampled_us);

-- The next two have a row only when something in it has changed. It holds until the next row.
CREATE TABLE database_sample (
    server_id     INTEGER NOT NULL REFERENCES server,
    database_name TEXT NOT NULL,
    sample_id     INTEGER NOT NULL REFERENCES server_sample,
    dropped       INTEGER NOT NULL DEFAULT 0,
    datfrozenxid  INTEGER,
    datminmxid    INTEGER,
    unread_cause  TEXT,    -- why its tables were not read: closed, standby, privilege, locked, time or error
    unread_error  TEXT,    -- the server's or libpq's words
    written       INTEGER, -- of an unread one: 1 if it has had enough writes to need vacuum
    PRIMARY KEY (server_id, database_name, sample_id)
) WITHOUT ROWID;

-- A table, materialized view, TOAST table or partitioned table. While its database is unread, its
-- last row says nothing of the present.
CREATE TABLE relation_sample (
    server_id           INTEGER NOT NULL REFERENCES server,
    relation_id         INTEGER NOT NULL REFERENCES relation,
    sample_id           INTEGER NOT NULL REFERENCES server_sample,
    dropped             INTEGER NOT NULL DEFAULT 0,
    unbroken_since_id   INTEGER, -- the sample that first saw it, or that saw its counters reset
    owner_relation_id   INTEGER REFERENCES relation, -- of a TOAST table or a partition
    oid                 INTEGER,
    relkind             TEXT,
    is_temporary        INTEGER, -- sampled only once it is past autovacuum_freeze_max_age
    reltuples           REAL,
    relpages            INTEGER,
    relallfrozen        INTEGER,
    index_pages         INTEGER, -- relpages of its indexes, summed; those under 3 pages are left out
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
    autoanalyze_count   INTEGER,
    last_vacuum_us      INTEGER, -- manual or automatic, whichever is later
    last_analyze_us     INTEGER,
    total_autovacuum_ms REAL,    -- from 18
    locked_by           TEXT,    -- who has long held a lock that keeps vacuum out: a pid, or 'prepared'
    locked_since_us     INTEGER,
    -- For large tables with few rows to a page: how many would fit. From the planner's statistics
    -- where the role may read them, and else the least that the columns' types allow.
    tuples_per_page     REAL,
    width_is_measured   INTEGER,
    PRIMARY KEY (server_id, relation_id, sample_id)
) WITHOUT ROWID;

-- A vacuum or an analyze that this sample's polls found, as the last of them saw it.
CREATE TABLE progress_sample (
    sample_id          INTEGER NOT NULL REFERENCES server_sample,
    pid                INTEGER NOT NULL,
    started_us         INTEGER NOT NULL, -- 0 if the role may not see it
    relation_id        INTEGER REFERENCES relation, -- NULL if its database is unread
    database_name      TEXT,
    operation          INTEGER NOT NULL, -- as in `report`
    automatic          INTEGER,
    wraparound         INTEGER,
    seen_us            INTEGER NOT NULL, -- equal to the sample's sampled_us if it still ran then
    polls              INTEGER NOT NULL,
    asleep_polls       INTEGER,          -- those that found it waiting in VacuumDelay
    phase              TEXT,
    heap_blks_total    INTEGER,          -- an analyze's sample_blks_total and sample_blks_scanned
    heap_blks_scanned  INTEGER,
    heap_blks_vacuumed INTEGER,
    index_vacuum_count INTEGER,
    scanned_per_s      REAL,             -- over this sample's polls, while it was scanning
    PRIMARY KEY (sample_id, pid, started_us)
) WITHOUT ROWID;

-- The oldest holders of the xmin horizon. Those who only inherited one's id are counted in its row.
CREATE TABLE horizon_sample (
    sample_id           INTEGER NOT NULL REFERENCES server_sample,
    holder_kind         TEXT NOT NULL, -- session, prepared, slot, standby or setting
    holder              TEXT NOT NULL, -- the pid, the gid, or the slot's or setting's name
    database_name       TEXT,
    role_name           TEXT,
    application_name    TEXT,
    state               TEXT,
    xmin                INTEGER,       -- the oldest id that it holds for ordinary tables
    is_own_xid          INTEGER,       -- 1 if that is its own transaction's
    catalog_xmin        INTEGER,
    since_us            INTEGER,       -- when its transaction began, or was prepared
    inheritors          INTEGER,
    inherited_elsewhere INTEGER,       -- 1 if one of them is outside its database
    first_seen_us       INTEGER,       -- the first sample at which that id (else catalog_xmin) was in the past
    PRIMARY KEY (sample_id, holder_kind, holder)
) WITHOUT ROWID;
