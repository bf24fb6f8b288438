-- Drops those of :server's settings groups that no report is in, except :spare.
DELETE FROM settings_group
WHERE server_id = :server AND id IS NOT :spare AND id NOT IN (SELECT group_id FROM source_group);

DELETE FROM period_setting
WHERE period_id IN (SELECT id FROM settings_period WHERE group_id NOT IN (SELECT id FROM settings_group));

DELETE FROM settings_period WHERE group_id NOT IN (SELECT id FROM settings_group);
