SELECT set_config(name, greatest(setting::bigint, %d)::text, false)
FROM pg_settings WHERE name = 'maintenance_work_mem';
