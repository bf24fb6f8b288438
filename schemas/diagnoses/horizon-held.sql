-- Vacuums of a table keep more dead rows than they remove, on one cutoff. The cause is the server's,
-- so only its worst table is named. Each run counts the same dead rows again, so they are never
-- added up.
-- @needs scope_candidates scope_load
-- @threshold least_runs 3
-- @threshold critical_s 86400    two runs this far apart will do, too
-- @threshold harmful_rows 1000   any transaction holds a few rows for a moment
-- @threshold harmful_s 600
-- @threshold lasting_runs 5
-- @threshold past_warning_s 3600 a hold that is over is a warning if it lasted this long,
-- @threshold past_share 0.2      or this much of the period

-- @candidates
tuples_dead > tuples_removed

-- @figures
WITH stall AS MATERIALIZED (
    SELECT server_id, relation_id, removable_cutoff, count(*) AS runs, min(tuples_dead) AS fewest,
           max(tuples_dead) AS most, (max(logged_us) - min(logged_us)) / 1e6 AS held_s, max(logged_us) AS last_us
    FROM own_candidates WHERE removable_cutoff NOT NULL
    GROUP BY server_id, relation_id, removable_cutoff
    HAVING runs >= :least_runs OR held_s >= :critical_s),
latest AS (
    SELECT server_id, relation_id, max(logged_us) AS vacuum_us
    FROM (SELECT 1 FROM stall LIMIT 1) CROSS JOIN scope_reports
    WHERE is_vacuum AND relation_id IN (SELECT relation_id FROM stall)
    GROUP BY +server_id, relation_id),
harmful AS (
    SELECT stall.*, coalesce(vacuum_us > last_us, 0) AS ended
    FROM stall JOIN latest USING (server_id, relation_id)
    WHERE most >= :harmful_rows OR held_s >= :harmful_s OR (NOT ended AND (most > fewest OR runs >= :lasting_runs))),
ranked AS (
    SELECT *, row_number() OVER (PARTITION BY server_id ORDER BY urgency(severity), ended, most DESC) AS place
    FROM (SELECT h.*, CASE WHEN NOT ended THEN iif(held_s >= :critical_s, 'critical', 'warning')
                           ELSE iif(held_s >= min(:past_warning_s, :past_share * span_s), 'warning', 'info')
                      END AS severity
          FROM harmful h JOIN scope_load USING (server_id))),
breadth AS (SELECT server_id, count(DISTINCT relation_id) - 1 AS others FROM harmful GROUP BY server_id)
SELECT severity, server_id, relation_id, most AS weight, iif(ended, NULL, 'behind') AS tag,
       removable_cutoff AS cutoff_xid, runs, held_s, iif(most > fewest, fewest, NULL) AS first_kept_tuples,
       most AS kept_tuples, others AS other_tables, ended, utc(last_us) AS last_held_at
FROM ranked JOIN breadth USING (server_id)
WHERE place = 1;

-- @headline
-- an old transaction or slot [{?ended}kept|keeps] vacuum from removing dead rows

-- @evidence
-- The removable cutoff stood at transaction {cutoff_xid} for {runs vacuum}[ over {held_s}], while the dead rows
-- that could not be removed [grew from {first_kept_tuples} to|stayed at] {kept_tuples}.
-- [{?other_tables}The same happened to {other_tables other table}.]
-- [{?ended}It moved on after {last_held_at} UTC.|It had not moved by the table's last vacuum in the log.]

-- @action
-- [{?ended}Find what ran at that time; if it comes back, these queries show it.
-- |Find what holds the horizon, and end that transaction or drop that slot.]
-- No vacuum setting helps. A standby with hot_standby_feedback shows as a walsender or a slot;
-- idle_in_transaction_session_timeout ends forgotten sessions.

-- @statements
SELECT 'SELECT pid, datname, usename, state, xact_start, backend_xid, backend_xmin
FROM pg_stat_activity WHERE backend_xid IS NOT NULL OR backend_xmin IS NOT NULL
ORDER BY greatest(age(backend_xid), age(backend_xmin)) DESC LIMIT 5;
SELECT gid, prepared, transaction FROM pg_prepared_xacts ORDER BY prepared;
SELECT slot_name, active, xmin, catalog_xmin FROM pg_replication_slots;';
