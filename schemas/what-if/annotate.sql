-- Gives each `throttled` finding the prediction for its remedy.
-- @needs scope_findings
CREATE INDEX temp.prediction_by_table ON prediction (server_id, relation_id);

UPDATE scope_found AS f
SET prediction = (
    CASE figures ->> 'budget_kind'
    WHEN 'shared'
    THEN (SELECT words FROM prediction
          WHERE server_id = f.server_id AND automatic AND relation_id NOT NULL
            AND relation_id NOT IN (SELECT relation_id FROM plan WHERE server_id = f.server_id AND budget_kind = 'own')
          ORDER BY observed DESC LIMIT 1)
         || coalesce(' ' || (SELECT join_in_order(words, ' ', quantity) FROM prediction
                             WHERE server_id = f.server_id AND relation_id IS NULL), '')
    ELSE (SELECT words FROM prediction
          WHERE (server_id, relation_id, automatic) = (f.server_id, f.relation_id, f.figures ->> 'budget_kind' = 'own'))
    END) || ' ' || (SELECT assumes FROM premise WHERE server_id = f.server_id)
-- The replay knows the sleep only from the log or from the stored budget.
WHERE id = 'throttled' AND NOT (figures ->> 'sleep_estimated' AND figures ->> 'budget_inferred_from' NOT NULL);
