-- Gives each `throttled` finding the prediction for its remedy.
UPDATE scope_found AS f
SET prediction = (
    SELECT words || iif(f.tag = 1, coalesce(' ' || (SELECT group_concat(words, ' ') FROM prediction
                                                     WHERE server_id = f.server_id AND relation_id IS NULL), ''), '')
           || ' ' || (SELECT assumes FROM premise WHERE server_id = f.server_id)
    FROM prediction p
    WHERE p.server_id = f.server_id AND p.automatic = (f.tag > 0)
      AND iif(f.tag = 1, p.relation_id NOT IN (SELECT relation_id FROM plan
                                                WHERE server_id = f.server_id AND pool = 2) AND p.relation_id NOT NULL,
              p.relation_id = f.relation_id)
    ORDER BY observed DESC LIMIT 1)
WHERE id = 'throttled';
