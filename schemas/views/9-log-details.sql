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

-- The table `event` describes the kinds that tell of settings, locks and restarts. Those that tell
-- of trouble also have a severity and the server's message:
--   wraparound          name is xid, multixact or members; value is warning, or stopped when
--                       commands are refused; amount is how many are left; database_name
--   old-cutoff          a cutoff is "far in the past"; name is xid or multixact
--   failed              an error ended work on the relation; name is vacuum or analyze, and value
--                       auto or manual
--   terminated          the same, when a user, a timeout or a shutdown ended it
--   worker-failed       a worker or the launcher could not start
--   truncate-blocked    a lock kept VERBOSE from shortening the relation; name is stopping or
--                       suspending
--   warning             any other message of trouble with vacuum or transaction ids
-- Of like wraparound, old-cutoff and warning events, each minute keeps its first and its last.
CREATE VIEW events AS
SELECT e.id AS event_id,
       (SELECT name FROM server WHERE id = e.server_id) AS server,
       datetime(e.logged_us / 1000000, 'unixepoch') AS logged_at,
       e.pid, e.kind,
       (SELECT name FROM relation WHERE id = e.relation_id) AS relation,
       e.name, e.value, e.severity, e.database_name, e.message, e.amount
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
