-- The reports summed in one pass, by all that the reports and the diagnoses ask apart.
--   brake        throttle, overrun or unexplained as in report_times, but judged by the inferred budget
--                where there is one; horizon, for a throttled run that could remove next to nothing;
--                NULL for the rest
--   timed        how many have a duration
--   last_id      the latest report; last_indexed_id, the latest that lists the indexes
--   peak_tuples_per_page  the fullest that the table's pages are known to have been
-- One integer sorts twice as fast as several columns, and a group's longest report tells what it is.
-- The remainder in that integer parts a table's runs by their budget, which its options can change.
-- @needs scope_inferred_budget
-- @threshold futile_factor 10   times more dead rows kept than removed,
-- @threshold futile_share 0.1   and this much of the table
-- @threshold fitting_share 0.7  of its share of the budget, as in report_times
CREATE TEMP TABLE scope_totals AS
SELECT r.server_id, r.relation_id, r.period_id, r.operation, r.is_vacuum, r.is_analyze, r.budget_kind, r.budget_per_s,
       iif(brake_now = 'throttle' AND futile, 'horizon', brake_now) AS brake,
       reports, timed, t.cost, t.duration_ms, longest_ms, longest_id, t.tuples_removed, t.dead_removed,
       last_id, last_indexed_id, peak_tuples_per_page
FROM (SELECT t.*,
             CASE WHEN r.brake NOT IN ('throttle', 'overrun', 'unexplained') THEN NULL
                  WHEN i.source IS NULL OR NOT r.balanced OR NOT r.budget_assumed OR r.delay_ms NOT NULL THEN r.brake
                  WHEN i.source = 'floor' THEN iif(r.brake = 'overrun' AND r.cost_per_s > 2 * i.per_s, r.brake, NULL)
                  WHEN r.cost_per_s / coalesce(r.share, 1) >= :fitting_share * i.per_s THEN 'throttle'
                  ELSE r.brake
             END AS brake_now
      FROM (SELECT count(*) AS reports, count(duration_ms) AS timed, sum(cost) AS cost,
                   sum(duration_ms) AS duration_ms, max(duration_ms) AS longest_ms, id AS longest_id,
                   sum(tuples_removed) AS tuples_removed, sum(dead_removed) AS dead_removed, sort_key & 64 AS futile,
                   value_at_highest(id, moment) AS last_id,
                   value_at_highest(id, moment) FILTER (WHERE index_count > 0) AS last_indexed_id,
                   value_at_highest(tuples_per_page, tuples_per_page) AS peak_tuples_per_page
            -- The LIMIT makes SQLite work out each column once, and sort only those.
            FROM (SELECT id, coalesce(logged_us, id) AS moment, duration_ms, cost, tuples_removed,
                         iif(is_analyze, NULL, dead_removed) AS dead_removed, index_count,
                         iif(is_analyze, NULL, 1.0 * (tuples_remain + dead_removed) / (pages_remain + pages_removed))
                             AS tuples_per_page,
                         (relation_id << 40) | (coalesce(CAST(budget_per_s AS INTEGER), 0) % 4093 << 28) | (period_id << 7)
                         | CASE brake WHEN 'overrun' THEN 2 WHEN 'unexplained' THEN 3
                                      WHEN 'throttle' THEN 1 + iif(tuples_dead > :futile_share * coalesce(tuples_remain, 0)
                                                                   AND tuples_dead > :futile_factor * dead_removed, 64, 0)
                                      ELSE 0 END
                         | (operation << 4) | (automatic << 3) | (balanced << 2) AS sort_key
                  FROM scope_reports LIMIT -1)
            GROUP BY sort_key) AS t
      CROSS JOIN report_times r ON r.id = t.longest_id
      LEFT JOIN scope_inferred_budget i ON i.server_id = r.server_id) AS t
CROSS JOIN report_times r ON r.id = t.longest_id;
