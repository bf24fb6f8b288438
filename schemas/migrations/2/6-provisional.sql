-- Rows of `report` and `event` that were stored before their log had been read far enough to be
-- sure of them: a line yet to come may amend one. reporter/store/provisional.h has the rules.
CREATE TABLE provisional_fact (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    source_id    INTEGER NOT NULL REFERENCES source,
    fact_table   TEXT NOT NULL,    -- report or event
    row_id       INTEGER NOT NULL, -- its id there
    fact_key     INTEGER NOT NULL, -- the same for the fact once it is amended
    content_hash INTEGER NOT NULL
);
