-- One row for each index that a report lists. Only VERBOSE before 15 counts an index's tuples.
CREATE VIEW index_reports AS
SELECT r.id AS report_id,
       (SELECT name FROM server WHERE id = r.server_id) AS server,
       (SELECT name FROM relation WHERE id = r.relation_id) AS relation,
       datetime(r.logged_us / 1000000, 'unixepoch') AS logged_at,
       json_extract(i.value, '$[0]') AS index_name,
       json_extract(i.value, '$[1]') AS pages_total,
       json_extract(i.value, '$[2]') AS pages_newly_deleted,
       json_extract(i.value, '$[3]') AS pages_deleted,
       json_extract(i.value, '$[4]') AS pages_reusable,
       json_extract(i.value, '$[5]') AS tuples_remain,
       json_extract(i.value, '$[6]') AS tuples_removed
FROM report r, json_each(r.indexes) i;

-- The table `event` describes the kinds.
CREATE VIEW events AS
SELECT e.id AS event_id,
       (SELECT name FROM server WHERE id = e.server_id) AS server,
       datetime(e.logged_us / 1000000, 'unixepoch') AS logged_at,
       e.pid, e.kind,
       (SELECT name FROM relation WHERE id = e.relation_id) AS relation,
       e.name, e.value
FROM event e;

-- The text inside reports that this version of the program could not read.
CREATE VIEW unknown_lines AS
SELECT r.id AS report_id,
       (SELECT name FROM server WHERE id = r.server_id) AS server,
       (SELECT name FROM relation WHERE id = r.relation_id) AS relation,
       datetime(r.logged_us / 1000000, 'unixepoch') AS logged_at,
       r.unknown_line_count AS line_count, r.unknown_lines AS text
FROM report r
WHERE r.unknown_lines IS NOT NULL;
