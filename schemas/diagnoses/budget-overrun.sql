-- Vacuums that spend clearly more than the whole budget. With parallel workers that is how the
-- server works; without them, the settings in force are probably not those that we know.
WITH parallel AS MATERIALIZED (
    SELECT r.server_id, r.relation_id, r.automatic, count(*) AS runs,
           max(iif(r.leader_only OR r.budget_assumed, coalesce(r.delay_ms / r.duration_ms, r.cost_ratio),
                   coalesce(r.cost_ratio, r.delay_ms / r.duration_ms))) AS ratio,
           r.brake, r.workers_launched, r.cost_ratio, r.cost_per_s, r.budget_per_s, r.budget_assumed,
           r.delay_ms, r.duration_ms
    FROM scope_candidates s CROSS JOIN report_times r ON r.id = s.id
    WHERE s.workers_launched > 0 AND (r.brake = 'overrun' OR (r.leader_only AND r.cost_ratio >= 0.9))
    GROUP BY r.server_id, r.relation_id, r.automatic),
serial AS (
    SELECT server_id, relation_id, pool, sum(reports) AS runs, count(DISTINCT relation_id) AS tables,
           sum(cost) AS cost, sum(duration_ms) AS duration_ms, max(cost)
    FROM scope_totals t
    WHERE brake = 'overrun'
      AND (server_id, relation_id) NOT IN (SELECT server_id, relation_id FROM parallel)
    GROUP BY server_id
    HAVING sum(cost) >= 50000),
suspect AS (
    SELECT server_id, relation_id,
           CASE WHEN runs NOT NULL
                THEN format('%s on %s spent %s cost units a second, over 1.25 times the budget%s.',
                            counted(runs, 'serial run'), counted(tables, 'table'),
                            readable(1000.0 * cost / duration_ms),
                            iif(iif(pool = 0, manual_assumed, budget_assumed), ' that was assumed', ''))
                ELSE format('While they ran, the workers together spent %s the %sbudget that they share.',
                            readable(active_ratio, 'ratio'), iif(budget_assumed, 'assumed ', ''))
           END AS excess
    FROM scope_load LEFT JOIN serial USING (server_id)
    WHERE runs NOT NULL OR (overspent AND server_id NOT IN (SELECT server_id FROM parallel WHERE automatic)))
SELECT iif(ratio >= 2, 'warning', 'info') AS severity, server_id, relation_id, ratio AS weight,
       format('a parallel vacuum %s more than its budget', iif(brake = 'overrun', 'spends', 'probably spends'))
           AS headline,
       format('With %s, ', counted(workers_launched, 'parallel worker'))
       || CASE WHEN brake IS NOT 'overrun'
               THEN format('the leader alone spent %s the budget; before 15.7 and 16.3 the log leaves the'
                           || ' workers'' share out.', readable(cost_ratio, 'ratio'))
               WHEN cost_ratio > 1.25
               THEN format('a vacuum spent %s cost units a second, %s its budget of %s%s.', readable(cost_per_s),
                           readable(cost_ratio, 'ratio'), readable(budget_per_s), iif(budget_assumed, ' (assumed)', ''))
               ELSE format('a vacuum spent about %s its budget.', readable(ratio, 'ratio'))
          END
       || iif(delay_ms > duration_ms, format(' Its processes slept for %s in a run of %s.',
                                             readable(delay_ms, 'ms'), readable(duration_ms, 'ms')), '')
       || format(' Each process sleeps only for its own cost while the others work on, so together they can'
                 || ' spend up to %d times the budget.', workers_launched + 1)
       || iif(runs > 1, format(' This is the worst of %s.', counted(runs, 'run')), '') AS evidence,
       format('If the budget is meant as a cap on I/O, vacuum this table without parallel workers, which'
              || ' takes longer, or divide the cost limit by up to %d.', workers_launched + 1) AS action,
       iif(automatic, set_options(r.name, 'autovacuum_parallel_workers = 0'),
           on_table('VACUUM (PARALLEL 0)', r.name)) AS statements
FROM parallel JOIN relation r ON r.id = relation_id
UNION ALL
SELECT 'info', server_id, relation_id, 0, 'vacuum spends more than the budget that is known here',
       excess || ' The likely cause is a higher limit or a table''s own cost options. BRIN indexes, and tables'
       || ' that each cost less than the limit, also escape the throttle.',
       'Give avreport the real settings with `avreport settings --db CONNINFO`. This lists the tables with'
       || ' cost options of their own.',
       'SELECT oid::regclass, reloptions FROM pg_class WHERE reloptions::text LIKE ''%vacuum_cost%'';'
FROM suspect;
