-- The time before :split_us against the time from then on: what a change gained, and its price.
-- Without it, each server is split at the last change of a setting or of a table's option that has
-- vacuums on both sides, or else in the middle. A vacuum that spans a change belongs to neither side.
-- A server without a log is compared by its samples.
-- @needs scope_busy_tables scope_caveats scope_compared scope_compared_changes scope_last_change scope_timeline split_us

-- "Before" runs from from_us to at_us, and "after" from after_us to last_us.
CREATE TEMP TABLE scope_split AS
SELECT v.*, c.at_us NOT NULL AS at_change, coalesce(previous_us, first_us) AS from_us,
       coalesce(:split_us, c.at_us, (first_us + last_us) / 2) AS at_us,
       coalesce(:split_us, after_us, (first_us + last_us) / 2) AS after_us
FROM scope_compared v LEFT JOIN scope_last_change c ON c.server_id = v.server_id AND :split_us IS NULL;

-- `after` is NULL for the vacuums that belong to neither side.
CREATE TEMP TABLE scope_part AS
SELECT r.server_id, relation_id,
       CASE WHEN logged_us < at_us THEN 0 WHEN began_us >= after_us THEN 1 END AS after,
       count(*) AS vacuums, count(duration_ms) AS timed, min(began_us) AS began_us, max(logged_us) AS ended_us,
       sum(duration_ms) AS duration_ms, max(duration_ms) AS longest_ms, sum(cost) AS cost, sum(wal_bytes) AS wal_bytes,
       sum(dead_removed) AS removed, sum(sleep_ms) AS sleep_ms, sum(iif(sleep_ms IS NULL, NULL, duration_ms)) AS judged_ms,
       value_at_highest(pages_remain * (SELECT 1048576 * block_mb FROM settings_period WHERE id = period_id), logged_us)
           AS size_bytes
FROM scope_span r CROSS JOIN scope_split USING (server_id)
WHERE began_us >= from_us OR from_us = first_us
GROUP BY r.server_id, relation_id, after;

-- The time of a vacuum that belongs to neither side is left out of its table's hours.
CREATE TEMP TABLE scope_side AS
SELECT p.*, nullif(iif(p.after, last_us - max(after_us, first_us, coalesce(n.ended_us, after_us)),
                       min(at_us, last_us, coalesce(n.began_us, at_us)) - from_us), 0) / 36e8 AS hours
FROM scope_part p JOIN scope_split USING (server_id)
LEFT JOIN scope_part n ON (n.server_id, n.relation_id) = (p.server_id, p.relation_id) AND n.after IS NULL
WHERE p.after NOT NULL;

CREATE TEMP VIEW scope_table_change AS
SELECT server, (SELECT name FROM relation WHERE id = relation_id) AS "table",
       coalesce(b.vacuums, 0) AS vacuums_before, coalesce(a.vacuums, 0) AS vacuums_after,
       b.duration_ms / b.timed AS mean_before_ms, a.duration_ms / a.timed AS mean_after_ms,
       iif(is_mostly_timed(b.timed, b.vacuums) AND is_mostly_timed(a.timed, a.vacuums),
           100 * (a.duration_ms / a.timed / (b.duration_ms / b.timed) - 1), NULL) AS change_pct,
       b.cost / b.vacuums AS mean_cost_before, a.cost / a.vacuums AS mean_cost_after,
       b.timed AS timed_before, a.timed AS timed_after,
       b.removed / b.vacuums AS dead_per_vacuum_before, a.removed / a.vacuums AS dead_per_vacuum_after,
       b.size_bytes AS size_before_bytes, a.size_bytes AS size_after_bytes,
       round(b.cost / b.hours) AS cost_per_hour_before, round(a.cost / a.hours) AS cost_per_hour_after,
       b.duration_ms / b.hours AS time_per_hour_before_ms, a.duration_ms / a.hours AS time_per_hour_after_ms,
       b.wal_bytes / b.hours AS wal_per_hour_before_bytes, a.wal_bytes / a.hours AS wal_per_hour_after_bytes
FROM (SELECT server_id, relation_id, sum(duration_ms) AS all_ms FROM scope_side GROUP BY server_id, relation_id)
JOIN scope_split USING (server_id)
LEFT JOIN (SELECT * FROM scope_side WHERE NOT after) b USING (server_id, relation_id)
LEFT JOIN (SELECT * FROM scope_side WHERE after) a USING (server_id, relation_id)
ORDER BY all_ms DESC, 2;

-- Each table weighs the same on both sides, so that another mix of tables is not taken for a gain.
CREATE TEMP VIEW scope_gain AS
SELECT server, count(*) AS tables, sum(vacuums * mean_before_ms) / sum(vacuums) AS before_ms,
       sum(vacuums * mean_after_ms) / sum(vacuums) AS after_ms
FROM (SELECT *, vacuums_before + vacuums_after AS vacuums FROM scope_table_change WHERE change_pct NOT NULL)
GROUP BY server;

CREATE TEMP TABLE scope_side_sample AS
SELECT *, row_number() OVER (side ORDER BY sampled_us) AS number, count(*) OVER side AS samples
FROM (SELECT s.id, server_id, sampled_us, polls, worker_polls, sampled_us >= after_us AS after
      FROM scope_split CROSS JOIN scope_server_samples s USING (server_id)
      WHERE by_samples AND sampled_us >= from_us AND (sampled_us < at_us OR sampled_us >= after_us))
WINDOW side AS (PARTITION BY server_id, after);

-- Each server's 50 busiest tables, at some 200 samples of each side. A counter that fell was reset.
CREATE TEMP TABLE scope_sampled_side AS
WITH busiest AS MATERIALIZED (
    SELECT * FROM (SELECT *, row_number() OVER (PARTITION BY server_id ORDER BY place) AS own_place FROM scope_busy_tables, scope_filter
                   WHERE is_busy AND is_own OR table_filter NOT NULL)
    WHERE own_place <= 50),
state AS (
    SELECT server_id, relation_id, place, after, sampled_us, n_dead_tup,
           vacuum_count + autovacuum_count - lag(vacuum_count + autovacuum_count) OVER side AS vacuums,
           n_tup_upd + n_tup_del - lag(n_tup_upd + n_tup_del) OVER side AS died, sampled_us - lag(sampled_us) OVER side AS step_us
    FROM scope_side_sample s CROSS JOIN busiest t USING (server_id) CROSS JOIN relation_sample r USING (server_id, relation_id)
    WHERE ((number - 1) % (samples / 200 + 1) = 0 OR number = samples) AND NOT dropped
      AND sample_id = (SELECT max(sample_id) FROM relation_sample
                       WHERE (server_id, relation_id) = (t.server_id, t.relation_id) AND sample_id <= s.id)
    WINDOW side AS (PARTITION BY server_id, relation_id, after ORDER BY sampled_us))
SELECT server_id, relation_id, place, after, avg(n_dead_tup) AS dead, sum(vacuums) FILTER (WHERE min(vacuums, died) >= 0) AS vacuums,
       sum(died) FILTER (WHERE min(vacuums, died) >= 0) AS died, sum(step_us) FILTER (WHERE min(vacuums, died) >= 0) / 36e8 AS hours
FROM state GROUP BY server_id, relation_id, after;

CREATE TEMP VIEW scope_sampled_change AS
SELECT server, (SELECT name FROM relation WHERE id = relation_id) AS "table", place, b.vacuums AS vacuums_before,
       a.vacuums AS vacuums_after, b.dead AS dead_before, a.dead AS dead_after,
       b.died / b.hours / 3600 AS died_before, a.died / a.hours / 3600 AS died_after
FROM scope_sampled_side b JOIN scope_sampled_side a USING (server_id, relation_id, place) JOIN scope_split USING (server_id)
WHERE a.after AND NOT b.after;

-- @prose Before and after
SELECT iif(count(*) OVER () > 1, server || ': ', '')
       || format('Split at %s UTC', utc(at_us))
       || CASE WHEN :split_us NOT NULL THEN '.'
               WHEN NOT at_change THEN ', the middle of the ' || iif(by_samples, 'samples', 'log') || '; --split picks another time.'
               ELSE (SELECT CASE WHEN min(exact) THEN ', when ' WHEN s.by_samples THEN ', when a sample showed that '
                                 ELSE ', after which a reading showed that ' END
                            || join_in_order(iif(place > 4, NULL, words), ' and ', place)
                            || iif(count(*) > 4, ', with ' || counted(count(*) - 4, 'more change'), '')
                            || iif(min(exact) OR s.by_samples, '.', '; --split gives the exact time.')
                     FROM (SELECT exact, row_number() OVER (ORDER BY relation_id NOT NULL,
                                                                 (SELECT name GLOB '*.pg_toast.*' FROM relation WHERE id = relation_id),
                                                                 at_us, name, relation_id) AS place,
                                  name || coalesce(' of ' || (SELECT name FROM relation WHERE id = relation_id), '')
                                  || coalesce(' went from ' || former || ' to ' || value, ' was set to ' || value,
                                              ' was reset from ' || former, ' was reset') AS words
                           FROM scope_compared_changes c WHERE c.server_id = s.server_id AND c.at_us BETWEEN s.at_us AND s.after_us))
          END
       || coalesce(' The mean vacuum of the ' || iif(tables > 1, counted(tables, 'table'), 'table') || ' timed on both sides went from '
                   || readable(before_ms, 'ms') || ' to ' || readable(after_ms, 'ms') || ': '
                   || CASE WHEN before_ms >= 2 * after_ms THEN format('%.3g times as fast.', before_ms / after_ms)
                           WHEN after_ms >= 2 * before_ms THEN format('%.3g times as long.', after_ms / before_ms)
                           ELSE format('%+.0f%%.', 100 * after_ms / before_ms - 100) END, '')
       || coalesce((SELECT format(' On average, the %s held %s before and %s after%s.',
                                  iif(count(*) > 1, counted(count(*), 'busy table'), 'busy table'),
                                  counted(round(sum(dead_before)), 'dead row'), readable(round(sum(dead_after))),
                                  iif(sum(dead_before) > 0, format(': %+.0f%%', 100 * sum(dead_after) / sum(dead_before) - 100), ''))
                           || iif(max(sum(died_before), sum(died_after)) > 1.25 * min(sum(died_before), sum(died_after)),
                                  format(' The load changed too: from %s to %s rows updated or deleted a second.',
                                         readable(sum(died_before)), readable(sum(died_after))), '')
                    FROM scope_sampled_change WHERE server = s.server HAVING count(*) > 0), '')
       || iif(from_us > first_us, format(' "Before" starts at the change of %s UTC; --split compares all that came earlier.', utc(from_us)), '')
       || coalesce(' Neither side has the ' || (SELECT counted(sum(vacuums), 'vacuum') FROM scope_part
                                               WHERE server_id = s.server_id AND after IS NULL HAVING count(*) > 0)
                   || ' that ran at the split.', '')
       || iif(at_us BETWEEN first_us AND last_us, '',
              format(' That is outside the %s from %s to %s UTC.', iif(by_samples, 'samples, which run', 'log, which runs'), utc(first_us), utc(last_us)))
FROM scope_split s LEFT JOIN scope_gain USING (server)
UNION ALL
SELECT 'No report has a time, and there are no two samples, so there are no periods to compare.' WHERE NOT EXISTS (SELECT * FROM scope_split);

-- @table
SELECT server, period, length_s, vacuums, iif(timed < vacuums, timed, NULL) AS timed,
       round(per_hour, 1) AS per_hour, mean_ms, longest_ms,
       iif(disproved OR NOT is_mostly_timed(judged_ms, duration_ms), NULL, 100 * sleep_ms / judged_ms) AS throttled_pct, removed,
       round(min(worker_s / length_s, peak_workers), 2) AS busy_workers,
       100 * budget_scale * budget_s / length_s AS budget_used_pct
FROM (SELECT server_id, after, server, iif(after, 'after', 'before') AS period, sum(vacuums / hours) AS per_hour,
             nullif(iif(after, last_us - max(after_us, first_us), min(at_us, last_us) - from_us), 0) / 1e6 AS length_s,
             sum(vacuums) AS vacuums, sum(timed) AS timed, sum(duration_ms) / sum(timed) AS mean_ms,
             max(longest_ms) AS longest_ms, sum(duration_ms) AS duration_ms, sum(removed) AS removed,
             sum(sleep_ms) AS sleep_ms, sum(judged_ms) AS judged_ms, disproved, budget_scale
      FROM scope_side JOIN scope_split USING (server_id) GROUP BY server_id, after)
LEFT JOIN (SELECT server_id, CASE WHEN middle_us >= after_us THEN 1
                                  WHEN middle_us < at_us AND (middle_us >= from_us OR from_us = first_us) THEN 0 END AS after,
                  sum(inside * worker_s) AS worker_s, max(peak_workers) AS peak_workers,
                  sum(inside * balanced_cost / budget_per_s) AS budget_s
           FROM (SELECT *, start_us + width_s * 500000 AS middle_us FROM scope_timeline) JOIN scope_split USING (server_id), scope_filter
           WHERE table_filter IS NULL GROUP BY server_id, after) USING (server_id, after)
ORDER BY server, period DESC;

-- @table The gain and the price, by table
SELECT server, (SELECT name FROM relation WHERE id = relation_id) AS "table", iif(after, 'after', 'before') AS period,
       vacuums, iif(timed < vacuums, timed, NULL) AS timed, duration_ms / timed AS mean_ms,
       removed / vacuums AS dead_per_vacuum, size_bytes, round(cost / hours) AS cost_per_hour,
       duration_ms / hours AS time_per_hour_ms, wal_bytes / hours AS wal_per_hour_bytes
FROM scope_side JOIN scope_split USING (server_id)
ORDER BY sum(duration_ms) OVER (PARTITION BY server_id, relation_id) DESC, server, 2, after;

-- The polls of a side's first sample were made before it.
-- @table
SELECT server, iif(after, 'after', 'before') AS period, length_s, samples, vacuums, round(per_hour, 1) AS per_hour,
       round(dead) AS mean_dead_rows, round(died_per_s) AS dead_rows_per_s, 100.0 * asleep_polls / run_polls AS throttled_pct,
       round(busy_workers, 2) AS busy_workers
FROM (SELECT server_id, after, samples, (max(sampled_us) - min(sampled_us)) / 1e6 AS length_s,
             1.0 * sum(worker_polls) FILTER (WHERE number > 1) / sum(polls) FILTER (WHERE number > 1) AS busy_workers
      FROM scope_side_sample GROUP BY server_id, after)
JOIN scope_split USING (server_id)
LEFT JOIN (SELECT server_id, after, sum(vacuums) AS vacuums, sum(vacuums / hours) AS per_hour, sum(dead) AS dead,
                  sum(died / hours) / 3600 AS died_per_s
           FROM scope_sampled_side GROUP BY server_id, after) USING (server_id, after)
LEFT JOIN (SELECT server_id, after, sum(p.polls) AS run_polls, sum(asleep_polls) AS asleep_polls
           FROM scope_side_sample s JOIN scope_split USING (server_id) CROSS JOIN progress_sample p ON p.sample_id = s.id, scope_filter
           WHERE number > 1 AND operation <> 1 AND (NOT after OR started_us >= after_us)
             AND (table_filter IS NULL OR relation_id IN scope_relations)
           GROUP BY server_id, after) USING (server_id, after)
ORDER BY server, after;

-- @table The gain and the price in the samples, by table
SELECT server, (SELECT name FROM relation WHERE id = relation_id) AS "table", iif(after, 'after', 'before') AS period, vacuums,
       round(vacuums / hours, 1) AS per_hour, round(dead) AS mean_dead_rows, round(died / hours / 3600) AS dead_rows_per_s
FROM scope_sampled_side JOIN scope_split USING (server_id) ORDER BY place, after;

-- @prose
SELECT iif(EXISTS (SELECT * FROM scope_side_sample),
           'Samples give the server''s estimates of dead rows, here for at most 50 busy tables of a server. The duration, cost and WAL'
           || ' of each vacuum are only in its log.', NULL),
       iif(EXISTS (SELECT * FROM scope_side WHERE timed < vacuums),
           'Where "timed" is given, only that many vacuums have a duration. The others were too short to time, so the'
           || ' mean is of the longer ones.', NULL),
       budget, totals
FROM scope_caveats;

-- @records
SELECT *, NULL AS mean_dead_rows_before, NULL AS mean_dead_rows_after FROM (SELECT * FROM scope_table_change LIMIT -1)
UNION ALL
SELECT * FROM (SELECT server, "table", vacuums_before, vacuums_after, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,
                      NULL, NULL, NULL, NULL, NULL, NULL, dead_before, dead_after
               FROM scope_sampled_change ORDER BY place LIMIT -1);
