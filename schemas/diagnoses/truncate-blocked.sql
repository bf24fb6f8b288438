-- Vacuum gives up cutting off a table's empty end, because that needs an ACCESS EXCLUSIVE lock which
-- others keep asking for. Only VERBOSE tells of it. A pause, after which it goes on, is no trouble.
-- @needs scope_complaints scope_latest
-- @threshold repeated 2

-- @figures
WITH blocked AS (
    SELECT server_id, relation_id, count(*) AS times, max(logged_us) AS last_us
    FROM scope_complaints WHERE kind = 'truncate-blocked' AND name = 'stopping' AND relation_id NOT NULL
    GROUP BY server_id, relation_id)
SELECT iif(times >= :repeated, 'warning', 'info') AS severity, b.server_id, b.relation_id,
       (SELECT name FROM relation WHERE id = b.relation_id) AS relation, times AS weight, times,
       utc(last_us) AS last_blocked_at, 1048576 * g.block_mb * r.pages_remain AS size_bytes
FROM blocked b LEFT JOIN scope_latest l USING (server_id, relation_id)
LEFT JOIN report_decoded r ON r.id = l.vacuum_id LEFT JOIN settings_period g ON g.id = r.period_id
-- It is over once a later vacuum has cut pages off, or the table has been rewritten.
WHERE l.just_rewritten IS NOT 1
  AND NOT EXISTS (SELECT * FROM report
                  WHERE (server_id, relation_id) = (b.server_id, b.relation_id) AND pages_removed > 0
                    AND iif(logged_us IS NULL, id = l.vacuum_id, logged_us - 1e6 * elapsed_s > b.last_us));

-- @headline
-- locks keep vacuum from giving a table's empty pages back

-- @evidence
-- Vacuum stopped truncating it {times time}[, last at {last_blocked_at} UTC,] because of a conflicting lock.
-- [It still takes {size_bytes}.]

-- @action
-- Vacuum it at a time when nothing else uses it. If it will fill again, leave it: the space is reused.

-- @statements
SELECT on_table('VACUUM (VERBOSE)', :relation);
