-- How often perf found a trial's vacuums in each function.
CREATE TABLE trial_profile (
    trial_id INTEGER NOT NULL REFERENCES trial,
    function TEXT NOT NULL,
    samples  INTEGER NOT NULL,
    PRIMARY KEY (trial_id, function)
) WITHOUT ROWID;
