-- The holder comes first: later sessions only inherit its id as their xmin.
SELECT pid, datname, usename, state, xact_start, backend_xid, backend_xmin
FROM pg_stat_activity
WHERE (backend_xid IS NOT NULL OR backend_xmin IS NOT NULL)
  AND pid <> pg_backend_pid() AND backend_type <> 'autovacuum worker'
ORDER BY greatest(age(backend_xid), age(backend_xmin)) DESC,
  age(backend_xid) DESC NULLS LAST, xact_start LIMIT 10;
SELECT gid, prepared, age(transaction) FROM pg_prepared_xacts ORDER BY 3 DESC;
SELECT slot_name, active, age(xmin) AS xmin_age,
  age(catalog_xmin) AS catalog_xmin_age FROM pg_replication_slots;
SELECT name, setting FROM pg_settings
WHERE name = 'vacuum_defer_cleanup_age' AND setting <> '0';
-- Then, by hand, one of these. Each destroys something: the session's work,
-- the prepared transaction, or the standby's or subscriber's place.
--   SELECT pg_terminate_backend(PID);
--   ROLLBACK PREPARED 'GID';
--   SELECT pg_drop_replication_slot('NAME');
