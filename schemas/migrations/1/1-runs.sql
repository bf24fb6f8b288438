-- What `bench` and `import` record.

CREATE TABLE run (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    kind        TEXT NOT NULL CHECK (kind IN ('bench', 'import')),
    started_us  INTEGER NOT NULL,
    finished_us INTEGER,       -- NULL while running, and after an interruption
    command     TEXT NOT NULL, -- repeats the run; holds no password
    machine     TEXT
);

-- Position 0 is the baseline.
CREATE TABLE run_variant (
    run_id   INTEGER NOT NULL REFERENCES run,
    position INTEGER NOT NULL,
    name     TEXT NOT NULL,
    PRIMARY KEY (run_id, position)
);

-- A bench run's options, without their dashes, from which it can be resumed.
CREATE TABLE run_option (
    run_id   INTEGER NOT NULL REFERENCES run,
    position INTEGER NOT NULL,
    name     TEXT NOT NULL,
    value    TEXT NOT NULL,
    PRIMARY KEY (run_id, position)
);

-- Ids rise in the order in which the trials ran.
CREATE TABLE trial (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    run_id      INTEGER NOT NULL REFERENCES run,
    workload    TEXT NOT NULL,
    variant     TEXT NOT NULL,
    params      TEXT NOT NULL,    -- a JSON object; equal parameters give equal text
    rep         INTEGER NOT NULL, -- from 1; trials that differ only in variant are a pair
    main_metric TEXT,
    caveat      TEXT              -- joins the ratio_caveat of this trial's reports
);

-- A metric that is unknown has no row.
CREATE TABLE measurement (
    trial_id INTEGER NOT NULL REFERENCES trial,
    metric   TEXT NOT NULL,
    value    REAL NOT NULL,
    PRIMARY KEY (trial_id, metric)
);

-- The circumstances of a trial, by kind:
--   build       name is version, configure or cflags
--   setting     a server or session setting that is not at its default
--   meter       name is a metric, value the meter that took it
--   warning     value is a doubt about the trial
--   unmeasured  name is a metric, value the reason that it is missing
CREATE TABLE trial_fact (
    trial_id INTEGER NOT NULL REFERENCES trial,
    kind     TEXT NOT NULL,
    name     TEXT NOT NULL,
    value    TEXT NOT NULL
);
CREATE INDEX trial_fact_by_trial ON trial_fact (trial_id);
