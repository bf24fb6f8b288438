-- Each server's dashboard and findings, in the order of `place`, which is 0 for the first screen.
-- logs.sql and links.sql have made the scope_page_ tables.
-- @needs scope_duties scope_findings scope_health scope_sample scope_sampled_tables scope_status scope_tables

CREATE TEMP TABLE scope_page_findings AS
SELECT s.place, f.*, t.id AS table_id, t.vacuums, t.sampled,
       iif(f.id = 'bloated' AND figures ->> 'reason' <> 'empty-partitions', figures ->> 'index_name', NULL) AS index_name,
       row_number() OVER (kind ORDER BY rank) AS number, count(*) OVER kind AS alike, min(rank) OVER kind AS first_rank,
       min(action) OVER kind < max(action) OVER kind AS actions_differ
FROM scope_found f JOIN scope_page_servers s USING (server_id) LEFT JOIN scope_page_tables t USING (server_id, relation_id)
WINDOW kind AS (PARTITION BY server_id, f.id, severity, headline);

CREATE TEMP TABLE scope_page_worst AS
SELECT *, min(rank) FROM scope_page_findings WHERE severity <> 'info' GROUP BY server_id;

-- @servers
SELECT s.place, server_id, name, status, verdict, origin, coalesce(utc(first_us) || ' to ' || utc(last_us) || ' UTC.', '') AS period,
       rank, relation, index_name, table_id, prediction, statements, coalesce(harm, upper(substr(headline, 1, 1)) || substr(headline, 2)) AS harm,
       coalesce(action, next_step, 'Nothing is needed.' || iif(hints, format(' There %s %s:', iif(hints = 1, 'is', 'are'), counted(hints, 'hint')), '')) AS step,
       iif((SELECT count(*) FROM scope_servers) > 1 AND status <> 'ok', name, NULL) AS named,
       iif(rank IS NULL, (SELECT summary FROM tuning_plan p WHERE p.server_id = s.server_id ORDER BY id DESC LIMIT 1), NULL) AS plan,
       (SELECT 'Before and after' FROM scope_page_changed WHERE server_id = s.server_id) AS change_link,
       iif(alike > 1, format('The evidence, and %s more like it', readable(alike - 1)), 'The evidence') AS evidence_link
FROM scope_page_servers s LEFT JOIN scope_page_worst USING (server_id) ORDER BY s.place;

-- A server that needs nothing names its first kinds of hint instead. The first screen repeats the first server's.
-- @hints
SELECT place * is_own AS place, rank, upper(substr(headline, 1, 1)) || substr(headline, 2) AS title, iif(alike > 1, counted(alike, 'finding'), relation) AS subject
FROM (SELECT *, row_number() OVER (PARTITION BY place ORDER BY rank) AS position FROM scope_page_findings WHERE number = 1)
JOIN (SELECT server_id FROM scope_page_servers WHERE next_step IS NULL EXCEPT SELECT server_id FROM scope_page_worst) USING (server_id),
     (SELECT 0 AS is_own UNION ALL SELECT 1)
WHERE position <= 5 AND (is_own OR place = 1) ORDER BY 1, rank;

-- @list
SELECT name, status, max(d_status) FILTER (WHERE d_duty = 'space') AS space, max(d_status) FILTER (WHERE d_duty = 'statistics') AS statistics,
       max(d_status) FILTER (WHERE d_duty = 'visibility') AS visibility, max(d_status) FILTER (WHERE d_duty = 'wraparound') AS wraparound,
       max(d_status) FILTER (WHERE d_duty = 'progress') AS progress, headline || coalesce(': ' || harm, '') AS worst_finding
FROM scope_page_servers s JOIN (SELECT server_id, duty AS d_duty, status AS d_status FROM scope_duties) USING (server_id)
LEFT JOIN scope_page_worst USING (server_id) GROUP BY s.place ORDER BY s.place;

-- A duty that fails shows the size of its harm, of which the leading number and its unit are the figure.
-- @duties
WITH meaning (duty, meaning) AS (VALUES
    ('space', 'Dead rows go away, and no table or index is mostly waste'),
    ('statistics', 'The planner''s picture of each table is near the truth'),
    ('visibility', 'Reads do not pay for work that vacuum left'),
    ('wraparound', 'No transaction ID or multixact grows too old'),
    ('progress', 'Vacuum comes, advances, and holds nobody up')),
logged AS MATERIALIZED (SELECT server_id, sum(dead_removed) AS removed, sum(vacuums) AS vacuums, sum(reports - vacuums) AS analyzes
                        FROM scope_tables GROUP BY server_id),
usual (server_id, duty, preference, figure, caption) AS (
    SELECT server_id, 'space', 1, readable(dead_tuples), 'dead rows now' FROM scope_status
    UNION ALL SELECT server_id, 'space', 2, readable(removed), 'dead rows removed' FROM logged
    UNION ALL SELECT server_id, 'statistics', 1, readable(sum(analyze_due)), 'due for an analyze' FROM scope_sampled_tables GROUP BY 1
    UNION ALL SELECT server_id, 'statistics', 2, readable(nullif(analyzes, 0)), iif(analyzes = 1, 'analyze', 'analyzes') || ' logged' FROM logged
    UNION ALL SELECT server_id, 'visibility', 1, readable(sum(all_visible_pct * size_bytes) / sum(size_bytes), 'pct'), 'all visible'
              FROM scope_health WHERE all_visible_pct NOT NULL GROUP BY 1
    UNION ALL SELECT server_id, 'wraparound', 1, readable(xid_age), 'transactions old' FROM scope_status
    UNION ALL SELECT server_id, 'progress', 1, readable(due_tables), 'due for a vacuum' FROM scope_status
    UNION ALL SELECT server_id, 'progress', 2, readable(vacuums), iif(vacuums = 1, 'vacuum', 'vacuums') || ' logged' FROM logged),
failing AS MATERIALIZED (
    SELECT *, length(harm) - length(ltrim(harm, '0123456789,.%')) AS digits
    FROM (SELECT server_id, id AS finding, duty, min(rank) AS rank, headline, harm FROM scope_found WHERE severity <> 'info' GROUP BY 1, 2, 3)),
harms AS (SELECT *, digits + iif(substr(harm, digits + 1) GLOB ' [kMGT]B *', 3, 0) AS cut FROM failing),
tile AS MATERIALIZED (
    SELECT place, row_number() OVER (PARTITION BY place ORDER BY d.rowid) AS position, name, upper(substr(duty, 1, 1)) || substr(duty, 2) AS duty, d.status, meaning, rank,
           iif(rank IS NULL, figure, nullif(substr(harm, 1, cut), '')) AS figure, iif(rank IS NULL, caption, trim(substr(harm, cut + 1))) AS caption,
           upper(substr(headline, 1, 1)) || substr(headline, 2) || iif(cut = 0, ': ' || harm, '') AS finding,
           iif(rank IS NULL, d.reason, NULL) AS reason
    FROM scope_duties d JOIN scope_page_servers USING (server_id) JOIN meaning USING (duty) LEFT JOIN harms USING (server_id, duty, finding)
    LEFT JOIN (SELECT *, min(preference) FROM usual WHERE figure NOT NULL GROUP BY server_id, duty) USING (server_id, duty)),
-- Of several servers, the first screen has each duty's worst, and how many share its status.
worst AS (
    SELECT *, count(*) OVER (PARTITION BY duty, status) AS alike, count(*) OVER (PARTITION BY duty) AS servers,
           min(reason) OVER (PARTITION BY duty, status) = max(reason) OVER (PARTITION BY duty, status) AS same,
           row_number() OVER (PARTITION BY duty ORDER BY instr('critical warning unknown ok', status), place) AS number
    FROM tile)
SELECT 0 AS place, position, duty, status, meaning, rank, iif(servers > 1, alike || '', figure) AS figure,
       iif(servers > 1, format('of %d servers', servers), caption) AS caption,
       iif(servers > 1, 'On ' || name || ', ' || lower(substr(finding, 1, 1)) || substr(finding, 2), finding) AS finding,
       iif(servers > 1 AND NOT same, 'On ' || name || ': ', '') || reason AS reason
FROM worst WHERE number = 1
UNION ALL
SELECT place, position, duty, status, meaning, rank, figure, caption, finding, reason FROM tile
ORDER BY place, position;

-- The charts that may show a server's worst harm, the best first. One without a table is of all servers.
-- @charts
WITH chart (preference, chart) AS (VALUES
    (1, 'health'), (2, 'ages'), (3, 'busy-workers'), (4, 'budget-timeline'), (5, 'dead-tuples'), (6, 'table-history'),
    (7, 'table-cost'), (8, 'dead-tuples'), (9, 'budget-timeline'), (10, 'health'), (11, 'ages'), (12, 'table-cost')),
candidate AS MATERIALIZED (
    SELECT s.place, preference, chart, server_id, iif(preference IN (5, 6), relation_id, NULL) AS relation_id,
           iif(preference = 6, report_ids, NULL) AS report_ids
    FROM scope_page_servers s LEFT JOIN scope_page_worst w USING (server_id) LEFT JOIN scope_page_vacuums USING (server_id, relation_id)
    LEFT JOIN (SELECT server_id, window_s > 0 AS watched FROM scope_sample) USING (server_id)
    JOIN chart ON CASE preference
        WHEN 1 THEN w.id = 'bloated'
        WHEN 2 THEN duty = 'wraparound' AND watched NOT NULL
        WHEN 3 THEN w.id = 'workers-saturated'
        WHEN 4 THEN w.id IN ('throttled', 'budget-overrun')
        WHEN 5 THEN sampled AND watched
        WHEN 6 THEN vacuums > 1 AND report_ids NOT NULL AND w.id <> 'budget-hog'
        WHEN 7 THEN w.id = 'budget-hog'
        WHEN 8 THEN watched
        ELSE s.place = 1 END)
SELECT place, chart, server_id, relation_id, report_ids
FROM (SELECT 0 AS place, iif(preference > 7, 1 << 30, place) AS of_place, preference, chart, server_id, relation_id, report_ids FROM candidate
      UNION ALL
      SELECT place, place, preference, chart, server_id, relation_id, report_ids FROM candidate WHERE relation_id NOT NULL)
ORDER BY place, of_place, preference;

-- At most :limit of a kind, or all at 0.
-- @findings
SELECT place, rank, id, severity, number, shown, upper(substr(headline, 1, 1)) || substr(headline, 2) AS title,
       coalesce(relation, 'The server') AS subject, index_name, table_id, harm, evidence, action, prediction, statements,
       iif(alike > 1, counted(alike, 'finding'), NULL) AS several, iif(actions_differ, relation, NULL) AS example,
       iif(number = 1 AND severity <> 'info', 'open', NULL) AS open,
       iif(alike > shown, format('%s more are left out. `avreport advise --limit 0` has them all.', readable(alike - shown)), NULL) AS left_out
FROM (SELECT *, iif(:limit = 0, alike, min(alike, :limit)) AS shown FROM scope_page_findings)
WHERE number <= shown ORDER BY place, first_rank, number;

-- @table Its tables
SELECT s.place, server, t.relation AS "table", l.vacuums, l.cost, l.duration_ms AS time_ms, l.dead_removed AS removed, n_dead_tup AS dead
FROM scope_page_tables t JOIN scope_page_servers s USING (server_id) LEFT JOIN scope_tables l USING (server_id, relation_id)
LEFT JOIN scope_sampled_tables m USING (server_id, relation_id)
WHERE (SELECT count(*) FROM scope_servers) > 1 AND (l.reports NOT NULL OR oid >= 16384)
ORDER BY s.place, l.cost DESC, n_dead_tup DESC;
