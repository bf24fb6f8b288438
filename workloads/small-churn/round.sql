-- One round in one database. Run it in several at once to keep the cost balance changing.
--
--   pgbench -n -T 120 -f round.sql -D tables=120 -D round=0 DATABASE
--
-- A round is one transaction because a backend reports its dead rows at most once a second:
-- those of a second transaction would stay hidden from autovacuum until the next round.

BEGIN;

-- Just over the threshold of 50 dead rows.
DO $$
BEGIN
    FOR n IN 1 .. :tables LOOP
        EXECUTE format('UPDATE s%s SET value = value + 1 WHERE id <= 60', n);
    END LOOP;
END
$$;

-- Column a is indexed, so the vacuum that follows must read every index.
UPDATE big SET a = a + 1 WHERE :round % 5 = 0 AND id % 4 = 0;

COMMIT;

\set round :round + 1
\sleep 2 s
