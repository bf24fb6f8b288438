-- One table's part of the page, for :server_id and :relation_id. links.sql has made the page_ tables.
-- @needs scope_overrides scope_settings scope_table_settings scope_tables
-- @threshold listed_runs 8
DROP TABLE IF EXISTS temp.page_options;

-- A table that has neither reports nor options has its database's values, or else the server's.
CREATE TEMP TABLE page_options AS
WITH known AS (
    SELECT name, value, assumed, level, since_us FROM scope_table_settings
    WHERE (server_id, relation_id) = (:server_id, :relation_id)),
own AS (
    SELECT name, value, 0, 'table', since_us FROM scope_overrides
    WHERE (server_id, relation_id) = (:server_id, :relation_id) AND value >= -1)
SELECT * FROM known
UNION ALL
SELECT name, value, assumed, level, since_us FROM scope_inherited_options
WHERE server_id = :server_id AND NOT EXISTS (SELECT * FROM known)
  AND database_name = (SELECT max(i.database_name) FROM scope_inherited_options i, relation r
                       WHERE i.server_id = :server_id AND r.id = :relation_id
                         AND i.database_name IN ('', r.database_name))
UNION ALL
SELECT * FROM own WHERE name NOT IN (SELECT name FROM known)
UNION ALL
SELECT name, value, assumed, 'server', since_us FROM scope_settings
WHERE server_id = :server_id AND name = 'autovacuum_vacuum_max_threshold' AND name NOT IN (SELECT name FROM own);

-- @prose
SELECT format('The log has %s%s%s.', counted(vacuums, 'vacuum'), ' and ' || counted(nullif(reports - vacuums, 0), 'analyze'),
              coalesce(', which took ' || readable(duration_ms, 'ms'), '')
              || coalesce(' and cost ' || readable(cost), ''))
       || coalesce(' They removed ' || counted(nullif(dead_removed, 0), 'dead row') || '.', '')
FROM scope_tables WHERE (server_id, relation_id) = (:server_id, :relation_id)
UNION ALL
SELECT 'Found: ' || join_in_order(format('%s (%s)', headline, severity), '; ', rank) || '.'
FROM (SELECT headline, severity, min(rank) AS rank FROM page_findings
      WHERE (server_id, relation_id) = (:server_id, :relation_id) GROUP BY headline, severity);

-- @prose Trigger
SELECT CASE WHEN NOT enabled THEN 'Autovacuum is off for this table, and takes it up only to prevent wraparound. Otherwise a'
            ELSE 'A' END
       || format(' vacuum is due above %s dead rows plus %g%% of the table''s rows%s%s.', readable(threshold), 100 * factor,
                 iif(most >= 0, ', and at ' || readable(most) || ' at the latest', ''),
                 iif(assumed, ' (assumed: the log does not state these settings)', ''))
       || coalesce(' With the ' || counted(live, 'row') || ' that its last vacuum counted, that is about '
                   || readable(round(dead_tuple_trigger(threshold, factor, most, live))) || '.', '')
FROM (SELECT max(value) FILTER (WHERE name = 'autovacuum_enabled') AS enabled,
             max(value) FILTER (WHERE name = 'autovacuum_vacuum_threshold') AS threshold,
             max(value) FILTER (WHERE name = 'autovacuum_vacuum_scale_factor') AS factor,
             max(value) FILTER (WHERE name = 'autovacuum_vacuum_max_threshold') AS most,
             max(assumed) FILTER (WHERE name IN ('autovacuum_vacuum_threshold', 'autovacuum_vacuum_scale_factor')) AS assumed,
             -- The log's "remain" includes the dead rows that had to stay, and reltuples does not.
             (SELECT max(tuples_remain - coalesce(tuples_dead, 0), 0) FROM report
              WHERE id = (SELECT id FROM page_reports
                          WHERE (server_id, relation_id) = (:server_id, :relation_id) AND NOT is_analyze
                          ORDER BY moment DESC, id DESC LIMIT 1)) AS live
      FROM page_options)
WHERE threshold NOT NULL AND factor NOT NULL;

-- @table Settings
SELECT name AS setting, coalesce(setting_text(name, value), value || '') AS value,
       iif(assumed, 'assumed', 'the ' || level) AS source, utc(since_us) AS since
FROM page_options ORDER BY level <> 'table', name;

-- @table The latest runs
SELECT utc(logged_us) AS ended, iif(automatic, '', 'manual ') || operation_name || iif(wraparound, ', wraparound', '') AS run,
       duration_ms, dead_removed AS removed, tuples_dead AS dead_kept, tuples_remain AS remain, pages_remain AS pages,
       index_scans, cost
FROM report_times
WHERE id IN (SELECT id FROM page_reports WHERE (server_id, relation_id) = (:server_id, :relation_id)
             ORDER BY moment DESC, id DESC LIMIT :listed_runs)
ORDER BY logged_us DESC, id DESC;

-- @table The latest messages
SELECT utc(logged_us) AS logged, kind, value AS message FROM scope_events
WHERE (server_id, relation_id) = (:server_id, :relation_id) ORDER BY logged_us DESC, id DESC LIMIT :listed_runs;
