-- Most of a table's vacuums remove next to nothing, and either read its indexes for that or come
-- every naptime. A held horizon, growth by inserts and forced freezing have such runs for a reason,
-- and are left out.
-- @needs scope_candidates scope_triggers scope_load scope_simulated
-- @threshold tiny_share 0.001     of the table's rows
-- @threshold least_runs 3
-- @threshold writes_per_tuple 5
-- @threshold warning_share 0.1    of the budget, on a server that is behind
-- @threshold most_scale_factor 0.02
-- @threshold fewer_runs 10        times, for a smaller factor to be enough

-- @candidates
dead_work < :tiny_share * tuples_remain AND tuples_dead <= dead_work AND automatic AND wraparound IS NOT 1
-- Before 14, rows that queries had pruned show only in the pages that vacuum wrote.
AND (dead_items NOT NULL OR coalesce(wal_records, buffer_dirtied) <= :writes_per_tuple * (dead_work + 10))

-- @choices
CREATE TEMP TABLE scope_needless_tables AS
WITH idle AS (
    SELECT server_id, relation_id, count(*) AS runs, sum(index_scans > 0) AS scanning,
           avg(dead_work) AS removed, avg(tuples_remain) AS remain, sum(cost) AS idle_cost,
           (max(logged_us) - min(logged_us)) / 1e6 / (count(*) - 1) AS gap_s
    FROM own_candidates GROUP BY server_id, relation_id
    -- A table that gains more rows than it loses is vacuumed for its inserts.
    HAVING runs >= :least_runs
       AND value_at_highest(tuples_remain, coalesce(logged_us, id)) - value_at_highest(tuples_remain, -coalesce(logged_us, id))
           <= max(sum(dead_work), :tiny_share * remain))
SELECT idle.*, relation, scale_factor, factor_assumed, threshold,
       behind AND idle_cost > :warning_share * budget_per_s * span_s AS harmful
FROM idle JOIN scope_triggers USING (server_id, relation_id) JOIN scope_load USING (server_id)
WHERE 2 * runs > vacuums AND removed > 0 AND (scanning >= :least_runs OR gap_s <= 2 * naptime_s)
  AND (factor_assumed OR scale_factor < :most_scale_factor);

INSERT INTO scope_choices
SELECT server_id, 'needless-runs ' || column1, relation_id, 'autovacuum_vacuum_scale_factor', column1
FROM scope_needless_tables, (VALUES (0.005), (0.01), (:most_scale_factor)) WHERE factor_assumed OR column1 > scale_factor;

-- @figures
-- The smallest factor that is enough, or else the largest.
WITH best AS (
    SELECT s.*, c.value AS factor, max(iif(:fewer_runs * per_hour <= observed_per_hour, 2 - c.value, c.value))
    FROM scope_choices c JOIN scope_simulated s USING (server_id, choice, relation_id)
    WHERE choice GLOB 'needless-runs *' GROUP BY server_id, relation_id),
idle AS (
    SELECT *, coalesce(factor, :most_scale_factor) AS new_factor
    FROM scope_needless_tables LEFT JOIN best USING (server_id, relation_id))
SELECT iif(harmful, 'warning', 'info') AS severity, server_id, relation_id, relation, idle_cost AS weight,
       runs, gap_s, round(removed) AS dead_tuples, round(remain) AS remaining_tuples,
       round(100 * removed / remain, 3) AS dead_pct, scanning AS runs_with_index_scans, idle_cost AS cost,
       iif(factor_assumed, NULL, scale_factor) AS scale_factor, threshold,
       new_factor AS new_scale_factor, round(new_factor * remain) AS new_dead_tuples,
       per_hour AS predicted_vacuums_per_hour, peak AS predicted_peak_dead_tuples, prediction
FROM idle;

-- @headline
-- a table is vacuumed too often for what it gains

-- @evidence
-- {runs vacuum}[, {gap_s} apart,] removed on average {dead_tuples} of {remaining_tuples} rows ({=dead_pct}%);
-- [{?runs_with_index_scans}{runs_with_index_scans}|none] read the indexes in full. [Together they cost {cost}.]
-- [The scale factor is {=scale_factor} and the threshold {=threshold}.]

-- @action
-- Let about {new_dead_tuples} dead rows gather before a vacuum.

-- @statements
SELECT set_options(:relation, 'autovacuum_vacuum_scale_factor = ' || :new_scale_factor);
