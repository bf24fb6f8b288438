SELECT 'ALTER SYSTEM SET autovacuum_work_mem = '
  || greatest(kb, least(%d * kb, %d))
FROM (SELECT setting::bigint AS kb FROM pg_settings WHERE setting <> '-1'
      AND name IN ('autovacuum_work_mem', 'maintenance_work_mem')
      ORDER BY name LIMIT 1) AS present \gexec
SELECT pg_reload_conf();
