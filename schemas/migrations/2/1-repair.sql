-- A `remove` during an ingest could leave a format 1 file with rows whose source, server or table
-- name is gone. They get new ones here, so that no row is lost and each can be removed as usual.

CREATE TEMP TABLE lost_source AS
SELECT source_id, min(server_id) AS server_id
FROM (SELECT DISTINCT source_id, server_id FROM report UNION SELECT source_id, server_id FROM event)
WHERE source_id NOT IN (SELECT id FROM source)
GROUP BY source_id;

-- A new server may have taken the id of a removed one. So rows stay with their server only if it
-- has an older source than theirs, or none at all.
UPDATE lost_source SET server_id = (SELECT coalesce(max(id), 0) FROM server)
                                   + (SELECT coalesce(max(server_id), 0) FROM source) + source_id
WHERE source_id < (SELECT min(id) FROM source WHERE server_id = lost_source.server_id);

UPDATE report SET server_id = l.server_id FROM lost_source l WHERE l.source_id = report.source_id;
UPDATE event SET server_id = l.server_id FROM lost_source l WHERE l.source_id = event.source_id;

INSERT INTO source (id, server_id, path, ingested_us)
SELECT source_id, server_id, '(removed while it was being read)',
       coalesce((SELECT max(ingested_us) FROM source WHERE id < source_id), 0)
FROM lost_source;

INSERT INTO server (id, name)
SELECT server_id,
       'recovered-' || min(id)
       || iif('recovered-' || min(id) IN (SELECT name FROM server), '-' || hex(randomblob(4)), '')
FROM source WHERE server_id NOT IN (SELECT id FROM server) GROUP BY server_id;

INSERT INTO relation (id, name)
SELECT relation_id, '(unknown table ' || relation_id || ')'
FROM (SELECT relation_id FROM report WHERE relation_id NOT IN (SELECT id FROM relation)
      UNION SELECT relation_id FROM event WHERE relation_id NOT IN (SELECT id FROM relation))
WHERE relation_id NOT NULL;

DROP TABLE lost_source;
