SELECT set_config(name, greatest(kb, least(%d * kb, %d))::text, false)
FROM (SELECT name, setting::bigint AS kb FROM pg_settings
      WHERE name = 'maintenance_work_mem') AS present;
