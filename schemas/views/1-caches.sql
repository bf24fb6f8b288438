-- Caches. They hold no facts of their own. reporter/store/refresh/ brings them up to date in the
-- transaction that changes the facts.

-- Reports that were given the same settings, and whose wording allows the same major versions.
CREATE TABLE settings_group (
    id        INTEGER PRIMARY KEY,
    server_id INTEGER NOT NULL,
    given_to  INTEGER NOT NULL, -- the first source that was given these settings; 0 if none were
    major_min INTEGER NOT NULL,
    major_max INTEGER NOT NULL,
    UNIQUE (server_id, given_to, major_min, major_max)
);

-- The reports of one source that have one wording: their group, and the time that they cover.
CREATE TABLE source_group (
    source_id   INTEGER NOT NULL,
    major_min   INTEGER NOT NULL,
    major_max   INTEGER NOT NULL,
    server_id   INTEGER NOT NULL,
    group_id    INTEGER NOT NULL,
    first_us    INTEGER,
    last_us     INTEGER,
    any_untimed INTEGER NOT NULL,
    PRIMARY KEY (source_id, major_min, major_max)
) WITHOUT ROWID;

-- A group's settings from one reload or restart to the next. Its first period has from_us 0, and
-- takes the reports that have no time. The auto_ and manual_ values are those that take effect,
-- after -1 has been resolved.
CREATE TABLE settings_period (
    id                   INTEGER PRIMARY KEY,
    server_id            INTEGER NOT NULL,
    group_id             INTEGER NOT NULL,
    from_us              INTEGER NOT NULL,
    until_us             INTEGER,
    fingerprint          INTEGER NOT NULL, -- of its settings, to tell whether they have changed
    block_mb             REAL,
    page_hit             INTEGER,
    page_miss            INTEGER,
    page_dirty           INTEGER,
    auto_limit           INTEGER,
    auto_delay_ms        REAL,
    auto_budget_per_s    REAL,
    auto_limit_assumed   INTEGER,
    auto_delay_assumed   INTEGER,
    auto_since_us        INTEGER, -- when a reload last changed the limit, the delay or a page's cost
    manual_limit         INTEGER,
    manual_delay_ms      REAL,
    manual_limit_assumed INTEGER,
    manual_delay_assumed INTEGER,
    manual_since_us      INTEGER,
    max_workers          INTEGER,
    untimed_reload       INTEGER, -- a reload line without a time changed a cost setting
    logs_every_run       INTEGER, -- NULL when log_autovacuum_min_duration is unknown
    major                INTEGER,
    minor                INTEGER,
    version_assumed      INTEGER,
    worker_buffers       TEXT     -- those of parallel workers: 'counted', 'left out' or 'unknown'
);
CREATE UNIQUE INDEX settings_period_by_time ON settings_period (group_id, from_us);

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

-- The tables that have cost options of their own. NULL is inherited from autovacuum's settings.
CREATE TABLE table_budget (
    server_id   INTEGER NOT NULL,
    relation_id INTEGER NOT NULL,
    cost_limit  INTEGER,
    delay_ms    REAL,
    PRIMARY KEY (server_id, relation_id)
) WITHOUT ROWID;

-- Each report's figures. Its three codes are the enums of reporter/store/refresh/run_costs.h, and
-- the view report_decoded gives them names.
CREATE TABLE report_cache (
    report_id    INTEGER PRIMARY KEY,
    duration_ms  REAL,
    cost         INTEGER,
    budget_per_s REAL,
    no_ratio     INTEGER,
    budget_code  INTEGER,
    doubts       INTEGER,
    period_id    INTEGER,
    share        REAL,   -- the time average of 1 / the workers that shared the budget
    end_shift_us INTEGER -- how far its end was moved back to fit before its worker's next run
);

-- Each report's cost and time, spread evenly over its duration. An idle bucket has no row.
CREATE TABLE timeline_bucket (
    server_id     INTEGER NOT NULL,
    start_us      INTEGER NOT NULL,
    width_s       INTEGER NOT NULL,
    period_id     INTEGER NOT NULL, -- of one of its reports
    worker_s      REAL NOT NULL,    -- summed over the autovacuum workers
    active_s      REAL NOT NULL,    -- with at least one worker on the shared budget
    saturated_s   REAL NOT NULL,    -- with autovacuum_max_workers busy
    peak_workers  INTEGER NOT NULL,
    balanced_cost REAL NOT NULL,
    own_cost      REAL NOT NULL,
    manual_cost   REAL NOT NULL,
    uncounted     INTEGER NOT NULL, -- 1 if one of its reports has no buffer counts
    PRIMARY KEY (server_id, start_us)
) WITHOUT ROWID;

CREATE TABLE timeline_state (
    server_id  INTEGER PRIMARY KEY,
    width_s    INTEGER NOT NULL,
    longest_us INTEGER NOT NULL -- no run is longer, which bounds the search for overlapping ones
);
