-- The scale factor and the threshold that start a vacuum of each table: its own, else the server's.
-- @needs scope_settings scope_tables
CREATE TEMP VIEW scope_triggers AS
SELECT t.*, coalesce(own_factor.value, factor.value) AS scale_factor,
       coalesce(own_threshold.value, threshold.value) AS threshold,
       own_factor.value IS NULL AND factor.assumed AS factor_assumed
FROM scope_tables t
JOIN scope_settings factor
    ON factor.server_id = t.server_id AND factor.name = 'autovacuum_vacuum_scale_factor'
JOIN scope_settings threshold
    ON threshold.server_id = t.server_id AND threshold.name = 'autovacuum_vacuum_threshold'
LEFT JOIN given_setting own_factor
    ON (own_factor.server_id, own_factor.relation_id, own_factor.name)
     = (t.server_id, t.relation_id, factor.name)
LEFT JOIN given_setting own_threshold
    ON (own_threshold.server_id, own_threshold.relation_id, own_threshold.name)
     = (t.server_id, t.relation_id, threshold.name);
