-- Fills one database with many small tables and one big one.
--
--   pgbench -n -t 1 -f setup.sql -D tables=120 -D rows=3000 -D big_rows=400000 DATABASE

DO $$
BEGIN
    FOR n IN 1 .. :tables LOOP
        EXECUTE format('CREATE TABLE s%s (id int PRIMARY KEY, value int)', n);
        -- A limit of its own takes a table's worker out of the cost balance, so the number
        -- of balanced workers never settles.
        IF n % 3 = 0 THEN
            EXECUTE format('ALTER TABLE s%s SET (autovacuum_vacuum_cost_limit = 500)', n);
        END IF;
        EXECUTE format('INSERT INTO s%s SELECT generate_series(1, :rows), 0', n);
    END LOOP;
END
$$;

CREATE TABLE big (id int, a int, b int, c int);
INSERT INTO big SELECT n, n, n, n FROM generate_series(1, :big_rows) AS n;
ALTER TABLE big ADD PRIMARY KEY (id);
CREATE INDEX big_a ON big (a);
CREATE INDEX big_b ON big (b);
CREATE INDEX big_c ON big (c);

DO $$
BEGIN
    IF current_setting('server_version_num')::int >= 190000 THEN
        ALTER TABLE big SET (autovacuum_parallel_workers = 2);
    END IF;
END
$$;
