-- Locks defeat several attempts on a table with no finished run between.
-- @needs scope_lock_failures
-- @threshold least_in_a_row 3

-- @figures
SELECT 'warning' AS severity, server_id, relation_id, relation, streak AS weight,
       iif(finished_us > last_us, NULL, 'behind') AS tag,
       streak AS in_a_row, cancelled, skipped, missed AS hindered, utc(last_us) AS last_failed_at,
       coalesce(finished_us > last_us, 0) AS ended
FROM scope_lock_failures
WHERE streak >= :least_in_a_row;

-- @headline
-- locks keep autovacuum from finishing a table

-- @evidence
-- {in_a_row} attempts in a row came to nothing. In all:
-- [{?cancelled}{cancelled} cancelled][{?skipped}[{?cancelled},] {skipped} skipped for want of a
-- lock][{?hindered}[{?cancelled},|{?skipped},] {hindered} kept from most dead rows by pinned
-- pages][, the last at {last_failed_at} UTC].
-- [{?ended}A vacuum has finished since.|The log shows no finished vacuum since.]

-- @action
-- [{!cancelled}{!skipped}Close the cursors or long queries that stay on its pages, then vacuum it.
-- |Move the job that locks the table (DDL, LOCK TABLE or ANALYZE), or vacuum it by hand: a manual VACUUM is not
-- cancelled, so that job will wait for it.]

-- @statements
SELECT on_table('VACUUM (ANALYZE)', :relation);
