-- Locks defeat several attempts on a table with no finished run between.
-- @needs scope_load scope_lock_failures
-- @threshold least_in_a_row 3
-- @threshold past_warning_s 3600   once it is over, it is a warning only if it lasted this long,
-- @threshold past_share 0.2        or this much of the period

-- @figures
SELECT iif(finished_us > last_us AND (last_us - first_us) / 1e6 < min(:past_warning_s, :past_share * span_s),
           'info', 'warning') AS severity,
       server_id, relation_id, relation, streak AS weight,
       iif(finished_us > last_us, 'over', 'behind') AS tag,
       streak AS in_a_row, cancelled, skipped, missed AS hindered, utc(last_us) AS last_failed_at,
       coalesce(finished_us > last_us, 0) AS ended
FROM scope_lock_failures JOIN (SELECT server_id, span_s FROM scope_load) USING (server_id)
WHERE streak >= :least_in_a_row;

-- @headline
-- locks [{?ended}kept|keep] autovacuum from finishing a table

-- @evidence
-- {in_a_row} attempts in a row came to nothing. In all:
-- [{?cancelled}{cancelled} cancelled][{?skipped}[{?cancelled},] {skipped} skipped for want of a
-- lock][{?hindered}[{?cancelled},|{?skipped},] {hindered} kept from most dead rows by pinned
-- pages][, the last at {last_failed_at} UTC].
-- [{?ended}It is over: a vacuum has finished since.|The log shows no finished vacuum since.]

-- @action
-- [{?ended}If it comes back, move the job that locks the table.
-- |{!cancelled}{!skipped}Close the cursors or long queries that stay on its pages, then vacuum it.
-- |Move the job that locks the table (DDL, LOCK TABLE or ANALYZE), or vacuum it by hand: a manual VACUUM is not
-- cancelled, so that job will wait for it.]

-- @statements
SELECT on_table('VACUUM (ANALYZE)', :relation) WHERE NOT :ended;
