-- Builds the twin of a sampled server in an empty database: its tables, filled with made-up rows.
-- `avreport workload` wrote it. README.txt says how to run it.

SET client_min_messages = warning;
SET synchronous_commit = off;

DO $$
BEGIN
    IF current_schema() = 'public' AND EXISTS (
        SELECT FROM pg_class c WHERE oid >= 16384 AND relkind IN ('r', 'p', 'm') AND relpersistence <> 't'
        AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = (c.tableoid, c.oid, 'e')))
       OR current_schema() <> 'public' AND current_schema() !~ '^avreport_[0-9a-f]{12}_[0-9]+$'
    THEN
        RAISE 'the twin needs an empty database, and % is in use', current_database() USING HINT = 'Make one with createdb.';
    END IF;
END
$$;

-- Times are the sampled server's seconds. The warm-up ends at 0. Writes and holds repeat after period_s.
CREATE TABLE avreport_twin (
    databases int, start_s float8, period_s float8, speed_up float8, xids_per_s float8, checkpoint_s float8,
    home name DEFAULT current_schema(), -- other than public only under `bench --db`
    database int DEFAULT 1
) WITH (autovacuum_enabled = off);

-- A table's rows have ascending ids. Inserts append, and deletes take the lowest above kept_rows.
CREATE TABLE avreport_twin_table (
    number int, database int, schema_name text, table_name text, is_unlogged bool, fillfactor int,
    row_count int8, pad_bytes int,
    free_rows int8, free_is_spread bool, -- room for so many more: between the rows, or before them
    frozen_share float8,
    kept_rows int8,
    is_shuffled bool,                    -- so that deletes are scattered
    hot_rows int8, uniform_share float8, -- an update picks among the newest hot_rows, but for that share
    run_rows int,                        -- and then takes so many neighbours
    batch_rows int,                      -- in one transaction
    counter_share float8,                -- of the updates, which change no indexed column
    toast_every int, toast_bytes int,    -- one row in so many has such a value
    toast_share float8,                  -- of the updates, which replace one
    indexes text[], options text[],
    planned_options text[],              -- instead of those, where avreport.planned is on
    every_s float8,                      -- it is written at most so often
    at_s float8[], inserted float8[], updated float8[], deleted float8[], -- rows since its last vacuum
    truncated_s float8[],
    dead_row_bytes int,                  -- with its index entries
    relation text
) WITH (autovacuum_enabled = off);

CREATE TABLE avreport_twin_idle (database int, schema_name text, table_name text) WITH (autovacuum_enabled = off);

-- Times in which something kept the xmin horizon still.
CREATE TABLE avreport_twin_hold (number serial, database int, from_s float8, until_s float8) WITH (autovacuum_enabled = off);

-- In milliseconds. Unlike a table, a sequence is no work for vacuum.
CREATE SEQUENCE avreport_twin_clock MINVALUE -1000000000000000;
CREATE SEQUENCE avreport_twin_behind MINVALUE 0;

