-- Locks defeat three attempts on a table with no finished run between.
SELECT 'warning' AS severity, server_id, relation_id, streak AS weight,
       iif(finished_us > last_us, NULL, 'behind') AS tag,
       'locks keep autovacuum from finishing a table' AS headline,
       format('%d attempts in a row came to nothing. In all: %s%s. ', streak,
              substr(iif(cancelled > 0, format(', %s cancelled', readable(cancelled)), '')
                     || iif(skipped > 0, format(', %s skipped for want of a lock', readable(skipped)), '')
                     || iif(missed > 0, format(', %s kept from most dead rows by pinned pages', readable(missed)), ''),
                     3),
              ', the last at ' || datetime(last_us / 1000000, 'unixepoch') || ' UTC')
       || CASE WHEN finished_us > last_us THEN 'A vacuum has finished since.'
               ELSE 'The log shows no finished vacuum since.'
          END AS evidence,
       iif(cancelled + skipped > 0,
           'Move the job that locks the table (DDL, LOCK TABLE or ANALYZE), or vacuum it by hand: a manual'
           || ' VACUUM is not cancelled, so that job will wait for it.',
           'Close the cursors or long queries that stay on its pages, then vacuum it.') AS action,
       on_table('VACUUM (ANALYZE)', relation) AS statements
FROM scope_lock_failures
WHERE streak >= 3;
