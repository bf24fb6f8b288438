-- One round in one database. Run it in several at once to keep the cost balance changing.
--
--   pgbench -n -T 120 -f round.sql -D tables=120 -D big_rows=400000 -D round=0 DATABASE
--
-- A backend reports its dead rows at most once a second, and keeps the rest until its next
-- transaction. So that autovacuum sees each round at once, a round is one transaction, which
-- also asks for a report where the server can do that.

BEGIN;

-- Just over the threshold of 50 dead rows.
DO $$
BEGIN
    FOR n IN 1 .. :tables LOOP
        EXECUTE format('UPDATE s%s SET value = value + 1 WHERE id <= 60', n);
    END LOOP;
    IF current_setting('server_version_num')::int >= 150000 THEN
        PERFORM pg_stat_force_next_flush();
    END IF;
END
$$;

-- Column a is indexed, so the vacuum that follows must read every index.
UPDATE big SET a = a + 1 WHERE :round % 5 = 0 AND id <= :big_rows / 4;

COMMIT;

\set round :round + 1
\sleep 2 s
