-- The scale factor and the threshold that start a vacuum of each table: its own, else the server's.
-- @needs scope_table_settings scope_tables
CREATE TEMP VIEW scope_triggers AS
SELECT t.*, factor.value AS scale_factor, threshold.value AS threshold, factor.assumed AS factor_assumed
FROM scope_tables t
CROSS JOIN scope_table_settings factor
    ON (factor.server_id, factor.relation_id, factor.name)
     = (t.server_id, t.relation_id, 'autovacuum_vacuum_scale_factor')
CROSS JOIN scope_table_settings threshold
    ON (threshold.server_id, threshold.relation_id, threshold.name)
     = (t.server_id, t.relation_id, 'autovacuum_vacuum_threshold');
