-- Three or more vacuums, and most of a table's, remove under 0.1% of its rows, and either read its
-- indexes for that or come every naptime. A held horizon, growth by inserts and forced freezing
-- have such runs for a reason, and are left out.
WITH idle AS (
    SELECT server_id, relation_id, count(*) AS runs, sum(index_scans > 0) AS scanning,
           avg(tuples_removed) AS removed, avg(tuples_remain) AS remain, sum(cost) AS idle_cost,
           (max(logged_us) - min(logged_us)) / 1e6 / (count(*) - 1) AS gap_s
    FROM scope_candidates
    WHERE automatic AND wraparound IS NOT 1 AND 1000 * tuples_removed < tuples_remain
      AND tuples_dead <= tuples_removed
    GROUP BY server_id, relation_id
    HAVING runs >= 3 AND max(tuples_remain) < min(tuples_remain) * pow(1.05, min(runs, 100) - 1))
SELECT iif(behind AND idle_cost > 0.1 * budget_per_s * span_s, 'warning', 'info') AS severity,
       server_id, relation_id, idle_cost AS weight, 'a table is vacuumed too often for what it gains' AS headline,
       format('%s%s removed on average %s of %s rows (%.3f%%); %s read the indexes in full.%s',
              counted(runs, 'vacuum'), ', ' || readable(gap_s, 's') || ' apart,', readable(round(removed)),
              readable(round(remain)), 100 * removed / remain, iif(scanning > 0, readable(scanning), 'none'),
              ' Together they cost ' || readable(idle_cost) || '.')
       || iif(factor_assumed, '', format(' The scale factor is %g and the threshold %d.', scale_factor, threshold))
           AS evidence,
       format('Let about %s dead rows gather before a vacuum.', readable(round(0.02 * remain))) AS action,
       set_options(relation, 'autovacuum_vacuum_scale_factor = 0.02') AS statements
FROM idle JOIN scope_triggers USING (server_id, relation_id) JOIN scope_load USING (server_id)
WHERE 2 * runs > vacuums AND (scanning >= 3 OR gap_s <= 2 * naptime_s)
  AND (factor_assumed OR scale_factor < 0.02);
