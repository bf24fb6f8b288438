-- The time before :split_us against the time from then on. Without it, each server is split at the
-- last reload that changed a setting while there are reports on both sides, or else in the middle.

CREATE TEMP TABLE split AS
SELECT server_id, server, first_us, last_us, coalesce(:split_us, changed_us, (first_us + last_us) / 2) AS at_us,
       CASE WHEN :split_us NOT NULL THEN ''
            WHEN changed_us IS NULL THEN ', the middle of the log; --split picks another time'
            ELSE ', when a reload set '
                 || (SELECT group_concat(name || ' to ' || coalesce(value, 'its default'), ' and ')
                     FROM event WHERE server_id = l.server_id AND kind = 'setting'
                       AND logged_us BETWEEN changed_us - 1000000 AND changed_us)
       END AS reason
FROM (SELECT *, (SELECT max(from_us) FROM regime g
                 WHERE g.server_id = l.server_id AND from_us > l.first_us AND from_us < l.last_us
                   AND EXISTS (SELECT * FROM regime_setting WHERE regime_id = g.id AND since_us = g.from_us))
                    AS changed_us
      FROM scope_load l) AS l
WHERE last_us NOT NULL;

CREATE TEMP TABLE side AS
SELECT r.server_id, relation_id, logged_us >= at_us AS after, count(*) AS vacuums, count(duration_ms) AS timed,
       sum(duration_ms) AS duration_ms, max(duration_ms) AS longest_ms, sum(cost) AS cost,
       sum(tuples_removed) AS removed, total(iif(brake = 'throttle', duration_ms, 0)) AS throttled_ms
FROM scope_reports r CROSS JOIN split USING (server_id)
WHERE operation <> 1 AND logged_us NOT NULL
GROUP BY r.server_id, relation_id, after;

CREATE TEMP VIEW table_change AS
SELECT server, (SELECT name FROM relation WHERE id = relation_id) AS "table", vacuums_before, vacuums_after,
       mean_before_ms, mean_after_ms, 100 * (mean_after_ms / mean_before_ms - 1) AS change_pct,
       mean_cost_before, mean_cost_after
FROM (SELECT server_id, relation_id, sum(duration_ms) AS duration_ms,
             sum(iif(after, 0, vacuums)) AS vacuums_before, sum(iif(after, vacuums, 0)) AS vacuums_after,
             max(duration_ms / timed) FILTER (WHERE NOT after) AS mean_before_ms,
             max(duration_ms / timed) FILTER (WHERE after) AS mean_after_ms,
             max(cost / vacuums) FILTER (WHERE NOT after) AS mean_cost_before,
             max(cost / vacuums) FILTER (WHERE after) AS mean_cost_after
      FROM side GROUP BY server_id, relation_id)
JOIN split USING (server_id)
ORDER BY duration_ms DESC;

-- @prose Before and after
SELECT iif(count(*) OVER () > 1, server || ': ', '')
       || format('Split at %s UTC%s. A vacuum counts where it ended.', datetime(at_us / 1000000, 'unixepoch'), reason)
       || iif(at_us BETWEEN first_us AND last_us, '',
              format(' That is outside the log, which runs from %s to %s.', datetime(first_us / 1000000, 'unixepoch'),
                     datetime(last_us / 1000000, 'unixepoch')))
FROM split
UNION ALL
SELECT 'No report has a time, so there are no periods to compare.' WHERE NOT EXISTS (SELECT * FROM split);

-- @table
SELECT server, period, length_s, vacuums, round(3600 * vacuums / length_s, 1) AS per_hour, mean_ms, longest_ms,
       100 * throttled_ms / duration_ms AS throttled_pct, removed,
       round(min(worker_s / length_s, peak_workers), 2) AS busy_workers, 100 * budget_s / length_s AS budget_spent_pct
FROM (SELECT server_id, after, server, iif(after, 'after', 'before') AS period,
             nullif(iif(after, last_us - max(at_us, first_us), min(at_us, last_us) - first_us), 0) / 1e6 AS length_s,
             sum(vacuums) AS vacuums, sum(duration_ms) / sum(timed) AS mean_ms, max(longest_ms) AS longest_ms,
             sum(duration_ms) AS duration_ms, sum(removed) AS removed, sum(throttled_ms) AS throttled_ms
      FROM side JOIN split USING (server_id) GROUP BY server_id, after)
LEFT JOIN (SELECT server_id, start_us + width_s * 500000 >= at_us AS after, sum(inside * worker_s) AS worker_s,
                  max(peak_workers) AS peak_workers, sum(inside * balanced_cost / budget_per_s) AS budget_s
           FROM scope_timeline JOIN split USING (server_id), scope_filter
           WHERE table_filter IS NULL GROUP BY server_id, after) USING (server_id, after)
ORDER BY server, period DESC;

-- @table By table
SELECT * FROM table_change;

-- @prose
SELECT budget, totals FROM scope_caveats;

-- @records
SELECT * FROM table_change;
