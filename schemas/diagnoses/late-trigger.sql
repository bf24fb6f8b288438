-- A large table sits idle until much of it is dead, on most of its vacuums. A single run counts
-- only if it matches the scale factor: otherwise it followed a bulk change.
-- @needs scope_candidates scope_triggers scope_load scope_sampled_tables scope_simulated
-- @threshold large_tuples 250000
-- @threshold many_dead 50000
-- @threshold dead_share 0.15
-- @threshold tuned_scale_factor 0.05   at or under this, someone has seen to it
-- @threshold bulk_factor 1.6           times the scale factor
-- @threshold huge_tuples 1e8
-- @threshold most_vacuumed_share 0.25  of the time, under the new scale factor
-- @threshold near_lowest 1.25          times the lowest peak: a smaller factor is not worth its vacuums

-- @candidates
dead_work >= :many_dead AND dead_work >= :dead_share * tuples_remain AND tuples_remain >= :large_tuples
AND automatic AND wraparound IS NOT 1

-- @choices
CREATE TEMP TABLE scope_late_tables AS
WITH late AS (
    SELECT server_id, relation_id, count(*) AS runs, avg(dead_work) AS removed,
           avg(tuples_remain) AS remain, avg(duration_ms) AS run_ms,
           (max(logged_us) - min(logged_us)) / 1e3 / (count(*) - 1) AS gap_ms,
           iif(avg(tuples_remain) >= :huge_tuples, 0.01, 0.02) AS least_factor
    FROM own_candidates GROUP BY server_id, relation_id)
SELECT late.*, relation, behind, scale_factor, factor_assumed, threshold, oldest_major
FROM late JOIN scope_triggers USING (server_id, relation_id) JOIN scope_load USING (server_id)
WHERE scale_factor > :tuned_scale_factor AND 2 * runs >= vacuums AND NOT coalesce(run_ms > gap_ms / 2, 0)
  AND (runs > 1 OR removed / remain <= :bulk_factor * scale_factor);

INSERT INTO scope_choices
SELECT server_id, 'late-trigger ' || column1, relation_id, 'autovacuum_vacuum_scale_factor', column1
FROM scope_late_tables, (VALUES (0.1), (0.05), (0.02), (0.01)) WHERE column1 >= least_factor AND column1 < scale_factor;

-- @figures
WITH tried AS (
    SELECT s.*, c.value AS factor, vacuumed_share <= :most_vacuumed_share AS affordable,
           min(peak) FILTER (WHERE vacuumed_share <= :most_vacuumed_share) OVER (PARTITION BY server_id, relation_id)
               AS lowest_peak
    FROM scope_choices c JOIN scope_simulated s USING (server_id, choice, relation_id) WHERE choice GLOB 'late-trigger *'),
-- The largest factor that is about as good as the best; without a prediction, the least.
best AS (
    SELECT *, max(CASE WHEN affordable AND peak <= :near_lowest * lowest_peak THEN 2 + factor
                       WHEN peak NOT NULL THEN factor ELSE -factor END)
    FROM tried GROUP BY server_id, relation_id),
late AS (
    SELECT *, coalesce(factor, least_factor) AS new_factor FROM scope_late_tables LEFT JOIN best USING (server_id, relation_id))
SELECT iif(behind AND runs > 1, 'warning', 'info') AS severity, server_id, relation_id, relation, removed AS weight,
       runs, runs > 1 AS averaged, gap_ms, round(removed) AS dead_tuples, round(remain) AS remaining_tuples,
       100 * removed / remain AS dead_pct, scale_factor, factor_assumed AS scale_factor_assumed,
       new_factor AS new_scale_factor,
       round(dead_tuple_trigger(threshold, new_factor, NULL, remain)) AS new_dead_tuples,
       has_setting('autovacuum_vacuum_max_threshold', oldest_major) AS has_max_threshold,
       per_hour AS predicted_vacuums_per_hour, peak AS predicted_peak_dead_tuples, prediction
FROM late;

-- @headline
-- a large table is vacuumed only once much of it is dead

-- @evidence
-- {runs vacuum}[, {gap_ms} apart,] removed [{?averaged}on average] {dead_tuples} dead rows, {dead_pct} of the
-- {remaining_tuples} that remain. The scale factor is {=scale_factor}[{?scale_factor_assumed} (assumed)].

-- @action
-- Vacuum it after about {new_dead_tuples} dead rows. That means less bloat, but more passes over its indexes.
-- [{?has_max_threshold}autovacuum_vacuum_max_threshold sets such a cap for all tables.]

-- @statements
SELECT set_options(:relation, format('autovacuum_vacuum_scale_factor = %g', :new_scale_factor));

-- @threshold hint_share 0.5          of the live rows are dead, which the default trigger never allows;
-- @threshold harmful_tuples 100000   this many, and more than the live ones, are a warning
-- @threshold usual_threshold 1000    a higher one is lowered too

-- @figures
-- The trigger is so high that the table is not due, however much of it is dead.
WITH sized AS (
    SELECT *, max(reltuples, n_live_tup, 0) AS live FROM scope_sampled_tables
    WHERE enabled AND NOT due AND n_dead_tup >= :many_dead),
late AS (
    SELECT *, n_dead_tup > max(live, :harmful_tuples) AS harmful,
           iif(scale_factor > :tuned_scale_factor, :tuned_scale_factor, NULL) AS new_factor,
           iif(threshold > max(:usual_threshold, :dead_share * live), :usual_threshold, NULL) AS new_threshold
    FROM sized WHERE n_dead_tup > :hint_share * live)
SELECT iif(harmful, 'warning', 'info') AS severity, server_id, relation_id, relation, n_dead_tup AS weight,
       iif(harmful, 'behind', NULL) AS tag, 'samples' AS seen_in, n_dead_tup AS dead_tuples, round(live) AS remaining_tuples,
       round(dead_threshold) AS dead_threshold, scale_factor, threshold, new_factor AS new_scale_factor, new_threshold,
       round(dead_tuple_trigger(coalesce(new_threshold, threshold), coalesce(new_factor, scale_factor), max_threshold, live))
           AS new_dead_tuples
FROM late WHERE coalesce(new_factor, new_threshold) NOT NULL;

-- @headline
-- a table's trigger is too high for autovacuum to come

-- @evidence
-- It has {dead_tuples dead row} beside {remaining_tuples} live ones, and is not due until {dead_threshold}.
-- The scale factor is {=scale_factor} and the threshold {=threshold}.

-- @action
-- Vacuum it after about {new_dead_tuples} dead rows.

-- @statements
SELECT set_options(:relation, rtrim(iif(:new_scale_factor NOT NULL, format('autovacuum_vacuum_scale_factor = %g, ', :new_scale_factor), '')
                                    || coalesce('autovacuum_vacuum_threshold = ' || CAST(:new_threshold AS INTEGER), ''), ', '));
