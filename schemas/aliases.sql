-- Names that users' own reports and charts may use, though the built-in ones do not. Each part is
-- run when a user's file mentions one of the words on its first line. Never take one out.
--
-- The parts of charts have such names too: `include _rows` is plots/parts/rows.gp.

-- @alias regime
CREATE TEMP VIEW regime AS
SELECT id, block_mb, page_hit, page_miss, page_dirty,
       auto_limit, auto_delay_ms, auto_limit_assumed + 2 * auto_delay_assumed AS auto_assumed, auto_since_us,
       manual_limit, manual_delay_ms, manual_limit_assumed + 2 * manual_delay_assumed AS manual_assumed,
       manual_since_us, max_workers, untimed_reload, logs_every_run, major, minor, version_assumed,
       CASE worker_buffers WHEN 'counted' THEN 0 WHEN 'left out' THEN 1 ELSE 2 END AS leader_only,
       server_id, group_id AS family_id, from_us, until_us
FROM settings_period;

-- @alias regime_setting
CREATE TEMP VIEW regime_setting AS
SELECT period_id AS regime_id, name, value, text, origin, place, since_us FROM period_setting;

-- @alias family
CREATE TEMP VIEW family AS SELECT id, server_id, given_to AS profile_id, major_min, major_max FROM settings_group;

-- @alias regime_id scope_reports scope_period
CREATE TEMP VIEW report_details AS SELECT *, period_id AS regime_id FROM main.report_details;
CREATE TEMP VIEW report_times AS SELECT *, period_id AS regime_id FROM main.report_times;
-- SQLite remembers the columns of the views that read these two until some view is dropped.
CREATE TEMP VIEW forget_columns AS SELECT 1;
DROP VIEW forget_columns;

-- @alias report_costs
CREATE TEMP VIEW report_costs AS
SELECT *, period_id AS regime_id, limit_assumed + 2 * delay_assumed AS assumed,
       CASE budget_kind WHEN 'manual' THEN 0 WHEN 'shared' THEN 1 ELSE 2 END AS pool,
       (SELECT no_ratio FROM report_cache WHERE report_id = id) AS no_ratio,
       (SELECT doubts FROM report_cache WHERE report_id = id) AS doubts
FROM main.report_costs;

-- @alias scope_regimes
CREATE TEMP VIEW scope_regimes AS
SELECT g.*, p.server, p.first_us, p.last_us FROM scope_last_period p JOIN regime g USING (id);

-- @alias scope_setbacks
CREATE TEMP VIEW scope_setbacks AS SELECT * FROM scope_lock_failures;

-- @alias scope_suspects
CREATE TEMP VIEW scope_suspects AS
SELECT id, server_id, relation_id, automatic, logged_us, duration_ms, cost, failsafe, wraparound,
       index_scans, tuples_removed, tuples_remain, tuples_dead, tuples_missed, removable_cutoff,
       workers_planned, workers_launched, io_ms, index_pages, pages_remain
FROM scope_reports
WHERE is_vacuum
  AND (failsafe OR wraparound OR index_scans > 1 OR workers_planned > 0 OR workers_launched > 0
       OR tuples_dead > tuples_removed OR tuples_missed > tuples_removed
       OR 1000 * tuples_removed < tuples_remain
       OR (tuples_removed >= 50000 AND tuples_removed >= 0.15 * tuples_remain AND tuples_remain >= 250000)
       OR (elapsed_s >= 1 AND (io_read_ms + io_write_ms > 500 * elapsed_s
                               OR index_pages * index_scans > pages_remain)));

-- @alias scope_load
ALTER TABLE scope_load ADD COLUMN regime_id AS (period_id);

-- @alias scope_totals
ALTER TABLE scope_totals ADD COLUMN regime_id AS (period_id);
ALTER TABLE scope_totals ADD COLUMN pool AS (CASE budget_kind WHEN 'manual' THEN 0 WHEN 'shared' THEN 1 ELSE 2 END);

-- @alias scope_budgets
ALTER TABLE scope_budgets ADD COLUMN pool AS (CASE budget_kind WHEN 'manual' THEN 0 WHEN 'shared' THEN 1 ELSE 2 END);

-- @alias scope_throttles
ALTER TABLE scope_throttles ADD COLUMN pool AS (CASE budget_kind WHEN 'manual' THEN 0 WHEN 'shared' THEN 1 ELSE 2 END);
ALTER TABLE scope_throttles ADD COLUMN wanted_limit AS (new_limit);
ALTER TABLE scope_throttles ADD COLUMN wanted_delay_ms AS (new_delay_ms);
ALTER TABLE scope_throttles ADD COLUMN assumption AS (
    CASE WHEN limit_assumed AND delay_assumed THEN '; both assumed' WHEN limit_assumed THEN '; the limit is assumed'
         WHEN delay_assumed THEN '; the delay is assumed' ELSE '' END);
