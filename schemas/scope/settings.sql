-- Each server's settings at its last report in the period. `value` is in the setting's own unit
-- (ms, s or kB), and `text` is as one would write it. A table's options are the rows of
-- given_setting that have its relation_id.
-- @needs scope_last_period
CREATE TEMP TABLE scope_settings AS
SELECT g.server_id, s.name, s.value, s.text, s.origin, s.origin = 'assumed' AS assumed, s.since_us
FROM scope_last_period g JOIN period_setting s ON s.period_id = g.id;
