-- Vacuums forced by the age of a table. Now and then that is routine. It is a warning when they
-- fail to advance relfrozenxid or take most of the time of a vacuum that is behind; the failsafe
-- is an incident. All tables age together, so only a server's worst is named.
-- @needs scope_candidates scope_load
-- @threshold fruitless_runs 2
-- @threshold large_share 0.5   of the workers' time

-- @candidates
wraparound OR failsafe

-- @figures
WITH forced AS (
    SELECT s.server_id, s.relation_id, s.wraparound IS 1 AS wraparound, s.failsafe IS 1 AS failsafe,
           s.wraparound AND r.aggressive AND has_feature('logs new relfrozenxid', r.major_min)
               AND r.new_relfrozenxid IS NULL AS fruitless,
           s.duration_ms, s.cost, r.wal_fpi, s.logged_us
    FROM own_candidates s JOIN report r USING (id)
    UNION ALL
    SELECT server_id, relation_id, 0, 1, 0, NULL, NULL, NULL, logged_us FROM scope_events WHERE kind = 'failsafe'),
by_table AS (
    SELECT server_id, relation_id, (SELECT name FROM relation WHERE id = relation_id) AS relation,
           sum(wraparound) AS runs, max(failsafe) AS failsafe, count(*) FILTER (WHERE fruitless) AS fruitless,
           sum(duration_ms) AS duration_ms, sum(cost) AS cost, sum(wal_fpi) AS images,
           max(logged_us) FILTER (WHERE failsafe) AS failsafe_us
    FROM forced GROUP BY server_id, relation_id),
ranked AS (
    SELECT *, sum(runs) OVER server AS all_runs, sum(runs > 0) OVER server AS forced_tables,
           sum(failsafe) OVER server AS failsafe_tables, sum(duration_ms) OVER server AS all_ms,
           sum(images) OVER server AS all_images, fruitless >= :fruitless_runs AS stuck,
           row_number() OVER (server ORDER BY failsafe DESC, fruitless >= :fruitless_runs DESC,
                              relation GLOB '*.pg_catalog.*', cost DESC) AS place
    FROM by_table WINDOW server AS (PARTITION BY server_id))
SELECT CASE WHEN failsafe THEN 'critical'
            WHEN stuck OR (behind AND all_ms / 1000 > :large_share * worker_s) THEN 'warning'
            ELSE 'info'
       END AS severity,
       server_id, relation_id, relation, all_runs AS weight,
       CASE WHEN failsafe THEN 'failsafe' WHEN stuck THEN 'fruitless' ELSE 'routine' END AS cause,
       failsafe_tables, max(failsafe_tables - 1, 0) AS other_failsafe_tables, utc(failsafe_us) AS failsafe_at,
       all_runs AS forced_runs, forced_tables, all_ms AS forced_ms, nullif(all_images, 0) AS wal_fpi,
       iif(forced_tables > 1, nullif(runs, 0), NULL) AS table_runs, duration_ms AS table_ms,
       fruitless AS fruitless_runs,
       iif(has_setting('autovacuum_vacuum_insert_scale_factor', oldest_major), 0.02, NULL) AS new_insert_scale_factor
FROM ranked JOIN scope_load USING (server_id)
WHERE place = 1;

-- @headline
-- [{?cause failsafe}the wraparound failsafe has tripped
-- |{?cause fruitless}forced vacuums fail to make a table younger
-- |freezing is left until the server forces it]

-- @evidence
-- [{?cause failsafe}The failsafe tripped on [{?other_failsafe_tables}{failsafe_tables table}|this
-- table][[{?other_failsafe_tables}, on this one] at {failsafe_at} UTC]: vacuum dropped its cost delay and skipped
-- the indexes to avert transaction ID wraparound.]
-- [{?forced_runs}{forced_runs vacuum} on {forced_tables table} ran to prevent wraparound[, for {forced_ms}][ and
-- with {wal_fpi full page image}].]
-- [This table had {table_runs}[, for {table_ms}].]
-- [{?fruitless_runs}On it, {fruitless_runs} left relfrozenxid where it was.]

-- @action
-- [{?cause routine}If these runs disturb the workload, freeze earlier and in smaller pieces, or run VACUUM (FREEZE)
-- at a quiet time.
-- |End any old transaction or stale replication slot, then vacuum the oldest tables by hand. The server stops
-- taking writes near an age of 2.1 billion.]

-- @statements
SELECT iif(:cause = 'routine',
           set_options(:relation, 'autovacuum_freeze_min_age = 0'
                       || coalesce(', autovacuum_vacuum_insert_scale_factor = ' || :new_insert_scale_factor, '')),
'SELECT datname, age(datfrozenxid), mxid_age(datminmxid) FROM pg_database ORDER BY 2 DESC;
' || on_table('VACUUM (FREEZE)', :relation) || '
SELECT oid::regclass, age(relfrozenxid) FROM pg_class
WHERE relkind IN (''r'', ''m'', ''t'') ORDER BY 2 DESC LIMIT 20;');
