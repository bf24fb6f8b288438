-- Each server's present settings: at the log's end, or at --until. `value` is in the setting's own
-- unit (ms, s or kB), and `text` is as one would write it. since_us is when the value last changed,
-- or the time of the reading that first showed the change; NULL if it never did.
-- scope_table_settings has what a table, a database or a role sets.
-- @needs scope_last_period
CREATE TEMP TABLE scope_settings AS
SELECT g.server_id, s.name, s.value, s.text, s.origin, s.origin = 'assumed' AS assumed, s.since_us
FROM scope_last_period g JOIN period_setting s ON s.period_id = g.id;
CREATE UNIQUE INDEX temp.scope_settings_by_name ON scope_settings (server_id, name);
