-- Vacuums forced by the age of a table. Now and then that is routine. It is a warning when they
-- fail to advance relfrozenxid (logged from 15) or take most of the time of a vacuum that is behind;
-- the failsafe is an incident. All tables age together, so only a server's worst is named.
WITH forced AS (
    SELECT s.server_id, s.relation_id, s.wraparound IS 1 AS wraparound, s.failsafe IS 1 AS failsafe,
           s.wraparound AND r.aggressive AND r.major_min >= 15 AND r.new_relfrozenxid IS NULL AS fruitless,
           s.duration_ms, s.cost, r.wal_fpi, s.logged_us
    FROM scope_candidates s JOIN report r USING (id) WHERE s.wraparound OR s.failsafe
    UNION ALL
    SELECT server_id, relation_id, 0, 1, 0, NULL, NULL, NULL, logged_us FROM scope_events WHERE kind = 'failsafe'),
by_table AS (
    SELECT server_id, relation_id, (SELECT name FROM relation WHERE id = relation_id) AS relation,
           sum(wraparound) AS runs, max(failsafe) AS failsafe, total(fruitless) AS fruitless,
           sum(duration_ms) AS duration_ms, sum(cost) AS cost, sum(wal_fpi) AS images,
           max(logged_us) FILTER (WHERE failsafe) AS failsafe_us
    FROM forced GROUP BY server_id, relation_id),
ranked AS (
    SELECT *, sum(runs) OVER server AS all_runs, sum(runs > 0) OVER server AS forced_tables,
           sum(failsafe) OVER server AS failsafe_tables, sum(duration_ms) OVER server AS all_ms,
           sum(images) OVER server AS all_images,
           row_number() OVER (server ORDER BY failsafe DESC, fruitless >= 2 DESC,
                              relation GLOB '*.pg_catalog.*', cost DESC) AS place
    FROM by_table WINDOW server AS (PARTITION BY server_id))
SELECT CASE WHEN failsafe THEN 'critical'
            WHEN fruitless >= 2 OR (behind AND all_ms > 500 * worker_s) THEN 'warning'
            ELSE 'info'
       END AS severity,
       server_id, relation_id, all_runs AS weight,
       CASE WHEN failsafe THEN 'the wraparound failsafe has tripped'
            WHEN fruitless >= 2 THEN 'forced vacuums fail to make a table younger'
            ELSE 'freezing is left until the server forces it'
       END AS headline,
       trim(iif(failsafe,
                format('The failsafe tripped on %s%s: vacuum dropped its cost delay and skipped the indexes'
                       || ' to avert transaction ID wraparound. ',
                       iif(failsafe_tables = 1, 'this table', counted(failsafe_tables, 'table')),
                       iif(failsafe_tables = 1, '', ', on this one') || ' at '
                       || datetime(failsafe_us / 1000000, 'unixepoch') || ' UTC'), '')
            || iif(all_runs > 0,
                   format('%s on %s ran to prevent wraparound%s%s. ', counted(all_runs, 'vacuum'),
                          counted(forced_tables, 'table'), ', for ' || readable(all_ms, 'ms'),
                          ' and with ' || counted(nullif(all_images, 0), 'full page image')), '')
            || iif(forced_tables > 1 AND runs > 0,
                   format('This table had %s%s. ', readable(runs), ', for ' || readable(duration_ms, 'ms')), '')
            || iif(fruitless > 0, format('On it, %d left relfrozenxid where it was.', fruitless), ''))
           AS evidence,
       CASE WHEN failsafe OR fruitless >= 2
            THEN 'End any old transaction or stale replication slot, then vacuum the oldest tables by hand.'
                 || ' The server stops taking writes near an age of 2.1 billion.'
            ELSE 'If these runs disturb the workload, freeze earlier and in smaller pieces, or run'
                 || ' VACUUM (FREEZE) at a quiet time.'
       END AS action,
       CASE WHEN failsafe OR fruitless >= 2
            THEN 'SELECT datname, age(datfrozenxid), mxid_age(datminmxid) FROM pg_database ORDER BY 2 DESC;'
                 || char(10) || on_table('VACUUM (FREEZE)', relation) || char(10)
                 || 'SELECT oid::regclass, age(relfrozenxid) FROM pg_class' || char(10)
                 || 'WHERE relkind IN (''r'', ''m'', ''t'') ORDER BY 2 DESC LIMIT 20;'
            ELSE set_options(relation, 'autovacuum_freeze_min_age = 0'
                             || iif(oldest_major >= 13, ', autovacuum_vacuum_insert_scale_factor = 0.02', ''))
       END AS statements
FROM ranked JOIN scope_load USING (server_id)
WHERE place = 1;
