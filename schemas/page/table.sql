-- All tables' panels, in the order of `place`. links.sql has made the scope_page_ tables.
-- @needs scope_findings scope_health scope_sample_slices scope_sampled_tables scope_table_settings scope_tables scope_totals

-- The tables share :listed_runs.
CREATE TEMP TABLE scope_page_room AS
SELECT max(2, min(10, :listed_runs / max(count(*), 1))) AS runs FROM scope_page_tables WHERE vacuums NOT NULL;

-- A pass over a large log would be slow. So these are found among the newest reports, and those that the sums name.
CREATE TEMP TABLE scope_page_runs AS
WITH candidate AS (
    SELECT id FROM (SELECT id FROM scope_reports ORDER BY id DESC LIMIT 2 * :listed_runs)
    UNION SELECT max(last_id) FROM scope_totals GROUP BY server_id, relation_id, is_analyze)
SELECT place, id, row_number() OVER (PARTITION BY place ORDER BY logged_us DESC, id DESC) AS number
FROM candidate CROSS JOIN report USING (id) CROSS JOIN (SELECT place, server_id, relation_id FROM scope_page_tables) USING (server_id, relation_id);

CREATE TEMP TABLE scope_page_rows AS
SELECT v.server_id, v.relation_id, max(tuples_remain - coalesce(tuples_dead, 0), 0) AS live
FROM (SELECT server_id, relation_id, max(last_id) AS id FROM scope_totals WHERE NOT is_analyze GROUP BY 1, 2) v CROSS JOIN report USING (id);
CREATE INDEX temp.scope_page_rows_by_table ON scope_page_rows (server_id, relation_id);

-- @tables
SELECT place, id, server_id, relation_id, relation, iif((SELECT count(*) FROM scope_servers) > 1, server, NULL) AS server,
       iif(notable, 'notable', NULL) AS notable, charted AND sampled AS charts_samples, charted AND vacuums > 1 AS charts_log, report_ids
FROM scope_page_tables LEFT JOIN scope_page_vacuums USING (server_id, relation_id) ORDER BY place;

-- @findings
SELECT place, severity, upper(substr(headline, 1, 1)) || substr(headline, 2) AS headline, harm
FROM scope_found JOIN scope_page_tables USING (server_id, relation_id) ORDER BY place, rank;

-- @prose
SELECT place, format('The log has %s%s%s.', counted(t.vacuums, 'vacuum'), ' and ' || counted(nullif(reports - t.vacuums, 0), 'analyze'),
                     coalesce(', which took ' || readable(duration_ms, 'ms'), '') || coalesce(' and cost ' || readable(cost), ''))
              || coalesce(' They removed ' || counted(nullif(dead_removed, 0), 'dead row') || '.', '') AS words
FROM scope_tables t JOIN scope_page_tables USING (server_id, relation_id) ORDER BY place;

-- @prose
SELECT place, format('At %s UTC it had %s and %s, by the server''s estimates. ', utc(sampled_us), counted(n_live_tup, 'live row'),
                     counted(n_dead_tup, 'dead one'))
              || coalesce('Its last vacuum ended at ' || utc(last_vacuum_us) || ' UTC.', 'The server knows of no vacuum of it.') AS words
FROM scope_sampled_tables JOIN scope_page_tables USING (server_id, relation_id) ORDER BY place;

-- @table Health
SELECT place, coalesce(index_name, iif(owner_relation_id IS NULL, 'the table', 'its TOAST table')) AS part, size_bytes, wasted_bytes,
       100.0 * wasted_bytes / size_bytes AS wasted_pct, withheld AS not_estimated, all_visible_pct, statistics
FROM scope_wastes w JOIN scope_page_tables t ON (t.server_id, t.relation_id) = (w.server_id, coalesce(owner_relation_id, w.relation_id))
ORDER BY place, index_name NOT NULL, owner_relation_id NOT NULL, size_bytes DESC;

-- @table Triggers
SELECT place, key AS counter, value ->> 0 AS now, floor(value ->> 1) AS "trigger", value ->> 2 AS starts,
       CASE WHEN value ->> 0 <= value ->> 1 THEN 'not due' WHEN enabled OR key GLOB '*age' AND NOT is_temporary THEN 'due'
            ELSE 'due, but autovacuum is off' END AS state
FROM scope_sampled_tables JOIN scope_page_tables USING (server_id, relation_id),
     json_each(json_object('dead rows', json_array(n_dead_tup, dead_threshold, 'vacuum'),
                           'inserted rows', json_array(n_ins_since_vacuum, insert_threshold, 'vacuum'),
                           'changed rows', json_array(n_mod_since_analyze, analyze_threshold, 'analyze'),
                           'transaction ID age', json_array(xid_age, freeze_max_age, 'vacuum'),
                           'multixact age', json_array(multixact_age, multixact_freeze_max_age, 'vacuum')))
WHERE value ->> 0 NOT NULL AND value ->> 1 NOT NULL ORDER BY place, json_each.id;

-- The log's "remain" includes the dead rows that had to stay, and reltuples does not.
-- @prose
SELECT place, iif(NOT enabled, 'Autovacuum is off for this table, and takes it up only to prevent wraparound. Otherwise a', 'A')
       || format(' vacuum is due above %s dead rows plus %g%% of its rows%s%s', readable(threshold), 100 * factor,
                 iif(most >= 0, ', and at ' || readable(most) || ' at the latest', ''), iif(assumed, ' (assumed)', ''))
       || coalesce(': about ' || readable(round(dead_tuple_trigger(threshold, factor, most, live))) || ' for its ' || counted(live, 'row'), '')
       || '.' AS words
FROM scope_page_tables JOIN scope_dead_triggers USING (server_id, relation_id) LEFT JOIN scope_page_rows USING (server_id, relation_id)
WHERE threshold NOT NULL AND factor NOT NULL AND NOT sampled ORDER BY place;

-- @table Settings that are not the server's
SELECT place, name AS setting, coalesce(setting_text(name, value), value || '') AS value, 'the ' || level AS source, utc(since_us) AS since
FROM scope_table_settings JOIN scope_page_tables USING (server_id, relation_id) ORDER BY place, level <> 'table', name;

-- @table Recent runs
SELECT place, utc(logged_us) AS ended, iif(automatic, '', 'manual ') || operation_name || iif(wraparound, ', wraparound', '') AS run,
       duration_ms, dead_removed AS removed, tuples_dead AS dead_kept, tuples_remain AS remain, pages_remain AS pages,
       index_scans, cost
FROM scope_page_runs CROSS JOIN report_times USING (id) WHERE number <= (SELECT runs FROM scope_page_room) ORDER BY place, number;

-- Of a table that the log does not have, and that changed: its state at evenly spread samples, the newest first.
-- @table History by the samples
WITH unlogged AS MATERIALIZED (SELECT * FROM scope_page_tables WHERE sampled AND vacuums IS NULL),
room AS (SELECT max(2, min(10, :listed_runs / max(count(*), 1))) AS steps FROM unlogged),
moment AS MATERIALIZED (
    SELECT server_id, max(last_id) AS last_id
    FROM (SELECT *, percent_rank() OVER (PARTITION BY server_id ORDER BY number) AS part FROM scope_sample_slices), room
    GROUP BY server_id, ceil(part * (steps - 1))),
state AS (
    SELECT place, r.*, min(last_id) AS shown_id, vacuum_count + autovacuum_count AS vacuums
    FROM unlogged t JOIN moment USING (server_id)
    CROSS JOIN relation_sample r
        ON (r.server_id, r.relation_id) = (t.server_id, t.relation_id)
       AND sample_id = (SELECT max(sample_id) FROM relation_sample
                        WHERE (server_id, relation_id) = (t.server_id, t.relation_id) AND sample_id <= last_id)
    WHERE NOT dropped GROUP BY place, sample_id)
SELECT place, (SELECT utc(sampled_us) FROM server_sample WHERE id = shown_id) AS sampled, n_live_tup AS live, n_dead_tup AS dead,
       relpages AS pages, vacuums_since AS vacuums_between, utc(last_vacuum_us) AS last_vacuum
FROM (SELECT *, count(*) OVER (PARTITION BY place) AS states,
             iif(unbroken_since_id = lag(unbroken_since_id) OVER in_time, vacuums - lag(vacuums) OVER in_time, NULL) AS vacuums_since
      FROM state WINDOW in_time AS (PARTITION BY place ORDER BY sample_id))
WHERE states > 1 ORDER BY place, sample_id DESC;

-- @table The latest messages
SELECT place, utc(logged_us) AS logged, kind, value AS message
FROM (SELECT place, logged_us, kind, value, row_number() OVER (PARTITION BY place ORDER BY logged_us DESC, e.id DESC) AS number
      FROM (SELECT * FROM scope_events WHERE relation_id NOT NULL ORDER BY id DESC LIMIT 2 * :listed_runs) e
      JOIN scope_page_tables USING (server_id, relation_id))
WHERE number <= (SELECT runs FROM scope_page_room) ORDER BY place, number;
