-- Vacuums of a table keep more dead rows than they remove, on one cutoff: three of them, or two a
-- day apart. The cause is the server's, so only its worst table is named. Each run counts the same
-- dead rows again, so they are never added up.
WITH stall AS MATERIALIZED (
    SELECT server_id, relation_id, removable_cutoff, count(*) AS runs, min(tuples_dead) AS fewest,
           max(tuples_dead) AS most, min(logged_us) AS first_us, max(logged_us) AS last_us
    FROM scope_candidates
    WHERE tuples_dead > tuples_removed AND removable_cutoff NOT NULL
    GROUP BY server_id, relation_id, removable_cutoff
    HAVING runs >= 3 OR last_us - first_us >= 86400e6),
latest AS (
    SELECT server_id, relation_id, max(logged_us) AS vacuum_us
    FROM (SELECT 1 FROM stall LIMIT 1) CROSS JOIN scope_reports
    WHERE operation = 0 AND relation_id IN (SELECT relation_id FROM stall)
    GROUP BY +server_id, relation_id),
-- Any transaction holds a few rows for a moment.
harmful AS (
    SELECT stall.*, coalesce(vacuum_us > last_us, 0) AS ended
    FROM stall JOIN latest USING (server_id, relation_id)
    WHERE most >= 1000 OR last_us - first_us >= 600e6 OR (NOT ended AND (most > fewest OR runs >= 5))),
-- A hold that is over matters if it lasted an hour, or a fifth of the period.
ranked AS (
    SELECT *, row_number() OVER (PARTITION BY server_id ORDER BY urgency, ended, most DESC) AS place
    FROM (SELECT h.*, CASE WHEN NOT ended THEN iif(h.last_us - h.first_us >= 86400e6, 1, 2)
                           ELSE iif(h.last_us - h.first_us >= 1e6 * min(3600, span_s / 5), 2, 3)
                      END AS urgency
          FROM harmful h JOIN scope_load USING (server_id))),
breadth AS (SELECT server_id, count(DISTINCT relation_id) - 1 AS others FROM harmful GROUP BY server_id)
SELECT CASE urgency WHEN 1 THEN 'critical' WHEN 2 THEN 'warning' ELSE 'info' END AS severity,
       server_id, relation_id, most AS weight, iif(ended, NULL, 'behind') AS tag,
       format('an old transaction or slot %s vacuum from removing dead rows', iif(ended, 'kept', 'keeps'))
           AS headline,
       format('The removable cutoff stood at transaction %d for %s%s, while the dead rows that could not'
              || ' be removed %s.', removable_cutoff, counted(runs, 'vacuum'),
              ' over ' || readable((last_us - first_us) / 1e6, 's'),
              iif(most > fewest, format('grew from %s to %s', readable(fewest), readable(most)),
                  'stayed at ' || readable(most)))
       || iif(others > 0, format(' The same happened to %s.', counted(others, 'other table')), '')
       || iif(ended, format(' It moved on after %s UTC.', datetime(last_us / 1000000, 'unixepoch')),
              ' It had not moved by the table''s last vacuum in the log.') AS evidence,
       iif(ended, 'Find what ran at that time; if it comes back, these queries show it.',
           'Find what holds the horizon, and end that transaction or drop that slot.')
       || ' No vacuum setting helps. A standby with hot_standby_feedback shows as a walsender or a slot;'
       || ' idle_in_transaction_session_timeout ends forgotten sessions.' AS action,
       'SELECT pid, datname, usename, state, xact_start, backend_xid, backend_xmin
FROM pg_stat_activity WHERE backend_xid IS NOT NULL OR backend_xmin IS NOT NULL
ORDER BY greatest(age(backend_xid), age(backend_xmin)) DESC LIMIT 5;
SELECT gid, prepared, transaction FROM pg_prepared_xacts ORDER BY prepared;
SELECT slot_name, active, xmin, catalog_xmin FROM pg_replication_slots;' AS statements
FROM ranked JOIN breadth USING (server_id)
WHERE place = 1;
