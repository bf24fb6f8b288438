-- A large table sits idle until 15% or more of it is dead, on most of its vacuums. A single run
-- counts only if it matches the scale factor: otherwise it followed a bulk change.
WITH late AS (
    SELECT server_id, relation_id, count(*) AS runs, avg(tuples_removed) AS removed,
           avg(tuples_remain) AS remain, avg(duration_ms) AS run_ms,
           (max(logged_us) - min(logged_us)) / 1e3 / (count(*) - 1) AS gap_ms
    FROM scope_candidates
    WHERE automatic AND wraparound IS NOT 1
      AND tuples_removed >= 50000 AND tuples_removed >= 0.15 * tuples_remain AND tuples_remain >= 250000
    GROUP BY server_id, relation_id)
SELECT iif(behind AND runs > 1, 'warning', 'info') AS severity, server_id, relation_id, removed AS weight,
       'a large table is vacuumed only once much of it is dead' AS headline,
       format('%s%s removed %s%s dead rows, %s of the %s that remain. The scale factor is %g%s.',
              counted(runs, 'vacuum'), ', ' || readable(gap_ms, 'ms') || ' apart,',
              iif(runs > 1, 'on average ', ''), readable(round(removed)),
              readable(100 * removed / remain, 'pct'), readable(round(remain)), scale_factor,
              iif(factor_assumed, ' (assumed)', '')) AS evidence,
       format('Vacuum it after about %s dead rows. That means less bloat, but more passes over its indexes.',
              readable(round(remain * new_factor)))
       || iif(oldest_major >= 18, ' autovacuum_vacuum_max_threshold sets such a cap for all tables.', '')
           AS action,
       set_options(relation, format('autovacuum_vacuum_scale_factor = %g', new_factor)) AS statements
FROM (SELECT *, iif(remain >= 1e8, 0.01, 0.02) AS new_factor FROM late)
JOIN scope_triggers USING (server_id, relation_id) JOIN scope_load USING (server_id)
WHERE scale_factor > 0.05 AND 2 * runs >= vacuums AND NOT coalesce(run_ms > gap_ms / 2, 0)
  AND (runs > 1 OR removed / remain <= 1.6 * scale_factor);
