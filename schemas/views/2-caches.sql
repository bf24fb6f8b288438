-- Caches. They hold no facts of their own: a refresh fills them from the views, server by server.

-- Reports that were given the same settings and whose wording allows the same versions.
-- profile_id is the first of the sources that were given those settings, or 0 if none were.
CREATE TABLE settings_group (
    id         INTEGER PRIMARY KEY,
    server_id  INTEGER NOT NULL,
    profile_id INTEGER NOT NULL,
    major_min  INTEGER NOT NULL,
    major_max  INTEGER NOT NULL
);

CREATE TABLE source_group (
    source_id INTEGER NOT NULL,
    major_min INTEGER NOT NULL,
    major_max INTEGER NOT NULL,
    group_id INTEGER NOT NULL,
    period_id INTEGER, -- if the family has only one, which spares each report a search
    PRIMARY KEY (source_id, major_min, major_max)
) WITHOUT ROWID;

-- A family's settings from one reload or restart to the next. Its first settings_period has from_us 0, and
-- takes the reports that have no time.
CREATE TABLE settings_period (
    id                INTEGER PRIMARY KEY,
    block_mb          REAL,
    page_hit          INTEGER,
    page_miss         INTEGER,
    page_dirty        INTEGER,
    auto_limit        INTEGER,
    auto_delay_ms     REAL,
    auto_assumed      INTEGER, -- 1 if the limit is, plus 2 if the delay is
    auto_since_us     INTEGER, -- when a reload last changed either
    manual_limit      INTEGER,
    manual_delay_ms   REAL,
    manual_assumed    INTEGER,
    manual_since_us   INTEGER,
    max_workers       INTEGER,
    untimed_reload    INTEGER, -- a reload line without a time changed a cost setting
    logs_every_run    INTEGER, -- NULL when log_autovacuum_min_duration is unknown
    major             INTEGER,
    minor             INTEGER,
    version_assumed   INTEGER,
    leader_only       INTEGER, -- parallel workers' buffers: 0 counted, 1 left out, 2 perhaps
    server_id         INTEGER NOT NULL,
    group_id         INTEGER NOT NULL,
    from_us           INTEGER NOT NULL,
    until_us          INTEGER
);
CREATE INDEX settings_period_by_time ON settings_period (group_id, from_us);

CREATE TABLE period_setting (
    period_id INTEGER NOT NULL,
    name      TEXT NOT NULL,
    value     REAL NOT NULL,
    text      TEXT NOT NULL,
    origin    TEXT NOT NULL, -- set, conf, db, bench, log or assumed
    place     TEXT,
    since_us  INTEGER,       -- the time of its line in the log
    PRIMARY KEY (period_id, name)
) WITHOUT ROWID;

-- The tables that have cost options of their own.
CREATE TABLE table_budget (
    server_id   INTEGER NOT NULL,
    relation_id INTEGER NOT NULL,
    cost_limit  INTEGER,
    delay_ms    REAL,
    PRIMARY KEY (server_id, relation_id)
) WITHOUT ROWID;

-- report_costs, and each report's fair share: the time average of 1 / balanced workers.
CREATE TABLE report_cache (
    report_id    INTEGER PRIMARY KEY,
    duration_ms  REAL,
    cost         INTEGER,
    budget_per_s REAL,
    no_ratio     INTEGER,
    pool         INTEGER,
    doubts       INTEGER,
    period_id    INTEGER,
    share        REAL
);

-- Each report's cost and time, spread evenly over its span. An idle bucket has no row.
CREATE TABLE timeline_bucket (
    server_id     INTEGER NOT NULL,
    start_us      INTEGER NOT NULL,
    width_s       INTEGER NOT NULL,
    period_id     INTEGER NOT NULL, -- of one of its reports
    worker_s      REAL NOT NULL,    -- summed over the autovacuum workers
    active_s      REAL NOT NULL,    -- with at least one balanced worker
    saturated_s   REAL NOT NULL,    -- with autovacuum_max_workers busy
    peak_workers  INTEGER NOT NULL,
    balanced_cost REAL NOT NULL,
    own_cost      REAL NOT NULL,
    manual_cost   REAL NOT NULL,
    uncounted     INTEGER NOT NULL, -- 1 if one of its reports has no buffer counts
    PRIMARY KEY (server_id, start_us)
) WITHOUT ROWID;
