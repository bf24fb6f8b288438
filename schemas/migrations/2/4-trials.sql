-- A metric of one round, for a trial that is measured round by round.
CREATE TABLE trial_round (
    trial_id INTEGER NOT NULL REFERENCES trial,
    round    INTEGER NOT NULL, -- from 1
    metric   TEXT NOT NULL,
    value    REAL NOT NULL,
    PRIMARY KEY (trial_id, round, metric)
) WITHOUT ROWID;

-- A file that a trial produced, such as a profile.
CREATE TABLE trial_file (
    trial_id INTEGER NOT NULL REFERENCES trial,
    name     TEXT NOT NULL,
    content  BLOB NOT NULL,
    PRIMARY KEY (trial_id, name)
);
