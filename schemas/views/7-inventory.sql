-- What the file holds.

CREATE VIEW runs AS
SELECT r.id AS run_id, r.kind, datetime(r.started_us / 1000000, 'unixepoch') AS started_at,
       datetime(r.finished_us / 1000000, 'unixepoch') AS finished_at,
       (SELECT count(*) FROM trial WHERE run_id = r.id) AS trials, r.command, r.machine
FROM run r;

-- A report that two sources hold counts for the one that was read first.
CREATE VIEW sources AS
SELECT s.id AS source_id, v.name AS server, s.path, s.format, coalesce(r.reports, 0) AS reports,
       datetime(r.first_us / 1000000, 'unixepoch') AS first_at,
       datetime(r.last_us / 1000000, 'unixepoch') AS last_at,
       datetime(s.ingested_us / 1000000, 'unixepoch') AS ingested_at, v.trial_id
FROM source s
JOIN server v ON v.id = s.server_id
LEFT JOIN (SELECT source_id, count(*) AS reports, min(logged_us) AS first_us, max(logged_us) AS last_us
           FROM report GROUP BY source_id) AS r ON r.source_id = s.id;
