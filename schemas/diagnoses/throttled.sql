-- Vacuum spends its time asleep in the cost delay. The tag is the budget's pool, by which
-- the prediction is added afterwards.
SELECT 'warning' AS severity, server_id, iif(pool = 1, NULL, slowest_id) AS relation_id, pool AS tag,
       duration_ms AS weight,
       CASE pool WHEN 0 THEN 'manual vacuums are held back by vacuum_cost_delay'
                 WHEN 1 THEN 'autovacuum is held back by its cost budget'
                 ELSE 'a table is held back by its own cost options'
       END AS headline,
       format('%s on %s%s took %s, and slept for %s%s of that. ',
              iif(runs = 1, 'A run', format('%s on %s spent %s mostly asleep. The longest,', counted(runs, 'slow run'),
                                            counted(tables, 'table'), readable(duration_ms, 'ms'))),
              (SELECT name FROM relation WHERE id = slowest_id), iif(runs = 1, '', ','), readable(longest_ms, 'ms'),
              iif(sleep_estimated, 'an estimated ', ''), readable(100 * sleep_ms / longest_ms, 'pct'))
       || iif(measured_per_s NOT NULL,
              format('The logged delay time implies a budget of about %s cost units a second, so the'
                     || ' cost settings are not the defaults that were assumed.', readable(measured_per_s)),
              format('It spent %s %s budget of %s cost units a second (limit %d, delay %g ms%s).',
                     readable(owed_ms / longest_ms, 'ratio'),
                     CASE pool WHEN 0 THEN 'the' WHEN 1 THEN 'its share of the' ELSE 'its own' END,
                     readable(budget_per_s), cost_limit, delay_ms, iif(assumed, assumption, '')))
           AS evidence,
       format('Raise %s budget from %s to %s a second, if the disks have room for the I/O.',
              iif(pool = 2, 'the table''s', 'the'), readable(budget_per_s),
              readable(1000.0 * new_limit / new_delay_ms))
       || iif(pool = 2 OR (pool = 1 AND oldest_major < 16),
              ' A vacuum that is already running keeps its old settings.', '') AS action,
       CASE pool
       WHEN 0 THEN format('SET vacuum_cost_limit = %d;%sSET vacuum_cost_delay = ''%gms'';',
                          new_limit, char(10), new_delay_ms)
       WHEN 1 THEN iif(new_limit <> cost_limit OR limit_assumed,
                       alter_system('autovacuum_vacuum_cost_limit', new_limit), '')
                   || iif(new_delay_ms <> delay_ms OR delay_assumed,
                          alter_system('autovacuum_vacuum_cost_delay', new_delay_ms), '')
                   || 'SELECT pg_reload_conf();'
       ELSE set_options((SELECT name FROM relation WHERE id = relation_id),
                        format('autovacuum_vacuum_cost_limit = %d, autovacuum_vacuum_cost_delay = %g',
                               new_limit, new_delay_ms))
       END AS statements
FROM scope_throttles;
